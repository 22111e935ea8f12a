//! Makes a PediaCluster's status from how the cluster's copy stands.

use std::collections::BTreeMap;

use portolan_model::{ClusterState, ClusterStatus, TypeState, TypeStatus, Validation};

use super::pedia_cluster_status::{
    Condition, GroupStatus, PediaClusterStatus, ResourceStatus, Skipped, SyncCondition, Truth,
};

const MOST_SKIPPED_SHOWN: usize = 20;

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
        ClusterState::Loading => ((False, "WaitInit"), UNCHECKED, "its types are being listed, or are catching up"),
        // No sync was started, because of the spec.
        ClusterState::Down { reason } if reason == verdict => (validated, UNCHECKED, verdict),
        ClusterState::Down { reason } => ((False, "Pending"), (False, "NotReachable"), reason.as_str()),
        ClusterState::Paused => ((False, "Pending"), UNCHECKED, "paused by the annotation portolan.dev/paused"),
        ClusterState::Detached => ((False, "Shutdown"), UNCHECKED, "nothing names this cluster any more"),
    };
    let mut all =
        [("Validated", validated, verdict), ("SynchroRunning", running, message), ("ClusterHealthy", healthy, message)];
    let ready = match all.iter().find(|(_, (truth, _), _)| *truth != True) {
        Some((_, _, message)) => ("Ready", (False, "NotReady"), *message),
        None => ("Ready", (True, "Ready"), ""),
    };
    // It stays ready, since a moment's silence must not fail whatever waits for that.
    if status.is_silent && status.state == ClusterState::Ready {
        all[2] = ("ClusterHealthy", (Unknown, "NotAnswering"), "it has stopped answering, and is down if that lasts");
    }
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
        TypeState::Detached => ("Stop", "Detached", "it is no longer among the types to sync".to_owned()),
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
