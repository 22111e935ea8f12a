//! Packs and unpacks bodies with their type's dictionary, and keeps the `dictionaries` table.

use std::cell::RefCell;
use std::sync::Arc;

use foldhash::HashMap;
use portolan_model::{Codec, GroupResource, Packed, Packer};

use crate::Result;
use crate::database::{Connection, Dialect, values};

#[derive(Default)]
pub(super) struct Dictionaries {
    codecs: RefCell<HashMap<Option<i64>, Arc<Codec>>>,
    by_type: HashMap<GroupResource, Latest>,
}

#[derive(Default)]
struct Latest {
    id: Option<i64>,
    packer: Packer,
    is_checked: bool,
    /// The last of those that are being replaced.
    retired: Option<i64>,
}

impl Dictionaries {
    /// With the id of the dictionary that it was packed with.
    pub(super) fn pack(
        &mut self,
        database: &dyn Connection,
        resource: &GroupResource,
        body: &str,
    ) -> Result<(Option<i64>, Packed)> {
        let latest = self.by_type.entry(resource.clone()).or_default();
        if !latest.is_checked {
            let mut usable = ids(database, resource)?;
            usable.retain(|&id| Some(id) > latest.retired);
            let id = usable.last().copied();
            if id != latest.id {
                let packer = content(database, id)?.and_then(|content| Packer::resume(&content, usable.len()));
                (latest.id, latest.packer) = (id, packer.unwrap_or_default());
            }
            latest.is_checked = true;
        }
        // A dictionary is made of pieces of bodies, and would outlive a Secret's history.
        if (resource.group(), resource.resource()) != ("", "secrets")
            && let Some(content) = latest.packer.learn(body)
        {
            let insert = r#"INSERT INTO dictionaries ("group", resource, content) VALUES (?1, ?2, ?3)"#;
            database.execute(insert, &values![resource.group(), resource.resource(), &content[..]])?;
            latest.id = ids(database, resource)?.pop();
        }
        Ok((latest.id, latest.packer.pack(body)))
    }

    /// The bodies that need a damaged dictionary fail their checksums, and so are fetched again.
    pub(super) fn codec(&self, database: &dyn Connection, id: Option<i64>) -> Result<Arc<Codec>> {
        if let Some(known) = self.codecs.borrow().get(&id) {
            return Ok(Arc::clone(known));
        }
        let codec = Arc::new(content(database, id)?.and_then(|each| Codec::with_dictionary(&each)).unwrap_or_default());
        self.codecs.borrow_mut().insert(id, Arc::clone(&codec));
        Ok(codec)
    }

    /// Call it at the start of a write. On a database server, another process may have replaced a dictionary.
    pub(super) fn refresh(&mut self, database: &dyn Connection) {
        if database.dialect() != Dialect::Sqlite {
            self.by_type.values_mut().for_each(|latest| latest.is_checked = false);
        }
    }

    /// Packs the type's bodies with none of the dictionaries that it has had so far. Returns the id of the last.
    pub(super) fn start_afresh(&mut self, database: &dyn Connection, resource: &GroupResource) -> Result<Option<i64>> {
        let last = ids(database, resource)?.pop();
        self.by_type.remove(resource);
        self.retire(resource, last);
        Ok(last)
    }

    /// Goes on from [`Dictionaries::start_afresh`] in a later write, whose connection may be a new one.
    pub(super) fn retire(&mut self, resource: &GroupResource, last: Option<i64>) {
        let latest = self.by_type.entry(resource.clone()).or_default();
        if latest.retired != last {
            *latest = Latest { retired: last, ..Latest::default() };
        }
    }
}

/// No body may still need them.
pub(super) fn delete_through(database: &dyn Connection, resource: &GroupResource, last: Option<i64>) -> Result<()> {
    let delete = r#"DELETE FROM dictionaries WHERE "group" = ?1 AND resource = ?2 AND id <= ?3"#;
    database.execute(delete, &values![resource.group(), resource.resource(), last.unwrap_or(0)]).map(drop)
}

/// Oldest first.
pub(super) fn ids(database: &dyn Connection, resource: &GroupResource) -> Result<Vec<i64>> {
    let select = r#"SELECT id FROM dictionaries WHERE "group" = ?1 AND resource = ?2 ORDER BY id"#;
    database.all(select, &values![resource.group(), resource.resource()], |row| row.get(0))
}

fn content(database: &dyn Connection, id: Option<i64>) -> Result<Option<Vec<u8>>> {
    let Some(id) = id else { return Ok(None) };
    database
        .first("SELECT content FROM dictionaries WHERE id = ?1", &values![id], |row| row.get::<&[u8]>(0).map(Vec::from))
}
