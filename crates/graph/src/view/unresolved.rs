//! References that point at nothing.

use portolan_scheme::kinds::resource_descriptor::Absence;

use super::walk::add_once;
use super::{ObjectRef, Sought, Unresolved, UnresolvedState, View};
use crate::cluster::{Loose, SlotId, Via};

impl<'a> View<'a> {
    /// Those of the objects that `wanted` passes, in order of kind, namespace and name. They are found as they are taken.
    pub fn unresolved(self, wanted: impl Fn(ObjectRef<'a>) -> bool) -> impl Iterator<Item = Unresolved<'a>> {
        let is_wanted = |&slot: &SlotId| wanted(self.object(slot)) && self.shows(slot);
        let mut sources: Vec<_> = self.graph.objects().filter(is_wanted).collect();
        sources.sort_by_cached_key(|&slot| self.rank(slot));
        sources.into_iter().flat_map(move |slot| self.unresolved_from(slot))
    }

    /// One for each target and each part that it lacks, however many fields name it.
    pub(super) fn unresolved_from(self, source: SlotId) -> Vec<Unresolved<'a>> {
        let mut all: Vec<Unresolved<'a>> = Vec::new();
        for loose in self.graph.loose_ends(source, self.tab).chain(self.graph.lacking_parts(source, self.tab)) {
            let Some(state) = self.state(&loose) else { continue };
            let target_type = loose.target.map(|id| &*self.graph.plan.types[id]);
            let Loose { via, namespace, sought, part, .. } = loose;
            let is_same = |each: &&mut Unresolved<'a>| {
                (&each.sought, each.part, each.namespace, each.target_type) == (&sought, part, namespace, target_type)
            };
            if let Some(known) = all.iter_mut().find(is_same) {
                add_once(&mut known.fields, via.field());
                known.state = known.state.min(state);
            } else {
                let (source, fields) = (self.object(source), vec![via.field()]);
                all.push(Unresolved { source, target_type, namespace, sought, part, fields, state });
            }
        }
        all.sort_by_key(|each| {
            (each.state, each.target_type.map(|target| &target.kind), each.sought.clone(), each.part)
        });
        all
    }

    /// Nothing when the caller may not know whether there is a target.
    fn state(self, loose: &Loose<'a>) -> Option<UnresolvedState> {
        let Some(target) = loose.target.filter(|_| !matches!(loose.sought, Sought::Unreadable(_))) else {
            return Some(UnresolvedState::Broken);
        };
        let Some(served) = self.graph.plan.served(target) else {
            return self.scope.allows_all().then_some(UnresolvedState::NotSynced);
        };
        let may_know = match loose.sought {
            Sought::Name(name) if loose.is_exact => self.allows(target, loose.namespace, name),
            _ => self.scope.covers(&served.partition, loose.namespace),
        };
        let is_optional = loose.optional
            || loose.idle_makers.iter().any(|&maker| self.shows(maker))
            || matches!(loose.via, Via::Rule(bound) if bound.rule.when_absent == Absence::Optional);
        may_know.then_some(if is_optional { UnresolvedState::Optional } else { UnresolvedState::Broken })
    }
}
