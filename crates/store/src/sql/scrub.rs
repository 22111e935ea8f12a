//! Prunes stored bodies again after the rules have become stricter.

use std::collections::BTreeMap;

use portolan_model::{Ingest, IngestRules, Revision};
use tracing::info;

use super::partitions::{self, PartitionRow, in_partition, keyed};
use super::resources::Body;
use super::{Pool, Tables, bodies, is_stand_in, resources, states};
use crate::Result;
use crate::database::{Access, Connection, values};
use crate::error::damaged;

pub(super) fn scrub(pool: &Pool, rules: &IngestRules) -> Result<()> {
    // What was stored under higher limits must still be pruned.
    let rules = IngestRules { max_object_bytes: usize::MAX, max_nesting: usize::MAX, ..rules.clone() };
    let mut by_type: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for row in pool.write_now(Access::Write, |tables| partitions::read_all(tables.database))? {
        let ingest = Ingest::new(&row.stored.partition.cluster, &row.stored.resource_type, &rules);
        by_type.entry(row.stored.partition.resource.clone()).or_default().push((ingest, row));
    }
    let is_loose = |(ingest, row): &&(Ingest, PartitionRow)| ingest.pruning().is_stricter_than(&row.stored.pruning);
    // All of a type's partitions share its dictionary, so they are done together.
    by_type.retain(|_, all| all.iter().any(|each| is_loose(&each)));
    if by_type.is_empty() {
        return Ok(());
    }
    info!("removing what the earlier settings kept, from the objects and history of {} types", by_type.len());
    for (resource, all) in &by_type {
        pool.write_now(Access::Write, |tables| {
            let database = tables.database;
            let prune = |body: &str| Ok(all[0].0.stored_again(body).map_err(damaged)?.into_body());
            let dictionary_id = bodies::retrain(database, resource, prune)?;
            // Oldest first and the rows last, as a state may be stored as its difference from the next.
            all.iter().try_for_each(|(ingest, row)| scrub_log(tables, dictionary_id, ingest, row))?;
            tables.bodies.keep_only(database, resource, dictionary_id)?;
            all.iter().filter(is_loose).try_for_each(|(ingest, row)| {
                scrub_rows(database, ingest, row)?;
                partitions::clear_checkpoints(database, row.id)
            })
        })?;
    }
    // Free pages still hold earlier bodies. The new fingerprints are saved last, so that a crash repeats the work.
    pool.erase_remnants()?;
    pool.write_now(Access::Write, |tables| {
        by_type.values().flatten().filter(is_loose).try_for_each(|(ingest, row)| {
            let update = "UPDATE partitions SET pruning = ?2 WHERE id = ?1";
            tables.database.execute(update, &values![row.id, ingest.pruning().fingerprint()]).map(drop)
        })
    })
}

fn scrub_rows(database: &dyn Connection, ingest: &Ingest, row: &PartitionRow) -> Result<()> {
    let (dialect, ids) = (database.dialect(), concat!("SELECT id FROM resources WHERE ", in_partition!()));
    let select = format!("SELECT {} FROM resources WHERE id = ?1", resources::body_column(dialect));
    for id in database.all(ids, &keyed(&row.stored.partition, []), |row| row.get::<i64>(0))? {
        match database.one(&select, &values![id], |row| resources::read_body(dialect, row))? {
            Body::Whole { text, .. } => {
                resources::replace_body(database, id, ingest.stored_again(&text).map_err(damaged)?.body())?;
            }
            Body::Damaged { .. } => resources::blank_body(database, id)?,
        }
    }
    Ok(())
}

fn scrub_log(tables: &mut Tables<'_>, dictionary_id: Option<i64>, ingest: &Ingest, row: &PartitionRow) -> Result<()> {
    let database = tables.database;
    let select = "SELECT revision, octet_length(previous) FROM changes
                  WHERE partition_id = ?1 AND previous IS NOT NULL ORDER BY revision";
    // Marks may tell of a label's value that has just been emptied.
    let update = "UPDATE changes SET codec = ?2, dictionary_id = ?3, previous = ?4, marks = NULL WHERE revision = ?1";
    let entries: Vec<(Revision, i64)> = database.all(select, &values![row.id], |row| Ok((row.get(0)?, row.get(1)?)))?;
    let mut growth = 0;
    for (revision, old_length) in entries {
        let body = states::before_entries(tables, &[revision])?.concat();
        let pruned = if is_stand_in(&body) { body } else { ingest.stored_again(&body).map_err(damaged)?.into_body() };
        let packed = tables.bodies.pack_with(database, dictionary_id, &pruned)?;
        growth += packed.bytes.len() as i64 - old_length;
        database.execute(update, &values![revision, packed.codec, packed.dictionary_id, packed.bytes])?;
    }
    database.execute("UPDATE portolan SET log_bytes = log_bytes + ?1", &values![growth]).map(drop)
}
