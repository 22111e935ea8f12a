//! SQLite's layout: one log of new states that is only appended to, and whose latest entries are the present.
//!
//! Only one process has the file, so a [`Directory`] in its memory can take the place of every index.

mod directory;
mod history;
mod migration;
mod objects;
mod pruning;
mod scrub;
mod search_tables;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use jiff::Timestamp;
use parking_lot::{Mutex, RwLock};
use portolan_model::{Commit, ObjectKey, Origin, Packed, Partition, Revision};
use tokio::sync::mpsc;
use tracing::warn;

use self::directory::{Directory, Link, Tag};
use super::layout::Layout;
use super::log::{self, Entry, Sides};
use super::new_entry::{Edit, NewEntry, new_entry_columns};
use super::partitions::object_key_from;
use super::scan::Candidate;
use super::scrub::StaleTypes;
use super::superseded::Search;
use super::{Body, Pool, Searcher, Tables, checksum, damage};
use crate::database::{Access, Connection, Row, Table, values};
use crate::{LogScan, Result, StoreError, StoredVersion, Superseded};

const CHANGES: Table =
    Table { name: "changes", columns: new_entry_columns!("size", "previous", "dictionary_id", "state"), key: 0 };
/// What an entry takes besides its key and its state.
const ENTRY_BYTES: usize = 64;

#[derive(Default)]
pub(super) struct Appended {
    /// It also has the entries of a write that is under way.
    directory: RwLock<Directory>,
    uncommitted: Mutex<Vec<Link>>,
    has_search_tables: AtomicBool,
    /// Whether a replay has checked every object since the last background check.
    is_verified: AtomicBool,
}

/// From the columns `dictionary_id` and `state`.
fn body(tables: &Tables<'_>, row: Row<'_>) -> Result<Body> {
    unpack(tables, row.get(0)?, row.get(1).unwrap_or_default())
}

fn unpack(tables: &Tables<'_>, dictionary_id: Option<i64>, frame: &[u8]) -> Result<Body> {
    Ok(Body::unpack(&*tables.dictionaries.codec(tables.database, dictionary_id)?, frame))
}

/// The state after an entry, or a stand-in if that is damaged.
fn state_at(tables: &Tables<'_>, (partition, key): (&Partition, &ObjectKey), at: Revision) -> Result<Option<String>> {
    let select = "SELECT dictionary_id, state FROM changes WHERE revision = ?1";
    let found = tables.database.first(select, &values![at], |row| body(tables, row))?;
    found.map(|body| body.whole().map_or_else(|| damage::stand_in(tables.database, partition, key), Ok)).transpose()
}

fn key_at(database: &dyn Connection, at: Revision) -> Result<Option<ObjectKey>> {
    database.first("SELECT namespace, name FROM changes WHERE revision = ?1", &values![at], object_key_from)
}

impl Layout for Appended {
    fn convert(&self, tables: &mut Tables<'_>, format: usize) -> Result<()> {
        if format == migration::FORMAT { migration::run(tables) } else { Ok(()) }
    }

    fn open(&self, pool: &Pool, searcher: Searcher) -> Result<()> {
        self.has_search_tables.store(searcher == Searcher::Database, Relaxed);
        let is_mostly_free = pool.write_now(Access::Write, |tables| {
            search_tables::keep(tables, &self.directory.read(), searcher)?;
            let select = "SELECT freelist_count > page_count / 2 FROM pragma_freelist_count, pragma_page_count";
            tables.database.scalar(select, &[])
        })?;
        // As after a migration, or when the SQL engine is no longer used.
        if is_mostly_free && let Err(error) = pool.erase_remnants() {
            warn!("the store's file keeps its free space for now: {error}");
        }
        Ok(())
    }

    /// Takes in the entries that the directory lacks: all at first, and later those of a commit that only seemed to fail.
    fn begin_write(&self, database: &dyn Connection) -> Result<()> {
        let mut directory = self.directory.write();
        if directory.last() == Revision::default() {
            directory.raise_floor(log::floor(database)?);
        }
        let select = "SELECT revision, partition_id, namespace, name, origin = 0, status_only, previous, deleted
                      FROM changes WHERE revision > ?1 ORDER BY revision";
        database.each(select, &values![directory.last()], |row| {
            let (key, previous): (_, Option<_>) = (directory.hash(row.text(2)?, row.text(3)?), row.get(6)?);
            let tag = Tag::new(key, row.get(1)?, [row.get(4)?, row.get(5)?, previous.is_none()]);
            directory.add(Link { revision: row.get(0)?, tag, previous, deleted: row.get(7)? });
            Ok(())
        })
    }

