//! From one object to its neighbours, and to what it names but is not there.

use portolan_model::{Json, label_text};
use portolan_query::Tab;
use portolan_scheme::kinds::resource_descriptor::{Absence, Level};

use super::ClusterGraph;
use super::plan::{Facet, FacetId, RuleId};
use super::slot::{Claim, SlotId, fingerprint, uids_agree};
use super::texts::TextId;
use crate::rule::{BoundRule, Namespaces, Test, selector};
use crate::types::TypeId;
use crate::{Part, Sought};

#[derive(Clone, Copy)]
pub(crate) struct Hop<'a> {
    pub(crate) to: SlotId,
    pub(crate) via: Via<'a>,
    /// Whether the object that is left is the one that makes the claim.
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

/// A claim that has no target, or whose target lacks a part.
pub(crate) struct Loose<'a> {
    pub(crate) via: Via<'a>,
    pub(crate) optional: bool,
    pub(crate) target: Option<TypeId>,
    /// Empty for a cluster-scoped type, and for more namespaces than one.
    pub(crate) namespace: &'a str,
    pub(crate) sought: Sought<'a>,
    /// If the target is there, what it lacks.
    pub(crate) part: Option<Part<'a>>,
    /// The workloads that would make its targets, if they were not idle.
    pub(crate) idle_makers: Vec<SlotId>,
    /// Whether just one object could be its target.
    pub(crate) is_exact: bool,
}

impl ClusterGraph {
    /// The hops that `wanted` passes, which is asked about their way and direction before any work is done.
    pub(crate) fn hops(&self, from: SlotId, wanted: &dyn Fn(Via<'_>, bool) -> bool, tab: &Tab) -> Vec<Hop<'_>> {
        /// With the room that sorting needs.
        const HOP_BYTES: usize = 4 * size_of::<Hop<'_>>();
        let mut hops = Vec::new();
        for &claim in self.slots[from].claims.iter().take_while(|_| tab.is_open()) {
            if let Some(via) = self.via(claim).filter(|&via| wanted(via, true)) {
                let targets = self.targets(from, claim);
                tab.add(targets.len() * HOP_BYTES);
                hops.extend(targets.into_iter().map(|to| Hop { to, via, forward: true }));
            }
        }
        let is_absent = !self.is_present(from);
        let sources = if tab.is_open() { self.possible_sources(from) } else { return Vec::new() };
        for source in sources.into_iter().take_while(|_| tab.is_open()) {
            for &claim in &self.slots[source].claims {
                if let Some(via) = self.via(claim).filter(|&via| wanted(via, false))
                    && (self.reaches(source, claim, from) || (is_absent && claim.named_slot() == Some(from)))
                    && tab.add(HOP_BYTES)
                {
                    hops.push(Hop { to: source, via, forward: false });
                }
            }
        }
        tab.remove(hops.len() * HOP_BYTES);
        if tab.is_open() { hops } else { Vec::new() }
    }

    /// Leaves out the claims for which having no target is normal.
    pub(crate) fn loose_ends<'a>(&'a self, source: SlotId, tab: &'a Tab) -> impl Iterator<Item = Loose<'a>> {
        self.slots[source].claims.iter().take_while(|_| tab.is_open()).filter_map(move |&claim| {
            let via = self.via(claim)?;
            let is_normal = matches!(via, Via::Rule(bound) if bound.rule.when_absent == Absence::Normal);
            if (is_normal && !matches!(claim, Claim::Fault { .. })) || !self.targets(source, claim).is_empty() {
                return None;
            }
            self.loose(claim).map(|loose| Loose { idle_makers: self.idle_makers(claim), ..loose })
        })
    }

    pub(super) fn loose(&self, claim: Claim) -> Option<Loose<'_>> {
        let optional = matches!(claim, Claim::Reference { optional: true, .. } | Claim::Pattern { optional: true, .. });
        let (target, namespace, sought) = match claim {
            Claim::Fault { rule, problem } => {
                (self.plan.rule(rule).target, "", Sought::Unreadable(&self.texts[problem]))
            }
            Claim::Pattern { rule, test, namespaces, .. } => {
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
                let (type_id, namespace, name) = self.identity(claim.named_slot()?);
                (Some(type_id), namespace, Sought::Name(name))
            }
        };
        let (via, is_exact) = (self.via(claim)?, claim.named_slot().is_some());
        Some(Loose { via, optional, target, namespace, sought, part: None, idle_makers: Vec::new(), is_exact })
    }

    fn via(&self, claim: Claim) -> Option<Via<'_>> {
        match claim {
            Claim::Facet { .. } | Claim::Needs { .. } => None,
            Claim::Owner { is_controller, .. } => Some(Via::OwnerReference { is_controller }),
            Claim::Reference { rule, .. }
            | Claim::DeclaredOwner { rule, .. }
            | Claim::Pattern { rule, .. }
            | Claim::Fault { rule, .. } => Some(Via::Rule(self.plan.rule(rule))),
        }
    }

