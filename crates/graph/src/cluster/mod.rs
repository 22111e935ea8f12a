//! One cluster's objects, reduced to what connects them.
//!
//! It stores what each object claims, not edges: a selector over every Pod costs as little as a name. A change
//! to an object therefore touches that object alone.

mod claims;
mod digests;
mod hops;
mod load;
mod numbered;
mod pairs;
mod plan;
mod slot;
mod texts;

use std::sync::Arc;

use portolan_model::{ClusterName, GroupResource, Object, ObjectKey, ResourceType};
use portolan_query::{Scope, Tab};

use crate::rule::{Digest, Namespaces, selector};
use crate::types::TypeId;
use crate::{Descriptors, Limits, View};
pub(crate) use hops::{Hop, Loose, Via};
use numbered::Numbered;
use pairs::Pairs;
pub(crate) use plan::Plan;
use plan::{Facet, FacetId};
pub(crate) use slot::SlotId;
use slot::{Claim, Slot, fingerprint};
use texts::{TextId, Texts};

pub struct ClusterGraph {
    descriptors: Arc<Descriptors>,
    pub(crate) plan: Plan,
    slots: Numbered<Slot>,
    texts: Texts,
    /// Each slot that is named, with a slot that names it.
    namers: Pairs<u32>,
    /// By facet and namespace: each value, with an object that has it.
    shelves: Pairs<(FacetId, TextId)>,
    /// By facet and namespace, or none for patterns over several: each pattern's anchor, with its source.
    patterns: Pairs<(FacetId, Option<TextId>)>,
}

/// Slots share their list of namers with this many others, so that one with few needs no list of its own.
const SLOTS_IN_A_BUCKET: u32 = 64;

