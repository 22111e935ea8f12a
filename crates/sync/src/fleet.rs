//! Squares the sources with what is stored, and runs one task for each source.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::future::try_join_all;
use jiff::Timestamp;
use portolan_model::{ClusterName, ClusterOrigin, ClusterState, ClusterStatus, FleetStatus, TypeState, TypeStatus};
use portolan_store::{ClusterRecord, StoreError, StoredCluster, Write, WriterStopped};
use tokio::sync::{Mutex, Notify, watch};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};

use crate::dump::{self, DumpInput};
use crate::live::{Budget, OpenApi, Supervisor};
use crate::source::Feed;
use crate::{Source, SyncContext};

#[derive(Debug, thiserror::Error)]
pub enum FleetError {
    #[error("{first} and {second} would both be the cluster {name}; give one of them another name")]
    DuplicateName { name: ClusterName, first: String, second: String },
    #[error(
        "{wanted} would be the cluster {name}, but the store has a cluster of that name from {}; use another name, \
         or start without this source and run `portolan clusters forget {name}`",
        describe(*stored)
    )]
    NameTaken { name: ClusterName, wanted: String, stored: ClusterOrigin },
    #[error("cannot load the cluster {name}: {reason}")]
    Dump { name: ClusterName, reason: String },
    #[error("there is no cluster called {0:?}; `portolan clusters` lists them")]
    UnknownCluster(String),
    #[error("the cluster {0} is still synced; remove it from the flags and restart first")]
    StillSynced(ClusterName),
    #[error("the cluster {0} is detached, so there is nothing to sync it from; name it in the flags again")]
    Detached(ClusterName),
    #[error("its OpenAPI document cannot be fetched: {0}")]
    OpenApi(String),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Writer(#[from] WriterStopped),
}

fn describe(origin: ClusterOrigin) -> &'static str {
    match origin {
        ClusterOrigin::Flag => "a kubeconfig",
        ClusterOrigin::Snapshot => "a snapshot",
        ClusterOrigin::Demo => "the sample fleet",
        ClusterOrigin::Api => "a PediaCluster",
    }
}

/// Every cluster's sync. Clones share it. Call [`Fleet::shutdown`] before the last is dropped, which stops it too,
/// but saves nothing.
#[derive(Clone)]
pub struct Fleet(Arc<Running>);

struct Running {
    context: Arc<SyncContext>,
    resyncs: BTreeMap<ClusterName, Arc<Notify>>,
    openapis: BTreeMap<ClusterName, OpenApi>,
    first_loads: Vec<(ClusterName, watch::Receiver<FirstLoad>)>,
    tasks: Mutex<JoinSet<()>>,
    stop: CancellationToken,
}

/// `None` until the dump has been read once.
type FirstLoad = Option<Result<(), String>>;

impl Fleet {
    /// Returns once `context.status` has every cluster, and syncs in the background. After an error nothing has changed.
    ///
    /// A stored cluster that no source names is kept, as detached. A sample cluster that none names is removed.
    pub async fn start(context: SyncContext, sources: Vec<Source>) -> Result<Fleet, FleetError> {
        let stored = context.store.clusters().await?;
        let is_named = |record: &ClusterRecord| {
            sources.iter().any(|source| source.name == record.name && source.origin == record.origin)
        };
        let (samples, stored): (Vec<_>, Vec<_>) =
            stored.into_iter().partition(|each| each.record.origin == ClusterOrigin::Demo && !is_named(&each.record));
        let mut stored: BTreeMap<_, _> = stored.into_iter().map(|each| (each.record.name.clone(), each)).collect();
        check_names(&sources, &stored)?;
        for sample in samples {
            context.writer.commit(vec![Write::ForgetCluster { cluster: sample.record.name, purge: true }]).await?;
        }

        let live_clusters = sources.iter().filter(|source| matches!(source.feed, Feed::Live(_))).count();
        let budget = Arc::new(Budget::new(&context.limits, live_clusters));
        let (context, stop) = (Arc::new(context), CancellationToken::new());
        let (mut tasks, mut resyncs, mut first_loads) = (JoinSet::new(), BTreeMap::new(), Vec::new());
        let mut openapis = BTreeMap::new();
        for source in sources {
            let (name, endpoint, resync) = (source.name.clone(), source.endpoint(), Arc::new(Notify::new()));
            let cluster = stored.remove(&name).unwrap_or_else(|| StoredCluster {
                record: ClusterRecord::new(name.clone(), source.origin, endpoint.clone()),
                types: Vec::new(),
                unwatched: Vec::new(),
            });
            context
                .status
                .insert(name.clone(), ClusterStatus { endpoint, ..status_of(&cluster, ClusterState::Loading) });
            resyncs.insert(name.clone(), Arc::clone(&resync));
            let (context, StoredCluster { record, types, .. }) = (Arc::clone(&context), cluster);
            match source.feed {
                Feed::Live(connector) => {
                    context.writer.send(vec![Write::SaveCluster(record.clone())]).await?;
                    let supervisor = Supervisor::new(context, Arc::clone(&budget), *connector, record, types, resync);
                    openapis.insert(name, supervisor.openapi.clone());
                    tasks.spawn(supervisor.run(stop.clone()));
                }
                Feed::Dump(input) => {
                    let (report, first_load) = watch::channel(None);
                    first_loads.push((name, first_load));
                    let loading =
                        stop.clone().run_until_cancelled_owned(keep_loaded(context, record, input, resync, report));
                    tasks.spawn(async { _ = loading.await });
                }
            }
        }
        for (name, cluster) in stored {
            info!(
                "cluster {name} is no longer named, and is kept as detached; `portolan clusters forget {name}` removes it"
            );
            context.status.insert(name, status_of(&cluster, ClusterState::Detached));
        }
        Ok(Self(Arc::new(Running { context, resyncs, openapis, first_loads, tasks: Mutex::new(tasks), stop })))
    }

