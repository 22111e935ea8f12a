//! The published spellings, and their conversion to the present one, which is the hub.
//!
//! | Since | Types | Namespaces | Columns |
//! |---|---|---|---|
//! | The start | `group`, `version`, `resource` | `namespacePath` | `displayColumns`, `JSONPath` |
//! | September 2019 | `apiVersion`, `kind` | `namespacePath` | `displayColumns` or `columns`, `jsonPath` |
//! | August 2023 | `apiVersion`, `kind` | `namespace` | `columns`, `jsonPath` |
//!
//! The group changed at another time than the fields did, so both groups take every spelling. A value of the wrong
//! type is carried along or left in place, for the schema to refuse.

use portolan_model::split_api_version;
use schemars::Schema;
use serde_json::{Map, Value, json};

const OWN_NAMESPACE: &str = "metadata.namespace";

/// These are for AppsCode's own console.
const IGNORED_IN_SPEC: [&str; 9] =
    ["validation", "exec", "maintainers", "links", "icons", "pages", "status", "ui", "installer"];
const IGNORED_IN_COLUMN: [&str; 9] =
    ["sort", "link", "tooltip", "shape", "icon", "color", "textAlign", "dashboard", "exec"];

type Members = Map<String, Value>;

pub(super) fn to_present(object: &mut Value) {
    let Some(spec) = object.get_mut("spec").and_then(Value::as_object_mut) else { return };
    spec.retain(|name, _| !IGNORED_IN_SPEC.contains(&name.as_str()));
    rename(spec, "displayColumns", "columns");
    items(spec, "columns").for_each(present_column);
    items(spec, "subTables").flat_map(|table| items(table, "columns")).for_each(present_column);
    for_each_type(spec, present_type);
    for connection in items(spec, "connections") {
        if let Some(path) = connection.remove("namespacePath").filter(|path| path != "") {
            connection.insert("namespace".into(), namespace_rule(connection, path));
        }
    }
}

/// What 2019 had no words for keeps its present spelling, so nothing is lost.
pub(super) fn to_former(object: &mut Value) {
    let Some(spec) = object.get_mut("spec").and_then(Value::as_object_mut) else { return };
    rename(spec, "columns", "displayColumns");
    for_each_type(spec, former_type);
    items(spec, "connections").for_each(former_connection);
}

pub(super) fn former_connection(connection: &mut Members) {
    let Some(rule) = connection.get("namespace") else { return };
    let path = rule.get("path").or_else(|| rule.get("selector")).filter(|path| *path != "").cloned();
    if let Some(path) = path.filter(|path| namespace_rule(connection, path.clone()) == *rule) {
        connection.remove("namespace");
        connection.insert("namespacePath".into(), path);
    }
}

pub(super) fn is_former(object: &Value) -> bool {
    let spec = &object["spec"];
    let connections = || spec["connections"].as_array().into_iter().flatten();
    spec.get("displayColumns").is_some()
        || connections().any(|each| each.get("namespacePath").is_some() || each["target"].get("version").is_some())
}

/// A `namespacePath` leads to a name for a MatchRef, and to `any` and `matchNames` for the others.
fn namespace_rule(connection: &Members, path: Value) -> Value {
    let is_own = path.as_str().is_some_and(|path| path.trim_matches('.') == OWN_NAMESPACE);
    let is_name = is_own || connection.get("type").is_some_and(|name| name == "MatchRef");
    if is_name { json!({"path": path}) } else { json!({"selector": path}) }
}

fn present_column(column: &mut Members) {
    column.retain(|name, _| !IGNORED_IN_COLUMN.contains(&name.as_str()));
    rename(column, "JSONPath", "jsonPath");
}

fn present_type(named: &mut Members) {
    let part = |name: &str| named.get(name).map_or(Some(""), Value::as_str);
    let api_version = match (part("group"), part("version")) {
        (Some(""), Some(version)) => version.to_owned(),
        (Some(group), Some(version)) => format!("{group}/{version}"),
        _ => return,
    };
    named.retain(|name, _| name != "group" && name != "version");
    named.extend((!api_version.is_empty()).then(|| ("apiVersion".into(), api_version.into())));
}

fn former_type(named: &mut Members) {
    let api_version = named.get("apiVersion").and_then(Value::as_str).filter(|_| !named.contains_key("kind"));
    let Some(api_version) = api_version.map(String::from) else { return };
    let (group, version) = split_api_version(&api_version);
    named.remove("apiVersion");
    named.extend([("group".into(), group.into()), ("version".into(), version.into())]);
}

fn for_each_type(spec: &mut Members, change: fn(&mut Members)) {
    items(spec, "keyTargets").for_each(change);
    for list in ["connections", "embeds"] {
        items(spec, list).filter_map(|each| each.get_mut("target")?.as_object_mut()).for_each(change);
    }
}

fn items<'a>(parent: &'a mut Members, list: &str) -> impl Iterator<Item = &'a mut Members> + use<'a> {
    parent.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
}

fn rename(members: &mut Members, from: &str, to: &str) {
    if let Some(value) = members.remove(from) {
        members.insert(to.into(), value);
    }
}

pub(super) fn widen_spec(schema: &mut Schema) {
    let mut columns = schema.as_value()["properties"]["columns"].clone();
    columns["description"] = "An earlier spelling of columns.".into();
    widen(schema, [("displayColumns", columns)].into_iter().chain(IGNORED_IN_SPEC.map(ignored)));
}

pub(super) fn widen_type(schema: &mut Schema) {
    widen(schema, [earlier("group", "apiVersion"), earlier("version", "apiVersion")]);
}

pub(super) fn widen_connection(schema: &mut Schema) {
    widen(schema, [earlier("namespacePath", "namespace")]);
}

pub(super) fn widen_column(schema: &mut Schema) {
    widen(schema, [earlier("JSONPath", "jsonPath")].into_iter().chain(IGNORED_IN_COLUMN.map(ignored)));
}

fn widen(schema: &mut Schema, more: impl IntoIterator<Item = (&'static str, Value)>) {
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.extend(more.into_iter().map(|(name, property)| (name.into(), property)));
    }
}

fn earlier(name: &'static str, present: &str) -> (&'static str, Value) {
    (name, json!({"type": "string", "description": format!("An earlier spelling of {present}.")}))
}

fn ignored(name: &'static str) -> (&'static str, Value) {
    (name, json!({"description": "Accepted and ignored."}))
}