impl ClusterGraph {
    /// An empty graph of a cluster that serves these types. Make a new one when they or the descriptors change.
    pub fn new<'a>(
        descriptors: Arc<Descriptors>,
        cluster: &ClusterName,
        served: impl IntoIterator<Item = &'a Arc<ResourceType>>,
    ) -> Self {
        let plan = Plan::new(&descriptors, cluster, served);
        let (slots, texts, namers, shelves, patterns) = Default::default();
        Self { descriptors, plan, slots, texts, namers, shelves, patterns }
    }

    pub fn descriptors(&self) -> &Arc<Descriptors> {
        &self.descriptors
    }

    /// Adds or replaces an object, in any version. One of a type that is not served is passed over.
    pub fn insert(&mut self, resource: &GroupResource, object: &Object) {
        let Some(type_id) = self.plan.served_type(resource) else { return };
        let id = self.slot_for(type_id, &object.key.namespace, &object.key.name);
        self.slots[id].is_present = true;
        self.slots[id].uid = fingerprint(["", &object.uid]);
        let claims = self.read_claims(type_id, object);
        self.replace_claims(id, claims);
    }

    pub fn remove(&mut self, resource: &GroupResource, key: &ObjectKey) {
        let Some(id) = self.find(resource, key) else { return };
        self.replace_claims(id, Box::default());
        self.slots[id].is_present = false;
        self.free_if_unused(id);
    }

    /// Gives back the room that loading left spare.
    pub(crate) fn shrink(&mut self) {
        self.slots.shrink();
        self.texts.shrink();
        self.namers.shrink();
        self.shelves.shrink();
        self.patterns.shrink();
    }

    /// The graph as one caller sees it.
    pub fn view<'a>(&'a self, scope: &'a Scope, limits: Limits, tab: &'a Tab) -> View<'a> {
        View::new(self, scope, limits, tab)
    }

    /// Roughly the memory that it takes, less that of its objects' claims.
    fn size_without_claims(&self) -> usize {
        2 * size_of::<Slot>() * self.slots.len() + self.texts.bytes()
    }

    pub(crate) fn find(&self, resource: &GroupResource, key: &ObjectKey) -> Option<SlotId> {
        self.find_named(resource, key).filter(|&id| self.is_present(id))
    }

    /// Also an object that is not stored, if others name it.
    pub(crate) fn find_named(&self, resource: &GroupResource, key: &ObjectKey) -> Option<SlotId> {
        self.slots.find((self.plan.served_type(resource)?, self.texts.find(&key.namespace)?, &key.name))
    }

    pub(crate) fn is_present(&self, id: SlotId) -> bool {
        self.slots[id].is_present
    }

    /// The objects of this type and name, in any namespace, that are named and not stored.
    pub(crate) fn absent(&self, resource: &GroupResource, name: &str) -> impl Iterator<Item = SlotId> {
        let of_type = self.plan.served_type(resource);
        let fits = move |slot: &Slot| !slot.is_present && Some(slot.type_id) == of_type && slot.name == name;
        self.slots.numbers().filter(move |&id| fits(&self.slots[id]))
    }

    /// The stored objects, in no order.
    pub(crate) fn objects(&self) -> impl Iterator<Item = SlotId> {
        self.slots.numbers().filter(|&id| self.slots[id].is_present)
    }

    /// Its type, namespace and name.
    pub(crate) fn identity(&self, id: SlotId) -> (TypeId, &str, &str) {
        let slot = &self.slots[id];
        (slot.type_id, &self.texts[slot.namespace], &slot.name)
    }

    fn slot_for(&mut self, type_id: TypeId, namespace: &str, name: &str) -> SlotId {
        let known = self.texts.find(namespace).and_then(|namespace| self.slots.find((type_id, namespace, name)));
        known.unwrap_or_else(|| {
            let namespace = self.texts.hold(namespace);
            self.slots.add(Slot { type_id, namespace, name: name.into(), ..Slot::default() })
        })
    }

    fn namers(&self, id: SlotId) -> impl Iterator<Item = SlotId> {
        self.namers.after(id / SLOTS_IN_A_BUCKET, id)
    }

    fn free_if_unused(&mut self, id: SlotId) {
        if !self.slots[id].is_present && self.namers(id).next().is_none() {
            let slot = self.slots.remove(id);
            self.texts.release(slot.namespace);
        }
    }

    fn replace_claims(&mut self, id: SlotId, claims: Box<[Claim]>) {
        let old = std::mem::replace(&mut self.slots[id].claims, claims);
        if old != self.slots[id].claims {
            old.iter().for_each(|&claim| self.list(id, claim, false));
            self.slots[id].claims.clone().iter().for_each(|&claim| self.list(id, claim, true));
            let mut named: Vec<_> = old.iter().filter_map(|claim| claim.named_slot()).collect();
            named.sort_unstable();
            named.dedup();
            named.into_iter().for_each(|target| self.free_if_unused(target));
        }
        old.iter().flat_map(|claim| claim.texts()).flatten().for_each(|text| self.texts.release(text));
    }

    /// Enters a claim in the lookups, or takes it out.
    fn list(&mut self, id: SlotId, claim: Claim, is_listed: bool) {
        if let Some(target) = claim.named_slot() {
            self.namers.set(target / SLOTS_IN_A_BUCKET, (target, id), is_listed);
        } else if let Claim::Facet { facet, value } = claim {
            // Nothing is looked up by its parts.
            if !matches!(self.plan.facet(facet).digest(), Some(Digest::Parts { .. })) {
                self.shelves.set((facet, self.slots[id].namespace), (value, id), is_listed);
            }
        } else if let Claim::Pattern { rule, test, namespaces, .. } = claim
            && let Some(facet) = self.plan.facet_tested_by(rule)
        {
            let anchor = match (self.plan.facet(facet), &self.texts[test]) {
                (Facet::Labels(_), selector) => {
                    selector::anchor(selector).map_or(0, |(key, value)| fingerprint([&key, &value]))
                }
                (_, name) => fingerprint(["", name]),
            };
            let only = matches!(Namespaces::read(&self.texts[namespaces]), Namespaces::One(_)).then_some(namespaces);
            self.patterns.set((facet, only), (anchor, id), is_listed);
        }
    }
}

#[cfg(test)]
mod tests;
