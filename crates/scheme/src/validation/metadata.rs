//! The metadata that every kind shares: its schema, and Kubernetes' rules for it.

use std::sync::LazyLock;

use portolan_model::{is_dns_label, is_dns_subdomain, is_label_name};
use serde_json::{Value, json};

use super::causes::{Causes, Fault};
use super::schema::strings;

const MOST_ANNOTATION_BYTES: usize = 256 << 10;
const SUBDOMAIN: &str =
    "use at most 253 lower-case letters, digits, '-' and '.', with a letter or digit at each end of every part";
const WORD: &str = "at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end";

pub static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let of = |value_type: &str, description: &str| json!({"type": value_type, "description": description});
    let time = |description: &str| json!({"type": "string", "format": "date-time", "description": description});
    let map = |description: &str| json!({"type": "object", "additionalProperties": {"type": "string"}, "description": description});
    let list = |items: Value, description: &str| json!({"type": "array", "items": items, "description": description});
    let (text, flag) = (json!({"type": "string"}), json!({"type": "boolean"}));
    let owner = json!({"type": "object", "properties": {
        "apiVersion": text, "kind": text, "name": text, "uid": text, "controller": flag, "blockOwnerDeletion": flag,
    }});
    let anything = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    json!({"type": "object", "description": "The metadata that every Kubernetes object has.", "properties": {
        "name": of("string", "Unique among the objects of this kind in a namespace. It cannot be changed."),
        "generateName": of("string", "The start of a name, which the server completes when there is no name."),
        "namespace": of("string", "Empty for a cluster-scoped object."),
        "labels": map("What selectors select by."),
        "annotations": map("Notes for people and tools."),
        "finalizers": list(text.clone(), "A deleted object stays until this list is empty."),
        "ownerReferences": list(owner, "The objects that this one depends on."),
        "uid": of("string", "Tells this object from an earlier one of the same name. Set by the server."),
        "resourceVersion": of("string", "Changes with every write. An update must give the present one."),
        "generation": of("integer", "Counts the changes outside the metadata and the status. Set by the server."),
        "creationTimestamp": time("Set by the server."),
        "deletionTimestamp": time("When the object was deleted, while finalizers keep it. Set by the server."),
        "deletionGracePeriodSeconds": of("integer", "Set by the server."),
        "managedFields": list(anything, "Accepted, and not stored."),
        "selfLink": of("string", "Accepted, and not stored."),
    }})
});

/// A member of an object's metadata, or nothing.
pub fn text<'a>(object: &'a Value, member: &str) -> &'a str {
    object["metadata"][member].as_str().unwrap_or("")
}

/// Sets a member of what may be an object. Null removes it.
pub fn set_member(object: &mut Value, member: &str, value: Value) {
    match (object.as_object_mut(), value) {
        (Some(members), Value::Null) => _ = members.remove(member),
        (Some(members), value) => _ = members.insert(member.to_owned(), value),
        (None, _) => {}
    }
}

/// Sets a member of an object's metadata. Null removes it.
pub fn set(object: &mut Value, member: &str, value: impl Into<Value>) {
    if let Some(members) = object.as_object_mut() {
        set_member(members.entry("metadata").or_insert_with(|| json!({})), member, value.into());
    }
}

/// Removes what Kubernetes would leave out as empty, and what we do not keep.
pub(super) fn tidy(object: &mut Value) {
    if let Some(members) = object.get_mut("metadata").and_then(Value::as_object_mut) {
        let empty = [json!(""), json!([]), json!({})];
        members.retain(|name, value| !empty.contains(value) && name != "managedFields" && name != "selfLink");
    }
}

pub fn is_deleted(object: &Value) -> bool {
    !text(object, "deletionTimestamp").is_empty()
}

pub fn finalizers(object: &Value) -> impl Iterator<Item = &str> {
    strings(&object["metadata"]["finalizers"])
}

