//! Reads everything that is stored, to load the index.

use std::sync::Arc;

use foldhash::HashMap;
use portolan_model::{Commit, Object, Partition, Update};
use tokio::sync::mpsc;

use super::partitions::{self, key_of};
use super::resources::{body_column, read_body};
use super::{Tables, log};
use crate::Result;
use crate::database::values;
use crate::error::damaged;

const CHUNK_BYTES: usize = 2 << 20;
const PAGE_ROWS: i64 = 500;

pub(super) fn send_all(tables: &Tables<'_>, with_objects: bool, sink: &mpsc::Sender<Commit>) -> Result<()> {
    let database = tables.database;
    let (revision, dialect) = (log::current_revision(database)?, database.dialect());
    let send = |updates: Vec<Update>| _ = sink.blocking_send(Commit { revision, updates });

    let declared: Vec<_> =
        partitions::read_all(database)?.into_iter().filter(|row| !row.dropped).map(|row| row.stored).collect();
    let by_key: HashMap<_, &Arc<Partition>> =
        declared.iter().map(|each| (key_of(&each.partition), &each.partition)).collect();
    let mut updates: Vec<_> = declared
        .iter()
        .map(|each| Update::TypeDeclared {
            partition: Arc::clone(&each.partition),
            resource_type: Arc::clone(&each.resource_type),
        })
        .collect();

    let select = format!(
        r#"SELECT cluster, "group", resource, extra_version, id, revision, {} FROM resources
           WHERE id > ?1 ORDER BY id LIMIT ?2"#,
        body_column(dialect)
    );
    let (mut last, mut bytes) = (with_objects.then_some(0_i64), 0);
    while let Some(after) = last.take().filter(|_| !sink.is_closed()) {
        database.each(&select, &values![after, PAGE_ROWS], |row| {
            let key = [row.text(0)?, row.text(1)?, row.text(2)?, row.text(3)?];
            let partition = Arc::clone(by_key.get(&key).ok_or_else(|| damaged("an object has no type"))?);
            let object = Arc::new(Object::from_stored(tables.text_of(row.get(4)?, read_body(dialect, row.from(6))?)?));
            (last, bytes) = (row.get(4)?, bytes + object.body().len());
            updates.push(Update::Stored { partition, revision: row.get(5)?, object });
            if bytes >= CHUNK_BYTES {
                bytes = 0;
                send(std::mem::take(&mut updates));
            }
            Ok(())
        })?;
    }
    send(updates);
    Ok(())
}
