//! A cluster's health, as Clusterpedia's PediaCluster with a few more fields in its status.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use portolan_model::{
    ClusterName, ClusterState, ClusterStatus, Object, PrinterColumn, ResourceType, TypeState, TypeStatus,
};
use portolan_query::{Field, Filter, Grouping, NameSet, Query};
use serde_json::{Value, json};

use crate::Api;
use crate::error::ApiError;
use crate::fleet::all_targets;
use crate::request::Call;

pub(super) const GROUP: &str = "cluster.clusterpedia.io";
pub(super) const RESOURCE: &str = "pediaclusters";
const MOST_SKIPPED_SHOWN: usize = 20;

pub(super) fn resource_type() -> ResourceType {
    let condition = |name: &str| format!(".status.conditions[?(@.type==\"{name}\")].status");
    let column = |name: &str, value_type: &str, json_path: &str, priority| PrinterColumn {
        name: name.into(),
        value_type: value_type.into(),
        json_path: json_path.into(),
        priority,
        ..PrinterColumn::default()
    };
    ResourceType {
        group: GROUP.into(),
        version: "v1alpha2".into(),
        resource: RESOURCE.into(),
        singular: "pediacluster".into(),
        kind: "PediaCluster".into(),
        printer_columns: vec![
            column("Ready", "string", &condition("Ready"), 0),
            column("Version", "string", ".status.version", 0),
            column("APIServer", "string", ".status.apiserver", 0),
            column("Validated", "string", &condition("Validated"), 10),
            column("SynchroRunning", "string", &condition("SynchroRunning"), 10),
            column("ClusterHealthy", "string", &condition("ClusterHealthy"), 10),
            column("State", "string", ".status.state", 10),
            column("Objects", "integer", ".status.objects", 10),
        ],
        ..ResourceType::default()
    }
}

/// By cluster, group and resource.
type ObjectCounts = BTreeMap<Vec<String>, u64>;

/// One cluster, or all in order of name.
pub(super) async fn describe(
    api: &Api,
    call: &Call,
    name: Option<&str>,
) -> Result<Vec<(ClusterName, Object)>, ApiError> {
    let clusters = name.map_or_else(NameSet::default, |name| NameSet::only([name]));
    let query = Query {
        targets: all_targets(api),
        filter: Filter { clusters: clusters.clone(), ..Filter::default() },
        ..Query::default()
    };
    let by = [Field::Cluster, Field::Group, Field::Resource].map(|field| (field.to_string(), field)).into();
    let counts =
        api.search.count(&call.scope, Arc::new(query), Arc::new(Grouping { by, measures: Vec::new() })).await?;
    let counts: ObjectCounts = counts
        .groups
        .into_iter()
        .map(|group| (group.keys.into_iter().flatten().map(String::from).collect(), group.count))
        .collect();

    let statuses: Vec<_> = api.status.read(|all| {
        all.iter()
            .filter(|(name, _)| clusters.contains(name))
            .map(|(name, status)| (name.clone(), status.clone()))
            .collect()
    });
    Ok(statuses
        .into_iter()
        .map(|(name, status)| (name.clone(), Object::from_stored(object(&name, &status, &counts).to_string())))
        .collect())
}

fn time(time: Timestamp) -> String {
    format!("{time:.0}")
}

