//! The record of our own resources, apart from the synced objects.
//!
//! It has its own revisions and its own short log, so nothing here reaches a search or a watch of the fleet.

use async_trait::async_trait;
use portolan_model::{GroupResource, ObjectKey, Revision};

use crate::StoreError;

/// Has no `Debug`, since a body may hold credentials.
#[derive(Clone, PartialEq, Eq)]
pub struct ControlObject {
    pub key: ObjectKey,
    /// The write that made it so: its resourceVersion, which the body does not hold.
    pub revision: Revision,
    pub body: String,
}

pub struct ControlChange {
    pub revision: Revision,
    /// `None` for a creation.
    pub before: Option<ControlObject>,
    /// `None` for a deletion.
    pub after: Option<ControlObject>,
}

/// Revisions follow commit order, and are never issued twice, even by a restored backup. Asking for one that the log
/// no longer reaches, or that this store never issued, fails with [`StoreError::RevisionGone`].
#[async_trait]
pub trait ControlStore: Send + Sync {
    async fn get(&self, resource: &GroupResource, key: &ObjectKey) -> Result<Option<ControlObject>, StoreError>;

    /// The objects in order of key, as they were at `at` or as they are now, and the revision that they reflect.
    async fn list(
        &self,
        resource: &GroupResource,
        at: Option<Revision>,
    ) -> Result<(Revision, Vec<ControlObject>), StoreError>;

    /// Replaces the object at `expected` by `body`, where `None` on either side is no object. The write is on disk
    /// when this returns its revision. If the object is not as expected, nothing changes and there is no revision.
    async fn swap(
        &self,
        resource: &GroupResource,
        key: &ObjectKey,
        expected: Option<Revision>,
        body: Option<String>,
    ) -> Result<Option<Revision>, StoreError>;

    /// The next few changes after `after`, oldest first, and the revision up to which there are no others.
    async fn changes(
        &self,
        resource: &GroupResource,
        after: Revision,
    ) -> Result<(Revision, Vec<ControlChange>), StoreError>;

    /// Waits until there is a write later than `revision`, to any resource.
    async fn wait_past(&self, revision: Revision);
}
