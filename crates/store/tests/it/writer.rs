//! The queue in front of a store, also when the store fails.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use parking_lot::Mutex;
use portolan_model::{Change, Commit, IngestRules, ObjectKey, Partition, Revision};
use portolan_store::{
    ControlStore, LogExtent, LogFilter, LogPoint, Retention, Store, StoreError, StoredCluster, StoredVersion,
    Superseded, Write, Writer,
};
use tokio::sync::mpsc;
use tokio::time::timeout;

use crate::fixtures::*;

/// A real store whose commits can be made to fail.
struct Failing {
    store: Arc<dyn Store>,
    is_full: Mutex<bool>,
}

#[async_trait]
impl Store for Failing {
    async fn commit(&self, batch: Arc<[Write]>) -> Result<Commit, StoreError> {
        if *self.is_full.lock() {
            return Err(StoreError::Database("the disk is full".into()));
        }
        self.store.commit(batch).await
    }

    async fn replay(&self, sink: mpsc::Sender<Commit>) -> Result<(), StoreError> {
        self.store.replay(sink).await
    }

    async fn clusters(&self) -> Result<Vec<StoredCluster>, StoreError> {
        self.store.clusters().await
    }

    async fn versions(&self, partition: Arc<Partition>, namespace: String) -> Result<Vec<StoredVersion>, StoreError> {
        self.store.versions(partition, namespace).await
    }

    async fn verify(&self, after: i64) -> Result<Option<i64>, StoreError> {
        self.store.verify(after).await
    }

    fn take_damaged(&self) -> Vec<(Arc<Partition>, ObjectKey)> {
        self.store.take_damaged()
    }

    async fn changes(&self, after: Revision) -> Result<Vec<Change>, StoreError> {
        self.store.changes(after).await
    }

    async fn extent(&self, since: Timestamp) -> Result<LogExtent, StoreError> {
        self.store.extent(since).await
    }

    async fn point_at(&self, time: Timestamp) -> Result<LogPoint, StoreError> {
        self.store.point_at(time).await
    }

    async fn superseded(
        &self,
        revision: Revision,
        log_filter: Arc<dyn LogFilter>,
    ) -> Result<Vec<Superseded>, StoreError> {
        self.store.superseded(revision, log_filter).await
    }

    async fn previous_states(&self, entries: Vec<Revision>) -> Result<Vec<String>, StoreError> {
        self.store.previous_states(entries).await
    }

    async fn scan(&self, scan: portolan_store::LogScan) -> Result<portolan_store::LogPage, StoreError> {
        self.store.scan(scan).await
    }

    async fn prune(&self, retention: Retention, now: Timestamp) -> Result<Option<usize>, StoreError> {
        self.store.prune(retention, now).await
    }

    async fn scrub(&self, rules: IngestRules) -> Result<IngestRules, StoreError> {
        self.store.scrub(rules).await
    }

    async fn may_hold_secret_values(&self) -> Result<bool, StoreError> {
        self.store.may_hold_secret_values().await
    }

    async fn size(&self) -> Result<portolan_store::StoreSize, StoreError> {
        self.store.size().await
    }

    fn hash_key(&self) -> [u8; 32] {
        self.store.hash_key()
    }

    fn control(&self) -> &dyn ControlStore {
        self.store.control()
    }
}

async fn start(store: Arc<dyn Store>) -> (Writer, Arc<Mutex<Contents>>) {
    let followed = Arc::new(Mutex::new(Contents::new()));
    let contents = Arc::clone(&followed);
    (Writer::start(store, KEEP_ALL, move |commit| apply(&mut contents.lock(), &commit)).await.unwrap(), followed)
}

#[test]
fn the_follower_gets_what_was_stored_and_then_each_write_in_order() {
    on_each_back_end(async |place| {
        let (store, maps) = (place.open().await, Kind::new("east", "ConfigMap"));
        let earlier = commit(&*store, maps.declare().into_iter().chain([maps.put("a/x", "0")])).await.revision;
        let (writer, followed) = start(Arc::clone(&store)).await;
        assert_eq!(followed.lock()["east/configmaps/a/x"], "0");

        for number in 1..=300 {
            writer.send(vec![maps.put("a/x", &number.to_string())]).await.unwrap();
        }
        writer.commit(Vec::new()).await.unwrap();
        assert_eq!(followed.lock()["east/configmaps/a/x"], "300");
        let expected: Vec<_> = (0..300).map(|n| format!("east/configmaps/a/x {n}>{}", n + 1)).collect();
        assert_eq!(history(&*store, earlier).await, expected);
    });
}

#[test]
fn a_failing_store_holds_senders_back_and_then_catches_up_with_nothing_lost() {
    on_each_back_end(async |place| {
        let store = Arc::new(Failing { store: place.open().await, is_full: Mutex::new(false) });
        let (maps, value) = (Kind::new("east", "ConfigMap"), "x".repeat(256 << 10));
        let (writer, followed) = start(store.clone()).await;
        writer.commit(maps.declare().into()).await.unwrap();

        *store.is_full.lock() = true;
        let mut queued = 0;
        // A timeout polls its future first, so it runs out only when there is no room.
        while timeout(Duration::from_millis(200), writer.send(vec![maps.put(&format!("a/{queued}"), &value)]))
            .await
            .is_ok()
        {
            queued += 1;
            assert!(queued < 256, "the queue has no bound");
        }
        let reported = async {
            while writer.failure().is_none() {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        };
        timeout(Duration::from_secs(180), reported).await.expect("the failure is reported");
        assert!(writer.failure().unwrap().contains("the disk is full") && followed.lock().is_empty());

        *store.is_full.lock() = false;
        writer.commit(Vec::new()).await.unwrap();
        assert_eq!(writer.failure(), None);
        let stored = snapshot(&*store).await.1;
        assert!(queued > 0 && stored.len() == queued && *followed.lock() == stored);
    });
}
