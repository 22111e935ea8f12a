//! How each cluster's copy stands. Sync writes it, and the server reads it to warn about its answers.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::RwLock;

use crate::{ClusterName, ObjectKey, Partition, ResourceType};

/// Who asked for a cluster. Two origins cannot claim one name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ClusterOrigin {
    Flag,
    Snapshot,
    Demo,
    Api,
}

impl ClusterOrigin {
    pub const ALL: [Self; 4] = [Self::Flag, Self::Snapshot, Self::Demo, Self::Api];

    /// The word that the store and the API use.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Flag => "flag",
            Self::Snapshot => "snapshot",
            Self::Demo => "demo",
            Self::Api => "api",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ClusterState {
    /// Connecting, or some type has yet to be listed or resumed for the first time.
    Loading,
    Ready,
    /// What is stored is served, and may be stale.
    Down {
        reason: String,
    },
    /// Stored, but no longer named by any flag.
    Detached,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum TypeState {
    Listing,
    Synced,
    /// The account may read it in these namespaces only.
    Partial {
        namespaces: Vec<String>,
    },
    Forbidden {
        reason: String,
    },
    Failing {
        reason: String,
    },
}

#[derive(Debug, Clone)]
pub struct TypeStatus {
    pub resource_type: Arc<ResourceType>,
    pub state: TypeState,
    /// When `state` last changed.
    pub since: Timestamp,
    /// Objects that could not be stored, and why.
    pub skipped: BTreeMap<ObjectKey, String>,
}

#[derive(Debug, Clone)]
pub struct ClusterStatus {
    pub origin: ClusterOrigin,
    /// The API server's URL, or the dump's path.
    pub endpoint: String,
    /// The API server's `gitVersion`.
    pub server_version: Option<String>,
    pub state: ClusterState,
    /// When `state` last changed.
    pub since: Timestamp,
    /// The latest time at which the copy was known to be current.
    pub current_at: Option<Timestamp>,
    pub types: BTreeMap<Arc<Partition>, TypeStatus>,
    /// Problems that belong to no type, such as an API group whose discovery fails.
    pub problems: Vec<String>,
}

impl ClusterStatus {
    pub fn new(origin: ClusterOrigin, endpoint: String, state: ClusterState) -> Self {
        let (since, types, problems) = (Timestamp::now(), BTreeMap::new(), Vec::new());
        Self { origin, endpoint, server_version: None, state, since, current_at: None, types, problems }
    }
}

/// Every known cluster. Clones share one table; keep the closures short, as they run under its lock.
#[derive(Debug, Clone, Default)]
pub struct FleetStatus(Arc<RwLock<BTreeMap<ClusterName, ClusterStatus>>>);

impl FleetStatus {
    pub fn read<T>(&self, look: impl FnOnce(&BTreeMap<ClusterName, ClusterStatus>) -> T) -> T {
        look(&self.0.read())
    }

    pub fn insert(&self, cluster: ClusterName, status: ClusterStatus) {
        self.0.write().insert(cluster, status);
    }

    /// Does nothing when the cluster is gone.
    pub fn update<T>(&self, cluster: &str, change: impl FnOnce(&mut ClusterStatus) -> T) -> Option<T> {
        self.0.write().get_mut(cluster).map(change)
    }

    pub fn remove(&self, cluster: &str) {
        self.0.write().remove(cluster);
    }
}
