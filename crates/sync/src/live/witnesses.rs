//! The last objects written and deleted before a position. A cluster that was restored has forgotten one or the other,
//! if it has lost any change to the type.

use portolan_model::{Object, ObjectKey};
use portolan_store::Write;
use serde::{Deserialize, Serialize};

use super::watch::Batch;

/// Stored with the position, as JSON.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Witnesses {
    pub(super) written: Option<Witness>,
    pub(super) deleted: Option<Witness>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Witness {
    pub(super) namespace: String,
    pub(super) name: String,
    /// Empty for an object that does not exist.
    pub(super) version: String,
}

impl Witness {
    pub(super) fn of(object: &Object) -> Self {
        Self { version: object.resource_version.to_string(), ..Self::absent(&object.key) }
    }

    pub(super) fn absent(ObjectKey { namespace, name }: &ObjectKey) -> Self {
        Self { namespace: namespace.to_string(), name: name.to_string(), version: String::default() }
    }

    pub(super) fn key(&self) -> ObjectKey {
        ObjectKey { namespace: self.namespace.as_str().into(), name: self.name.as_str().into() }
    }
}

impl Witnesses {
    pub(super) fn note(&mut self, batch: &Batch) {
        for write in &batch.writes {
            match write {
                Write::Put { object, .. } => {
                    self.dismiss(&object.key);
                    self.written = Some(Witness::of(object));
                }
                Write::Delete { key, .. } => {
                    self.dismiss(key);
                    self.deleted = Some(Witness::absent(key));
                }
                _ => {}
            }
        }
        batch.skipped.iter().for_each(|key| self.dismiss(key));
    }

    fn dismiss(&mut self, key: &ObjectKey) {
        for witness in [&mut self.written, &mut self.deleted] {
            witness.take_if(|witness| witness.name == key.name && witness.namespace == key.namespace);
        }
    }
}

/// Whether both are etcd's revisions, and in this order. It only ever decides what to ask the cluster, and never
/// which state of an object to keep.
pub(super) fn is_at_or_before(version: &str, other: &str) -> bool {
    matches!((version.parse::<u64>(), other.parse::<u64>()), (Ok(version), Ok(other)) if version <= other)
}