pub(crate) fn check_qualified_name(field: &str, name: &str, causes: &mut Causes) {
    if !name
        .split_once('/')
        .map_or_else(|| is_label_name(name), |(prefix, word)| is_dns_subdomain(prefix) && is_label_name(word))
    {
        causes.add(field, Fault::Invalid, format_args!("{name:?}: use an optional DNS name and '/', and then {WORD}"));
    }
}

pub fn validate(object: &Value, old: Option<&Value>, causes: &mut Causes) {
    validate_names(object, causes);
    let pairs = |member: &str| {
        let members = object["metadata"][member].as_object().into_iter().flatten();
        members.map(|(key, value)| (key, value.as_str().unwrap_or("")))
    };
    for (key, value) in pairs("labels") {
        check_qualified_name("metadata.labels", key, causes);
        if !value.is_empty() && !is_label_name(value) {
            causes.add("metadata.labels", Fault::Invalid, format_args!("{value:?}: use {WORD}"));
        }
    }
    pairs("annotations").for_each(|(key, _)| check_qualified_name("metadata.annotations", &key.to_lowercase(), causes));
    if pairs("annotations").map(|(key, value)| key.len() + value.len()).sum::<usize>() > MOST_ANNOTATION_BYTES {
        let limit = format_args!("may not be more than {MOST_ANNOTATION_BYTES} bytes");
        causes.add("metadata.annotations", Fault::TooLong, limit);
    }
    finalizers(object).for_each(|name| check_qualified_name("metadata.finalizers", name, causes));
    validate_owners(object, causes);
    old.into_iter().for_each(|old| validate_change(object, old, causes));
}

fn validate_names(object: &Value, causes: &mut Causes) {
    let [name, prefix, namespace] = ["name", "generateName", "namespace"].map(|member| text(object, member));
    if !prefix.is_empty()
        && !is_dns_subdomain(&prefix.strip_suffix('-').map_or(prefix.into(), |start| format!("{start}a")))
    {
        causes.add("metadata.generateName", Fault::Invalid, format_args!("{prefix:?}: {SUBDOMAIN}"));
    }
    if name.is_empty() {
        causes.add("metadata.name", Fault::Required, "name or generateName is required");
    } else if !is_dns_subdomain(name) {
        causes.add("metadata.name", Fault::Invalid, format_args!("{name:?}: {SUBDOMAIN}"));
    }
    if !namespace.is_empty() && !is_dns_label(namespace) {
        let rule = "use at most 63 lower-case letters, digits and '-', with a letter or digit at each end";
        causes.add("metadata.namespace", Fault::Invalid, format_args!("{namespace:?}: {rule}"));
    }
}

fn validate_owners(object: &Value, causes: &mut Causes) {
    let owners = || object["metadata"]["ownerReferences"].as_array().into_iter().flatten();
    for member in ["apiVersion", "kind", "name", "uid"] {
        if owners().any(|owner| owner[member].as_str().is_none_or(str::is_empty)) {
            causes.add(&format!("metadata.ownerReferences.{member}"), Fault::Invalid, "must not be empty");
        }
    }
    if owners().filter(|owner| owner["controller"] == true).count() > 1 {
        causes.add("metadata.ownerReferences", Fault::Invalid, "only one owner can be the controller");
    }
}

fn validate_change(object: &Value, old: &Value, causes: &mut Causes) {
    for member in ["name", "namespace", "uid", "deletionTimestamp", "deletionGracePeriodSeconds"] {
        if object["metadata"][member] != old["metadata"][member] {
            causes.add(&format!("metadata.{member}"), Fault::Invalid, "field is immutable");
        }
    }
    let known: std::collections::HashSet<_> = finalizers(old).collect();
    if let Some(added) = finalizers(object).find(|name| is_deleted(old) && !known.contains(name)) {
        let why = format_args!("no new finalizers can be added if the object is being deleted, and {added:?} is new");
        causes.add("metadata.finalizers", Fault::Forbidden, why);
    }
}
