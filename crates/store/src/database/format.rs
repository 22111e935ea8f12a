//! Tells whose a database is and in which format, and brings it up to date.

use jiff::Timestamp;
use ring::rand::{SecureRandom, SystemRandom};

use super::{Backend, Connection, Dialect, values};
use crate::{Result, StoreError};

/// Zero for an empty database. Changes nothing, so that what is refused stays as it was.
pub(super) fn stored(database: &dyn Connection, place: String, supported: usize) -> Result<usize> {
    let tables = database.tables()?;
    let has = |name: &str| tables.iter().any(|table| table == name);
    if tables.is_empty() {
        return Ok(0);
    }
    if !has("portolan") {
        let is_clusterpedias =
            has("resources") && database.execute_script("SELECT owner_uid FROM resources LIMIT 0").is_ok();
        return Err(if is_clusterpedias { StoreError::Clusterpedias(place) } else { StoreError::Foreign(place) });
    }
    // MySQL has the table but no row when a first migration was cut short.
    let found = database.first("SELECT format FROM portolan", &[], |row| row.get::<i64>(0));
    let refusal = |error| if matches!(error, StoreError::Damaged(_)) { error } else { StoreError::Foreign(place) };
    match found.map_err(refusal)?.unwrap_or(0) as usize {
        found if found > supported && found - supported > overlap(database)? => {
            Err(StoreError::TooNew { found: found as u32, supported: supported as u32 })
        }
        found => Ok(found.min(supported)),
    }
}

/// How many of the latest migrations only added things, so that releases from before them can still use the database.
fn overlap(database: &dyn Connection) -> Result<usize> {
    match database.dialect() {
        Dialect::Sqlite => Ok(0),
        _ => database.scalar::<i64>("SELECT overlap FROM portolan", &[]).map(|count| count as usize),
    }
}

/// Safe when several processes start at once.
pub(crate) fn migrate(backend: &dyn Backend, database: &dyn Connection) -> Result<()> {
    let migrations = backend.migrations();
    database.migrating(&mut || {
        let format = stored(database, backend.place(), migrations.len())?;
        for (index, migration) in migrations.iter().enumerate().skip(format) {
            database.execute_script(migration)?;
            // On a server, later migrations update the row. On SQLite they would take it for an old store's.
            let is_due = if database.dialect() == Dialect::Sqlite { index + 1 == migrations.len() } else { index == 0 };
            if format == 0 && is_due {
                add_first_rows(database)?;
            }
        }
        database
            .execute("UPDATE portolan SET format = ?1 WHERE format < ?1", &values![migrations.len() as i64])
            .map(drop)
    })
}

fn add_first_rows(database: &dyn Connection) -> Result<()> {
    let (clock, mut hash_key) = (Timestamp::now().as_microsecond(), [0; 32]);
    SystemRandom::new().fill(&mut hash_key).map_err(|_| StoreError::Database("no random numbers".into()))?;
    database.execute("DELETE FROM control_revisions", &[])?;
    database.execute("INSERT INTO control_revisions VALUES (?1, ?1)", &values![clock])?;
    let insert = "INSERT INTO portolan (format, revision, log_floor, resume_floor, log_bytes, hash_key)
                  VALUES (1, ?1, ?1, 0, 0, ?2)";
    database.execute(insert, &values![clock, &hash_key[..]]).map(drop)
}
