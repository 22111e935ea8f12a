//! Prunes, defaults and validates by a structural schema, as kube-apiserver does for a custom resource.
//!
//! Messages quote no value but an enum's or a list's key, since any other could be a credential.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use regex::Regex;
use serde_json::{Map, Value};

use super::causes::{Causes, Fault, member_path};

const MOST_UNKNOWN: usize = 100;

/// As lenient as Go's.
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

fn member_schema<'a>(schema: &'a Value, name: &str) -> Option<&'a Value> {
    schema["properties"].get(name).or_else(|| schema.get("additionalProperties"))
}

/// Removes nulls, and the fields that `schema` lacks, whose paths it adds to `unknown`.
pub(super) fn prune(value: &mut Value, schema: &Value, path: &str, unknown: &mut Vec<String>) {
    match value {
        Value::Object(members) if schema["type"] == "object" => members.retain(|name, member| {
            let Some(schema) = member_schema(schema, name) else {
                let kept = schema["x-kubernetes-preserve-unknown-fields"] == true;
                unknown.extend((!kept && unknown.len() < MOST_UNKNOWN).then(|| member_path(path, name)));
                return kept;
            };
            prune(member, schema, &member_path(path, name), unknown);
            !member.is_null() || schema["nullable"] == true
        }),
        Value::Array(elements) if schema["type"] == "array" => {
            for (index, element) in elements.iter_mut().enumerate() {
                prune(element, &schema["items"], &format!("{path}[{index}]"), unknown);
            }
        }
        _ => {}
    }
}

pub(super) fn default(value: &mut Value, schema: &Value) {
    match value {
        Value::Object(members) => {
            for (name, property) in schema["properties"].as_object().into_iter().flatten() {
                if let Some(default) = property.get("default") {
                    members.entry(name).or_insert_with(|| default.clone());
                }
            }
            for (name, member) in members {
                member_schema(schema, name).into_iter().for_each(|schema| default(member, schema));
            }
        }
        Value::Array(elements) => elements.iter_mut().for_each(|element| default(element, &schema["items"])),
        _ => {}
    }
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_i64() => "integer",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

pub(super) fn validate(value: &Value, schema: &Value, path: &str, causes: &mut Causes) {
    let found = type_of(value);
    if let Some(wanted) = schema["type"].as_str()
        && !(wanted == found
            || (wanted, found) == ("number", "integer")
            || (value.is_null() && schema["nullable"] == true))
    {
        return causes.add(path, Fault::WrongType, format_args!("must be of type {wanted}, not {found}"));
    }
    if let Some(allowed) = schema["enum"].as_array().filter(|allowed| !allowed.contains(value)) {
        let allowed: Vec<_> = allowed.iter().map(Value::to_string).collect();
        causes.add(path, Fault::NotSupported, format_args!("{value}: supported values: {}", allowed.join(", ")));
    }
    match value {
        Value::String(text) => validate_string(text, schema, path, causes),
        Value::Number(number) => validate_number(number.as_f64().unwrap_or_default(), schema, path, causes),
        Value::Array(elements) => validate_array(elements, schema, path, causes),
        Value::Object(members) => validate_object(members, schema, path, causes),
        Value::Null | Value::Bool(_) => {}
    }
}

/// Checks the keywords `min…` and `max…` that end in `suffix`.
fn validate_size(size: usize, suffix: &str, unit: &str, schema: &Value, path: &str, causes: &mut Causes) {
    let bound = |prefix: &str| schema[format!("{prefix}{suffix}")].as_u64();
    if let Some(least) = bound("min").filter(|least| (size as u64) < *least) {
        causes.add(path, Fault::Invalid, format_args!("should have at least {least} {unit}"));
    }
    if let Some(most) = bound("max").filter(|most| size as u64 > *most) {
        let fault = if suffix == "Length" { Fault::TooLong } else { Fault::TooMany };
        causes.add(path, fault, format_args!("may have at most {most} {unit}"));
    }
}

/// A list may have a million strings, so each of our schemas' few patterns is compiled once.
fn matches(pattern: &str, text: &str) -> bool {
    thread_local!(static COMPILED: RefCell<HashMap<String, Option<Regex>>> = RefCell::default());
    COMPILED.with_borrow_mut(|compiled| {
        let regex = compiled.entry(pattern.to_owned()).or_insert_with(|| Regex::new(pattern).ok());
        regex.as_ref().is_some_and(|regex| regex.is_match(text))
    })
}

fn validate_string(text: &str, schema: &Value, path: &str, causes: &mut Causes) {
    validate_size(text.chars().count(), "Length", "characters", schema, path, causes);
    if let Some(pattern) = schema["pattern"].as_str()
        && !matches(pattern, text)
    {
        causes.add(path, Fault::Invalid, format_args!("should match '{pattern}'"));
    }
    match schema["format"].as_str() {
        Some("byte") if text.is_empty() || BASE64.decode(text).is_err() => {
            causes.add(path, Fault::WrongType, "must be of type byte: base64 on one line, and not empty");
        }
        Some("date-time") if text.parse::<jiff::Timestamp>().is_err() => {
            causes.add(path, Fault::WrongType, "must be of type date-time, such as 2006-01-02T15:04:05Z");
        }
        _ => {}
    }
}

fn validate_number(number: f64, schema: &Value, path: &str, causes: &mut Causes) {
    if let Some(least) = schema["minimum"].as_f64().filter(|least| number < *least) {
        causes.add(path, Fault::Invalid, format_args!("should be greater than or equal to {least}"));
    }
    if let Some(most) = schema["maximum"].as_f64().filter(|most| number > *most) {
        causes.add(path, Fault::Invalid, format_args!("should be less than or equal to {most}"));
    }
}

fn validate_array(elements: &[Value], schema: &Value, path: &str, causes: &mut Causes) {
    validate_size(elements.len(), "Items", "items", schema, path, causes);
    let mut seen = HashSet::new();
    for (index, element) in elements.iter().enumerate() {
        let path = format!("{path}[{index}]");
        validate(element, &schema["items"], &path, causes);
        let identity = match schema["x-kubernetes-list-type"].as_str() {
            Some("set") => element.clone(),
            Some("map") => {
                strings(&schema["x-kubernetes-list-map-keys"]).map(|key| (key, element[key].clone())).collect()
            }
            _ => continue,
        };
        if let Some(repeated) = seen.replace(identity) {
            causes.add(&path, Fault::Duplicate, repeated);
        }
    }
}

fn validate_object(members: &Map<String, Value>, schema: &Value, path: &str, causes: &mut Causes) {
    validate_size(members.len(), "Properties", "properties", schema, path, causes);
    for name in strings(&schema["required"]).filter(|name| !members.contains_key(*name)) {
        causes.add(&member_path(path, name), Fault::Required, "");
    }
    for (name, member) in members {
        if let Some(schema) = member_schema(schema, name) {
            validate(member, schema, &member_path(path, name), causes);
        }
    }
}

/// The strings in what may be a list.
pub(super) fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}
