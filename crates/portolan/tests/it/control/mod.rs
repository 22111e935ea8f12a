//! The control API: our own resources, their admission, and Collections.

mod collections;
mod parity;
mod standalone;
mod webhooks;

use serde_json::{Value, json};

const DEFINITIONS: &str = "/apis/config.portolan.dev/v1alpha1/collections";
pub(crate) const CRDS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../deploy/crds");

/// A Collection of Pods, with `change` merged into it.
fn collection(name: &str, change: Value) -> Value {
    let mut object = json!({
        "apiVersion": "config.portolan.dev/v1alpha1",
        "kind": "Collection",
        "metadata": {"name": name},
        "spec": {"resourceTypes": [{"group": "", "resource": "pods"}]},
    });
    json_patch::merge(&mut object, &change);
    object
}

/// A PediaCluster that names no server, so that nothing is ever contacted.
fn cluster(name: &str, change: Value) -> Value {
    let mut object = json!({
        "apiVersion": "cluster.clusterpedia.io/v1alpha2",
        "kind": "PediaCluster",
        "metadata": {"name": name},
        "spec": {"syncResources": []},
    });
    json_patch::merge(&mut object, &change);
    object
}
