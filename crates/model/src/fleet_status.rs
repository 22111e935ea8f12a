//! The status of every known cluster: sync publishes it, and the rest read it and wait for it to change.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use jiff::Timestamp;
use tokio::sync::watch;

use crate::health::{ClusterState, ClusterStatus};
use crate::{ClusterName, Revision};

type Clusters = BTreeMap<ClusterName, ClusterStatus>;

/// A subscription. Each clone keeps track of the changes that it has waited for.
#[derive(Debug, Clone)]
pub struct FleetStatus {
    clusters: watch::Receiver<Clusters>,
    labelled_at: Arc<AtomicU64>,
    questions: watch::Sender<()>,
}

/// A fleet that never has a cluster.
impl Default for FleetStatus {
    fn default() -> Self {
        StatusPublisher::default().status
    }
}

impl FleetStatus {
    /// Keep `look` short, as the publisher waits for it.
    pub fn read<T>(&self, look: impl FnOnce(&Clusters) -> T) -> T {
        look(&self.clusters.borrow())
    }

    /// From this revision on, the clusters and their labels have been what they are now.
    pub fn labelled_at(&self) -> Revision {
        Revision(self.labelled_at.load(Ordering::SeqCst))
    }

    /// Tells the publisher that somebody relies on the status.
    pub fn note_question(&self) {
        self.questions.send_replace(());
    }

    /// Waits until something has been published since this last returned. When cancelled, it has missed nothing.
    pub async fn changed(&mut self) {
        if self.clusters.changed().await.is_err() {
            std::future::pending().await
        }
    }
}

/// The only way to write the status. Clones publish to the same subscribers.
#[derive(Debug, Clone)]
pub struct StatusPublisher {
    clusters: watch::Sender<Clusters>,
    status: FleetStatus,
}

impl Default for StatusPublisher {
    fn default() -> Self {
        let (clusters, receiver) = watch::channel(Clusters::new());
        Self {
            clusters,
            status: FleetStatus {
                clusters: receiver,
                labelled_at: Arc::default(),
                questions: watch::Sender::default(),
            },
        }
    }
}

impl Deref for StatusPublisher {
    type Target = FleetStatus;

    fn deref(&self) -> &FleetStatus {
        &self.status
    }
}

impl StatusPublisher {
    pub fn subscribe(&self) -> FleetStatus {
        FleetStatus { clusters: self.clusters.subscribe(), ..self.status.clone() }
    }

    /// Changes with each [question](FleetStatus::note_question).
    pub fn questions(&self) -> watch::Receiver<()> {
        self.status.questions.subscribe()
    }

    pub fn insert(&self, cluster: ClusterName, status: ClusterStatus) {
        self.clusters.send_modify(|all| _ = all.insert(cluster, status));
    }

    /// Does nothing when the cluster is gone.
    pub fn update<T>(&self, cluster: &str, change: impl FnOnce(&mut ClusterStatus) -> T) -> Option<T> {
        let mut outcome = None;
        self.clusters.send_if_modified(|all| {
            outcome = all.get_mut(cluster).map(change);
            outcome.is_some()
        });
        outcome
    }

    /// An outage keeps the time at which it began, even when its reason changes.
    pub fn set_state(&self, cluster: &str, state: ClusterState) {
        self.clusters.send_if_modified(|all| {
            let Some(status) = all.get_mut(cluster).filter(|status| status.state != state) else { return false };
            if std::mem::discriminant(&status.state) != std::mem::discriminant(&state) {
                status.since = Timestamp::now();
            }
            status.state = state;
            true
        });
    }

    pub fn count_error(&self, cluster: &str) {
        self.update(cluster, |status| status.errors += 1);
    }

    pub fn remove(&self, cluster: &str) {
        self.clusters.send_if_modified(|all| all.remove(cluster).is_some());
    }

    pub fn set_labelled_at(&self, revision: Revision) {
        self.status.labelled_at.store(revision.0, Ordering::SeqCst);
        self.clusters.send_modify(|_| {});
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;
    use std::task::{Context, Waker};

    use super::*;
    use crate::ClusterOrigin;

    fn has_changed(status: &mut FleetStatus) -> bool {
        pin!(status.changed()).poll(&mut Context::from_waker(Waker::noop())).is_ready()
    }

    #[test]
    fn each_subscriber_wakes_once_for_what_was_published_and_never_for_nothing() {
        let publisher = StatusPublisher::default();
        let (mut first, mut second) = (publisher.subscribe(), publisher.subscribe());
        publisher.count_error("east");
        assert!(!has_changed(&mut first));

        let east = ClusterStatus::new(ClusterOrigin::Flag, String::new(), ClusterState::Loading);
        publisher.insert(ClusterName::new("east").unwrap(), east);
        publisher.set_state("east", ClusterState::Ready);
        assert_eq!([has_changed(&mut first), has_changed(&mut first), has_changed(&mut second)], [true, false, true]);

        publisher.set_state("east", ClusterState::Ready);
        drop(publisher);
        assert!(!has_changed(&mut first));
        assert_eq!(first.read(|all| all["east"].state.clone()), ClusterState::Ready);
    }
}
