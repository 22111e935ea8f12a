//! The types that a PediaCluster's spec comes to.

use portolan_testkit::{ControlPlane, eventually};
use serde_json::json;

use super::{CLUSTERS, base64, condition, create_pod, pedia_cluster, portolan, wait_for_names};

fn define(plane: &ControlPlane, group: &str) {
    let schema = json!({"openAPIV3Schema": {"type": "object"}});
    let version = |name: &str| json!({"name": name, "served": true, "storage": name == "v2", "schema": schema});
    let names = json!({"plural": "caches", "kind": "Cache"});
    let spec = json!({"group": group, "scope": "Cluster", "names": names, "versions": [version("v1"), version("v2")]});
    let definition = json!({"metadata": {"name": format!("caches.{group}")}, "spec": spec});
    plane.client().post("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", &definition).ok();
    let cache = json!({"apiVersion": format!("{group}/v2"), "kind": "Cache", "metadata": {"name": "small"}});
    eventually("the type is served", || plane.client().post(&format!("/apis/{group}/v2/caches"), &cache).status == 201);
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn wildcards_follow_new_kinds_in_the_versions_named_and_events_are_injected() {
    let plane = ControlPlane::start();
    let server = portolan().args(["--no-default-context"]).start();
    let resources = json!([
        {"group": "", "resources": ["pods"], "eventsInvolvedResources": ["pods"]},
        {"group": "all.example", "resources": ["*"], "versions": ["*"]},
        {"group": "old.example", "resources": ["*"], "versions": ["v1"]},
    ]);
    let spec = json!({
        "apiserver": plane.url(), "caData": base64(&plane.ca_pem()), "tokenData": base64("admin"), "syncResources": resources,
    });
    server.client().post(CLUSTERS, &pedia_cluster("east", spec)).ok();
    condition(server.client(), "east", "Ready", "Ready");

    for group in ["unnamed.example", "all.example", "old.example"] {
        define(&plane, group);
    }
    let fleet = server.fleet();
    for served in ["all.example/v1", "all.example/v2", "old.example/v1"] {
        wait_for_names(&fleet, &format!("/apis/{served}/caches"), &["small"]);
    }
    for absent in ["old.example/v2", "unnamed.example/v2"] {
        assert_eq!(fleet.get(&format!("/apis/{absent}/caches")).status, 404, "{absent}");
    }
    let once = "/apis/clusterpedia.io/v1beta1/collectionresources/any?groups=all.example";
    wait_for_names(server.client(), once, &["small"]);

    create_pod(plane.client(), "web");
    let uid = plane.client().get("/api/v1/namespaces/default/pods/web").json()["metadata"]["uid"].take();
    let about = json!({"kind": "Pod", "namespace": "default", "name": "web", "uid": uid});
    let event = json!({"metadata": {"name": "web.1"}, "involvedObject": about, "reason": "Pulled"});
    plane.client().post("/api/v1/namespaces/default/events", &event).ok();
    eventually("the Pod has its Event", || {
        let pods = fleet.get("/api/v1/pods?labelSelector=search.clusterpedia.io/inject-events%3Dtrue").json();
        let events = &pods["items"][0]["metadata"]["annotations"]["shadow.clusterpedia.io/events"];
        events.as_str().is_some_and(|events| events.contains("Pulled"))
    });
}
