//! The database on disk: its lock, and the size of its write-ahead log.

use std::fs::{File, OpenOptions, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::checkpointer::Checkpointer;
use super::lock::Lock;
use super::{CHECK_THE_FOLDER, SCHEMA, SqliteConnection};
use crate::database::format;
use crate::error::damaged;
use crate::{Result, StoreError};

const MAX_WRITE_AHEAD_BYTES: u64 = 128 << 20;
const BUSY_TIMEOUT: Duration = Duration::from_secs(2);

pub(super) struct DatabaseFile {
    pub(super) path: PathBuf,
    write_ahead_log: PathBuf,
    pub(super) checkpointer: Checkpointer,
    _lock: Lock,
}

impl DatabaseFile {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let failed = |cause: std::io::Error| cannot_open(path, cause);
        // SQLite would create it readable by everyone. It is closed again at once: closing a file later
        // would release SQLite's own locks on it.
        if !path.exists() {
            drop(create_private(path).map_err(failed)?);
        }
        let real_path = path.canonicalize().map_err(failed)?;
        let lock = create_private(&beside(&real_path, ".lock")).map_err(failed)?;
        let lock = Lock::take(lock).map_err(|error| match error {
            TryLockError::WouldBlock => StoreError::Locked(path.to_owned()),
            TryLockError::Error(cause) => failed(cause),
        })?;

        // Even setting the journal's mode would change a file that is not ours.
        let (connection, _) = checked(connect(&real_path, OpenFlags::SQLITE_OPEN_READ_WRITE)?, path)?;
        // Each commit rewrites a few pages whole, twice, so they are kept small.
        connection.execute_batch("PRAGMA page_size = 4096; PRAGMA journal_mode = WAL")?;
        let checkpointer = Checkpointer::start(connection)?;
        Ok(Self { write_ahead_log: beside(&real_path, "-wal"), path: real_path, checkpointer, _lock: lock })
    }

    /// SQLite lets its log grow for as long as any reader lags. Past a limit, writes wait instead.
    pub(super) fn bound_write_ahead_log(&self) -> Result<()> {
        match self.write_ahead_log.metadata() {
            Ok(log) if log.len() > MAX_WRITE_AHEAD_BYTES => self.checkpointer.empty_log(),
            _ => Ok(()),
        }
    }
}

/// With the store's format, which is zero if the file is empty.
fn checked(connection: Connection, path: &Path) -> Result<(Connection, usize)> {
    let place = path.display().to_string();
    if let Err(error) = connection.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(())) {
        return Err(match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => StoreError::Foreign(place),
            Some(ErrorCode::DatabaseCorrupt) => damaged(format!("{place}: {error}")),
            _ => cannot_open(path, error),
        });
    }
    let session = SqliteConnection { connection, written_file: None };
    let format = format::stored(&session, place, SCHEMA)?;
    Ok((session.connection, format))
}

/// Takes no lock, so the server may be running.
pub(super) fn read_store(path: &Path) -> Result<Connection> {
    let missing = || StoreError::Missing(path.to_owned());
    if !path.is_file() {
        return Err(missing());
    }
    let (connection, format) = checked(connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?, path)?;
    if format == 0 { Err(missing()) } else { Ok(connection) }
}

pub(super) fn connect(path: &Path, access: OpenFlags) -> Result<Connection> {
    let connection = Connection::open_with_flags(path, access | OpenFlags::SQLITE_OPEN_NO_MUTEX)
        .map_err(|cause| cannot_open(path, cause))?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(64);
    Ok(connection)
}

fn cannot_open(path: &Path, cause: impl std::fmt::Display) -> StoreError {
    StoreError::Open { place: path.display().to_string(), cause: format!("{cause}; {CHECK_THE_FOLDER}") }
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn create_private(path: &Path) -> std::io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(false).open(path)
}
