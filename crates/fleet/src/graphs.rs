//! Builds a cluster's graph when it is first asked for, keeps it level with the log, and drops it when long unused.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{FutureExt, StreamExt, stream};
use parking_lot::Mutex;
use portolan_api::ApiError;
use portolan_flowcontrol::on_own_thread;
use portolan_graph::{ClusterGraph, Descriptors};
use portolan_model::{Change, ClusterName, ResourceType, Revision};
use portolan_query::{Allowance, KEPT_UNUSED, Reservation, Scope, Search};
use portolan_scheme::Catalog;
use tokio::sync::{Mutex as AsyncMutex, OwnedRwLockReadGuard, RwLock};
use tokio::time::Instant;
use tracing::debug;

use crate::cores;
use crate::hub::Hub;

pub(crate) const LOOK_FOR_UNUSED_EVERY: Duration = Duration::from_mins(1);
const LONG_WALK: Duration = Duration::from_secs(2);

pub(crate) struct Graphs {
    search: Arc<dyn Search>,
    hub: Arc<Hub>,
    entries: Mutex<HashMap<ClusterName, Entry>>,
    /// Held while the log is read, which is done once for all graphs that are level with each other.
    reading: AsyncMutex<()>,
}

struct Entry {
    /// Held while the graph is built, so that it is built once however many ask.
    building: Arc<AsyncMutex<()>>,
    kept: Option<Arc<Kept>>,
    used_at: Instant,
}

struct Kept {
    cluster: ClusterName,
    descriptors: Arc<Descriptors>,
    types: Vec<Arc<ResourceType>>,
    /// The latest catalog that is known to have those types for the cluster.
    catalog: Mutex<Arc<Catalog>>,
    /// The graph reflects every change up to this one, and perhaps later ones.
    position: Mutex<Revision>,
    graph: Arc<RwLock<ClusterGraph>>,
}

impl Graphs {
    pub(crate) fn new(search: Arc<dyn Search>, hub: Arc<Hub>) -> Arc<Self> {
        Arc::new(Self { search, hub, entries: Mutex::default(), reading: AsyncMutex::default() })
    }

    /// It reflects every change that searches did when this was called.
    pub(crate) async fn current(
        self: &Arc<Self>,
        descriptors: Arc<Descriptors>,
        cluster: &ClusterName,
    ) -> Result<OwnedRwLockReadGuard<ClusterGraph>, ApiError> {
        let wanted = self.search.revision();
        let mut kept = self.find_or_build(&descriptors, cluster).await?;
        if self.catch_up(&kept, wanted).await.is_err() {
            // A new graph starts after `wanted`, and so needs nothing from the log.
            self.discard(&kept);
            kept = self.find_or_build(&descriptors, cluster).await?;
            self.catch_up(&kept, wanted).await?;
        }
        Ok(Arc::clone(&kept.graph).read_owned().await)
    }

    /// Builds those that are lacking, one on each core.
    pub(crate) async fn prepare(self: &Arc<Self>, descriptors: &Arc<Descriptors>, clusters: &[ClusterName]) {
        // A failure is met again by the question that needs the graph.
        let build = |cluster| self.find_or_build(descriptors, cluster).map(drop);
        stream::iter(clusters).for_each_concurrent(cores(), build).await;
    }

    async fn find_or_build(
        self: &Arc<Self>,
        descriptors: &Arc<Descriptors>,
        cluster: &ClusterName,
    ) -> Result<Arc<Kept>, ApiError> {
        let building = {
            let blank = || Entry { building: Arc::default(), kept: None, used_at: Instant::now() };
            let mut entries = self.entries.lock();
            let entry = entries.entry(cluster.clone()).or_insert_with(blank);
            entry.used_at = Instant::now();
            Arc::clone(&entry.building)
        };
        let building = building.lock_owned().await;
        let catalog = self.search.catalog();
        if let Some(kept) = self.kept(cluster) {
            if kept.fits(descriptors, &catalog) {
                return Ok(kept);
            }
            self.discard(&kept);
        }
        let (graphs, descriptors, cluster) = (Arc::clone(self), Arc::clone(descriptors), cluster.clone());
        // This goes on if the client leaves, or a cluster that takes longer than one request would never have a graph.
        let building = tokio::spawn(on_own_thread(async move {
            let (_building, started) = (building, Instant::now());
            let (search, reservation) = (&*graphs.search, &mut Reservation::default());
            let (graph, revision) =
                ClusterGraph::load(Arc::clone(&descriptors), &cluster, search, &Scope::Everything, reservation).await?;
            graph.look_for_unresolved();
            debug!(%cluster, "built the graph in {:.1?}", started.elapsed());
            let types = catalog.types(Some(&cluster)).into_iter().cloned().collect();
            let (catalog, position) = (Mutex::new(catalog), Mutex::new(revision));
            let kept = Arc::new(Kept { cluster, descriptors, types, catalog, position, graph: Arc::new(graph.into()) });
            if let Some(entry) = graphs.entries.lock().get_mut(&kept.cluster) {
                entry.kept = Some(Arc::clone(&kept));
            }
            Ok(kept)
        }));
        building.await.map_err(|_| failed())?
    }

