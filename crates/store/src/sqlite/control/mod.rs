//! The tables `control_objects`, `control_changes` and `control_revisions`.

use std::collections::BTreeMap;

use async_trait::async_trait;
use jiff::Timestamp;
use portolan_model::{GroupResource, ObjectKey, Revision};
use rusqlite::{Connection, OptionalExtension, Row, TransactionBehavior};

use super::partitions::text;
use super::{Result, SqliteStore};
use crate::{ControlChange, ControlObject, ControlStore, Retention, StoreError};

const LOG_ENTRIES: i64 = 1000;
const READ_ENTRIES: i64 = 64;

const SELECT_CHANGES: &str = "SELECT namespace, name, revision, object, previous_revision, previous
    FROM control_changes WHERE \"group\" = ?1 AND resource = ?2 AND revision > ?3 ORDER BY revision LIMIT ?4";

#[async_trait]
impl ControlStore for SqliteStore {
    async fn get(&self, resource: &GroupResource, key: &ObjectKey) -> Result<Option<ControlObject>> {
        let (resource, key) = (resource.clone(), key.clone());
        self.read(move |database, _, _| get(database, &resource, &key)).await
    }

    async fn list(&self, resource: &GroupResource, at: Option<Revision>) -> Result<(Revision, Vec<ControlObject>)> {
        let resource = resource.clone();
        self.read(move |database, _, _| list(database, &resource, at)).await
    }

    async fn swap(
        &self,
        resource: &GroupResource,
        key: &ObjectKey,
        expected: Option<Revision>,
        body: Option<String>,
    ) -> Result<Option<Revision>> {
        let (resource, key, latest) = (resource.clone(), key.clone(), self.latest_control_write.clone());
        self.write(move |session| {
            // Unlike a synced object, this cannot be fetched again after a power cut.
            session.connection.pragma_update(None, "synchronous", "FULL")?;
            let written = session.transact(TransactionBehavior::Immediate, |database, _, _| {
                swap(database, &resource, &key, expected, body.as_deref())
            });
            // Here, because a caller that gives up waiting does not stop the write.
            if let Ok(Some(revision)) = written {
                latest.send_replace(revision);
            }
            session.connection.pragma_update(None, "synchronous", "NORMAL")?;
            written
        })
        .await
    }

    async fn changes(&self, resource: &GroupResource, after: Revision) -> Result<(Revision, Vec<ControlChange>)> {
        let resource = resource.clone();
        self.read(move |database, _, _| {
            let changes = changes(database, &resource, after, READ_ENTRIES)?;
            let cut_at = changes.last().filter(|_| changes.len() == READ_ENTRIES as usize).map(|last| last.revision);
            Ok((cut_at.map_or_else(|| current_revision(database), Ok)?, changes))
        })
        .await
    }

    async fn wait_past(&self, revision: Revision) {
        _ = self.latest_control_write.subscribe().wait_for(|latest| *latest > revision).await;
    }
}

fn revision_at(row: &Row<'_>, index: usize) -> rusqlite::Result<Revision> {
    row.get(index).map(|number: i64| Revision(number.cast_unsigned()))
}

pub(super) fn current_revision(database: &Connection) -> Result<Revision> {
    Ok(database.prepare_cached("SELECT revision FROM control_revisions")?.query_row([], |row| revision_at(row, 0))?)
}

/// The key is in the first two columns, and the revision and the body start at `index`.
fn object_at(row: &Row<'_>, index: usize) -> Result<Option<ControlObject>> {
    let Some(body) = row.get(index + 1)? else { return Ok(None) };
    let key = ObjectKey { namespace: text(row, 0)?.into(), name: text(row, 1)?.into() };
    Ok(Some(ControlObject { key, revision: revision_at(row, index)?, body }))
}

fn get(database: &Connection, resource: &GroupResource, key: &ObjectKey) -> Result<Option<ControlObject>> {
    let mut select = database.prepare_cached(
        "SELECT revision, object FROM control_objects
         WHERE \"group\" = ?1 AND resource = ?2 AND namespace = ?3 AND name = ?4",
    )?;
    let object =
        |row: &Row<'_>| Ok(ControlObject { key: key.clone(), revision: revision_at(row, 0)?, body: row.get(1)? });
    Ok(select.query_row((resource.group(), resource.resource(), &*key.namespace, &*key.name), object).optional()?)
}

