//! The sample fleet: a made-up web shop in three clusters, with a few things wrong.
//!
//! `fleet.yaml` describes it, and the rest does the work of Kubernetes' controllers. The result is a dump
//! like any other. Names and uids are the same on every run, and times count back from when a store first had it.
//! It is then loaded twice, first as it was a moment before, which gives it a short history.

mod application;
mod builder;
mod controllers;
mod description;
mod kubelet;
mod nodes;
mod pods;
mod workloads;

use std::collections::BTreeMap;

use jiff::Timestamp;
use portolan_model::ClusterName;
use portolan_store::ClusterRecord;
use serde_json::{Value, json};

use crate::dump::DumpInput;
use builder::{Builder, name_of};
use description::{Cluster, Edit, Fleet};

/// Each with its labels.
pub(crate) fn clusters() -> Vec<(ClusterName, BTreeMap<String, String>)> {
    let labelled = |cluster: &Cluster| {
        let name = ClusterName::new(&cluster.name).expect("the sample's clusters have valid names");
        let labels = [("env".to_owned(), cluster.env.clone()), ("region".to_owned(), cluster.region.clone())];
        (name, labels.into())
    };
    fleet().clusters.iter().map(labelled).collect()
}

pub(crate) fn server_version(name: &ClusterName) -> Option<String> {
    fleet().clusters.into_iter().find(|cluster| cluster.name == **name)?.kubelets.into_iter().next()
}

/// A sample cluster as it was, unless the store has it already, and as it is.
///
/// The time at which it was made is all that tells one from another, so the record keeps that as its uid.
pub(crate) fn states(record: &mut ClusterRecord) -> (Option<DumpInput>, DumpInput) {
    let (fleet, unknown) = (fleet(), Cluster::default());
    let cluster = fleet.clusters.iter().find(|cluster| cluster.name == *record.name).unwrap_or(&unknown);
    let made_at = record.uid.as_ref().and_then(|uid| uid.parse().ok()).unwrap_or_else(Timestamp::now);
    record.uid = Some(made_at.to_string());
    let dump = |objects: Vec<Value>| DumpInput::Sample(json!({"kind": "List", "items": objects}).to_string().into());
    let present = objects(&fleet, cluster, made_at);
    (record.baseline_at.is_none().then(|| dump(earlier(cluster, present.clone()))), dump(present))
}

fn earlier(cluster: &Cluster, mut objects: Vec<Value>) -> Vec<Value> {
    for Edit { kind, name, field, was } in &cluster.edited {
        let object = objects.iter_mut().find(|object| object["kind"] == *kind && name_of(object) == name);
        *object.and_then(|object| object.pointer_mut(field)).expect("the sample's edits name its fields") = was.clone();
    }
    let as_old_as_the_cluster = json!({"metadata": {"creationTimestamp": objects[0]["metadata"]["creationTimestamp"]}});
    objects.extend(cluster.deleted.iter().map(|object| builder::merged(as_old_as_the_cluster.clone(), object.clone())));
    objects
}

fn fleet() -> Fleet {
    serde_saphyr::from_str(include_str!("fleet.yaml")).expect("the sample's description is valid")
}

fn objects(fleet: &Fleet, cluster: &Cluster, now: Timestamp) -> Vec<Value> {
    let envoy_image = cluster.envoy.as_ref().unwrap_or(&fleet.envoy);
    let mut builder = Builder { cluster, envoy_image, now, objects: Vec::new() };
    let age = builder.cluster_age();
    for (name, team) in &fleet.namespaces {
        let metadata = json!({"name": name, "labels": {"kubernetes.io/metadata.name": name, "team": team}});
        builder.add(
            age,
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata, "status": {"phase": "Active"}}),
        );
        let metadata = json!({"name": "default", "namespace": name});
        builder.add(age, json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}));
    }
    builder.add_nodes();
    for object in fleet.objects.iter().chain(&cluster.objects) {
        builder.add(age, object.clone());
    }
    fleet.workloads_of(cluster).for_each(|workload| builder.add_workload(&workload));
    builder.add_application(&fleet.namespaces["analytics"]);
    builder.list_images_on_nodes();
    builder.objects
}

#[cfg(test)]
mod tests;
