//! A timeline's entries as JSON.

use std::collections::BTreeMap;

use jiff::Timestamp;
use portolan_history::{Entry, FieldChange, Verb};
use portolan_model::json::push_string;
use portolan_model::{Json, Object, Origin, Partition};
use serde_json::{Value, json};

use crate::error::ApiError;
use crate::route::QUERY_API_VERSION;

/// As exact as the log, and of one length, so that times sort as text.
pub(super) fn spell(time: Timestamp) -> String {
    format!("{time:.6}")
}

/// Says which object is meant.
pub(crate) fn reference(partition: &Partition, object: &Object) -> Value {
    let [kind, metadata] = object.json().pick(["kind", "metadata"]);
    let mut reference = json!({
        "cluster": &*partition.cluster,
        "apiVersion": &*object.api_version,
        "kind": kind.str_or_empty(),
        "resource": partition.resource.resource(),
        "namespace": &*object.key.namespace,
        "name": &*object.key.name,
        "uid": &*object.uid,
    });
    let mut owners = metadata.get("ownerReferences").elements();
    if let Some(owner) = owners.find(|owner| owner.get("controller").as_bool() == Some(true)) {
        let [kind, name, uid] = owner.pick(["kind", "name", "uid"]).map(Json::str_or_empty);
        reference["controller"] = json!({"kind": kind, "name": name, "uid": uid});
    }
    reference
}

pub(super) fn change(entry: &Entry, without_fields: bool) -> String {
    let Entry { revision, partition, object, .. } = entry;
    let mut out = format!(
        r#"{{"kind":"Change","apiVersion":"{QUERY_API_VERSION}","metadata":{{"resourceVersion":"{revision}"}},"time":"{}","type":"{:?}","seenBy":"{}""#,
        spell(entry.time),
        entry.verb,
        if entry.origin == Origin::Watch { "Watch" } else { "List" },
    );
    if entry.is_replacement {
        out.push_str(",\"recreated\":true");
    }
    if let Some(manager) = &entry.manager {
        out.push_str(",\"manager\":");
        push_string(&mut out, manager);
    }
    let fields: Vec<_> = entry.fields.iter().filter(|_| !without_fields).map(field).collect();
    out.extend([",\"object\":", &reference(partition, object).to_string(), ",\"fields\":[", &fields.join(","), "]}"]);
    out
}

/// Values are spliced, so that numbers stay as they are.
pub(crate) fn field(change: &FieldChange) -> String {
    let (FieldChange { path, old, new, redacted }, diff) = (change, change.diff());
    let mut out = String::from("{\"path\":");
    push_string(&mut out, path);
    for (key, value) in [(",\"old\":", old), (",\"new\":", new)] {
        out.extend(value.iter().flat_map(|value| [key, value]));
    }
    if !diff.is_empty() {
        out.extend([",\"diff\":", &Value::from(diff).to_string()]);
    }
    out.push_str(if *redacted { ",\"redacted\":true}" } else { "}" });
    out
}

/// Counts entries in equal stretches of time, which start at multiples of their length since 1970.
pub(super) struct Histogram {
    seconds: i64,
    buckets: BTreeMap<i64, [u64; 3]>,
}

impl Histogram {
    pub(super) fn new(seconds: u64) -> Result<Self, ApiError> {
        if seconds == 0 {
            return Err(ApiError::bad_request("bucketSeconds: it must be at least 1"));
        }
        Ok(Self { seconds: seconds.try_into().unwrap_or(i64::MAX), buckets: BTreeMap::new() })
    }

    pub(super) fn count(&mut self, entry: &Entry) {
        let second = entry.time.as_second();
        let [created, changed, deleted] = self.buckets.entry(second - second.rem_euclid(self.seconds)).or_default();
        *match entry.verb {
            Verb::Created => created,
            Verb::Changed => changed,
            Verb::Deleted => deleted,
        } += 1;
    }

    pub(super) fn to_json(&self) -> Value {
        let bucket = |(start, [created, changed, deleted]): (&i64, &[u64; 3])| json!({"start": Timestamp::from_second(*start).ok(), "created": created, "changed": changed, "deleted": deleted});
        self.buckets.iter().rev().map(bucket).collect()
    }
}
