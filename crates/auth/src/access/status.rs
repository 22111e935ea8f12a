//! The part of a cluster's health that a user with a partial scope is told.

use std::sync::Arc;

use portolan_model::{ClusterState, ClusterStatus, Partition, TypeState, TypeStatus};
use portolan_query::Scope;

/// `None` if no object of the type can be visible.
pub fn type_status_within(scope: &Scope, partition: &Partition, status: &TypeStatus) -> Option<TypeStatus> {
    let shows = |namespace| scope.allows_some(&partition.cluster, &partition.resource, namespace);
    if !shows((!status.resource_type.namespaced).then_some("")) {
        return None;
    }
    let state = match &status.state {
        TypeState::Listing | TypeState::Synced | TypeState::Detached => status.state.clone(),
        TypeState::Partial { namespaces } => {
            TypeState::Partial { namespaces: namespaces.iter().filter(|each| shows(Some(each))).cloned().collect() }
        }
        TypeState::Forbidden { reason } => TypeState::Forbidden { reason: scope.cause(reason).into() },
        TypeState::Failing { reason } => TypeState::Failing { reason: scope.cause(reason).into() },
    };
    let skipped = status.skipped.iter().filter(|(key, _)| scope.allows(partition, key));
    let skipped = skipped.map(|(key, reason)| (key.clone(), reason.clone())).collect();
    Some(TypeStatus { resource_type: Arc::clone(&status.resource_type), state, since: status.since, skipped })
}

pub fn cluster_status_within(scope: &Scope, status: &ClusterStatus) -> ClusterStatus {
    if scope.allows_all() {
        return status.clone();
    }
    let state = match &status.state {
        ClusterState::Down { reason } => ClusterState::Down { reason: scope.cause(reason).into() },
        other => other.clone(),
    };
    let visible = |(partition, each): (&Arc<Partition>, _)| {
        Some((Arc::clone(partition), type_status_within(scope, partition, each)?))
    };
    ClusterStatus {
        labels: status.labels.clone(),
        server_version: status.server_version.clone(),
        since: status.since,
        is_silent: status.is_silent,
        current_at: status.current_at,
        types: status.types.iter().filter_map(visible).collect(),
        ..ClusterStatus::new(status.origin, String::new(), state)
    }
}
