//! Removes old and purged log entries, a little at a time.

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension};

use super::Result;
use super::log::entry_bytes;
use crate::Retention;

const ENTRIES_AT_ONCE: i64 = 1000;

pub(super) fn prune(database: &Connection, retention: Retention, now: Timestamp) -> Result<usize> {
    let ago = |age| now.checked_sub(age).map_or(i64::MIN, Timestamp::as_microsecond);
    let (expired, protected) = (ago(retention.max_age), ago(Retention::ALWAYS_KEPT));
    database.execute("DELETE FROM unwatched_periods WHERE until_time < ?1", [expired.min(protected)])?;
    match prune_oldest(database, retention.max_bytes, expired, protected)? {
        0 => prune_purged(database, protected),
        removed => Ok(removed),
    }
}

fn prune_oldest(database: &Connection, max_bytes: u64, expired: i64, protected: i64) -> Result<usize> {
    let mut log_bytes: i64 = database.query_row("SELECT log_bytes FROM portolan", [], |row| row.get(0))?;
    let mut floor: Option<i64> = None;
    let mut oldest = database.prepare(concat!(
        "SELECT revision, time, ",
        entry_bytes!(),
        " FROM changes ORDER BY revision LIMIT ?1"
    ))?;
    for entry in oldest.query_map([ENTRIES_AT_ONCE], |row| <(i64, i64, i64)>::try_from(row))? {
        let (revision, time, bytes) = entry?;
        if time >= protected || (time >= expired && log_bytes.cast_unsigned() <= max_bytes) {
            break;
        }
        floor = Some(revision);
        log_bytes -= bytes;
    }
    let Some(floor) = floor else { return Ok(0) };
    database.execute("UPDATE portolan SET log_floor = ?1, log_bytes = ?2", (floor, log_bytes))?;
    database.execute("DELETE FROM revision_jumps WHERE to_revision <= ?1", [floor])?;
    Ok(database.execute("DELETE FROM changes WHERE revision <= ?1", [floor])?)
}

/// A purge waits until its last delete is no longer among the newest entries, which watches may still need.
fn prune_purged(database: &Connection, protected: i64) -> Result<usize> {
    let due = "SELECT id, purge_through FROM partitions WHERE purge_through IS NOT NULL AND
               coalesce((SELECT time FROM changes WHERE revision <= purge_through ORDER BY revision DESC LIMIT 1), 0) < ?1";
    while let Some((id, through)) =
        database.query_row(due, [protected], |row| <(i64, i64)>::try_from(row)).optional()?
    {
        let mut delete = database.prepare(concat!(
            "DELETE FROM changes WHERE revision IN
                 (SELECT revision FROM changes WHERE partition_id = ?1 AND revision <= ?2 LIMIT ?3) RETURNING ",
            entry_bytes!()
        ))?;
        let sizes = delete
            .query_map((id, through, ENTRIES_AT_ONCE), |row| row.get(0))?
            .collect::<rusqlite::Result<Vec<i64>>>()?;
        if !sizes.is_empty() {
            let update = "UPDATE portolan SET log_bytes = log_bytes - ?1, resume_floor = max(resume_floor, ?2)";
            database.execute(update, (sizes.iter().sum::<i64>(), through))?;
            return Ok(sizes.len());
        }
        database.execute("UPDATE partitions SET purge_through = NULL WHERE id = ?1", [id])?;
    }
    Ok(0)
}
