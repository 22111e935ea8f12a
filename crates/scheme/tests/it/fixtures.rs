//! Reads the objects in `tests/data/tables`, and puts them into a cluster.
//!
//! Each document there names a `resource`, a `base` object, and `objects` by name, which are merged over the base.
//! A string such as `5m ago` becomes that time. An object with finalizers is deleted once it is made.

use std::collections::BTreeMap;
use std::fs;

use jiff::{SignedDuration, Timestamp};
use portolan_testkit::{Client, eventually};
use serde::Deserialize;
use serde_json::{Value, json};

pub(crate) struct Fixture {
    pub(crate) resource: String,
    pub(crate) object: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    resource: String,
    base: Value,
    objects: BTreeMap<String, Value>,
}

/// In the order of their files' names, then of their documents.
pub(crate) fn all() -> Vec<Fixture> {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/tables")).unwrap();
    let mut files: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let mut fixtures = Vec::new();
    for file in files {
        let documents = serde_saphyr::from_multiple::<Document>(&fs::read_to_string(&file).unwrap());
        for document in documents.unwrap_or_else(|error| panic!("{}: {error}", file.display())) {
            for (name, changes) in document.objects {
                let mut object = document.base.clone();
                merge(&mut object, changes);
                object["metadata"]["name"] = name.into();
                resolve_times(&mut object);
                fixtures.push(Fixture { resource: document.resource.clone(), object });
            }
        }
    }
    fixtures
}

fn merge(base: &mut Value, changes: Value) {
    match (base, changes) {
        (Value::Object(base), Value::Object(changes)) => {
            changes.into_iter().for_each(|(key, value)| merge(base.entry(key).or_insert(Value::Null), value));
        }
        (base, changes) => *base = changes,
    }
}

pub(crate) fn resolve_times(value: &mut Value) {
    match value {
        Value::Object(members) => members.values_mut().for_each(resolve_times),
        Value::Array(elements) => elements.iter_mut().for_each(resolve_times),
        Value::String(text) if text.ends_with(" ago") => {
            // Six decimals suit both of Kubernetes' time types.
            *text = format!("{:.6}", Timestamp::now() + text.parse::<SignedDuration>().unwrap());
        }
        _ => {}
    }
}

pub(crate) fn prefix(api_version: &str) -> String {
    format!("/{}/{api_version}", if api_version.contains('/') { "apis" } else { "api" })
}

impl Fixture {
    pub(crate) fn api_version(&self) -> &str {
        self.object["apiVersion"].as_str().unwrap()
    }

    /// Fails with the server's refusal.
    pub(crate) fn create(&self, client: &Client) -> Result<(), String> {
        let metadata = &self.object["metadata"];
        let namespace = metadata["namespace"].as_str().map(|name| format!("/namespaces/{name}")).unwrap_or_default();
        let collection = format!("{}{namespace}/{}", prefix(self.api_version()), self.resource);
        let path = format!("{collection}/{}", metadata["name"].as_str().unwrap());
        // A custom resource is served a moment after its definition is made.
        let mut responses = vec![eventually(&collection, || {
            Some(client.post(&format!("{collection}?fieldValidation=Strict"), &self.object))
                .filter(|response| response.status != 404)
        })];
        if let Some(status) = self.object.get("status") {
            if self.resource == "certificatesigningrequests" {
                let approval = json!({"status": {"conditions": status["conditions"]}});
                responses.push(client.patch(&format!("{path}/approval"), &approval));
            }
            responses.push(client.patch(&format!("{path}/status"), &json!({"status": status})));
        }
        if metadata.get("finalizers").is_some() {
            responses.push(client.delete(&path));
        }
        match responses.iter().find(|response| response.status >= 300) {
            Some(refusal) => Err(format!("{path}: {}", refusal.json()["message"])),
            None => Ok(()),
        }
    }
}
