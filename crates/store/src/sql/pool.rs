//! One connection that writes, and a few that read beside it. A broken one is replaced when it is next needed.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Semaphore;

use super::appended::Appended;
use super::damage::Damage;
use super::dictionaries::Dictionaries;
use super::in_place::InPlace;
use super::layout::Layout;
use super::partitions::Partitions;
use super::repacking::Repacking;
use crate::database::{Access, Backend, Connection, Dialect, format};
use crate::{Result, StoreError};

/// The tables as one transaction sees them.
pub(crate) struct Tables<'a> {
    pub(crate) database: &'a dyn Connection,
    pub(crate) layout: &'a dyn Layout,
    pub(super) partitions: &'a mut Partitions,
    pub(super) dictionaries: &'a mut Dictionaries,
    pub(super) pool: &'a Pool,
}

/// A connection, and what it remembers of the database between transactions.
struct PooledConnection {
    connection: Box<dyn Connection>,
    partitions: Partitions,
    dictionaries: Dictionaries,
}

impl PooledConnection {
    fn new(connection: Box<dyn Connection>) -> Self {
        Self { connection, partitions: Partitions::default(), dictionaries: Dictionaries::default() }
    }
}

pub(crate) struct Pool {
    writer: Mutex<Option<PooledConnection>>,
    idle_readers: Mutex<Vec<PooledConnection>>,
    reader_slots: Arc<Semaphore>,
    pub(super) damage: Damage,
    pub(super) repacking: Mutex<Option<Repacking>>,
    pub(super) layout: Box<dyn Layout>,
    /// Last, so that SQLite's lock is held until the connections are closed.
    backend: Box<dyn Backend>,
}

impl Pool {
    /// Migrates the database, and blocks.
    pub(super) fn open(backend: Box<dyn Backend>) -> Result<Self> {
        let connection = backend.connect(Access::Write)?;
        let pool = Self {
            writer: Mutex::default(),
            idle_readers: Mutex::default(),
            reader_slots: Arc::new(Semaphore::new(backend.readers())),
            damage: Damage::default(),
            repacking: Mutex::default(),
            layout: if connection.dialect() == Dialect::Sqlite {
                Box::<Appended>::default()
            } else {
                Box::new(InPlace)
            },
            backend,
        };
        let mut writer = PooledConnection::new(connection);
        let mut tables = pool.tables(&mut writer);
        format::migrate(&*pool.backend, tables.database, &mut |format| pool.layout.convert(&mut tables, format))?;
        *pool.writer.lock() = Some(writer);
        Ok(pool)
    }

    pub(crate) fn readers(&self) -> usize {
        self.backend.readers()
    }

    /// `work` sees one snapshot.
    pub(crate) async fn read<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&mut Tables<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.with_reader(|pool| pool.read_now(work)).await
    }

    /// `work` may use one reading connection.
    pub(super) async fn with_reader<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let slot = Arc::clone(&self.reader_slots).acquire_owned().await;
        let holding = move |pool: &Self| {
            let _slot = slot;
            work(pool)
        };
        self.blocking(holding).await
    }

    /// A server's connections are limited, so there call it within [`Pool::with_reader`].
    pub(super) fn read_now<T>(&self, work: impl FnOnce(&mut Tables<'_>) -> Result<T>) -> Result<T> {
        let mut pooled = self.idle_readers.lock().pop();
        let result = self.transact(&mut pooled, Access::Read, work);
        self.idle_readers.lock().extend(pooled);
        result
    }

    pub(super) async fn write<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&mut Tables<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.blocking(|pool| pool.write_now(Access::Write, work)).await
    }

    pub(super) async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let pool = Arc::clone(self);
        tokio::task::spawn_blocking(move || work(&pool)).await?
    }

    pub(super) fn write_now<T>(&self, access: Access, work: impl FnOnce(&mut Tables<'_>) -> Result<T>) -> Result<T> {
        self.transact(&mut self.writer.lock(), access, work)
    }

    /// Runs `work` while this process writes nothing. A write must not call it.
    pub(super) fn between_writes<T>(&self, work: impl FnOnce() -> T) -> T {
        let _no_writes = self.writer.lock();
        work()
    }

    pub(super) fn erase_remnants(&self) -> Result<()> {
        self.between_writes(|| self.backend.connect(Access::Write)?.erase_remnants())
    }

    fn tables<'a>(&'a self, pooled: &'a mut PooledConnection) -> Tables<'a> {
        let PooledConnection { connection, partitions, dictionaries } = pooled;
        Tables { database: &**connection, layout: &*self.layout, partitions, dictionaries, pool: self }
    }

    /// Leaves the connection in its place, unless it is broken.
    fn transact<T>(
        &self,
        place: &mut Option<PooledConnection>,
        access: Access,
        work: impl FnOnce(&mut Tables<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut pooled = self.begin(place.take(), access)?;
        let mut tables = self.tables(&mut pooled);
        let database = tables.database;
        let result = if access == Access::Read {
            work(&mut tables).and_then(|done| database.send_script("COMMIT").map(|()| done))
        } else {
            let result = self.layout.begin_write(database).and_then(|()| work(&mut tables));
            let result = result.and_then(|done| database.commit().map(|()| done));
            self.layout.end_write(result.is_ok());
            if result.is_err() {
                // Nothing learnt from a rolled-back transaction may be remembered.
                (*tables.partitions, *tables.dictionaries) = Default::default();
            }
            result
        };
        if result.is_ok() || database.execute_script("ROLLBACK").is_ok() {
            *place = Some(pooled);
        }
        result
    }

    /// A connection that broke while it was idle is no reason to fail.
    fn begin(&self, idle: Option<PooledConnection>, access: Access) -> Result<PooledConnection> {
        match idle.map(|pooled| pooled.connection.begin(access).map(|()| pooled)) {
            None | Some(Err(StoreError::Database(_))) => {
                let connection = self.backend.connect(access)?;
                connection.begin(access)?;
                Ok(PooledConnection::new(connection))
            }
            Some(begun) => begun,
        }
    }
}
