//! A PediaCluster's status: Clusterpedia's, with a few more fields, made from how the cluster's copy stands.

use std::collections::BTreeMap;

use jiff::Timestamp;
use portolan_model::{ClusterState, ClusterStatus, TypeState, TypeStatus, Validation};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MOST_SKIPPED_SHOWN: usize = 20;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PediaClusterStatus {
    /// The API server's URL, or the dump's path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub apiserver: Option<String>,
    /// The cluster's Kubernetes version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// The shard that the spec names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sharding_name: Option<String>,
    /// Validated, SynchroRunning, ClusterHealthy, and Ready when all three hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conditions: Option<Vec<Condition>>,
    /// How each type stands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sync_resources: Option<Vec<GroupStatus>>,
    /// Loading, Ready, Down, Paused or Detached.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
    /// When the copy was last known to be current. Only on Portolan's own endpoint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub current_at: Option<Time>,
    /// How many objects are stored. Only on Portolan's own endpoint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub objects: Option<i64>,
    /// Problems that belong to no type.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problems: Option<Vec<String>>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    #[serde(rename = "type")]
    pub name: String,
    pub status: Truth,
    pub reason: String,
    pub message: String,
    pub last_transition_time: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Truth {
    True,
    False,
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("format" = "date-time"))]
pub struct Time(String);

impl From<Timestamp> for Time {
    fn from(time: Timestamp) -> Self {
        Self(format!("{time:.0}"))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct GroupStatus {
    pub group: String,
    pub resources: Vec<ResourceStatus>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ResourceStatus {
    pub name: String,
    pub kind: String,
    pub namespaced: bool,
    /// How many objects are stored. Only on Portolan's own endpoint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub objects: Option<i64>,
    /// One for each version that is synced.
    pub sync_conditions: Vec<SyncCondition>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SyncCondition {
    pub version: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub storage_version: Option<String>,
    /// Syncing, Error or Stop.
    pub status: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// Whether the type is being listed, or its watch resumed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initial_list_phase: Option<bool>,
    pub last_transition_time: Time,
    /// How many objects could not be stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped_count: Option<i64>,
    /// The first of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<Vec<Skipped>>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Skipped {
    pub object: String,
    pub reason: String,
}

/// Leaves out `currentAt` and the counts of objects, so that it stays the same while the cluster is settled.
impl From<&ClusterStatus> for PediaClusterStatus {
    fn from(status: &ClusterStatus) -> Self {
        let state = match status.state {
            ClusterState::Loading => "Loading",
            ClusterState::Ready => "Ready",
            ClusterState::Down { .. } => "Down",
            ClusterState::Paused => "Paused",
            ClusterState::Detached => "Detached",
        };
        Self {
            apiserver: Some(status.endpoint.clone()),
            version: Some(status.server_version.clone().unwrap_or_default()),
            conditions: Some(conditions(status)),
            sync_resources: Some(groups(status)),
            state: Some(state.to_owned()),
            problems: Some(status.problems.clone()),
            ..Self::default()
        }
    }
}

fn conditions(status: &ClusterStatus) -> Vec<Condition> {
    use Truth::{False, True, Unknown};
    const UNCHECKED: (Truth, &str) = (Unknown, "MonitorStop");
    let (validated, verdict) = match &status.validation {
        Validation::Valid { warning } => ((True, "Validated"), warning.as_deref().unwrap_or_default()),
        Validation::InvalidConfig(problem) => ((False, "InvalidConfig"), problem.as_str()),
        Validation::InvalidSyncResources(problem) => ((False, "InvalidSyncResources"), problem.as_str()),
    };
    let (running, healthy, message) = match &status.state {
        ClusterState::Ready => ((True, "Running"), (True, "Healthy"), ""),
        ClusterState::Loading => ((False, "WaitInit"), UNCHECKED, "the first sync has not finished"),
        // No sync was started, because of the spec.
        ClusterState::Down { reason } if reason == verdict => (validated, UNCHECKED, verdict),
        ClusterState::Down { reason } => ((False, "Pending"), (False, "NotReachable"), reason.as_str()),
        ClusterState::Paused => ((False, "Pending"), UNCHECKED, "paused by the annotation portolan.dev/paused"),
        ClusterState::Detached => ((False, "Shutdown"), UNCHECKED, "nothing names this cluster any more"),
    };
    let all =
        [("Validated", validated, verdict), ("SynchroRunning", running, message), ("ClusterHealthy", healthy, message)];
    let ready = match all.iter().find(|(_, (truth, _), _)| *truth != True) {
        Some((_, _, message)) => ("Ready", (False, "NotReady"), *message),
        None => ("Ready", (True, "Ready"), ""),
    };
    let condition = |(name, (truth, reason), message): (&str, (Truth, &str), &str)| Condition {
        name: name.to_owned(),
        status: truth,
        reason: reason.to_owned(),
        message: message.to_owned(),
        last_transition_time: status.since.into(),
        observed_generation: None,
    };
    all.into_iter().chain([ready]).map(condition).collect()
}

fn groups(status: &ClusterStatus) -> Vec<GroupStatus> {
    let mut groups: BTreeMap<&str, BTreeMap<&str, ResourceStatus>> = BTreeMap::new();
    for each in status.types.values() {
        let resource_type = &each.resource_type;
        let resources = groups.entry(&resource_type.group).or_default();
        let resource = resources.entry(&resource_type.resource).or_insert_with(|| ResourceStatus {
            name: resource_type.resource.clone(),
            kind: resource_type.kind.clone(),
            namespaced: resource_type.namespaced,
            objects: None,
            sync_conditions: Vec::new(),
        });
        resource.sync_conditions.push(sync_condition(each, &status.state));
    }
    let group = |(group, resources): (&str, BTreeMap<_, _>)| GroupStatus {
        group: group.to_owned(),
        resources: resources.into_values().collect(),
    };
    groups.into_iter().map(group).collect()
}

fn sync_condition(status: &TypeStatus, cluster: &ClusterState) -> SyncCondition {
    let (value, reason, message) = match &status.state {
        _ if !matches!(cluster, ClusterState::Loading | ClusterState::Ready) => ("Stop", "Pause", String::new()),
        TypeState::Listing | TypeState::Synced => ("Syncing", "", String::new()),
        TypeState::Partial { namespaces } => {
            ("Syncing", "SomeNamespaces", format!("synced only in the namespaces {}", namespaces.join(", ")))
        }
        TypeState::Forbidden { reason } => ("Error", "Forbidden", reason.clone()),
        TypeState::Failing { reason } => ("Error", "ResourceWatchFailed", reason.clone()),
    };
    let skipped = status.skipped.iter().take(MOST_SKIPPED_SHOWN);
    let skipped = skipped.map(|(key, reason)| Skipped { object: key.to_string(), reason: reason.clone() });
    SyncCondition {
        version: status.resource_type.version.clone(),
        storage_version: Some(status.resource_type.version.clone()),
        status: value.to_owned(),
        reason: Some(reason.to_owned()),
        message: Some(message),
        initial_list_phase: Some(status.state == TypeState::Listing),
        last_transition_time: status.since.into(),
        skipped_count: i64::try_from(status.skipped.len()).ok(),
        skipped: Some(skipped.collect()),
    }
}
