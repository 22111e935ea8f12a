//! SQLite, in a file that one process has to itself.

mod checkpointer;
mod confined;
mod file;
mod lock;
mod resources_view;

use std::path::Path;
use std::sync::Arc;

use rusqlite::types::{Assign, ValueRef};
use rusqlite::{CachedStatement, ErrorCode, OpenFlags, ToSql};

use super::{Access, Backend, Connection, Dialect, EachRow, Row, Schema, Value};
use crate::{Result, StoreError};
pub(crate) use confined::ConfinedSqlite;
use file::DatabaseFile;

const SCHEMA: Schema = Schema {
    oldest_format: 4,
    migrations: &[include_str!("0004.sql"), include_str!("0005.sql"), include_str!("0006.sql")],
};

const CHECK_THE_FOLDER: &str =
    "check that its disk has room, and that this user may write the store's files and their folder";

const WRITER_SETTINGS: &str = "PRAGMA cache_size = -16384; PRAGMA journal_size_limit = 83886080";
/// Under steady writes the log restarts only at an automatic checkpoint, which by then has little left to do.
const CHECKPOINT_AT_BYTES: i64 = 64 << 20;

pub(crate) struct Sqlite(Arc<DatabaseFile>);

impl Sqlite {
    pub(crate) fn at(url: &str) -> Result<Self> {
        DatabaseFile::open(path_in(url)).map(|file| Self(file.into()))
    }
}

/// Copies one moment of the store into an empty file.
pub(crate) fn back_up(url: &str, copy: &Path) -> Result<()> {
    let name = copy.as_os_str().as_encoded_bytes();
    file::read_store(path_in(url))?.execute("VACUUM INTO CAST(?1 AS TEXT)", [name]).map(drop).map_err(Into::into)
}

fn path_in(url: &str) -> &Path {
    Path::new(url.strip_prefix("sqlite://").unwrap_or(url))
}

impl Backend for Sqlite {
    fn connect(&self, access: Access) -> Result<Box<dyn Connection>> {
        if access == Access::Read {
            let connection = file::connect(&self.0.path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            return Ok(Box::new(SqliteConnection { connection, written_file: None }));
        }
        let connection = file::connect(&self.0.path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        let page_bytes: i64 = connection.query_row("PRAGMA page_size", [], |row| row.get(0))?;
        let pages = CHECKPOINT_AT_BYTES / page_bytes;
        connection.execute_batch(&format!("{WRITER_SETTINGS}; PRAGMA wal_autocheckpoint = {pages}"))?;
        Ok(Box::new(SqliteConnection { connection, written_file: Some(Arc::clone(&self.0)) }))
    }

    fn schema(&self) -> Schema {
        SCHEMA
    }

    /// Each is opened when it is first needed. There are more than the seats of one user, who so cannot take them all.
    fn readers(&self) -> usize {
        8
    }

    fn place(&self) -> String {
        self.0.path.display().to_string()
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt) => Self::Damaged(error.to_string()),
            Some(ErrorCode::DiskFull) => Self::Database(format!("{error}; free some space, or lower --history-size")),
            Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::SystemIoFailure) => {
                Self::Database(format!("{error}; {CHECK_THE_FOLDER}"))
            }
            _ => Self::Database(error.to_string()),
        }
    }
}

impl ToSql for Value<'_> {
    fn to_sql(&self, place: Assign) -> rusqlite::Result<()> {
        let value = match self {
            Self::Null => ValueRef::Null,
            Self::Integer(number) => ValueRef::Integer(*number),
            Self::Text(text) => ValueRef::Text(text.as_bytes()),
            Self::Bytes(bytes) => ValueRef::Blob(bytes),
        };
        value.to_sql(place)
    }
}

struct SqliteConnection {
    connection: rusqlite::Connection,
    /// Only for the connection that writes.
    written_file: Option<Arc<DatabaseFile>>,
}

impl SqliteConnection {
    fn bound(&self, sql: &str, values: &[Value<'_>]) -> Result<CachedStatement<'_>> {
        let mut statement = self.connection.prepare_cached(sql)?;
        for (index, value) in values.iter().enumerate().take(statement.parameter_count()) {
            statement.raw_bind_parameter(index + 1, value)?;
        }
        Ok(statement)
    }
}

fn cells<'a>(row: &'a rusqlite::Row<'_>, width: usize) -> Result<Vec<Value<'a>>> {
    let mut cells = Vec::with_capacity(width);
    for column in 0..width {
        cells.push(match row.get_ref(column)? {
            ValueRef::Null => Value::Null,
            ValueRef::Integer(number) => number.into(),
            ValueRef::Real(number) => number.to_string().into(),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => bytes.into(),
        });
    }
    Ok(cells)
}

impl Connection for SqliteConnection {
    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn execute(&self, sql: &str, values: &[Value<'_>]) -> Result<u64> {
        Ok(self.bound(sql, values)?.raw_execute()? as u64)
    }

    fn execute_script(&self, sql: &str) -> Result<()> {
        Ok(self.connection.execute_batch(sql)?)
    }

    fn query(&self, sql: &str, values: &[Value<'_>], each: EachRow<'_>) -> Result<()> {
        let mut statement = self.bound(sql, values)?;
        let width = statement.column_count();
        let mut rows = statement.raw_query();
        while let Some(row) = rows.next()? {
            if each(Row(&cells(row, width)?))?.is_break() {
                break;
            }
        }
        Ok(())
    }

    fn begin(&self, access: Access) -> Result<()> {
        self.written_file.iter().try_for_each(|file| file.bound_write_ahead_log())?;
        // With NORMAL a killed process loses nothing. A power cut may lose the last commits, but their checkpoints
        // go with them, so sync fetches them again.
        self.execute_script(match access {
            Access::Read => "BEGIN",
            Access::Write => "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE",
            Access::DurableWrite => "PRAGMA synchronous = FULL; BEGIN IMMEDIATE",
        })
    }

    fn commit(&self) -> Result<()> {
        self.execute_script("COMMIT")?;
        self.written_file.iter().for_each(|file| file.checkpointer.note_write());
        Ok(())
    }

    fn migrating(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        self.begin(Access::Write)?;
        work()?;
        self.commit()
    }

    fn tables(&self) -> Result<Vec<String>> {
        (self as &dyn Connection).all("SELECT name FROM sqlite_schema", &[], |row| row.get(0))
    }

    fn size(&self) -> Result<u64> {
        let select = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
        (self as &dyn Connection).scalar(select, &[]).map(i64::cast_unsigned)
    }

    fn erase_remnants(&self) -> Result<()> {
        self.execute_script("VACUUM")?;
        self.written_file.iter().try_for_each(|file| file.checkpointer.empty_log())
    }
}
