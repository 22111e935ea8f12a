//! The slowest engine that could work: every object goes to the evaluator.

use std::collections::BTreeMap;
use std::sync::Arc;

use portolan_model::{Commit, Object, ObjectKey, Partition, Update};
use portolan_query::{
    Filter, Group, Grouping, OwnerRoot, OwnerSet, Position, Query, Reading, Scope, Start, Subject, Tally,
};

#[derive(Default)]
pub(crate) struct Reference(BTreeMap<(Arc<Partition>, ObjectKey), Arc<Object>>);

impl Reference {
    pub(crate) fn apply(&mut self, commit: &Commit) {
        for update in &commit.updates {
            match update {
                Update::Stored { partition, object, .. } => {
                    _ = self.0.insert((partition.clone(), object.key.clone()), object.clone())
                }
                Update::Deleted { partition, key } => _ = self.0.remove(&(partition.clone(), key.clone())),
                Update::TypeDeclared { .. } | Update::TypeDropped { .. } => {}
            }
        }
    }

    /// As if nothing else existed.
    pub(crate) fn within(&self, scope: &Scope) -> Self {
        let visible = self.0.iter().filter(|((partition, key), _)| scope.allows(partition, key));
        Self(visible.map(|(identity, object)| (identity.clone(), object.clone())).collect())
    }

    fn objects(&self) -> impl Iterator<Item = (&Partition, &Object)> {
        self.0.iter().map(|((partition, _), object)| (&**partition, &**object))
    }

    fn uids(&self, select: impl Fn(&Partition, &Object) -> bool) -> OwnerSet {
        let mut set = OwnerSet::new();
        for (partition, object) in
            self.objects().filter(|(partition, object)| partition.extra_version.is_none() && select(partition, object))
        {
            set.entry(partition.cluster.clone()).or_default().insert(object.uid.clone());
        }
        set
    }

    fn owners(&self, filter: &Filter) -> OwnerSet {
        let Some(owner) = &filter.owner else { return OwnerSet::new() };
        let mut owners = match &owner.root {
            OwnerRoot::Among(owners) => owners.clone(),
            OwnerRoot::Uid(uid) => {
                self.objects().map(|(partition, _)| (partition.cluster.clone(), [uid.into()].into())).collect()
            }
            OwnerRoot::Named { name, resource } => self.uids(|partition, object| {
                object.key.name == name
                    && resource.as_ref().is_none_or(|resource| *resource == partition.resource)
                    && (object.key.namespace.is_empty() || filter.namespaces.contains(&object.key.namespace))
            }),
        };
        for _ in 0..owner.seniority {
            owners = self.uids(|partition, object| {
                owners.get(&partition.cluster).is_some_and(|uids| uids.contains(&object.owner_uid))
            });
        }
        owners
    }

    /// Every object is converted before any part of the filter sees it.
    fn matches(&self, query: &Query) -> Vec<(&Partition, Object)> {
        let owners = self.owners(&query.filter);
        let read = |partition: &Partition, stored: &Object| {
            let object = match query.reading(partition, &stored.api_version)? {
                Reading::AsStored => stored.clone(),
                Reading::Converted(converter) => Object::from_stored(converter.convert(stored.body())),
            };
            query.filter.matches(&Subject::new(partition, &object), &owners).then_some(object)
        };
        self.objects().filter_map(|(partition, stored)| Some((partition, read(partition, stored)?))).collect()
    }

    /// The page's bodies, its `more_after` and its `remaining`.
    pub(crate) fn list(&self, query: &Query) -> (Vec<String>, Option<Position>, Option<i64>) {
        let compare = |left: &Position, right: &Position| query.order.compare(left.borrowed(), right.borrowed());
        let mut all: Vec<_> = self
            .matches(query)
            .into_iter()
            .map(|(partition, object)| (query.order.position(partition, &object), object))
            .collect();
        all.sort_by(|(left, _), (right, _)| compare(left, right));
        let start = match &query.page.start {
            Start::Offset(offset) => *offset,
            Start::After(after) => all.partition_point(|(position, _)| compare(position, after).is_le()),
        };
        let page: Vec<_> = all.iter().skip(start).take(query.page.limit.map_or(usize::MAX, usize::from)).collect();
        let remaining = all.len() as i64 - (start + page.len()) as i64;
        let more_after = page.last().filter(|_| remaining > 0).map(|(position, _)| position.clone());
        (
            page.iter().map(|(_, object)| object.body().to_owned()).collect(),
            more_after,
            query.page.count_remaining.then_some(remaining),
        )
    }

    pub(crate) fn count(&self, query: &Query, grouping: &Grouping) -> (u64, Vec<Group>) {
        let (mut tally, matches, owners) =
            (Tally::new(grouping, &query.allowance), self.matches(query), self.owners(&query.filter));
        let watched = self.objects().filter(|(partition, stored)| {
            let reading = query.reading(partition, &stored.api_version);
            reading.is_some_and(|reading| query.filter.matches_as(&reading, &Subject::new(partition, stored), &owners))
        });
        let keys = matches.iter().map(|(partition, object)| (*partition, &object.key));
        assert!(keys.eq(watched.map(|(partition, stored)| (partition, &stored.key))), "a watch would select others");
        for (partition, object) in matches {
            let values: Vec<_> = grouping.fields().map(|field| field.values(partition, &object)).collect();
            tally.add(&values, 1).unwrap();
        }
        let (total, groups, _) = tally.finish();
        (total, groups)
    }
}
