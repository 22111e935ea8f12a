//! From one object to its neighbours, and to what it names but is not there.

use portolan_model::{GroupResource, Json, label_text};
use portolan_query::Tab;
use portolan_scheme::kinds::resource_descriptor::{Absence, Level};

use super::ClusterGraph;
use super::plan::{Indexer, IndexerId, RuleId};
use super::references::Reference;
use super::slab::SlotId;
use super::slot::{fingerprint, uids_agree};
use super::texts::TextId;
use crate::rule::{BoundRule, Namespaces, Test, selector};
use crate::types::TypeId;
use crate::{Part, Sought};

/// With the room that sorting needs.
const HOP_BYTES: usize = 4 * size_of::<Hop<'_>>();

#[derive(Clone, Copy)]
pub(crate) struct Hop<'a> {
    pub(crate) to: SlotId,
    pub(crate) via: Via<'a>,
    /// Whether the object that is left is the one that makes the reference.
    pub(crate) forward: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Via<'a> {
    Rule(&'a BoundRule),
    OwnerReference {
        is_controller: bool,
    },
    /// From an object to its Namespace or its CRD, by this field. Only an impact goes this way.
    Membership(&'static str),
}

/// A reference that has no target, or whose target lacks a part.
pub(crate) struct Dangling<'a> {
    pub(crate) via: Via<'a>,
    pub(crate) optional: bool,
    pub(crate) target: Option<TypeId>,
    /// Empty for a cluster-scoped type, and for more namespaces than one.
    pub(crate) namespace: &'a str,
    pub(crate) sought: Sought<'a>,
    /// If the target is there, what it lacks.
    pub(crate) part: Option<Part<'a>>,
    /// For each type of workload that could make its targets, those that would if they were not idle.
    pub(crate) idle_workloads: Vec<(GroupResource, Vec<SlotId>)>,
    /// Whether just one object could be its target.
    pub(crate) is_exact: bool,
}

impl ClusterGraph {
    /// The hops along an object's own references, of those that `wanted` passes.
    pub(crate) fn forward_hops(&self, from: SlotId, wanted: &dyn Fn(Via<'_>) -> bool, tab: &Tab) -> Vec<Hop<'_>> {
        let mut hops = Vec::new();
        for reference in self.slots[from].references.iter().take_while(|_| tab.is_open()) {
            if let Some(via) = self.via(reference).filter(|&via| wanted(via)) {
                let targets = self.targets(from, reference);
                tab.add(targets.len() * HOP_BYTES);
                hops.extend(targets.into_iter().map(|to| Hop { to, via, forward: true }));
            }
        }
        tab.remove(hops.len() * HOP_BYTES);
        if tab.is_open() { hops } else { Vec::new() }
    }

    /// The hops that `wanted` passes, which is asked about their way and direction before any work is done.
    pub(crate) fn hops(&self, from: SlotId, wanted: &dyn Fn(Via<'_>, bool) -> bool, tab: &Tab) -> Vec<Hop<'_>> {
        let mut hops = self.forward_hops(from, &|via| wanted(via, true), tab);
        tab.add(hops.len() * HOP_BYTES);
        let is_absent = !self.is_present(from);
        let sources = if tab.is_open() { self.possible_sources(from) } else { return Vec::new() };
        for source in sources.into_iter().take_while(|_| tab.is_open()) {
            for reference in self.slots[source].references.iter() {
                if let Some(via) = self.via(reference).filter(|&via| wanted(via, false))
                    && (self.reaches(source, reference, from) || (is_absent && reference.named_slot() == Some(from)))
                    && tab.add(HOP_BYTES)
                {
                    hops.push(Hop { to: source, via, forward: false });
                }
            }
        }
        tab.remove(hops.len() * HOP_BYTES);
        if tab.is_open() { hops } else { Vec::new() }
    }

    /// Leaves out the references for which having no target is normal.
    pub(crate) fn dangling_references<'a>(
        &'a self,
        source: SlotId,
        tab: &'a Tab,
    ) -> impl Iterator<Item = Dangling<'a>> {
        self.slots[source].references.iter().take_while(|_| tab.is_open()).filter_map(move |reference| {
            let via = self.via(reference)?;
            let is_normal = matches!(via, Via::Rule(bound) if bound.rule.when_absent == Absence::Normal);
            if (is_normal && !matches!(reference, Reference::Invalid { .. }))
                || !self.targets(source, reference).is_empty()
            {
                return None;
            }
            self.dangling(reference)
                .map(|dangling| Dangling { idle_workloads: self.idle_workloads(reference), ..dangling })
        })
    }

    pub(super) fn dangling(&self, reference: Reference) -> Option<Dangling<'_>> {
        let optional =
            matches!(reference, Reference::Name { optional: true, .. } | Reference::Selector { optional: true, .. });
        let (target, namespace, sought) = match reference {
            Reference::Invalid { rule, problem } => {
                (self.plan.rule(rule).target, "", Sought::Unreadable(&self.texts[problem]))
            }
            Reference::Selector { rule, test, namespaces, .. } => {
                let only =
                    if let Namespaces::One(name) = Namespaces::read(&self.texts[namespaces]) { name } else { "" };
                let (bound, test) = (self.plan.rule(rule), &self.texts[test]);
                let sought = match bound.rule.test {
                    Test::Selector { .. } => Sought::Selector(selector::read(test).spelling().unwrap_or_default()),
                    _ => Sought::Name(test),
                };
                (bound.target, only, sought)
            }
            _ => {
                let (type_id, namespace, name) = self.identity(reference.named_slot()?);
                (Some(type_id), namespace, Sought::Name(name))
            }
        };
        let (via, is_exact) = (self.via(reference)?, reference.named_slot().is_some());
        Some(Dangling { via, optional, target, namespace, sought, part: None, idle_workloads: Vec::new(), is_exact })
    }

    fn via(&self, reference: Reference) -> Option<Via<'_>> {
        match reference {
            Reference::Indexed { .. } | Reference::Needs { .. } => None,
            Reference::Owner { is_controller, .. } => Some(Via::OwnerReference { is_controller }),
            Reference::Name { rule, .. }
            | Reference::DeclaredOwner { rule, .. }
            | Reference::Selector { rule, .. }
            | Reference::Invalid { rule, .. } => Some(Via::Rule(self.plan.rule(rule))),
        }
    }

