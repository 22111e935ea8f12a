//! What a change means to one watch.

use std::sync::Arc;

use portolan_model::{Change, Object, ObjectKey, Partition, Revision};
use portolan_query::{ClusterSelector, OwnerRoot, OwnerSet, Query, Reading, Scope, Subject, Value};

use crate::search::joins;
use crate::search::targets::OtherTypes;

/// The object before and after a change.
pub(crate) struct Sides<'a> {
    before: Option<Subject<'a>>,
    after: Option<Subject<'a>>,
}

impl<'a> Sides<'a> {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Subject<'a>> {
        self.before.iter().chain(&self.after)
    }

    pub(crate) fn of(change: &'a Change) -> Self {
        let [before, after] = [&change.before, &change.after]
            .map(|side| side.as_ref().map(|object| Subject::new(&change.partition, object)));
        Self { before, after }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum EventType {
    Added,
    Modified,
    Deleted,
}

pub(crate) struct Selection {
    pub(crate) scope: Scope,
    pub(crate) query: Arc<Query>,
    /// What chose the query's clusters.
    pub(crate) cluster_selector: Option<ClusterSelector>,
    pub(crate) other_types: Option<OtherTypes>,
    /// The one in which the labels of Namespaces and Nodes were read, if the query selects by any.
    pub(crate) label_scope: Option<Scope>,
}

/// The controllers whose children an owner search selects.
#[derive(Clone, Default)]
pub(crate) struct Owners {
    pub(crate) current: OwnerSet,
    /// Those that have gone too: the deletion of a child often follows its owner's.
    pub(crate) ever: OwnerSet,
    /// The levels of the chain above `current`, as they were at `first_read_at`.
    pub(crate) above: Vec<OwnerSet>,
    pub(crate) first_read_at: Revision,
}

pub(crate) fn body_bytes(change: &Change) -> usize {
    change.before.iter().chain(&change.after).map(|object| object.body().len()).sum()
}

/// Whether an object came, went or got another controller.
pub(crate) fn changes_a_link(change: &Change) -> bool {
    let [before, after] =
        [&change.before, &change.after].map(|side| side.as_ref().map(|object| (&object.uid, &object.owner_uid)));
    before != after
}

impl Selection {
    /// As far as can be told without reading the object.
    pub(crate) fn may_concern(&self, change: &Change) -> bool {
        let (filter, partition) = (&self.query.filter, &*change.partition);
        let may_match = |object: &Object| {
            self.scope.allows(partition, &object.key)
                // A change to an object of any type can alter what an owner comes to.
                && (filter.owner.is_some()
                    || (filter.namespaces.contains(&object.key.namespace)
                        && self.reading(partition, &object.api_version).is_some()))
        };
        (filter.clusters.contains(&partition.cluster) && change.before.iter().chain(&change.after).any(may_match))
            || self.is_outdated_by(change)
    }

    /// Whether a Namespace or a Node has come to pass or to fail a requirement on its labels. The objects in it then
    /// start or stop matching with no change of their own.
    pub(crate) fn is_outdated_by(&self, change: &Change) -> bool {
        let (filter, partition) = (&self.query.filter, &*change.partition);
        let Some(scope) = self.label_scope.as_ref().filter(|_| filter.clusters.contains(&partition.cluster)) else {
            return false;
        };
        joins::selected(filter).any(|(requirement, field)| {
            let label = joins::label_of(&field.join).filter(|(resource, _)| *resource == partition.resource);
            let Some((_, key)) = label else { return false };
            let [before, after] = [&change.before, &change.after].map(|side| {
                let labels = side.iter().filter(|it| scope.allows(partition, &it.key)).flat_map(|it| it.labels());
                let values = labels.filter(|(name, _)| name == key).map(|(_, value)| Value::Text(value.into()));
                requirement.holds(&Vec::from_iter(values))
            });
            before != after
        })
    }

    /// Whether the chain of owners may have been another one before `change`. Only the present chain can be read.
    pub(crate) fn moved_the_chain(&self, change: &Change, owners: &Owners) -> bool {
        let (filter, Partition { cluster, resource, .. }) = (&self.query.filter, &*change.partition);
        let is_root = |key: &ObjectKey| match filter.owner.as_ref().map(|owner| &owner.root) {
            Some(OwnerRoot::Named { name, resource: wanted }) => {
                key.name == name
                    && wanted.as_ref().is_none_or(|wanted| wanted == resource)
                    && filter.clusters.contains(cluster)
                    && (key.namespace.is_empty() || filter.namespaces.contains(&key.namespace))
            }
            _ => false,
        };
        let in_chain = |object: &Object| {
            let mut levels = owners.above.iter().filter_map(|level| level.get(cluster));
            is_root(&object.key) || levels.any(|uids| uids.contains(&object.owner_uid))
        };
        let mut visible =
            change.before.iter().chain(&change.after).filter(|each| self.scope.allows(&change.partition, &each.key));
        changes_a_link(change) && visible.any(in_chain)
    }

    pub(crate) fn reading(&self, partition: &Partition, api_version: &str) -> Option<Reading> {
        match self.query.targets.iter().find(|target| target.resource == partition.resource) {
            Some(target) => target.reading(partition, api_version),
            None => self.other_types.as_ref().and_then(|takes| takes(partition, api_version)),
        }
    }

    /// An object that starts or stops matching is added or deleted.
    pub(crate) fn event_type(&self, sides: &Sides<'_>, owners: &Owners) -> Option<EventType> {
        let matches = |side: &Option<Subject<'_>>, owners: &OwnerSet| {
            side.as_ref().is_some_and(|subject| {
                let reading = self.reading(subject.partition, &subject.object.api_version);
                self.scope.allows(subject.partition, &subject.object.key)
                    && reading.is_some_and(|reading| self.query.filter.matches_as(&reading, subject, owners))
            })
        };
        match (matches(&sides.before, &owners.ever), matches(&sides.after, &owners.current)) {
            (false, true) => Some(EventType::Added),
            (true, true) => Some(EventType::Modified),
            (true, false) => Some(EventType::Deleted),
            (false, false) => None,
        }
    }
}
