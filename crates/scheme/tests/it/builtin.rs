//! The table of built-in kinds, against a real server's discovery.

use std::collections::BTreeMap;

use portolan_model::ResourceType;
use portolan_scheme::{builtin_type, builtin_types, is_builtin_group};
use portolan_testkit::ControlPlane;
use serde_json::Value;

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn the_table_has_every_listable_kind_as_the_real_server_describes_it() {
    let cluster = ControlPlane::builder()
        .flag("--runtime-config=api/all=true")
        // StorageVersionAPI holds writes back at the start, until a busy machine's server gives up.
        .flag("--feature-gates=AllAlpha=true,AllBeta=true,StorageVersionAPI=false")
        .start();
    let groups = cluster.client().get("/apis").ok().json();
    // A group's versions come in order of preference.
    let named = list(&groups["groups"]).flat_map(|group| list(&group["versions"]));
    let mut preferred = BTreeMap::new();
    for api_version in named.map(|version| text(&version["groupVersion"])).chain(["v1".to_owned()]) {
        let (group, version) = api_version.split_once('/').unwrap_or(("", &api_version));
        assert!(is_builtin_group(group), "{group}");
        let root = if group.is_empty() { "api" } else { "apis" };
        let served = cluster.client().get(&format!("/{root}/{api_version}")).ok().json();
        for resource in list(&served["resources"]).filter(|each| list(&each["verbs"]).any(|verb| verb == "list")) {
            let real = ResourceType {
                group: group.to_owned(),
                version: version.to_owned(),
                resource: text(&resource["name"]),
                singular: text(&resource["singularName"]),
                kind: text(&resource["kind"]),
                namespaced: resource["namespaced"] == true,
                short_names: list(&resource["shortNames"]).map(text).collect(),
                categories: list(&resource["categories"]).map(text).collect(),
                ..ResourceType::default()
            };
            assert_eq!(builtin_type(&api_version, &real.kind).as_ref(), Some(&real));
            preferred.entry((real.group.clone(), real.kind.clone())).or_insert(real);
        }
    }
    let ours: BTreeMap<_, _> = builtin_types().map(|each| ((each.group.clone(), each.kind.clone()), each)).collect();
    assert_eq!(ours, preferred);
}
