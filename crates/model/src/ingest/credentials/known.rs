//! Where well-known kinds keep credentials.

use std::sync::LazyLock;

use super::entries;
use crate::{FieldPath, Json};

pub(super) const FIELDS: &str = include_str!("fields.txt");

struct Field {
    group: &'static str,
    resource: &'static str,
    path: FieldPath,
}

static PARSED: LazyLock<Vec<Field>> = LazyLock::new(|| {
    let parse = |line: &'static str| {
        let (name, path) = line.split_once(':')?;
        let (resource, group) = name.split_once('.').unwrap_or((name, ""));
        Some(Field { group, resource, path: FieldPath::parse(path).ok()? })
    };
    entries(FIELDS).map(|line| parse(line).expect("each line of fields.txt is TYPE:PATH")).collect()
});

pub(super) fn fields(group: &str, resource: &str) -> impl Iterator<Item = &'static FieldPath> {
    let applies = move |field: &&Field| field.group == group && [resource, "*"].contains(&field.resource);
    PARSED.iter().filter(applies).map(|field| &field.path)
}

/// A release has its chart's values, and the Secrets that were made from them. Tiller was Helm 2's server.
pub(super) fn is_helm_release(config_map: Json<'_>) -> bool {
    let [name, labels] = config_map.get("metadata").pick(["name", "labels"]);
    let [owner, old_owner] = labels.pick(["owner", "OWNER"]).map(Json::str_or_empty);
    let is_helms = owner == "helm" || old_owner == "TILLER" || name.str_or_empty().starts_with("sh.helm.release.");
    is_helms && config_map.get("data").member("release").is_some()
}
