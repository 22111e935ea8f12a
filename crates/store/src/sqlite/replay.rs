//! Reads everything that is stored, to load the index.

use std::sync::Arc;

use foldhash::HashMap;
use portolan_model::{Commit, Object, Partition, Revision, Update};
use rusqlite::Connection;
use tokio::sync::mpsc;

use super::partitions::{self, damaged, key_of, text};
use super::{Result, log};

const CHUNK_BYTES: usize = 2 << 20;

pub(super) fn send_all(database: &Connection, sink: &mpsc::Sender<Commit>) -> Result<()> {
    let revision = log::current_revision(database)?;
    let send = |updates: Vec<Update>| sink.blocking_send(Commit { revision, updates }).is_ok();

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

    let mut statement =
        database.prepare(r#"SELECT cluster, "group", resource, extra_version, revision, object FROM resources"#)?;
    let mut rows = statement.query([])?;
    let mut bytes = 0;
    while let Some(row) = rows.next()? {
        let key = (text(row, 0)?, text(row, 1)?, text(row, 2)?, text(row, 3)?);
        let partition = Arc::clone(by_key.get(&key).ok_or_else(|| damaged("an object has no type"))?);
        let object = Arc::new(Object::from_stored(row.get(5)?));
        bytes += object.body().len();
        updates.push(Update::Stored { partition, revision: Revision(row.get::<_, i64>(4)?.cast_unsigned()), object });
        if bytes >= CHUNK_BYTES {
            bytes = 0;
            if !send(std::mem::take(&mut updates)) {
                break;
            }
        }
    }
    send(updates);
    Ok(())
}
