//! Ends a purge: replaces the dictionaries of its types, which are made of pieces of bodies.
//!
//! Goes through the log once, a little at a time. After a restart it begins again.

use foldhash::HashMap;
use portolan_model::{GroupResource, Revision};

use super::{Body, Tables, checksum, dictionaries};
use crate::Result;
use crate::database::{Connection, Row, values};

const ENTRIES_AT_ONCE: usize = 1000;

pub(super) struct Repacking {
    /// The partitions, each with its `purge_through`.
    purged: Vec<(i64, Revision)>,
    /// The last of each type's dictionaries that are to go.
    retired: HashMap<GroupResource, Option<i64>>,
    /// The type of each of those dictionaries.
    types: HashMap<i64, GroupResource>,
    done_through: Revision,
}

impl Repacking {
    /// The entries of these partitions must have gone.
    pub(super) fn begin(tables: &mut Tables<'_>, purged: Vec<(i64, Revision)>) -> Result<Self> {
        let (mut retired, mut types) = (HashMap::default(), HashMap::default());
        for (id, _) in &purged {
            let resource = tables.partitions.with_id(tables.database, *id)?.resource.clone();
            types.extend(dictionaries::ids(tables.database, &resource)?.into_iter().map(|id| (id, resource.clone())));
            retired.insert(resource.clone(), tables.dictionaries.start_afresh(tables.database, &resource)?);
        }
        Ok(Self { purged, retired, types, done_through: Revision(0) })
    }

    /// Returns what is left to do. A commit in between may use a retired dictionary, but it adds to the log's end.
    pub(super) fn step(mut self, tables: &mut Tables<'_>) -> Result<Option<Self>> {
        let database = tables.database;
        self.retired.iter().for_each(|(resource, last)| tables.dictionaries.retire(resource, *last));
        let columns = tables.layout.state_columns();
        let select = format!("SELECT revision, {columns} FROM changes WHERE revision > ?1 ORDER BY revision LIMIT ?2");
        let read = |row: Row<'_>| {
            let resource = row.get::<Option<i64>>(2)?.and_then(|id| Some((id, self.types.get(&id)?)));
            Ok((row.get(0)?, resource.map(|found| (found, Vec::from(row.get::<&[u8]>(3).unwrap_or_default())))))
        };
        let most = if self.types.is_empty() { 0 } else { ENTRIES_AT_ONCE as i64 };
        let entries = database.all(&select, &values![self.done_through, most], read)?;
        for (revision, state) in &entries {
            let Some(((id, resource), old)) = state else { continue };
            let (id, frame) = match Body::unpack(&*tables.dictionaries.codec(database, Some(*id))?, old).whole() {
                Some(text) => {
                    let (id, packed) = tables.dictionaries.pack(database, resource, &text)?;
                    (id, checksum::add_to(&packed.bytes, &text))
                }
                // A damaged state stays so.
                None => (None, old[..].into()),
            };
            tables.layout.replace_state(database, *revision, id, &frame, old.len())?;
        }
        if let Some(&(last, _)) = entries.get(ENTRIES_AT_ONCE - 1) {
            self.done_through = last;
            return Ok(Some(self));
        }
        if self.is_still_needed(database)? {
            return Ok(Some(Self { done_through: Revision(0), ..self }));
        }
        self.retired.iter().try_for_each(|(resource, last)| dictionaries::delete_through(database, resource, *last))?;
        let finish = "UPDATE partitions SET purge_through = NULL WHERE id = ?1 AND purge_through = ?2";
        self.purged.iter().try_for_each(|&(id, through)| database.execute(finish, &values![id, through]).map(drop))?;
        Ok(None)
    }

    /// The database may have been restored since the first step.
    fn is_still_needed(&self, database: &dyn Connection) -> Result<bool> {
        let ids = Vec::from_iter(self.types.keys().map(i64::to_string)).join(", ");
        let select = format!("SELECT 1 FROM changes WHERE dictionary_id IN ({ids}) LIMIT 1");
        Ok(!ids.is_empty() && database.first(&select, &[], |_| Ok(()))?.is_some())
    }
}