    /// The one definition of an edge. The lookups only narrow down which pairs it is asked about.
    fn reaches(&self, source: SlotId, claim: Claim, to: SlotId) -> bool {
        let slot = &self.slots[to];
        match claim {
            Claim::Facet { .. } | Claim::Needs { .. } | Claim::Fault { .. } => false,
            Claim::Owner { target, uid, .. } | Claim::DeclaredOwner { target, uid, .. } => {
                target == to && slot.is_present && uids_agree(uid, slot.uid)
            }
            Claim::Reference { rule, target, .. } => {
                target == to && slot.is_present && self.has_level(rule, source, to)
            }
            Claim::Pattern { rule, test, namespaces, .. } => self.plan.facet_tested_by(rule).is_some_and(|facet| {
                self.facet_value(to, facet).is_some_and(|value| self.passes(facet, test, value))
                    && self.holds_namespace(namespaces, slot.namespace)
                    && self.has_level(rule, source, to)
            }),
        }
    }

    pub(super) fn targets(&self, source: SlotId, claim: Claim) -> Vec<SlotId> {
        let mut candidates = match claim {
            Claim::Pattern { rule, test, namespaces, .. } => {
                self.plan.facet_tested_by(rule).map(|facet| self.passing(facet, test, namespaces)).unwrap_or_default()
            }
            _ => Vec::from_iter(claim.named_slot()),
        };
        candidates.retain(|&target| self.reaches(source, claim, target));
        candidates
    }

    /// The objects in some namespaces whose facet passes a test.
    pub(super) fn passing(&self, facet: FacetId, test: TextId, namespaces: TextId) -> Vec<SlotId> {
        let shelves: Vec<_> = match Namespaces::read(&self.texts[namespaces]) {
            Namespaces::One(_) => vec![(facet, namespaces)],
            _ => self.shelves.keys().filter(|key| key.0 == facet && self.holds_namespace(namespaces, key.1)).collect(),
        };
        let alike = shelves.into_iter().flat_map(|key| self.shelves.all(key).chunk_by(|left, right| left.0 == right.0));
        alike.filter(|alike| self.passes(facet, test, alike[0].0)).flatten().map(|pair| pair.1).collect()
    }

    fn possible_sources(&self, target: SlotId) -> Vec<SlotId> {
        let slot = &self.slots[target];
        let mut sources: Vec<_> = self.namers(target).collect();
        for &claim in &slot.claims {
            let Claim::Facet { facet, value } = claim else { continue };
            let mut anchors = vec![0];
            match (self.plan.facet(facet), &self.texts[value]) {
                (Facet::Labels(_), labels) => anchors
                    .extend(Json::new(labels).members().map(|(key, value)| fingerprint([&key, &label_text(value)]))),
                (Facet::Name | Facet::Stem | Facet::Value(_), name) => anchors.push(fingerprint(["", name])),
                (Facet::Digest(_), _) => continue,
            }
            for key in [(facet, Some(slot.namespace)), (facet, None)] {
                sources.extend(anchors.iter().flat_map(|&anchor| self.patterns.after(key, anchor)));
            }
        }
        sources.sort_unstable();
        sources.dedup();
        sources
    }

    pub(super) fn facet_value(&self, id: SlotId, wanted: FacetId) -> Option<TextId> {
        self.slots[id].claims.iter().find_map(|claim| match *claim {
            Claim::Facet { facet, value } if facet == wanted => Some(value),
            _ => None,
        })
    }

    fn passes(&self, facet: FacetId, test: TextId, value: TextId) -> bool {
        match self.plan.facet(facet) {
            // The only digests that are tested are a template's labels.
            Facet::Labels(_) | Facet::Digest(_) => {
                selector::read(&self.texts[test]).matches(Json::new(&self.texts[value]))
            }
            Facet::Name | Facet::Stem | Facet::Value(_) => test == value,
        }
    }

    fn holds_namespace(&self, namespaces: TextId, namespace: TextId) -> bool {
        let name = &self.texts[namespace];
        Namespaces::read(&self.texts[namespaces]).contains(name, || {
            let (type_id, facet) = self.plan.namespace_facet?;
            let object = self.slots.find((type_id, self.texts.find("")?, name))?;
            Some(&self.texts[self.facet_value(object, facet)?])
        })
    }

    fn has_level(&self, rule: RuleId, source: SlotId, target: SlotId) -> bool {
        let level = self.plan.rule(rule).rule.connection.level;
        let is_enough = |claim: &Claim| {
            matches!(*claim, Claim::Owner { is_controller, .. } if is_controller || level == Level::Owner)
                && self.reaches(target, *claim, source)
        };
        level == Level::Reference || self.slots[target].claims.iter().any(is_enough)
    }
}
