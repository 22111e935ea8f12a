//! Questions about one cluster's graph, as one caller sees it.
//!
//! An object outside the caller's scope does not exist here: no path goes through it, and no reference to it
//! is called broken, whether or not it is.

mod along_path;
mod answer;
mod impact;
mod labelled;
mod lineage;
mod neighbourhood;
mod owners;
mod possible_users;
mod unresolved;
mod walk;

use portolan_model::{GroupResource, ObjectKey};
use portolan_query::{Scope, Tab};
use portolan_scheme::kinds::resource_descriptor::{Dependent, Role};

use crate::ClusterGraph;
use crate::cluster::{Hop, SlotId, Via};
use crate::remote::FleetKey;
use crate::rule::OWNERS_FIELD;
use crate::types::TypeId;
pub use answer::{Edge, Node, ObjectRef, Part, PossibleUser, Related, Sought, Unresolved, UnresolvedState};
use walk::Walk;

const OFFSHOOT: &str = "offshoot";

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// The most objects in an answer.
    pub objects: usize,
    /// In a neighbourhood, the most objects of one type that one object brings in.
    pub fan_out: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { objects: 5000, fan_out: 500 }
    }
}

/// Each question about an object gives nothing when the object is not there, or is hidden.
///
/// What a walk holds goes on the tab. Once that is refused the walk ends early, and its answer must not be used.
#[derive(Clone, Copy)]
pub struct View<'a> {
    graph: &'a ClusterGraph,
    scope: &'a Scope,
    limits: Limits,
    tab: &'a Tab,
}

impl<'a> View<'a> {
    pub(crate) fn new(graph: &'a ClusterGraph, scope: &'a Scope, limits: Limits, tab: &'a Tab) -> Self {
        Self { graph, scope, limits, tab }
    }

    fn start(self, resource: &GroupResource, key: &ObjectKey) -> Option<Walk<'a>> {
        self.graph.find(resource, key).filter(|&slot| self.shows(slot)).map(|slot| Walk::from(self, [slot]))
    }

    /// From those of the objects that are there.
    fn start_at_all<'i>(self, objects: impl IntoIterator<Item = &'i FleetKey>) -> Walk<'a> {
        let slots = objects.into_iter().filter_map(|object| self.graph.find(&object.resource, &object.key));
        Walk::from(self, slots.filter(|&slot| self.shows(slot)))
    }

    fn shows(self, slot: SlotId) -> bool {
        let (type_id, namespace, name) = self.graph.identity(slot);
        self.allows(type_id, namespace, name)
    }

    fn allows(self, type_id: TypeId, namespace: &str, name: &str) -> bool {
        let key = || ObjectKey { namespace: namespace.into(), name: name.into() };
        self.scope.allows_all()
            || self.graph.plan.served(type_id).is_some_and(|served| self.scope.allows(&served.partition, &key()))
    }

    fn type_of(self, slot: SlotId) -> TypeId {
        self.graph.identity(slot).0
    }

    fn role(self, slot: SlotId) -> Option<Role> {
        self.graph.plan.role(self.type_of(slot))
    }

    fn object(self, slot: SlotId) -> ObjectRef<'a> {
        let (type_id, namespace, name) = self.graph.identity(slot);
        ObjectRef { resource_type: &self.graph.plan.types[type_id], namespace, name }
    }

    /// Slots are numbered as objects happened to arrive, so answers are put in this order instead.
    fn rank(self, slot: SlotId) -> [&'a str; 4] {
        let ObjectRef { resource_type, namespace, name } = self.object(slot);
        [&resource_type.kind, &resource_type.group, namespace, name]
    }

    /// The hops to other objects that the caller may see, in order.
    fn hops(self, from: SlotId, wanted: impl Fn(Via<'_>, bool) -> bool) -> Vec<Hop<'a>> {
        self.shown(from, self.graph.hops(from, &wanted, self.tab))
    }

    /// As [`View::hops`], without the search for the objects that refer to it.
    fn forward_hops(self, from: SlotId, wanted: impl Fn(Via<'_>) -> bool) -> Vec<Hop<'a>> {
        self.shown(from, self.graph.forward_hops(from, &wanted, self.tab))
    }

    fn shown(self, from: SlotId, mut hops: Vec<Hop<'a>>) -> Vec<Hop<'a>> {
        hops.retain(|hop| hop.to != from && self.shows(hop.to));
        hops.sort_by_cached_key(|hop| self.rank(hop.to));
        hops
    }
}

impl<'a> Via<'a> {
    fn field(self) -> &'a str {
        match self {
            Self::Rule(bound) => &bound.rule.field,
            Self::OwnerReference { .. } => OWNERS_FIELD,
            Self::Membership(field) => field,
        }
    }

    fn labels(self) -> impl Iterator<Item = &'a str> {
        let (declared, implied) = match self {
            Self::Rule(bound) => (bound.rule.connection.labels.as_slice(), None),
            Self::OwnerReference { .. } => (&[][..], Some(OFFSHOOT)),
            Self::Membership(_) => (&[][..], None),
        };
        declared.iter().map(String::as_str).chain(implied)
    }

    fn has_label(self, wanted: &str) -> bool {
        self.labels().any(|label| label == wanted)
    }

    /// Whether it leads to something that is needed, or to an owner.
    fn leads_to_dependency(self, forward: bool) -> bool {
        match self {
            Self::Rule(bound) => bound.rule.leads_to_dependent(!forward),
            Self::OwnerReference { .. } | Self::Membership(_) => forward,
        }
    }

    /// A controller suffers with what it controls.
    fn dependent(self) -> Dependent {
        match self {
            Self::Rule(bound) => bound.rule.dependent,
            Self::OwnerReference { is_controller: true } => Dependent::Target,
            Self::OwnerReference { is_controller: false } => Dependent::Neither,
            Self::Membership(_) => Dependent::Source,
        }
    }
}
