//! How a database holds objects and their log. All that depends on it is behind one trait.
//!
//! SQLite's is [`Appended`](super::appended::Appended), and a server's is [`InPlace`](super::in_place::InPlace).

use std::ops::Range;
use std::sync::Arc;

use jiff::Timestamp;
use portolan_model::{Commit, ObjectKey, Packed, Partition, Revision};
use tokio::sync::mpsc;

use super::log::{Entry, Sides};
use super::new_entry::{Edit, NewEntry};
use super::scan::Candidate;
use super::scrub::StaleTypes;
use super::superseded::Search;
use super::{Body, Pool, Searcher, Tables};
use crate::database::{Connection, Row};
use crate::{LogScan, Result, StoredVersion, Superseded};

pub(crate) trait Layout: Send + Sync {
    /// Moves the data, once the statements of the migration to `format` have run.
    fn convert(&self, _tables: &mut Tables<'_>, _format: usize) -> Result<()> {
        Ok(())
    }

    /// Called once, after any migration.
    fn open(&self, _pool: &Pool, _searcher: Searcher) -> Result<()> {
        Ok(())
    }

    fn begin_write(&self, _database: &dyn Connection) -> Result<()> {
        Ok(())
    }

    fn end_write(&self, _is_committed: bool) {}

    /// For each edit whose object is stored, a number that finds it again, and its body.
    fn find(&self, tables: &Tables<'_>, edits: &[&Edit<'_>]) -> Result<Vec<Option<(i64, Body)>>>;

    /// A partition's keys in one namespace, or (`""`) in all. Only a write may ask.
    fn keys(&self, tables: &Tables<'_>, partition: (i64, &Partition), namespace: &str) -> Result<Vec<ObjectKey>>;

    /// Stores the changes with their log entries. Returns the size of those, and each new body as it was packed.
    fn append(
        &self,
        tables: &mut Tables<'_>,
        time: Timestamp,
        entries: &[NewEntry<'_>],
    ) -> Result<(i64, Vec<Option<Packed>>)>;

    /// As [`Store::versions`](crate::Store::versions).
    fn versions(&self, tables: &Tables<'_>, partition: &Arc<Partition>, namespace: &str) -> Result<Vec<StoredVersion>>;

    /// As [`Store::replay`](crate::Store::replay).
    fn replay(&self, tables: &Tables<'_>, sink: &mpsc::Sender<Commit>) -> Result<()>;

    /// What to select from `resources` for [`Layout::row_body`]. It comes last, as the number of columns varies.
    fn body_columns(&self) -> &'static str;

    fn row_body(&self, tables: &Tables<'_>, row: Row<'_>) -> Result<Body>;

    /// The three columns of `changes` that end an [`Entry`].
    fn state_columns(&self) -> &'static str;

    /// The bodies on each side of these entries. Unless `with_after`, the later one may be left out.
    fn sides(&self, tables: &Tables<'_>, entries: &[Entry], with_after: bool) -> Result<Vec<Sides>>;

    /// The body that was written at `revision`, and has since been replaced or deleted.
    fn replaced(&self, tables: &Tables<'_>, object: (&Partition, &ObjectKey), revision: Revision) -> Result<String>;

    /// The next entries to look at, in the scan's order. Fewer than its effort means that they are the last.
    fn candidates(&self, tables: &Tables<'_>, scan: &LogScan, range: &Range<Revision>) -> Result<Vec<Candidate>>;

    /// For each of these creations, the entry before it of the same name. One that is long past may be left out.
    fn namesakes(&self, tables: &Tables<'_>, creations: &[&Entry]) -> Result<Vec<Option<Revision>>>;

    fn superseded(&self, tables: &Tables<'_>, search: &Search<'_>) -> Result<Vec<Superseded>>;

    fn has_entries(&self, database: &dyn Connection, partition_id: i64, after: Revision) -> Result<bool>;

    /// What an entry counts for in `log_bytes`, as SQL.
    fn entry_bytes(&self) -> &'static str;

    /// The log's floor has just risen to `floor`.
    fn prune_through(&self, database: &dyn Connection, floor: Revision) -> Result<()>;

    /// Removes the first `most` of a partition's entries up to `through`, and returns the size of each.
    fn purge(&self, database: &dyn Connection, partition_id: i64, through: Revision, most: usize) -> Result<Vec<i64>>;

    /// Puts the same body, packed with another dictionary, in place of an entry's `old_bytes`.
    fn replace_state(
        &self,
        database: &dyn Connection,
        revision: Revision,
        dictionary_id: Option<i64>,
        frame: &[u8],
        old_bytes: usize,
    ) -> Result<()>;

    /// Frees what pruning has left behind. Unless `is_done`, more pruning follows at once.
    fn sweep(&self, _pool: &Pool, _is_done: bool) -> Result<()> {
        Ok(())
    }

    /// As [`Store::verify`](crate::Store::verify).
    fn verify(&self, pool: &Pool, after: i64) -> Result<Option<i64>>;

    /// Prunes every state of these types again.
    fn scrub(&self, pool: &Pool, types: &StaleTypes) -> Result<()>;
}
