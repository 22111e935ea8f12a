//! A cluster's health as its holder writes it to the database, for the other processes to show.
//!
//! Releases that run side by side read each other's: add fields with defaults, and rename none.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;
use portolan_model::{
    ClusterName, ClusterState, ClusterStatus, GroupResource, ObjectKey, Partition, ResourceType, SnapshotReport,
    TypeState, TypeStatus, Validation,
};
use serde::{Deserialize, Serialize};

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct HealthReport {
    pub(super) state: ClusterState,
    pub(super) since: Timestamp,
    pub(super) current_at: Option<Timestamp>,
    #[serde(default)]
    is_silent: bool,
    validation: Validation,
    endpoint: String,
    server_version: Option<String>,
    #[serde(default)]
    credential: Option<std::ops::Range<Timestamp>>,
    types: Vec<TypeHealth>,
    /// Group and resource.
    #[serde(default)]
    omitted_types: Vec<[String; 2]>,
    #[serde(default)]
    unavailable_groups: BTreeSet<String>,
    problems: Vec<String>,
    #[serde(default)]
    snapshot: Arc<SnapshotReport>,
    errors: u64,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct TypeHealth {
    resource_type: Arc<ResourceType>,
    extra_version: Option<String>,
    state: TypeState,
    since: Timestamp,
    /// Namespace, name and reason.
    skipped: Vec<[String; 3]>,
}

impl HealthReport {
    pub(super) fn of(status: &ClusterStatus) -> Self {
        let types = status.types.iter().map(|(partition, each)| TypeHealth {
            resource_type: Arc::clone(&each.resource_type),
            extra_version: partition.extra_version.as_deref().map(str::to_owned),
            state: each.state.clone(),
            since: each.since,
            skipped: Vec::from_iter(
                each.skipped.iter().map(|(key, why)| [key.namespace.to_string(), key.name.to_string(), why.clone()]),
            ),
        });
        Self {
            state: status.state.clone(),
            since: status.since,
            current_at: status.current_at,
            is_silent: status.is_silent,
            validation: status.validation.clone(),
            endpoint: status.endpoint.clone(),
            server_version: status.server_version.clone(),
            credential: status.credential.clone(),
            types: types.collect(),
            omitted_types: Vec::from_iter(
                status.omitted_types.iter().map(|each| [each.group(), each.resource()].map(String::from)),
            ),
            unavailable_groups: status.unavailable_groups.clone(),
            problems: status.problems.clone(),
            snapshot: Arc::clone(&status.snapshot),
            errors: status.errors,
        }
    }

    /// Leaves the state, which holds only while the holder lives.
    pub(super) fn show_details(&self, cluster: &ClusterName, status: &mut ClusterStatus) {
        let types = self.types.iter().map(|TypeHealth { resource_type, extra_version, state, since, skipped }| {
            let (resource, extra_version) = (resource_type.group_resource(), extra_version.as_deref().map(Into::into));
            let skipped = skipped.iter().map(|[namespace, name, why]| {
                (ObjectKey { namespace: namespace.as_str().into(), name: name.as_str().into() }, why.clone())
            });
            let (resource_type, state) = (Arc::clone(resource_type), state.clone());
            (
                Arc::new(Partition { cluster: cluster.clone(), resource, extra_version }),
                TypeStatus { resource_type, state, since: *since, skipped: skipped.collect() },
            )
        });
        (status.types, status.current_at, status.errors) = (types.collect(), self.current_at, self.errors);
        status.is_silent = self.is_silent;
        status.validation.clone_from(&self.validation);
        status.endpoint.clone_from(&self.endpoint);
        status.server_version.clone_from(&self.server_version);
        status.credential.clone_from(&self.credential);
        status.omitted_types = self.omitted_types.iter().map(|[group, name]| GroupResource::new(group, name)).collect();
        status.unavailable_groups.clone_from(&self.unavailable_groups);
        status.problems.clone_from(&self.problems);
        status.snapshot.clone_from(&self.snapshot);
    }
}
