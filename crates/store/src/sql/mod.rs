//! The store, written once for every database.

mod appended;
mod checksum;
mod clusters;
mod commit;
mod control;
mod damage;
mod dictionaries;
mod documents;
mod edits;
mod extent;
mod fidelity;
mod following;
mod in_place;
mod layout;
mod leases;
pub(crate) mod log;
mod new_entry;
pub(crate) mod outline;
pub(crate) mod partitions;
mod pool;
mod repacking;
mod replay;
pub(crate) mod resources;
mod retention;
mod scan;
mod scrub;
mod shared;
mod shares;
mod superseded;
mod type_gaps;

use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;
use parking_lot::Mutex;
use portolan_model::{Change, Commit, IngestRules, ObjectKey, Partition, Revision};
use ring::rand::SystemRandom;
use tokio::sync::{mpsc, watch};

use crate::database::{Access, Backend, Dialect};
use crate::error::damaged;
use crate::{ControlStore, Result, Retention, Store, StoreError, StoreSize, StoredCluster, StoredVersion, Write};
use crate::{LogExtent, LogFilter, LogPage, LogPoint, LogScan, SharedStore, SqlSearch, Superseded};
use damage::Body;
pub use damage::is_stand_in;
pub(crate) use pool::{Pool, Tables};

/// What answers the searches of the process that opens a store.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Searcher {
    Index,
    Database,
}

pub(crate) struct SqlStore {
    pool: Arc<Pool>,
    dialect: Dialect,
    searcher: Searcher,
    hash_key: [u8; 32],
    /// What this process is called in leases.
    member: Arc<str>,
    latest_commit: Mutex<Revision>,
    /// The latest that this process has made or seen.
    latest_control_write: watch::Sender<Revision>,
}

impl SqlStore {
    /// Blocks.
    pub(crate) fn open(backend: Box<dyn Backend>, searcher: Searcher) -> Result<Self> {
        let pool = Arc::new(Pool::open(backend)?);
        pool.layout.open(&pool, searcher)?;
        let random = ring::rand::generate::<[u8; 8]>(&SystemRandom::new());
        let random = random.map_err(|_| StoreError::Database("no random numbers".into()))?.expose();
        pool.write_now(Access::Write, |Tables { database, .. }| {
            log::jump_to_clock(*database)?;
            let hash_key = "SELECT hash_key FROM portolan";
            Ok(Self {
                pool: Arc::clone(&pool),
                dialect: database.dialect(),
                member: format!("{:016x}", u64::from_le_bytes(random)).into(),
                searcher,
                hash_key: database.one(hash_key, &[], |row| row.get::<&[u8]>(0)?.try_into().map_err(damaged))?,
                latest_commit: Mutex::new(log::current_revision(*database)?),
                latest_control_write: watch::Sender::new(control::current_revision(*database)?),
            })
        })
    }

    pub(crate) fn search(&self) -> SqlSearch {
        SqlSearch::new(Arc::clone(&self.pool))
    }
}

#[async_trait]
impl Store for SqlStore {
    async fn commit(&self, batch: Arc<[Write]>) -> Result<Commit> {
        let seen = *self.latest_commit.lock();
        let apply = move |tables: &mut Tables<'_>| match log::current_revision(tables.database)? {
            revision if revision < seen => Err(StoreError::WentBack),
            _ => commit::apply(tables, batch.iter().collect()),
        };
        self.pool.write(apply).await.inspect(|commit| *self.latest_commit.lock() = commit.revision)
    }

    async fn replay(&self, sink: mpsc::Sender<Commit>) -> Result<()> {
        let searcher = self.searcher;
        let replay = move |tables: &mut Tables<'_>| match searcher {
            Searcher::Index => tables.layout.replay(tables, &sink),
            Searcher::Database => replay::Replay::send_types(tables, &sink).map(drop),
        };
        self.pool.read(replay).await
    }

    async fn clusters(&self) -> Result<Vec<StoredCluster>> {
        self.pool.read(|tables| clusters::read_all(tables.database)).await
    }

    async fn versions(&self, partition: Arc<Partition>, namespace: String) -> Result<Vec<StoredVersion>> {
        self.pool.read(move |tables| tables.layout.versions(tables, &partition, &namespace)).await
    }

    async fn verify(&self, after: i64) -> Result<Option<i64>> {
        self.pool.with_reader(move |pool| pool.layout.verify(pool, after)).await
    }

    fn take_damaged(&self) -> Vec<(Arc<Partition>, ObjectKey)> {
        self.pool.damage.take()
    }

    async fn changes(&self, after: Revision) -> Result<Vec<Change>> {
        self.pool.read(move |tables| log::read_after(tables, after)).await
    }

    async fn extent(&self, since: Timestamp) -> Result<LogExtent> {
        self.pool.read(move |tables| extent::read(tables.database, since)).await
    }

    async fn point_at(&self, time: Timestamp) -> Result<LogPoint> {
        self.pool.read(move |tables| extent::point_at(tables, time)).await
    }

    async fn superseded(&self, revision: Revision, log_filter: Arc<dyn LogFilter>) -> Result<Vec<Superseded>> {
        self.pool.read(move |tables| superseded::find(tables, revision, &*log_filter)).await
    }

    async fn previous_states(&self, entries: Vec<Revision>) -> Result<Vec<String>> {
        self.pool.read(move |tables| log::before_entries(tables, &entries)).await
    }

    async fn scan(&self, scan: LogScan) -> Result<LogPage> {
        self.pool.read(move |tables| scan::read(tables, &scan)).await
    }

    async fn prune(&self, retention: Retention, now: Timestamp) -> Result<Option<usize>> {
        let prune = move |pool: &Pool| retention::prune(pool, retention, now);
        self.pool.blocking(prune).await
    }

    async fn scrub(&self, rules: IngestRules) -> Result<IngestRules> {
        self.pool.blocking(move |pool| scrub::scrub(pool, rules)).await
    }

    async fn may_hold_secret_values(&self) -> Result<bool> {
        let prunings = self.pool.read(|tables| partitions::prunings(tables.database)).await?;
        Ok(prunings.iter().any(portolan_model::Pruning::keeps_secret_values))
    }

    async fn size(&self) -> Result<StoreSize> {
        let size = |Tables { database, .. }: &mut Tables<'_>| {
            let log_bytes: i64 = database.scalar("SELECT log_bytes FROM portolan", &[])?;
            Ok(StoreSize { total_bytes: database.size()?, log_bytes: log_bytes.cast_unsigned() })
        };
        self.pool.read(size).await
    }

    fn hash_key(&self) -> [u8; 32] {
        self.hash_key
    }

    fn control(&self) -> &dyn ControlStore {
        self
    }

    fn shared(&self) -> Option<&dyn SharedStore> {
        if self.dialect == Dialect::Sqlite { None } else { Some(self) }
    }
}