fn object(name: &ClusterName, status: &ClusterStatus, counts: &ObjectCounts) -> Value {
    let mut groups: BTreeMap<&str, BTreeMap<&str, Vec<&TypeStatus>>> = BTreeMap::new();
    for each in status.types.values() {
        groups
            .entry(&each.resource_type.group)
            .or_default()
            .entry(&each.resource_type.resource)
            .or_default()
            .push(each);
    }
    let resource = |versions: &Vec<&TypeStatus>| {
        let (first, identity) = (&versions[0].resource_type, versions[0].resource_type.group_resource());
        json!({
            "name": first.resource,
            "kind": first.kind,
            "namespaced": first.namespaced,
            "objects": counts.get(&[name, identity.group(), identity.resource()].map(String::from)[..]).unwrap_or(&0),
            "syncConditions": versions.iter().map(|each| sync_condition(each, &status.state)).collect::<Value>(),
        })
    };
    let synced = groups.iter().map(
        |(group, resources)| json!({"group": group, "resources": resources.values().map(resource).collect::<Value>()}),
    );
    let wanted = groups
        .iter()
        .map(|(group, resources)| json!({"group": group, "resources": resources.keys().collect::<Vec<_>>()}));
    json!({
        "kind": "PediaCluster",
        "apiVersion": format!("{GROUP}/v1alpha2"),
        "metadata": {"name": &**name, "labels": {"portolan.dev/origin": status.origin.as_str()}},
        "spec": {"syncResources": wanted.collect::<Value>()},
        "status": {
            "apiserver": status.endpoint,
            "version": status.server_version.as_deref().unwrap_or(""),
            "conditions": conditions(status),
            "syncResources": synced.collect::<Value>(),
            "state": match status.state {
                ClusterState::Loading => "Loading",
                ClusterState::Ready => "Ready",
                ClusterState::Down { .. } => "Down",
                ClusterState::Detached => "Detached",
            },
            "currentAt": status.current_at.map(time),
            "objects": counts.iter().filter(|(keys, _)| keys.first().is_some_and(|cluster| **cluster == **name)).map(|(_, count)| count).sum::<u64>(),
            "problems": status.problems,
        },
    })
}

fn conditions(status: &ClusterStatus) -> Value {
    const RUNNING: (&str, &str) = ("True", "Running");
    const HEALTHY: (&str, &str) = ("True", "Healthy");
    let (running, healthy, message) = match &status.state {
        ClusterState::Ready => (RUNNING, HEALTHY, ""),
        ClusterState::Loading => (("False", "WaitInit"), ("Unknown", "MonitorStop"), "the first sync has not finished"),
        ClusterState::Down { reason } => (("False", "Pending"), ("False", "NotReachable"), reason.as_str()),
        ClusterState::Detached => {
            (("False", "Shutdown"), ("Unknown", "MonitorStop"), "no flag names this cluster any more")
        }
    };
    let ready = if status.state == ClusterState::Ready { ("True", "Ready") } else { ("False", "NotReady") };
    let condition = |(name, (value, reason)): (&str, (&str, &str))| {
        let message = if value == "True" { "" } else { message };
        json!({"type": name, "status": value, "reason": reason, "message": message, "lastTransitionTime": time(status.since)})
    };
    [("Validated", ("True", "Validated")), ("SynchroRunning", running), ("ClusterHealthy", healthy), ("Ready", ready)]
        .map(condition)
        .into()
}

fn sync_condition(status: &TypeStatus, cluster: &ClusterState) -> Value {
    let (value, reason, message) = match &status.state {
        _ if matches!(cluster, ClusterState::Down { .. } | ClusterState::Detached) => ("Stop", "Pause", String::new()),
        TypeState::Listing | TypeState::Synced => ("Syncing", "", String::new()),
        TypeState::Partial { namespaces } => {
            ("Syncing", "SomeNamespaces", format!("synced only in the namespaces {}", namespaces.join(", ")))
        }
        TypeState::Forbidden { reason } => ("Error", "Forbidden", reason.clone()),
        TypeState::Failing { reason } => ("Error", "ResourceWatchFailed", reason.clone()),
    };
    let skipped = status
        .skipped
        .iter()
        .take(MOST_SKIPPED_SHOWN)
        .map(|(key, reason)| json!({"object": key.to_string(), "reason": reason}));
    json!({
        "version": status.resource_type.version,
        "storageVersion": status.resource_type.version,
        "status": value,
        "reason": reason,
        "message": message,
        "initialListPhase": status.state == TypeState::Listing,
        "lastTransitionTime": time(status.since),
        "skippedCount": status.skipped.len(),
        "skipped": skipped.collect::<Value>(),
    })
}