    fn end_write(&self, is_committed: bool) {
        let links = std::mem::take(&mut *self.uncommitted.lock());
        if !is_committed {
            let mut directory = self.directory.write();
            links.into_iter().rev().for_each(|link| directory.undo(link));
        }
    }

    fn find(&self, tables: &Tables<'_>, edits: &[&Edit<'_>]) -> Result<Vec<Option<(i64, Body)>>> {
        let directory = self.directory.read();
        let select = "SELECT dictionary_id, state FROM changes WHERE revision = ?1 AND namespace = ?2 AND name = ?3";
        let find = |&&Edit { partition_id, key: ObjectKey { namespace, name }, .. }: &&Edit<'_>| {
            for head in directory.heads_at(partition_id, directory.hash(namespace, name)) {
                if let Some(body) =
                    tables.database.first(select, &values![head, namespace, name], |row| body(tables, row))?
                {
                    return Ok(Some((head.0.cast_signed(), body)));
                }
            }
            Ok(None)
        };
        edits.iter().map(find).collect()
    }

    fn keys(&self, tables: &Tables<'_>, (id, _): (i64, &Partition), namespace: &str) -> Result<Vec<ObjectKey>> {
        let heads = self.directory.read().heads_in(id, namespace);
        let mut keys = Vec::with_capacity(heads.len());
        for head in heads {
            keys.extend(
                key_at(tables.database, head)?.filter(|key| namespace.is_empty() || key.namespace == namespace),
            );
        }
        Ok(keys)
    }

    fn append(
        &self,
        tables: &mut Tables<'_>,
        time: Timestamp,
        entries: &[NewEntry<'_>],
    ) -> Result<(i64, Vec<Option<Packed>>)> {
        let (database, directory) = (tables.database, self.directory.read());
        let (mut rows, mut links, mut bodies, mut total) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for entry @ &NewEntry { revision, edit, .. } in entries {
            let stored = entry.stored_id.map(|id| Revision(id.cast_unsigned()));
            let previous = entry.earlier.or(stored).filter(|_| entry.before.is_some());
            let mut pack = |body| tables.dictionaries.pack(database, &edit.partition.resource, body);
            let (dictionary_id, packed) = edit.body().map(&mut pack).transpose()?.unzip();
            let dictionary_id = dictionary_id.flatten();
            let state = packed.as_ref().zip(edit.body()).map(|(packed, body)| checksum::add_to(&packed.bytes, body));
            if entry.is_repair {
                let update = "UPDATE changes SET dictionary_id = ?2, state = ?3 WHERE revision = ?1";
                database.execute(update, &values![previous, dictionary_id, state.as_deref()])?;
            }
            // An update's state is about as large as the one that it replaces.
            let replaced = match (entry.before, &state) {
                (None, _) => 0,
                (Some(_), Some(state)) => state.len(),
                (Some(before), None) => pack(before)?.1.bytes.len(),
            };
            let size = (ENTRY_BYTES + edit.key.namespace.len() + edit.key.name.len() + replaced) as i64;
            let flags @ [_, is_status_only, _] =
                [entry.origin() == Origin::Baseline, entry.is_status_only(), previous.is_none()];
            let tag = Tag::new(directory.hash(&edit.key.namespace, &edit.key.name), edit.partition_id, flags);
            let own = values![size, previous, dictionary_id, state];
            rows.push(Vec::from_iter(entry.values(time, is_status_only).into_iter().chain(own)));
            links.push(Link { revision, tag, previous, deleted: edit.object.is_none() });
            bodies.push(packed);
            total += size;
        }
        drop(directory);
        database.put(&CHANGES, &rows)?;
        if self.has_search_tables.load(Relaxed) {
            search_tables::follow(database, time, entries)?;
        }
        let mut directory = self.directory.write();
        self.uncommitted.lock().extend(links.into_iter().inspect(|&link| directory.add(link)));
        Ok((total, bodies))
    }

    fn versions(&self, tables: &Tables<'_>, partition: &Arc<Partition>, namespace: &str) -> Result<Vec<StoredVersion>> {
        objects::versions(tables, &self.directory, partition, namespace)
    }

    fn replay(&self, tables: &Tables<'_>, sink: &mpsc::Sender<Commit>) -> Result<()> {
        objects::replay(tables, &self.directory, sink).map(|()| self.is_verified.store(true, Relaxed))
    }

    fn body_columns(&self) -> &'static str {
        "(SELECT dictionary_id FROM changes WHERE changes.revision = resources.revision),
         (SELECT state FROM changes WHERE changes.revision = resources.revision)"
    }

    fn row_body(&self, tables: &Tables<'_>, row: Row<'_>) -> Result<Body> {
        body(tables, row)
    }

    fn state_columns(&self) -> &'static str {
        "previous, dictionary_id, state"
    }

    fn sides(&self, tables: &Tables<'_>, entries: &[Entry], with_after: bool) -> Result<Vec<Sides>> {
        let sides = |Entry { revision, partition, key, deleted, state, .. }: &Entry| {
            let before = |previous: i64| {
                let found = state_at(tables, (partition, key), Revision(previous.cast_unsigned()))?;
                found.ok_or(StoreError::RevisionGone(*revision))
            };
            let after = || {
                let body = unpack(tables, state.dictionary_id, &state.bytes)?.whole();
                body.map_or_else(|| damage::stand_in(tables.database, partition, key), Ok)
            };
            Ok([state.previous.map(before).transpose()?, (with_after && !deleted).then(after).transpose()?])
        };
        entries.iter().map(sides).collect()
    }

    fn replaced(&self, tables: &Tables<'_>, object: (&Partition, &ObjectKey), revision: Revision) -> Result<String> {
        state_at(tables, object, revision)?.ok_or(StoreError::RevisionGone(revision))
    }

    fn candidates(&self, tables: &Tables<'_>, scan: &LogScan, range: &Range<Revision>) -> Result<Vec<Candidate>> {
        history::candidates(tables, &self.directory, scan, range.clone())
    }

    fn namesakes(&self, tables: &Tables<'_>, creations: &[&Entry]) -> Result<Vec<Option<Revision>>> {
        creations.iter().map(|creation| history::namesake(tables.database, &self.directory, creation)).collect()
    }

    fn superseded(&self, tables: &Tables<'_>, search: &Search<'_>) -> Result<Vec<Superseded>> {
        history::superseded(tables.database, &self.directory, search)
    }

    fn has_entries(&self, _: &dyn Connection, partition_id: i64, after: Revision) -> Result<bool> {
        let (directory, since) = (self.directory.read(), Revision(after.0 + 1)..Revision(u64::MAX));
        Ok(directory.entries(&since, |tag| tag.partition_id() == partition_id).next().is_some())
    }

    fn entry_bytes(&self) -> &'static str {
        "size"
    }

    /// The sweep deletes them later, in the file's order.
    fn prune_through(&self, _: &dyn Connection, _: Revision) -> Result<()> {
        Ok(())
    }

    fn purge(&self, database: &dyn Connection, partition_id: i64, through: Revision, most: usize) -> Result<Vec<i64>> {
        pruning::purge(database, &self.directory.read(), partition_id, through, most)
    }

    fn replace_state(
        &self,
        database: &dyn Connection,
        revision: Revision,
        dictionary_id: Option<i64>,
        frame: &[u8],
        _: usize,
    ) -> Result<()> {
        let update = "UPDATE changes SET dictionary_id = ?2, state = ?3 WHERE revision = ?1";
        database.execute(update, &values![revision, dictionary_id, frame]).map(drop)
    }

    fn sweep(&self, pool: &Pool, is_done: bool) -> Result<()> {
        pruning::sweep(pool, &self.directory, is_done)
    }

    fn verify(&self, pool: &Pool, after: i64) -> Result<Option<i64>> {
        if self.is_verified.swap(false, Relaxed) {
            return Ok(None);
        }
        pool.read_now(|tables| objects::verify(tables, &self.directory, after))
    }

    fn scrub(&self, pool: &Pool, types: &StaleTypes) -> Result<()> {
        scrub::scrub(pool, types, self.has_search_tables.load(Relaxed))
    }
}
