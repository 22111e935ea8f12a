//! What one object belongs to, what it needs, and what it shares with its like.

use std::collections::BTreeMap;

use portolan_model::{GroupResource, ObjectKey, ResourceType};
use portolan_scheme::kinds::resource_descriptor::Role;

use super::impact::is_to_controller;
use super::{ObjectRef, View};
use crate::cluster::Via;

/// Owner references can form a circle.
const MOST_CONTROLLERS: usize = 8;

impl<'a> View<'a> {
    /// Its controller, that one's controller and so on, with their roles. A Node is none, though it has static Pods.
    pub fn controllers(self, resource: &GroupResource, key: &ObjectKey) -> Vec<(ObjectRef<'a>, Option<Role>)> {
        let start = self.graph.find(resource, key).filter(|&slot| self.shows(slot));
        let controller = |&slot: &_| Some(self.forward_hops(slot, |via| is_to_controller(via, true)).first()?.to);
        let above = std::iter::successors(start, controller).skip(1);
        let above = above.take_while(|&slot| Some(slot) != start && self.role(slot) != Some(Role::Shared));
        above.take(MOST_CONTROLLERS).map(|slot| (self.object(slot), self.role(slot))).collect()
    }

    /// The objects that several of one type refer to, each with those, in order.
    pub fn shared_targets(self, of: &GroupResource) -> Vec<(ObjectRef<'a>, Vec<ObjectRef<'a>>)> {
        let of = self.graph.plan.served_type(of);
        let mut sources = Vec::from_iter(self.graph.objects().filter(|&slot| Some(self.type_of(slot)) == of));
        sources.retain(|&slot| self.shows(slot));
        sources.sort_by_cached_key(|&slot| self.rank(slot));
        let mut by_target = BTreeMap::<_, Vec<_>>::new();
        for source in sources {
            let hops = self.forward_hops(source, |via| matches!(via, Via::Rule(_)));
            for hop in hops.into_iter().take_while(|_| self.tab.add(4 * size_of::<ObjectRef<'_>>())) {
                by_target.entry(hop.to).or_default().push(source);
            }
        }
        by_target.values_mut().for_each(Vec::dedup);
        let shared = by_target.into_iter().filter(|(_, sources)| sources.len() > 1);
        shared
            .map(|(to, sources)| (self.object(to), sources.into_iter().map(|each| self.object(each)).collect()))
            .collect()
    }

    /// The objects of the `wanted` types that it refers to and depends on.
    pub fn dependencies(
        self,
        resource: &GroupResource,
        key: &ObjectKey,
        wanted: impl Fn(&ResourceType) -> bool,
    ) -> Vec<ObjectRef<'a>> {
        let is_needed = |via: Via<'_>| {
            matches!(via, Via::Rule(bound) if bound.target.is_none_or(|id| wanted(&self.graph.plan.types[id])))
                && via.leads_to_dependency(true)
        };
        let start = self.graph.find(resource, key).filter(|&slot| self.shows(slot));
        let hops = start.into_iter().flat_map(|slot| self.forward_hops(slot, is_needed));
        hops.map(|hop| self.object(hop.to)).filter(|each| wanted(each.resource_type)).collect()
    }
}
