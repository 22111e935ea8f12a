//! Removes old and purged log entries, a little at a time.

use jiff::Timestamp;

use super::log::entry_bytes;
use crate::database::{Connection, values};
use crate::{Result, Retention};

const ENTRIES_AT_ONCE: i64 = 1000;

pub(super) fn prune(database: &dyn Connection, retention: Retention, now: Timestamp) -> Result<usize> {
    let ago = |age| now.checked_sub(age).map_or(i64::MIN, Timestamp::as_microsecond);
    let (expired, protected) = (ago(retention.max_age), ago(Retention::ALWAYS_KEPT));
    prune_periods(database, expired.min(protected))?;
    match prune_oldest(database, retention.max_bytes, expired, protected)? {
        0 => prune_purged(database, protected),
        removed => Ok(removed),
    }
}

/// No time up to `time` can be answered for any longer.
fn note_pruned(database: &dyn Connection, time: i64) -> Result<()> {
    let update = "UPDATE portolan SET pruned_until = ?1 WHERE pruned_until IS NULL OR pruned_until < ?1";
    database.execute(update, &values![time])?;
    database.execute("DELETE FROM former_clusters WHERE forgotten_at < ?1", &values![time]).map(drop)
}

/// A time inside a period that is forgotten would be answered with no warning, so it goes too.
fn prune_periods(database: &dyn Connection, expired: i64) -> Result<()> {
    for table in ["unwatched_periods", "type_gaps"] {
        let latest = format!("SELECT max(until_time) FROM {table} WHERE until_time < ?1");
        if let Some(latest) = database.scalar::<Option<i64>>(&latest, &values![expired])? {
            database.execute(&format!("DELETE FROM {table} WHERE until_time <= ?1"), &values![latest])?;
            note_pruned(database, latest)?;
        }
    }
    Ok(())
}

fn prune_oldest(database: &dyn Connection, max_bytes: u64, expired: i64, protected: i64) -> Result<usize> {
    let mut log_bytes: i64 = database.scalar("SELECT log_bytes FROM portolan", &[])?;
    let mut floor = None;
    let oldest = concat!("SELECT revision, time, ", entry_bytes!(), " FROM changes ORDER BY revision LIMIT ?1");
    let entries =
        database.all(oldest, &values![ENTRIES_AT_ONCE], |row| Ok([row.get::<i64>(0)?, row.get(1)?, row.get(2)?]))?;
    for [revision, time, bytes] in entries {
        if time >= protected || (time >= expired && log_bytes.cast_unsigned() <= max_bytes) {
            break;
        }
        floor = Some((revision, time));
        log_bytes -= bytes;
    }
    let Some((floor, time)) = floor else { return Ok(0) };
    note_pruned(database, time)?;
    database.execute("UPDATE portolan SET log_floor = ?1, log_bytes = ?2", &values![floor, log_bytes])?;
    database.execute("DELETE FROM revision_jumps WHERE to_revision <= ?1", &values![floor])?;
    Ok(database.execute("DELETE FROM changes WHERE revision <= ?1", &values![floor])? as usize)
}

/// A purge waits until its last delete is no longer among the newest entries, which watches may still need.
fn prune_purged(database: &dyn Connection, protected: i64) -> Result<usize> {
    let due = "SELECT id, purge_through FROM partitions WHERE purge_through IS NOT NULL AND
               coalesce((SELECT time FROM changes WHERE revision <= purge_through ORDER BY revision DESC LIMIT 1), 0) < ?1";
    let some = concat!(
        "SELECT revision, ",
        entry_bytes!(),
        " FROM changes WHERE partition_id = ?1 AND revision <= ?2 LIMIT ?3"
    );
    for [id, through] in database.all(due, &values![protected], |row| Ok([row.get::<i64>(0)?, row.get(1)?]))? {
        let entries = database
            .all(some, &values![id, through, ENTRIES_AT_ONCE], |row| Ok((row.get::<i64>(0)?, row.get::<i64>(1)?)))?;
        let (revisions, sizes): (Vec<i64>, Vec<i64>) = entries.into_iter().unzip();
        if !revisions.is_empty() {
            database.delete("changes", "revision", &revisions)?;
            database.execute("UPDATE portolan SET log_bytes = log_bytes - ?1", &values![sizes.iter().sum::<i64>()])?;
            database.execute("UPDATE portolan SET resume_floor = ?1 WHERE resume_floor < ?1", &values![through])?;
            return Ok(revisions.len());
        }
        database.execute("UPDATE partitions SET purge_through = NULL WHERE id = ?1", &values![id])?;
    }
    Ok(0)
}