    /// Waits until every dump has been read once. Fails for a broken one, unless an earlier load of it can be served.
    pub async fn dumps_loaded(&self) -> Result<(), FleetError> {
        let loads = self.0.first_loads.iter().cloned().map(|(name, mut first_load)| async move {
            let outcome = first_load.wait_for(Option::is_some).await.ok().and_then(|outcome| outcome.clone());
            let outcome = outcome.unwrap_or_else(|| Err("the reading was stopped".to_owned()));
            outcome.map_err(|reason| FleetError::Dump { name, reason })
        });
        try_join_all(loads.collect::<Vec<_>>()).await.map(drop)
    }

    /// Deletes a detached cluster's objects and record. With `purge`, its history goes too.
    pub async fn forget(&self, name: &str, purge: bool) -> Result<(), FleetError> {
        let cluster = self.find(name)?;
        if self.0.resyncs.contains_key(name) {
            return Err(FleetError::StillSynced(cluster));
        }
        self.0.context.writer.commit(vec![Write::ForgetCluster { cluster, purge }]).await?;
        self.0.context.status.remove(name);
        Ok(())
    }

    /// Starts listing every type again, or reading the dump again. The cluster is `Loading` until that is done.
    pub async fn resync(&self, name: &str) -> Result<(), FleetError> {
        let cluster = self.find(name)?;
        let resync = self.0.resyncs.get(name).ok_or(FleetError::Detached(cluster))?;
        set_state(&self.0.context.status, name, ClusterState::Loading);
        resync.notify_one();
        Ok(())
    }

    /// Asks a live cluster for the OpenAPI v3 document of one group-version.
    pub async fn openapi(&self, name: &str, group: &str, version: &str) -> Result<bytes::Bytes, FleetError> {
        let openapi =
            self.0.openapis.get(name).ok_or_else(|| FleetError::OpenApi("it is not a live cluster".into()))?;
        openapi.fetch(group, version).await.map_err(FleetError::OpenApi)
    }

    /// Stops the tasks, and saves where each watch stood and until when each copy was current.
    pub async fn shutdown(&self) {
        self.0.stop.cancel();
        let mut tasks = self.0.tasks.lock().await;
        while tasks.join_next().await.is_some() {}
    }

    fn find(&self, name: &str) -> Result<ClusterName, FleetError> {
        let known = self.0.context.status.read(|clusters| clusters.get_key_value(name).map(|(name, _)| name.clone()));
        known.ok_or_else(|| FleetError::UnknownCluster(name.to_owned()))
    }
}

fn check_names(sources: &[Source], stored: &BTreeMap<ClusterName, StoredCluster>) -> Result<(), FleetError> {
    let mut by_name = BTreeMap::new();
    for source in sources {
        let name = source.name.clone();
        if let Some(first) = by_name.insert(&source.name, source) {
            return Err(FleetError::DuplicateName { name, first: first.to_string(), second: source.to_string() });
        }
        if let Some(other) = stored.get(&name).filter(|each| each.record.origin != source.origin) {
            return Err(FleetError::NameTaken { name, wanted: source.to_string(), stored: other.record.origin });
        }
    }
    Ok(())
}

fn status_of(StoredCluster { record, types, .. }: &StoredCluster, state: ClusterState) -> ClusterStatus {
    let will_resume = record.origin == ClusterOrigin::Flag && state == ClusterState::Loading;
    let mut status = ClusterStatus::new(record.origin, record.endpoint.clone(), state);
    (status.server_version, status.current_at) = (record.server_version.clone(), record.current_at);
    for stored in types {
        let state = match stored.has_baseline {
            _ if will_resume => TypeState::Listing,
            true => TypeState::Synced,
            false => TypeState::Failing { reason: "it was never read in full".to_owned() },
        };
        let resource_type = Arc::clone(&stored.resource_type);
        let type_status = TypeStatus { resource_type, state, since: status.since, skipped: BTreeMap::new() };
        status.types.insert(Arc::clone(&stored.partition), type_status);
    }
    status
}

/// Loads a dump now, and again at each resync.
async fn keep_loaded(
    context: Arc<SyncContext>,
    record: ClusterRecord,
    input: DumpInput,
    resync: Arc<Notify>,
    first_load: watch::Sender<FirstLoad>,
) {
    let (name, mut has_good_load) = (&record.name, record.baseline_at.is_some());
    loop {
        let failure =
            dump::load(&context, name, record.origin, input.clone()).await.err().map(|error| error.to_string());
        has_good_load |= failure.is_none();
        if let Some(reason) = failure.as_ref().filter(|_| has_good_load) {
            warn!("cluster {name} keeps its earlier contents, because it cannot be loaded: {reason}");
        }
        set_state(
            &context.status,
            name,
            failure.clone().map_or(ClusterState::Ready, |reason| ClusterState::Down { reason }),
        );
        first_load.send_replace(Some(failure.filter(|_| !has_good_load).map_or(Ok(()), Err)));
        resync.notified().await;
        set_state(&context.status, name, ClusterState::Loading);
    }
}

/// An outage keeps the time at which it began, even when its reason changes.
pub(crate) fn set_state(status: &FleetStatus, cluster: &str, state: ClusterState) {
    status.update(cluster, |status| {
        if std::mem::discriminant(&status.state) != std::mem::discriminant(&state) {
            status.since = Timestamp::now();
        }
        status.state = state;
    });
}
