//! A database server's layout: each object is a row that is updated in place, and that the database can search.
//!
//! A log entry holds the state before it, so a first sync stores nothing twice. The state after it is in its key's
//! next entry, or in the row.

mod candidates;
mod rows;
mod scrub;
pub(super) mod states;
mod superseded;

use std::ops::Range;
use std::sync::Arc;

use jiff::Timestamp;
use portolan_model::{Commit, ObjectKey, Packed, Partition, Revision};
use tokio::sync::mpsc;

use self::candidates::Finder;
use self::states::Previous;
use super::layout::Layout;
use super::log::{Entry, Sides};
use super::new_entry::{Edit, NewEntry, new_entry_columns};
use super::partitions::object_key_from;
use super::scan::Candidate;
use super::scrub::StaleTypes;
use super::superseded::Search;
use super::{Body, Pool, Tables, resources};
use crate::database::{Connection, Row, Table, values};
use crate::{LogScan, Result, StoredVersion, Superseded};

const CHANGES: Table =
    Table { name: "changes", columns: new_entry_columns!("codec", "dictionary_id", "previous"), key: 0 };

pub(super) struct InPlace;

impl Layout for InPlace {
    fn find(&self, tables: &Tables<'_>, edits: &[&Edit<'_>]) -> Result<Vec<Option<(i64, Body)>>> {
        rows::find(tables.database, &edits.iter().map(|edit| (&**edit.partition, edit.key)).collect::<Vec<_>>())
    }

    fn keys(&self, tables: &Tables<'_>, (_, partition): (i64, &Partition), namespace: &str) -> Result<Vec<ObjectKey>> {
        rows::select(tables.database, "namespace, name", (partition, namespace), object_key_from)
    }

    fn append(
        &self,
        tables: &mut Tables<'_>,
        time: Timestamp,
        entries: &[NewEntry<'_>],
    ) -> Result<(i64, Vec<Option<Packed>>)> {
        let (mut logged, mut puts, mut deletes, mut size) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for entry @ &NewEntry { revision, edit, .. } in entries {
            let pack = |body| Previous::pack(tables, edit.partition, revision, body, edit.body());
            let previous = entry.before.map(pack).transpose()?;
            let length = previous.as_ref().map_or(0, |previous| previous.bytes.len());
            size += 104 + 2 * (edit.key.namespace.len() + edit.key.name.len()) + length;
            let state = match previous {
                Some(Previous { codec, dictionary_id, bytes }) => values![codec, dictionary_id, bytes],
                None => values![None::<i64>, None::<i64>, None::<i64>],
            };
            logged.push(Vec::from_iter(entry.values(time, entry.is_status_only()).into_iter().chain(state)));
            match edit.object {
                _ if !entry.is_last => {}
                Some(object) => puts.push((&**edit.partition, &**object, revision)),
                None => deletes.extend(entry.stored_id),
            }
        }
        tables.database.delete("resources", "id", &deletes)?;
        resources::put(tables.database, &puts, time)?;
        tables.database.put(&CHANGES, &logged)?;
        Ok((size as i64, vec![None; entries.len()]))
    }

    fn versions(&self, tables: &Tables<'_>, partition: &Arc<Partition>, namespace: &str) -> Result<Vec<StoredVersion>> {
        rows::versions(tables.database, (partition, namespace))
    }

    fn replay(&self, tables: &Tables<'_>, sink: &mpsc::Sender<Commit>) -> Result<()> {
        rows::replay(tables, sink)
    }

    fn body_columns(&self) -> &'static str {
        "packed"
    }

    fn row_body(&self, _: &Tables<'_>, row: Row<'_>) -> Result<Body> {
        Ok(rows::body(row))
    }

    fn state_columns(&self) -> &'static str {
        "codec, dictionary_id, previous"
    }

    fn sides(&self, tables: &Tables<'_>, entries: &[Entry], with_after: bool) -> Result<Vec<Sides>> {
        states::sides(tables, entries, with_after)
    }

    fn replaced(
        &self,
        tables: &Tables<'_>,
        (partition, key): (&Partition, &ObjectKey),
        at: Revision,
    ) -> Result<String> {
        states::replaced(tables, partition, key, at)
    }

    fn candidates(&self, tables: &Tables<'_>, scan: &LogScan, range: &Range<Revision>) -> Result<Vec<Candidate>> {
        Finder { database: tables.database, scan, range }.candidates(tables.partitions)
    }

    fn namesakes(&self, tables: &Tables<'_>, creations: &[&Entry]) -> Result<Vec<Option<Revision>>> {
        let select =
            "SELECT revision FROM changes WHERE partition_id = ?1 AND namespace = ?2 AND name = ?3 AND revision < ?4
                      ORDER BY revision DESC LIMIT 1";
        let keys =
            creations.iter().map(|each| values![each.partition_id, &each.key.namespace, &each.key.name, each.revision]);
        let mut found = vec![None; creations.len()];
        tables
            .database
            .lookups(select, &Vec::from_iter(keys), |index, row| row.get(0).map(|each| found[index] = each))?;
        Ok(found)
    }

    fn superseded(&self, tables: &Tables<'_>, search: &Search<'_>) -> Result<Vec<Superseded>> {
        superseded::find(tables.database, search)
    }

    fn has_entries(&self, database: &dyn Connection, partition_id: i64, after: Revision) -> Result<bool> {
        let select = "SELECT 1 FROM changes WHERE partition_id = ?1 AND revision > ?2 LIMIT 1";
        Ok(database.first(select, &values![partition_id, after], |_| Ok(()))?.is_some())
    }

    /// With its index entries. [`InPlace::append`] gives the same figure.
    fn entry_bytes(&self) -> &'static str {
        "(104 + 2 * (octet_length(namespace) + octet_length(name)) + coalesce(octet_length(previous), 0))"
    }

    fn prune_through(&self, database: &dyn Connection, floor: Revision) -> Result<()> {
        database.execute("DELETE FROM changes WHERE revision <= ?1", &values![floor]).map(drop)
    }

    fn replace_state(
        &self,
        database: &dyn Connection,
        revision: Revision,
        dictionary_id: Option<i64>,
        frame: &[u8],
        old_bytes: usize,
    ) -> Result<()> {
        let update = "UPDATE changes SET dictionary_id = ?2, previous = ?3 WHERE revision = ?1";
        database.execute(update, &values![revision, dictionary_id, frame])?;
        let growth = frame.len() as i64 - old_bytes as i64;
        database.execute("UPDATE portolan SET log_bytes = log_bytes + ?1", &values![growth]).map(drop)
    }

    fn purge(&self, database: &dyn Connection, partition_id: i64, through: Revision, most: usize) -> Result<Vec<i64>> {
        let select = format!(
            "SELECT revision, {} FROM changes WHERE partition_id = ?1 AND revision <= ?2 LIMIT ?3",
            self.entry_bytes()
        );
        let read = |row: Row<'_>| Ok((row.get::<i64>(0)?, row.get::<i64>(1)?));
        let entries = database.all(&select, &values![partition_id, through, most as i64], read)?;
        let (revisions, sizes): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        database.delete("changes", "revision", &revisions).map(|()| sizes)
    }

    fn verify(&self, pool: &Pool, after: i64) -> Result<Option<i64>> {
        rows::verify(pool, after)
    }

    fn scrub(&self, pool: &Pool, types: &StaleTypes) -> Result<()> {
        scrub::scrub(pool, types)
    }
}
