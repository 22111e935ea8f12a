//! The sample fleet: a made-up web shop in three clusters, with a few things wrong.
//!
//! `fleet.yaml` describes it, and the rest does the work of Kubernetes' controllers. The result is a dump
//! like any other. Names and uids are the same on every run, and times count back from now.

mod builder;
mod controllers;
mod description;
mod nodes;
mod pods;
mod workloads;

use std::collections::BTreeMap;

use jiff::Timestamp;
use portolan_model::ClusterName;
use serde_json::{Value, json};

use crate::dump::DumpInput;
use builder::Builder;
use description::{Cluster, Fleet};

/// Each with its labels.
pub(crate) fn clusters() -> Vec<(ClusterName, BTreeMap<String, String>, DumpInput)> {
    let (fleet, now) = (fleet(), Timestamp::now());
    let dump = |cluster: &Cluster| {
        let name = ClusterName::new(&cluster.name).expect("the sample's clusters have valid names");
        let labels = [("env".to_owned(), cluster.env.clone()), ("region".to_owned(), cluster.region.clone())];
        (name, labels.into(), DumpInput::Sample(Value::Array(objects(&fleet, cluster, now)).to_string().into()))
    };
    fleet.clusters.iter().map(dump).collect()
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
    builder.objects
}

#[cfg(test)]
mod tests;
