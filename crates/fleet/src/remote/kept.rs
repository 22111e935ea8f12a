//! Builds the fleet's [`RemoteIndex`] when it is first asked for, and keeps it level with the log until it is long unused.

use std::sync::Arc;

use parking_lot::RwLock;
use portolan_api::ApiError;
use portolan_flowcontrol::on_own_thread;
use portolan_graph::Descriptors;
use portolan_graph::remote::RemoteIndex;
use portolan_model::{Change, ClusterName, GroupResource, Revision};
use portolan_query::{KEPT_UNUSED, Reservation, Scope, Search};
use portolan_scheme::Catalog;
use tokio::sync::Mutex;
use tokio::time::Instant;

use crate::graphs::{LOOK_FOR_UNUSED_EVERY, failed};
use crate::hub::Hub;

pub(crate) struct KeptIndex {
    search: Arc<dyn Search>,
    hub: Arc<Hub>,
    kept: Arc<Mutex<Option<Kept>>>,
}

struct Kept {
    index: Arc<RwLock<RemoteIndex>>,
    /// The latest catalog that is known to have the index's types in the same clusters.
    catalog: Arc<Catalog>,
    /// The index reflects every change up to this one, and perhaps later ones.
    position: Revision,
    used_at: Instant,
}

impl KeptIndex {
    pub(crate) fn new(search: Arc<dyn Search>, hub: Arc<Hub>) -> Self {
        Self { search, hub, kept: Arc::default() }
    }

    /// It reflects every change that searches did when this was called.
    pub(super) async fn current(&self, descriptors: Arc<Descriptors>) -> Result<Arc<RwLock<RemoteIndex>>, ApiError> {
        let wanted = self.search.revision();
        let (mut slot, catalog) = (Arc::clone(&self.kept).lock_owned().await, self.search.catalog());
        if let Some(kept) = slot.as_mut().filter(|kept| kept.fits(&descriptors, &catalog))
            && self.catch_up(kept, wanted).await
        {
            (kept.catalog, kept.used_at) = (catalog, Instant::now());
            return Ok(Arc::clone(&kept.index));
        }
        let search = Arc::clone(&self.search);
        // As with a graph, this goes on if the client leaves.
        let building = tokio::spawn(on_own_thread(async move {
            *slot = None;
            let (index, position) =
                RemoteIndex::load(descriptors, &*search, &Scope::Everything, &mut Reservation::default()).await?;
            let index = Arc::new(RwLock::new(index));
            *slot = Some(Kept { index: Arc::clone(&index), catalog, position, used_at: Instant::now() });
            Ok(index)
        }));
        building.await.map_err(|_| failed())?
    }

    /// False if the log cannot be read from there.
    async fn catch_up(&self, kept: &mut Kept, wanted: Revision) -> bool {
        while kept.position < wanted {
            let Ok(changes) = self.hub.read_shared(kept.position).await else { return false };
            let mut index = kept.index.write();
            for Change { partition, before, after, .. } in &*changes {
                match (after, before) {
                    _ if partition.extra_version.is_some() => {}
                    (Some(object), _) => _ = index.insert(partition, object),
                    (None, Some(object)) => index.remove(partition, &object.key),
                    (None, None) => {}
                }
            }
            kept.position = changes.last().map_or(wanted, |last| last.revision);
        }
        true
    }

    /// Applies changes as they come, so that a question seldom has any to wait for.
    pub(crate) async fn follow_log(&self) {
        loop {
            let (revision, mut slot) = (self.search.revision(), self.kept.lock().await);
            if let Some(kept) = slot.as_mut()
                && (kept.used_at.elapsed() >= KEPT_UNUSED || !self.catch_up(kept, revision).await)
            {
                *slot = None;
            }
            drop(slot);
            _ = tokio::time::timeout(LOOK_FOR_UNUSED_EVERY, self.search.wait_past(revision)).await;
        }
    }
}

impl Kept {
    fn fits(&self, descriptors: &Arc<Descriptors>, catalog: &Arc<Catalog>) -> bool {
        fn clusters(catalog: &Catalog, resource: &GroupResource) -> Vec<ClusterName> {
            catalog.descriptions(resource).clusters().cloned().collect()
        }
        let mut resources = descriptors.remote_types().iter().map(|each| &each.resource);
        Arc::ptr_eq(self.index.read().descriptors(), descriptors)
            && (Arc::ptr_eq(&self.catalog, catalog)
                || resources.all(|resource| clusters(&self.catalog, resource) == clusters(catalog, resource)))
    }
}
