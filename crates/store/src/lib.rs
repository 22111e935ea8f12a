//! The durable record: objects, the change log and checkpoints, and search as SQL.
//!
//! Knows nothing of Kubernetes clients or HTTP. Everything that changes a synced object goes through one
//! [`Writer`], which batches the writes and hands each commit to the index.

mod bloom;
mod client_sql;
mod control;
mod database;
mod error;
mod past;
mod records;
mod registry;
mod scan;
mod search;
mod shared;
mod sql;
mod tail;
mod upkeep;
mod write;
mod writer;

use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;
use portolan_model::{Change, Commit, IngestRules, ObjectKey, Partition, Revision};
use tokio::sync::mpsc;

pub use bloom::BloomFilter;
pub use client_sql::{ClientSql, ClientSqlLimits, Fragment};
pub use control::{ControlChange, ControlObject, ControlStore};
pub use database::confined::SqlTable;
pub use error::StoreError;
pub use past::{ClusterLifetime, LogExtent, LogFilter, LogPoint, Superseded};
pub use records::{
    Checkpoint, ClusterRecord, GapKind, Retention, StoreSize, StoredCluster, StoredType, StoredVersion, TypeGap,
    UnwatchedPeriod,
};
pub use registry::{back_up, open, open_with_search, select};
pub use scan::{LogEntry, LogPage, LogScan};
pub use search::SqlSearch;
pub use shared::{Assignment, Document, Heartbeat, LeaseList, LeaseStatus, LogBatch, LogPosition, Role, SharedStore};
pub use sql::is_stand_in;
pub use write::Write;
pub use writer::{Writer, WriterStatistics, WriterStopped};

type Result<T, E = StoreError> = std::result::Result<T, E>;

/// Marks what every read gives in place of a body that fails its checksum. See [`is_stand_in`].
pub use portolan_model::DAMAGED_ANNOTATION;

#[async_trait]
pub trait Store: Send + Sync {
    /// Applies the writes in order, with their log entries, all together or not at all.
    /// Committing the same batch again changes no object. No object's content can make it fail.
    /// Fails with [`StoreError::WentBack`] if the store has lost an earlier commit.
    async fn commit(&self, batch: Arc<[Write]>) -> Result<Commit, StoreError>;

    /// Sends every type and object of one consistent snapshot, as commits that would create them. At least
    /// one is sent, and each carries the snapshot's revision. A store from [`open_with_search`] sends no objects.
    async fn replay(&self, sink: mpsc::Sender<Commit>) -> Result<(), StoreError>;

    /// Every cluster with its types and checkpoints, in order of name.
    async fn clusters(&self) -> Result<Vec<StoredCluster>, StoreError>;

    /// Of a partition's objects in one namespace, or (`""`) in all, in any order.
    async fn versions(&self, partition: Arc<Partition>, namespace: String) -> Result<Vec<StoredVersion>, StoreError>;

    /// Checks the next few stored bodies, and gives a checksum to those that an earlier format stored without one.
    /// `after` is zero, or what the last call returned. Returns `None` when all have been checked.
    async fn verify(&self, after: i64) -> Result<Option<i64>, StoreError>;

    /// The objects that any read has found damaged since the last call. Putting one again mends it.
    fn take_damaged(&self) -> Vec<(Arc<Partition>, ObjectKey)>;

    /// The next few log entries after `after`, oldest first; none when there are no more.
    /// Fails with [`StoreError::RevisionGone`] when entries may be missing or `after` was never issued.
    async fn changes(&self, after: Revision) -> Result<Vec<Change>, StoreError>;

    /// How far back the log reaches, with the unwatched periods that end at `since` or later.
    async fn extent(&self, since: Timestamp) -> Result<LogExtent, StoreError>;

    async fn point_at(&self, time: Timestamp) -> Result<LogPoint, StoreError>;

    /// The wanted objects that existed at `revision` and have changed since, from one snapshot, in any order.
    /// Fails with [`StoreError::RevisionGone`] when the log no longer reaches back to it.
    async fn superseded(
        &self,
        revision: Revision,
        log_filter: Arc<dyn LogFilter>,
    ) -> Result<Vec<Superseded>, StoreError>;

    /// The bodies that these entries replaced, in order: those of the first few, if they are large.
    /// Fails with [`StoreError::RevisionGone`] for one that has been pruned.
    async fn previous_states(&self, entries: Vec<Revision>) -> Result<Vec<String>, StoreError>;

    /// The wanted entries among the next few that `scan` covers. There may be none although more remain.
    async fn scan(&self, scan: LogScan) -> Result<LogPage, StoreError>;

    /// Removes some of the log entries that `retention` no longer wants at the time `now`, quickly enough
    /// not to hold up commits. Returns how many, or `None` if nothing was left to do: call it again until then.
    async fn prune(&self, retention: Retention, now: Timestamp) -> Result<Option<usize>, StoreError>;

    /// Prunes again, in rows and in the log, every type that was stored under looser rules, and leaves no trace
    /// of what that removes. Returns `rules` with [`IngestRules::stored_prunings`], to sync with.
    /// Call it before [`Store::replay`].
    async fn scrub(&self, rules: IngestRules) -> Result<IngestRules, StoreError>;

    /// Whether any type, in its rows or in the log, was stored with Secrets' values, by whichever process.
    async fn may_hold_secret_values(&self) -> Result<bool, StoreError>;

    async fn size(&self) -> Result<StoreSize, StoreError>;

    /// For [`IngestRules::hash_key`]. Made at random when the store is created.
    fn hash_key(&self) -> [u8; 32];

    /// Our own resources, in the same database.
    fn control(&self) -> &dyn ControlStore;

    /// `None` when only one process can have the store open.
    fn shared(&self) -> Option<&dyn SharedStore> {
        None
    }
}
