//! What clients ask before they search: discovery, the version, health, and what they may do.

use std::collections::BTreeSet;

use portolan_testkit::Client;
use serde_json::{Value, json};

use crate::fixtures::*;

const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";
const REVIEWS: &str = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";

fn line(group_version: &str, name: &Value, kind: &Value, namespaced: bool, resource: &Value) -> String {
    let (name, kind, verbs, short_names) = (text(name), text(kind), &resource["verbs"], &resource["shortNames"]);
    format!("{group_version} {name} {kind} {namespaced} {verbs} {short_names}")
}

fn plain(client: &Client) -> BTreeSet<String> {
    let mut paths: Vec<_> =
        each(&client.get("/api").ok().json()["versions"], "").iter().map(|version| format!("/api/{version}")).collect();
    for group in elements(&client.get("/apis").ok().json()["groups"]) {
        assert_eq!(client.get(&format!("/apis/{}", text(&group["name"]))).ok().json()["versions"], group["versions"]);
        assert_eq!(group["preferredVersion"], group["versions"][0]);
        paths.extend(each(&group["versions"], "/groupVersion").iter().map(|version| format!("/apis/{version}")));
    }
    let mut lines = BTreeSet::new();
    for list in paths.iter().map(|path| client.get(path).ok().json()) {
        lines.extend(elements(&list["resources"]).iter().map(|found| {
            line(text(&list["groupVersion"]), &found["name"], &found["kind"], found["namespaced"] == true, found)
        }));
    }
    lines
}

fn aggregated(client: &Client) -> BTreeSet<String> {
    let mut lines = BTreeSet::new();
    for path in ["/api", "/apis"] {
        let response = client.request("GET", path).header("accept", &format!("{AGGREGATED},application/json")).send();
        assert_eq!(response.header("content-type"), Some(AGGREGATED));
        for group in elements(&response.json()["items"]) {
            for version in elements(&group["versions"]) {
                let name = format!("{}/{}", text(&group["metadata"]["name"]), text(&version["version"]));
                for found in elements(&version["resources"]) {
                    let mut add = |resource: &Value, part: &Value| {
                        let (kind, namespaced) = (&part["responseKind"]["kind"], found["scope"] == "Namespaced");
                        lines.insert(line(name.trim_start_matches('/'), resource, kind, namespaced, part));
                    };
                    add(&found["resource"], found);
                    for part in elements(&found["subresources"]) {
                        add(&format!("{}/{}", text(&found["resource"]), text(&part["subresource"])).into(), part);
                    }
                }
            }
        }
    }
    lines
}

#[test]
fn plain_and_aggregated_discovery_agree_and_each_cluster_shows_its_own_types() {
    let fleet = shared().fleet();
    let clients = [fleet.under("/clusters/east"), fleet.under("/clusters/west"), fleet, shared().client().clone()];
    let [east, west, fleet, root] = clients.map(|client| {
        let lines = plain(&client);
        assert_eq!(lines, aggregated(&client));
        lines.into_iter().collect::<Vec<_>>().join("\n")
    });
    let pods = r#"v1 pods Pod true ["get","list","watch"] ["po"]"#;
    assert_has(&east, &[pods, "v1 nodes Node false", "apps/v1 deployments Deployment true"]);
    assert_has(&west, &[pods, "demo.example/v1 caches Cache true"]);
    assert!(!east.contains("caches") && fleet == west && !root.contains("pods"));
    assert_has(&root, &["clusterpedia.io/v1beta1 collectionresources", "v1alpha2 pediaclusters", "v1alpha1 counts"]);
    for path in ["/clusters/east/apis/demo.example", "/apis/apps/v9", "/api/v2"] {
        assert_refused(&shared().fleet().get(path), 404, &[]);
    }
}

#[test]
fn the_version_is_in_kubernetes_form_in_every_context() {
    for client in [shared().client().clone(), shared().fleet(), shared().fleet().under("/clusters/east")] {
        let version = client.get("/version").ok().json();
        let numbers = format!("v{}.{}.", text(&version["major"]), text(&version["minor"]));
        assert!(numbers.starts_with("v1.") && text(&version["gitVersion"]).starts_with(&numbers), "{version}");
    }
}

#[test]
fn probes_need_no_token() {
    for path in ["/livez", "/healthz", "/readyz"] {
        assert_eq!(shared().client().without_token().get(path).ok().text(), "ok");
    }
}

#[test]
fn an_access_review_allows_reading_and_nothing_else() {
    let cases = [
        (json!({"resourceAttributes": {"verb": "list", "resource": "pods"}}), true),
        (json!({"resourceAttributes": {"verb": "get", "resource": "pods", "subresource": "status"}}), true),
        (json!({"resourceAttributes": {"verb": "get", "resource": "pods", "subresource": "log"}}), false),
        (json!({"resourceAttributes": {"verb": "delete", "resource": "pods"}}), false),
        (json!({"resourceAttributes": {"verb": "*", "resource": "*"}}), false),
        (json!({"nonResourceAttributes": {"verb": "get", "path": "/version"}}), true),
    ];
    for client in [shared().fleet(), shared().fleet().under("/clusters/east")] {
        for (spec, allowed) in &cases {
            let response = client.post(REVIEWS, &json!({"spec": spec}));
            assert_eq!(response.status, 201);
            let review = response.json();
            assert_eq!((&review["spec"], &review["status"]["allowed"]), (spec, &json!(allowed)));
        }
        assert_refused(&client.post(REVIEWS, &json!({"spec": {}})), 400, &["resourceAttributes"]);
        assert_refused(&client.get(REVIEWS), 405, &["POST"]);
    }
}
