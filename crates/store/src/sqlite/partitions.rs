//! The `partitions` and `checkpoints` tables.

use std::sync::Arc;

use foldhash::HashMap;
use portolan_model::{ClusterName, GroupResource, Partition, Pruning, ResourceType, SourceVersion};
use rusqlite::{Connection, OptionalExtension, Row};

use super::Result;
use crate::{StoreError, StoredType};

/// The condition that picks one partition's rows, given [`key_of`] as the first four parameters.
macro_rules! in_partition {
    () => {
        r#"cluster = ?1 AND "group" = ?2 AND resource = ?3 AND extra_version = ?4"#
    };
}
pub(super) use in_partition;

pub(super) fn key_of(partition: &Partition) -> (&str, &str, &str, &str) {
    let Partition { cluster, resource, extra_version } = partition;
    (cluster, resource.group(), resource.resource(), extra_version.as_deref().unwrap_or(""))
}

/// Reads the key from a row's first four columns.
pub(super) fn partition_from(row: &Row<'_>) -> Result<Partition> {
    let [cluster, group, resource, extra_version] = [0, 1, 2, 3].map(|column| text(row, column));
    Ok(Partition {
        cluster: ClusterName::new(cluster?).map_err(damaged)?,
        resource: GroupResource::new(group?, resource?),
        extra_version: Some(extra_version?).filter(|version| !version.is_empty()).map(Into::into),
    })
}

pub(super) fn text<'a>(row: &'a Row<'_>, column: usize) -> Result<&'a str> {
    row.get_ref(column)?.as_str().map_err(damaged)
}

pub(super) fn damaged(cause: impl ToString) -> StoreError {
    StoreError::Damaged(cause.to_string())
}

pub(super) struct PartitionRow {
    pub(super) id: i64,
    pub(super) dropped: bool,
    pub(super) stored: StoredType,
}

/// Every partition, dropped ones too, with no checkpoints filled in.
pub(super) fn read_all(database: &Connection) -> Result<Vec<PartitionRow>> {
    let mut statement = database.prepare_cached(
        r#"SELECT cluster, "group", resource, extra_version, id, dropped, resource_type, pruning, baseline_at IS NOT NULL
           FROM partitions ORDER BY 1, 2, 3, 4"#,
    )?;
    let rows = statement.query_and_then([], |row| {
        let stored = StoredType {
            partition: Arc::new(partition_from(row)?),
            resource_type: serde_json::from_str(text(row, 6)?).map_err(damaged)?,
            pruning: Pruning::from_fingerprint(row.get(7)?),
            has_baseline: row.get(8)?,
            checkpoints: Default::default(),
        };
        Ok(PartitionRow { id: row.get(4)?, dropped: row.get(5)?, stored })
    })?;
    rows.collect()
}

/// Remembers the ids of partitions. A row is never deleted, so an id keeps its meaning.
#[derive(Default)]
pub(super) struct Partitions {
    declared: HashMap<Arc<Partition>, i64>,
    by_id: HashMap<i64, Arc<Partition>>,
}

impl Partitions {
    /// `None` unless the partition is declared. Only the connection that writes may ask.
    pub(super) fn id(&mut self, database: &Connection, partition: &Arc<Partition>) -> Result<Option<i64>> {
        if let Some(id) = self.declared.get(partition) {
            return Ok(Some(*id));
        }
        let select = concat!("SELECT id FROM partitions WHERE NOT dropped AND ", in_partition!());
        let id = database.prepare_cached(select)?.query_row(key_of(partition), |row| row.get(0)).optional()?;
        self.declared.extend(id.map(|id| (Arc::clone(partition), id)));
        Ok(id)
    }

    pub(super) fn with_id(&mut self, database: &Connection, id: i64) -> Result<Arc<Partition>> {
        if let Some(partition) = self.by_id.get(&id) {
            return Ok(Arc::clone(partition));
        }
        let select = r#"SELECT cluster, "group", resource, extra_version FROM partitions WHERE id = ?1"#;
        let partition = Arc::new(database.query_row_and_then(select, [id], partition_from)?);
        self.by_id.insert(id, Arc::clone(&partition));
        Ok(partition)
    }

    /// Returns whether it was declared, which it is not when its cluster is unknown.
    pub(super) fn declare(
        &mut self,
        database: &Connection,
        partition: &Arc<Partition>,
        resource_type: &ResourceType,
        pruning: &Pruning,
    ) -> Result<bool> {
        let (cluster, group, resource, extra_version) = key_of(partition);
        let description = serde_json::to_string(resource_type).map_err(damaged)?;
        let values = (cluster, group, resource, extra_version, description, pruning.fingerprint());
        let clear_if_changed = concat!(
            "DELETE FROM checkpoints WHERE partition_id = (SELECT id FROM partitions WHERE ",
            in_partition!(),
            " AND (pruning != ?6 OR resource_type ->> 'version' != ?5 ->> 'version'
                   OR resource_type ->> 'group' != ?5 ->> 'group'))"
        );
        database.prepare_cached(clear_if_changed)?.execute(values.clone())?;
        let upsert = r#"INSERT INTO partitions (cluster, "group", resource, extra_version, resource_type, pruning)
                        SELECT ?1, ?2, ?3, ?4, ?5, ?6 FROM clusters WHERE name = ?1
                        ON CONFLICT DO UPDATE SET resource_type = ?5, pruning = ?6, dropped = 0"#;
        Ok(database.prepare_cached(upsert)?.execute(values)? > 0)
    }

    pub(super) fn drop_one(&mut self, database: &Connection, partition: &Partition, id: i64) -> Result<()> {
        self.declared.remove(partition);
        database.execute("UPDATE partitions SET dropped = 1, baseline_at = NULL WHERE id = ?1", [id])?;
        clear_checkpoints(database, id)
    }
}

pub(super) fn clear_checkpoints(database: &Connection, id: i64) -> Result<()> {
    database.execute("DELETE FROM checkpoints WHERE partition_id = ?1", [id])?;
    Ok(())
}

pub(super) fn set_checkpoint(
    database: &Connection,
    id: i64,
    namespace: &str,
    to: Option<&SourceVersion>,
) -> Result<()> {
    match to {
        Some(SourceVersion(version)) => database
            .prepare_cached(
                "INSERT INTO checkpoints VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET source_version = ?3",
            )?
            .execute((id, namespace, version.as_str())),
        None => database.execute("DELETE FROM checkpoints WHERE partition_id = ?1 AND namespace = ?2", (id, namespace)),
    }?;
    Ok(())
}