fn list(
    database: &Connection,
    resource: &GroupResource,
    at: Option<Revision>,
) -> Result<(Revision, Vec<ControlObject>)> {
    let mut select = database.prepare_cached(
        "SELECT namespace, name, revision, object FROM control_objects WHERE \"group\" = ?1 AND resource = ?2",
    )?;
    let mut objects = BTreeMap::new();
    for object in select.query_and_then((resource.group(), resource.resource()), |row| object_at(row, 2))? {
        objects.extend(object?.map(|object| (object.key.clone(), object)));
    }
    let revision = at.map_or_else(|| current_revision(database), Ok)?;
    for undone in changes(database, resource, revision, i64::MAX)?.into_iter().rev() {
        if let Some(after) = undone.after {
            objects.remove(&after.key);
        }
        objects.extend(undone.before.map(|before| (before.key.clone(), before)));
    }
    Ok((revision, objects.into_values().collect()))
}

fn changes(database: &Connection, resource: &GroupResource, after: Revision, limit: i64) -> Result<Vec<ControlChange>> {
    // Every revision issued since the floor has an entry, so any other is pruned or from a backup's lost future.
    let mut check = database.prepare_cached(
        "SELECT log_floor = ?1 OR EXISTS (SELECT 1 FROM control_changes WHERE revision = ?1) FROM control_revisions",
    )?;
    if !check.query_row([after.0.cast_signed()], |row| row.get(0))? {
        return Err(StoreError::RevisionGone(after));
    }
    let change = |row: &Row<'_>| {
        Ok(ControlChange { revision: revision_at(row, 2)?, before: object_at(row, 4)?, after: object_at(row, 2)? })
    };
    let parameters = (resource.group(), resource.resource(), after.0.cast_signed(), limit);
    database.prepare_cached(SELECT_CHANGES)?.query_and_then(parameters, change)?.collect()
}

fn swap(
    database: &Connection,
    resource: &GroupResource,
    key: &ObjectKey,
    expected: Option<Revision>,
    body: Option<&str>,
) -> Result<Option<Revision>> {
    let previous = get(database, resource, key)?;
    if previous.as_ref().map(|object| object.revision) != expected {
        return Ok(None);
    }
    // Following the clock keeps a restored backup from issuing the revisions of its lost future.
    let now = Timestamp::now().as_microsecond();
    let next = "UPDATE control_revisions SET revision = max(revision + 1, ?1) RETURNING revision";
    let revision: i64 = database.query_row(next, [now], |row| row.get(0))?;
    let (group, resource, namespace, name) = (resource.group(), resource.resource(), &*key.namespace, &*key.name);
    match body {
        Some(body) => database.execute(
            "INSERT OR REPLACE INTO control_objects VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
            (group, resource, namespace, name, revision, body),
        )?,
        None => database.execute(
            "DELETE FROM control_objects WHERE \"group\" = ?1 AND resource = ?2 AND namespace = ?3 AND name = ?4",
            (group, resource, namespace, name),
        )?,
    };
    let (previous_revision, previous) = previous.map(|object| (object.revision.0.cast_signed(), object.body)).unzip();
    database.execute(
        "INSERT INTO control_changes VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
        (revision, now, group, resource, namespace, name, previous_revision, previous, body),
    )?;
    let surplus = "SELECT revision FROM control_changes ORDER BY revision DESC LIMIT 1 OFFSET ?1";
    raise_floor(database, database.query_row(surplus, [LOG_ENTRIES], |row| row.get(0)).optional()?)?;
    Ok(Some(Revision(revision.cast_unsigned())))
}

/// The log serves only watches and pages, and may hold credentials that were since replaced, so it is kept short.
pub(super) fn prune(database: &Connection, now: Timestamp) -> Result<()> {
    let before = now.checked_sub(Retention::ALWAYS_KEPT).unwrap_or(Timestamp::MIN).as_microsecond();
    let newest_old = "SELECT max(revision) FROM control_changes WHERE time < ?1";
    raise_floor(database, database.query_row(newest_old, [before], |row| row.get(0))?)
}

fn raise_floor(database: &Connection, floor: Option<i64>) -> Result<()> {
    if let Some(floor) = floor {
        database.execute("DELETE FROM control_changes WHERE revision <= ?1", [floor])?;
        database.execute("UPDATE control_revisions SET log_floor = ?1", [floor])?;
    }
    Ok(())
}

#[cfg(test)]
mod tests;
