//! What a cluster or a copy of it holds, in a form that can be compared.

use std::collections::BTreeMap;

use portolan_testkit::Client;
use serde_json::Value;

use crate::fixtures::{CLUSTER_ANNOTATION, SOURCE_VERSION_ANNOTATION, elements, text};

/// Each type's group-version, kind and plural.
pub(super) const TYPES: [[&str; 3]; 3] =
    [["v1", "ConfigMap", "configmaps"], ["v1", "Secret", "secrets"], ["example.com/v1", "Widget", "widgets"]];

/// By `CLUSTER/KIND/NAMESPACE/NAME`.
pub(super) type Contents = BTreeMap<String, State>;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct State {
    uid: String,
    /// The cluster's, which here is a number that only grows.
    pub(super) version: u64,
    value: Value,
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
    };
    (format!("{cluster}/{kind}/{}/{}", text(&metadata["namespace"]), text(&metadata["name"])), state)
}

/// An answer with a warning is not yet whole. One that has an object twice fails the run at once.
pub(super) fn read(client: &Client, cluster: &str) -> Result<Contents, String> {
    let mut contents = Contents::new();
    for [group_version, kind, plural] in TYPES {
        let request = client.request("GET", &format!("{}/{plural}", root(group_version)));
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

pub(super) fn compare(whose: &str, copy: &Contents, truth: &Contents) -> Result<(), String> {
    match truth.keys().chain(copy.keys()).find(|key| copy.get(*key) != truth.get(*key)) {
        Some(key) => Err(format!("{whose} has {key} as {:?}, and the cluster as {:?}", copy.get(key), truth.get(key))),
        None => Ok(()),
    }
}