    /// The one definition of an edge. The lookups only narrow down which pairs it is asked about.
    fn reaches(&self, source: SlotId, reference: Reference, to: SlotId) -> bool {
        let slot = &self.slots[to];
        match reference {
            Reference::Indexed { .. } | Reference::Needs { .. } | Reference::Invalid { .. } => false,
            Reference::Owner { target, uid, .. } | Reference::DeclaredOwner { target, uid, .. } => {
                target == to && slot.is_present && uids_agree(uid, slot.uid)
            }
            Reference::Name { rule, target, .. } => target == to && slot.is_present && self.has_level(rule, source, to),
            Reference::Selector { rule, test, namespaces, .. } => {
                self.plan.indexer_tested_by(rule).is_some_and(|indexer| {
                    self.indexed_value(to, indexer).is_some_and(|value| self.passes(indexer, test, value))
                        && self.holds_namespace(namespaces, slot.namespace)
                        && self.has_level(rule, source, to)
                })
            }
        }
    }

    pub(super) fn targets(&self, source: SlotId, reference: Reference) -> Vec<SlotId> {
        let mut candidates = match reference {
            Reference::Selector { rule, test, namespaces, .. } => self
                .plan
                .indexer_tested_by(rule)
                .map(|indexer| self.passing(indexer, test, namespaces))
                .unwrap_or_default(),
            _ => Vec::from_iter(reference.named_slot()),
        };
        candidates.retain(|&target| self.reaches(source, reference, target));
        candidates
    }

    /// The objects in some namespaces whose indexer passes a test.
    pub(super) fn passing(&self, indexer: IndexerId, test: TextId, namespaces: TextId) -> Vec<SlotId> {
        let indices: Vec<_> = match Namespaces::read(&self.texts[namespaces]) {
            Namespaces::One(_) => vec![(indexer, namespaces)],
            _ => {
                self.indices.keys().filter(|key| key.0 == indexer && self.holds_namespace(namespaces, key.1)).collect()
            }
        };
        let alike = indices.into_iter().flat_map(|key| self.indices.all(key).chunk_by(|left, right| left.0 == right.0));
        alike.filter(|alike| self.passes(indexer, test, alike[0].0)).flatten().map(|pair| pair.1).collect()
    }

    pub(super) fn possible_sources(&self, target: SlotId) -> Vec<SlotId> {
        let slot = &self.slots[target];
        let mut sources: Vec<_> = self.referrers(target).collect();
        for reference in slot.references.iter() {
            let Reference::Indexed { indexer, value } = reference else { continue };
            let mut anchors = vec![0];
            match (self.plan.indexer(indexer), &self.texts[value]) {
                (Indexer::Labels(_), labels) => anchors
                    .extend(Json::new(labels).members().map(|(key, value)| fingerprint([&key, &label_text(value)]))),
                (Indexer::Name | Indexer::Stem | Indexer::Value(_), name) => anchors.push(fingerprint(["", name])),
                (Indexer::Extract(_), _) => continue,
            }
            for key in [(indexer, Some(slot.namespace)), (indexer, None)] {
                sources.extend(anchors.iter().flat_map(|&anchor| self.selectors.after(key, anchor)));
            }
        }
        sources.sort_unstable();
        sources.dedup();
        sources
    }

    pub(super) fn indexed_value(&self, id: SlotId, wanted: IndexerId) -> Option<TextId> {
        self.slots[id].references.iter().find_map(|reference| match reference {
            Reference::Indexed { indexer, value } if indexer == wanted => Some(value),
            _ => None,
        })
    }

    fn passes(&self, indexer: IndexerId, test: TextId, value: TextId) -> bool {
        match self.plan.indexer(indexer) {
            // The only extracts that are tested are a template's labels.
            Indexer::Labels(_) | Indexer::Extract(_) => {
                selector::read(&self.texts[test]).matches(Json::new(&self.texts[value]))
            }
            Indexer::Name | Indexer::Stem | Indexer::Value(_) => test == value,
        }
    }

    fn holds_namespace(&self, namespaces: TextId, namespace: TextId) -> bool {
        let name = &self.texts[namespace];
        Namespaces::read(&self.texts[namespaces]).contains(name, || {
            let (type_id, indexer) = self.plan.namespace_indexer?;
            let object = self.slots.find((type_id, self.texts.find("")?, name))?;
            Some(&self.texts[self.indexed_value(object, indexer)?])
        })
    }

    fn has_level(&self, rule: RuleId, source: SlotId, target: SlotId) -> bool {
        let level = self.plan.rule(rule).rule.connection.level;
        let is_enough = |reference: Reference| {
            matches!(reference, Reference::Owner { is_controller, .. } if is_controller || level == Level::Owner)
                && self.reaches(target, reference, source)
        };
        level == Level::Reference || self.slots[target].references.iter().any(is_enough)
    }
}
