//! Removes old and purged log entries, a little at a time.

use jiff::Timestamp;
use portolan_model::Revision;

use super::repacking::Repacking;
use super::{Pool, Tables, control, log};
use crate::database::{Access, Connection, Row, values};
use crate::{Result, Retention};

const ENTRIES_AT_ONCE: i64 = 1000;

pub(super) fn prune(pool: &Pool, retention: Retention, now: Timestamp) -> Result<Option<usize>> {
    let ago = |age| now.checked_sub(age).map_or(i64::MIN, Timestamp::as_microsecond);
    let (expired, protected) = (ago(retention.max_age), ago(Retention::ALWAYS_KEPT));
    let removed = pool.write_now(Access::Write, |tables| {
        control::prune(tables.database, now)?;
        prune_periods(tables.database, expired.min(protected))?;
        prune_oldest(tables, retention.max_bytes, expired, protected)
    })?;
    pool.layout.sweep(pool, removed == 0)?;
    if removed > 0 { Ok(Some(removed)) } else { purge(pool, protected) }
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

fn prune_oldest(tables: &Tables<'_>, max_bytes: u64, expired: i64, protected: i64) -> Result<usize> {
    let Tables { database, layout, .. } = *tables;
    let mut log_bytes: i64 = database.scalar("SELECT log_bytes FROM portolan", &[])?;
    let (mut last, mut removed) = (None, 0);
    let oldest = format!(
        "SELECT revision, time, {} FROM changes WHERE revision > ?1 ORDER BY revision LIMIT ?2",
        layout.entry_bytes()
    );
    let read = |row: Row<'_>| Ok((row.get::<Revision>(0)?, row.get::<i64>(1)?, row.get::<i64>(2)?));
    for (revision, time, bytes) in database.all(&oldest, &values![log::floor(database)?, ENTRIES_AT_ONCE], read)? {
        if time >= protected || (time >= expired && log_bytes.cast_unsigned() <= max_bytes) {
            break;
        }
        (last, removed, log_bytes) = (Some((revision, time)), removed + 1, log_bytes - bytes);
    }
    let Some((floor, time)) = last else { return Ok(0) };
    note_pruned(database, time)?;
    database.execute("UPDATE portolan SET log_floor = ?1, log_bytes = ?2", &values![floor, log_bytes])?;
    database.execute("DELETE FROM revision_jumps WHERE to_revision <= ?1", &values![floor])?;
    layout.prune_through(database, floor).map(|()| removed)
}

/// A purge waits until its last delete is no longer among the newest entries, which watches may still need.
fn purge(pool: &Pool, protected: i64) -> Result<Option<usize>> {
    let due = "SELECT id, purge_through FROM partitions WHERE purge_through IS NOT NULL AND
               coalesce((SELECT time FROM changes WHERE revision <= purge_through ORDER BY revision DESC LIMIT 1), 0) < ?1";
    let mut repacking = pool.repacking.lock();
    let begun = repacking.take();
    let (left, removed) = pool.write_now(Access::Write, |tables| {
        if let Some(begun) = begun {
            return Ok((begun.step(tables)?, Some(0)));
        }
        let due = tables.database.all(due, &values![protected], |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(match prune_purged(tables, &due)? {
            0 if due.is_empty() => (None, None),
            0 => (Some(Repacking::begin(tables, due)?), Some(0)),
            removed => (None, Some(removed)),
        })
    })?;
    *repacking = left;
    Ok(removed)
}

fn prune_purged(tables: &Tables<'_>, due: &[(i64, Revision)]) -> Result<usize> {
    let database = tables.database;
    for &(id, through) in due {
        let sizes = tables.layout.purge(database, id, through, ENTRIES_AT_ONCE as usize)?;
        if !sizes.is_empty() {
            database.execute("UPDATE portolan SET log_bytes = log_bytes - ?1", &values![sizes.iter().sum::<i64>()])?;
            database.execute("UPDATE portolan SET resume_floor = ?1 WHERE resume_floor < ?1", &values![through])?;
            return Ok(sizes.len());
        }
    }
    Ok(0)
}
