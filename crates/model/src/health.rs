//! How each cluster's copy stands. Sync publishes it, and the server reads it to warn about its answers.
//!
//! Processes that share a database pass the states on as JSON, so rename no variant or field of theirs.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{GroupResource, ObjectKey, Partition, ResourceType, SnapshotReport};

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

    /// Whether the cluster is watched, and not read from a snapshot.
    pub fn is_live(self) -> bool {
        matches!(self, Self::Flag | Self::Api)
    }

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

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum ClusterState {
    /// Connecting, or some type has yet to be listed or resumed for the first time.
    Loading,
    Ready,
    /// What is stored is served, and may be stale.
    Down {
        reason: String,
    },
    /// Its PediaCluster asks for no sync just now. What is stored is served.
    Paused,
    /// Stored, but no longer named by any flag.
    Detached,
}

/// The verdict on a PediaCluster's present spec. Clusters of other origins are always valid.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Validation {
    Valid { warning: Option<String> },
    InvalidConfig(String),
    InvalidSyncResources(String),
}

impl Validation {
    pub fn problem(&self) -> Option<&str> {
        match self {
            Self::Valid { .. } => None,
            Self::InvalidConfig(problem) | Self::InvalidSyncResources(problem) => Some(problem),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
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
    /// Stored, but no longer among the types to sync.
    Detached,
}

impl TypeState {
    /// Whether changes are arriving, in some namespaces at least.
    pub fn is_watched(&self) -> bool {
        matches!(self, Self::Synced | Self::Partial { .. })
    }
}

#[derive(Debug, Clone)]
pub struct TypeStatus {
    pub resource_type: Arc<ResourceType>,
    pub state: TypeState,
    /// When `state` last changed.
    pub since: Timestamp,
    /// Objects that could not be stored, or whose stored body is damaged, and why.
    pub skipped: BTreeMap<ObjectKey, String>,
}

impl TypeStatus {
    pub fn new(resource_type: Arc<ResourceType>, state: TypeState) -> Self {
        Self { resource_type, state, since: Timestamp::now(), skipped: BTreeMap::new() }
    }
}

#[derive(Debug, Clone)]
pub struct ClusterStatus {
    pub origin: ClusterOrigin,
    pub labels: BTreeMap<String, String>,
    pub validation: Validation,
    /// The API server's URL, or the snapshot's path.
    pub endpoint: String,
    /// The API server's `gitVersion`.
    pub server_version: Option<String>,
    /// When the certificate that the sync shows the cluster is valid, if it shows one that is not renewed for it.
    pub credential: Option<Range<Timestamp>>,
    pub state: ClusterState,
    /// When `state` last changed.
    pub since: Timestamp,
    /// Whether it has stopped answering, though not yet for long enough to be down. It counts only while it is ready.
    pub is_silent: bool,
    /// The latest time at which the copy was known to be current.
    pub current_at: Option<Timestamp>,
    pub types: BTreeMap<Arc<Partition>, TypeStatus>,
    /// Those that a live cluster serves, and that are not selected.
    pub omitted_types: BTreeSet<GroupResource>,
    /// The groups whose API does not say which types it has.
    pub unavailable_groups: BTreeSet<String>,
    /// Problems that belong to no type, such as an API group whose discovery fails.
    pub problems: Vec<String>,
    /// Empty for a live cluster.
    pub snapshot: Arc<SnapshotReport>,
    /// How many connections, lists, watches and reads of a snapshot have failed.
    pub errors: u64,
}

impl ClusterStatus {
    pub fn new(origin: ClusterOrigin, endpoint: String, state: ClusterState) -> Self {
        let (since, types, problems) = (Timestamp::now(), BTreeMap::new(), Vec::new());
        let (labels, validation) = (BTreeMap::new(), Validation::Valid { warning: None });
        Self {
            origin,
            labels,
            validation,
            endpoint,
            server_version: None,
            credential: None,
            state,
            since,
            is_silent: false,
            current_at: None,
            types,
            omitted_types: BTreeSet::new(),
            unavailable_groups: BTreeSet::new(),
            problems,
            snapshot: Arc::default(),
            errors: 0,
        }
    }
}
