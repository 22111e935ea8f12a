//! What a cluster or a copy of it holds, in a form that can be compared.

use std::collections::BTreeMap;

use portolan_testkit::Client;
use serde_json::Value;

use super::cluster::NAMES;
use crate::fixtures::{CLUSTER_ANNOTATION, SOURCE_VERSION_ANNOTATION, elements, text};

/// Each type's group-version, kind and plural.
pub(super) const TYPES: [[&str; 3]; 5] = [
    ["v1", "ConfigMap", "configmaps"],
    ["v1", "Secret", "secrets"],
    ["v1", "Pod", "pods"],
    ["apps/v1", "Deployment", "deployments"],
    ["example.com/v1", "Widget", "widgets"],
];

/// By `CLUSTER/KIND/NAMESPACE/NAME`.
pub(super) type Contents = BTreeMap<String, State>;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct State {
    uid: String,
    /// The cluster's, which here is a number that grows until the cluster is restored.
    pub(super) version: u64,
    value: Value,
    /// Of a Pod, whose status is written apart from its labels.
    restarts: Value,
}

pub(super) fn root(group_version: &str) -> String {
    format!("/{}/{group_version}", if group_version == "v1" { "api" } else { "apis" })
}

/// `cluster` is for an object that does not name its own.
pub(super) fn entry(object: &Value, kind: &str, cluster: &str) -> (String, State) {
    let (metadata, annotations) = (&object["metadata"], &object["metadata"]["annotations"]);
    let cluster = annotations[CLUSTER_ANNOTATION].as_str().unwrap_or(cluster);
    let version = annotations.get(SOURCE_VERSION_ANNOTATION).unwrap_or(&metadata["resourceVersion"]);
    let state = State {
        uid: text(&metadata["uid"]).into(),
        version: text(version).parse().unwrap(),
        value: metadata["labels"]["value"].clone(),
        restarts: object["status"]["containerStatuses"][0]["restartCount"].clone(),
    };
    (format!("{cluster}/{kind}/{}/{}", text(&metadata["namespace"]), text(&metadata["name"])), state)
}

/// From the cluster of that name, or else from a fleet.
///
/// An answer with a warning is not yet whole. One that has an object twice fails the run at once.
pub(super) fn read(client: &Client, cluster: Option<&str>) -> Result<Contents, String> {
    let mut contents = Contents::new();
    for [group_version, kind, plural] in TYPES {
        let request = client.request("GET", &format!("{}/namespaces/default/{plural}", root(group_version)));
        let request = if cluster.is_some() { request } else { request.query("clusters", &NAMES.join(",")) };
        let cluster = cluster.unwrap_or_default();
        let answer = request.try_send().map_err(|error| error.to_string())?;
        if answer.status != 200 || answer.header("warning").is_some() {
            return Err(format!("{plural}: {} {:?}", answer.status, answer.header("warning")));
        }
        for (key, state) in elements(&answer.json()["items"]).iter().map(|object| entry(object, kind, cluster)) {
            assert!(contents.insert(key.clone(), state).is_none(), "{key} is doubled");
        }
    }
    Ok(contents)
}

pub(super) fn compare(copy: &Contents, truth: &Contents) -> Result<(), String> {
    match truth.keys().chain(copy.keys()).find(|key| copy.get(*key) != truth.get(*key)) {
        Some(key) => Err(format!("it has {key} as {:?}, and the cluster as {:?}", copy.get(key), truth.get(key))),
        None => Ok(()),
    }
}
