//! What one object belongs to, and what it needs.

use portolan_model::{GroupResource, ObjectKey};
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

    /// The objects that it refers to and depends on.
    pub fn dependencies(self, resource: &GroupResource, key: &ObjectKey) -> Vec<ObjectRef<'a>> {
        let is_needed = |via: Via<'_>| matches!(via, Via::Rule(_)) && via.leads_to_dependency(true);
        let start = self.graph.find(resource, key).filter(|&slot| self.shows(slot));
        start.into_iter().flat_map(|slot| self.forward_hops(slot, is_needed)).map(|hop| self.object(hop.to)).collect()
    }
}
