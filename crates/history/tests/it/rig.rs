//! A store and the index that follows it, with ways to change them and to look back.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use futures_util::TryStreamExt;
use jiff::{SignedDuration, Timestamp};
use portolan_history::Past;
use portolan_index::Index;
use portolan_model::{
    ClusterName, ClusterOrigin, Commit, IngestRules, Origin, Partition, Pruning, ResourceType, Revision,
    StatusPublisher, Update,
};
use portolan_query::{
    CountResult, Group, Grouping, ListResult, OwnerSet, Parameters, PathScope, Position, Query, Scope, Search,
    SearchError, SearchLimits, SearchOptions, Target,
};
use portolan_scheme::Catalog;
use portolan_store::{ClusterRecord, Retention, Store, Write};
use tempfile::TempDir;

use crate::random::Generator;

pub(crate) struct Rig {
    pub(crate) store: Arc<dyn Store>,
    pub(crate) index: Index,
    pub(crate) status: StatusPublisher,
    folder: Arc<TempDir>,
}

impl Rig {
    pub(crate) async fn new() -> Self {
        Self::open(Arc::new(TempDir::new().unwrap())).await
    }

    async fn open(folder: Arc<TempDir>) -> Self {
        let store = portolan_store::open(&format!("sqlite://{}/store.db", folder.path().display())).await.unwrap();
        let (index, (sink, mut commits)) = (Index::default(), tokio::sync::mpsc::channel(1));
        let (replayed, ()) = tokio::join!(store.replay(sink), async {
            while let Some(commit) = commits.recv().await {
                index.apply(commit);
            }
        });
        replayed.unwrap();
        Self { store, index, status: StatusPublisher::default(), folder }
    }

    pub(crate) async fn restart(self) -> Self {
        let folder = Arc::clone(&self.folder);
        drop(self);
        Self::open(folder).await
    }

    /// Returns a time after this commit and before the next.
    pub(crate) async fn commit(&self, writes: impl IntoIterator<Item = Write>) -> Timestamp {
        self.index.apply(self.store.commit(writes.into_iter().collect()).await.unwrap());
        tick()
    }

    /// Removes the entries from before `time`.
    pub(crate) async fn prune(&self, time: Timestamp) {
        let retention = Retention { max_age: SignedDuration::from_hours(1), max_bytes: u64::MAX };
        while self.store.prune(retention, time + retention.max_age).await.unwrap().is_some() {}
    }

    pub(crate) async fn at(&self, time: Timestamp) -> Past {
        self.through(Arc::new(self.index.clone()), time).await
    }

    pub(crate) async fn through(&self, present: Arc<dyn Search>, time: Timestamp) -> Past {
        Past::open(present, Arc::clone(&self.store), &self.status, time).await.unwrap()
    }
}

/// A time that the clock, in the store's microseconds, has not shown before and will not show again.
pub(crate) fn tick() -> Timestamp {
    let next = || {
        let start = Timestamp::now().as_microsecond();
        std::iter::repeat_with(|| Timestamp::now().as_microsecond()).find(|now| *now > start).unwrap()
    };
    let time = next();
    next();
    Timestamp::from_microsecond(time).unwrap()
}

pub(crate) fn name(cluster: &str) -> ClusterName {
    ClusterName::new(cluster).unwrap()
}

/// Says that the cluster's first sync has just finished.
pub(crate) fn baseline(cluster: &str) -> Write {
    let (record, now) = (ClusterRecord::new(name(cluster), ClusterOrigin::Flag, String::new()), Some(tick()));
    Write::SaveCluster(ClusterRecord { baseline_at: now, current_at: now, ..record })
}

pub(crate) fn declare(partition: &Arc<Partition>) -> Write {
    let resource = partition.resource.resource().to_owned();
    let resource_type =
        ResourceType { version: "v1".into(), kind: resource.to_uppercase(), resource, ..Default::default() };
    let pruning = Pruning::new(&partition.resource, &IngestRules::new([0; 32]));
    Write::DeclareType { partition: Arc::clone(partition), resource_type: Arc::new(resource_type), pruning }
}

pub(crate) fn writes(commit: Commit) -> impl Iterator<Item = Write> {
    commit.updates.into_iter().flat_map(|update| match update {
        Update::Stored { partition, object, .. } => {
            vec![declare(&partition), Write::Put { partition, object, origin: Origin::Watch }]
        }
        Update::Deleted { partition, key } => vec![Write::Delete { partition, key, origin: Origin::Watch }],
        Update::TypeDeclared { partition, .. } => vec![declare(&partition)],
        Update::TypeDropped { partition } => vec![Write::DropType { partition }],
    })
}

pub(crate) fn parse(text: &str, targets: Vec<Target>) -> Query {
    let options =
        SearchOptions::parse(&Parameters::parse(text), PathScope::default(), targets, SearchLimits::default());
    options.unwrap().query
}

#[derive(PartialEq)]
pub(crate) struct Page {
    pub(crate) bodies: Vec<String>,
    pub(crate) more_after: Option<Position>,
    pub(crate) remaining: Option<i64>,
}

pub(crate) async fn page(search: &dyn Search, scope: &Scope, query: &Query) -> Result<Page, SearchError> {
    let ListResult { objects, more_after, remaining, .. } = search.list(scope, Arc::new(query.clone())).await?;
    Ok(Page { bodies: objects.map_ok(|found| found.body).try_collect().await?, more_after, remaining })
}

pub(crate) async fn count(search: &dyn Search, scope: &Scope, query: &Query, grouping: &str) -> (u64, Vec<Group>) {
    let grouping = Arc::new(Grouping::parse(&Parameters::parse(grouping), Default::default()).unwrap());
    let counts = search.count(scope, Arc::new(query.clone()), grouping).await.unwrap();
    (counts.total, counts.groups)
}

/// The index, with changes at the worst moments: one commit that it has yet to apply while it answers, and one just after.
pub(crate) struct Meddling {
    pub(crate) rig: Arc<Rig>,
    pub(crate) changes: Mutex<Generator>,
}

impl Meddling {
    async fn around<T>(&self, answer: impl Future<Output = T>) -> T {
        let [first, second] = [(); 2].map(|()| writes(self.changes.lock().unwrap().commit(40)));
        let unapplied = self.rig.store.commit(first.collect()).await.unwrap();
        let answer = answer.await;
        self.rig.index.apply(unapplied);
        self.rig.commit(second).await;
        answer
    }
}

#[async_trait]
impl Search for Meddling {
    fn catalog(&self) -> Arc<Catalog> {
        self.rig.index.catalog()
    }

    fn revision(&self) -> Revision {
        self.rig.index.revision()
    }

    async fn wait_past(&self, revision: Revision) {
        self.rig.index.wait_past(revision).await
    }

    async fn list(&self, scope: &Scope, query: Arc<Query>) -> Result<ListResult, SearchError> {
        self.around(self.rig.index.list(scope, query)).await
    }

    async fn count(
        &self,
        scope: &Scope,
        query: Arc<Query>,
        grouping: Arc<Grouping>,
    ) -> Result<CountResult, SearchError> {
        self.around(self.rig.index.count(scope, query, grouping)).await
    }

    async fn owners(&self, scope: &Scope, query: Arc<Query>) -> Result<OwnerSet, SearchError> {
        self.around(self.rig.index.owners(scope, query)).await
    }
}