    fn kept(&self, cluster: &ClusterName) -> Option<Arc<Kept>> {
        self.entries.lock().get(cluster)?.kept.clone()
    }

    fn all_kept(&self) -> Vec<Arc<Kept>> {
        self.entries.lock().values().filter_map(|entry| entry.kept.clone()).collect()
    }

    fn discard(&self, kept: &Arc<Kept>) {
        if let Some(entry) = self.entries.lock().get_mut(&kept.cluster) {
            entry.kept.take_if(|current| Arc::ptr_eq(current, kept));
        }
    }

    /// May be dropped at any point: a change that is applied again leads to the same graph in the end.
    async fn catch_up(&self, kept: &Arc<Kept>, wanted: Revision) -> Result<(), ApiError> {
        while kept.position() < wanted {
            let _reading = self.reading.lock().await;
            let after = kept.position();
            if after >= wanted {
                break;
            }
            let changes = self.hub.read_shared(after).await?;
            let reached = changes.last().map_or(wanted, |last| last.revision);
            let others = self.all_kept().into_iter().filter(|other| other.cluster != kept.cluster);
            for each in others.chain([Arc::clone(kept)]).filter(|each| (after..reached).contains(&each.position())) {
                if !each.apply(&changes, reached).await {
                    self.discard(&each);
                    if Arc::ptr_eq(&each, kept) {
                        return Err(ApiError::unavailable("the cluster's graph is busy; try again in a moment"));
                    }
                }
            }
        }
        Ok(())
    }

    /// Applies changes as they come, so that a question seldom has any to wait for.
    pub(crate) async fn follow_log(&self) {
        loop {
            let revision = self.search.revision();
            self.entries.lock().retain(|_, entry| entry.used_at.elapsed() < KEPT_UNUSED);
            for kept in self.all_kept() {
                if self.catch_up(&kept, revision).await.is_err() {
                    self.discard(&kept);
                }
            }
            _ = tokio::time::timeout(LOOK_FOR_UNUSED_EVERY, self.search.wait_past(revision)).await;
        }
    }
}

impl Kept {
    fn position(&self) -> Revision {
        *self.position.lock()
    }

    fn fits(&self, descriptors: &Arc<Descriptors>, catalog: &Arc<Catalog>) -> bool {
        let mut known = self.catalog.lock();
        if !Arc::ptr_eq(&known, catalog) && catalog.types(Some(&self.cluster)).into_iter().eq(&self.types) {
            *known = Arc::clone(catalog);
        }
        Arc::ptr_eq(&known, catalog) && Arc::ptr_eq(&self.descriptors, descriptors)
    }

    /// False if a long walk is in the way. Every other question would wait for it too, so it is left with this graph.
    async fn apply(&self, changes: &[Change], reached: Revision) -> bool {
        let position = self.position();
        let is_due = |change: &&Change| {
            let partition = &change.partition;
            change.revision > position && partition.cluster == self.cluster && partition.extra_version.is_none()
        };
        if changes.iter().any(|change| is_due(&change)) {
            let Ok(mut graph) = tokio::time::timeout(LONG_WALK, self.graph.write()).await else { return false };
            for Change { partition, before, after, .. } in changes.iter().filter(is_due) {
                match (after, before) {
                    (Some(object), _) => graph.insert(&partition.resource, object),
                    (None, Some(object)) => graph.remove(&partition.resource, &object.key),
                    (None, None) => {}
                }
                tokio::task::consume_budget().await;
            }
        }
        *self.position.lock() = reached;
        true
    }
}

/// A graph for one request, whose building stops when the request does.
pub(crate) async fn temporary(
    descriptors: Arc<Descriptors>,
    cluster: &ClusterName,
    search: Arc<dyn Search>,
    scope: Scope,
    allowance: &Allowance,
) -> Result<(OwnedRwLockReadGuard<ClusterGraph>, Reservation), ApiError> {
    let (cluster, mut reservation) = (cluster.clone(), allowance.empty());
    on_own_thread(async move {
        let (graph, _) = ClusterGraph::load(descriptors, &cluster, &*search, &scope, &mut reservation).await?;
        Ok((Arc::new(RwLock::new(graph)).read_owned().await, reservation))
    })
    .await
}

pub(crate) fn failed() -> ApiError {
    ApiError::internal("the graph failed unexpectedly; the server's log has the cause")
}
