//! Collections of one's own.

use portolan_testkit::{ControlPlane, Portolan, eventually};
use serde_json::json;

use super::{CRDS, DEFINITIONS, collection};
use crate::fixtures::{
    COLLECTIONS, PROGRAM, Snapshots, TABLE, assert_status, config_map, each, key, keys, object, pod, warnings,
};

#[test]
fn a_collection_is_served_beside_the_built_in_ones_and_narrows_the_request() {
    let shop = object("v1", "Namespace", "shop", json!({"metadata": {"namespace": "", "labels": {"team": "red"}}}));
    let objects = [pod("a", "web"), pod("b", "web"), pod("c", "web"), pod("d", "db"), config_map("e", ""), shop];
    let snapshots = Snapshots::start(&[("east", &objects), ("west", &objects)]);
    let (client, path) = (snapshots.server.client(), format!("{COLLECTIONS}/web"));
    for (member, selector) in
        [("labelSelector", "a in ("), ("fieldSelector", "a[=1"), ("labelSelector", "search.clusterpedia.io/size=1")]
    {
        let refusal = client.post(DEFINITIONS, &collection("web", json!({"spec": {member: selector}})));
        assert_status(&refusal.json(), 422, &[&format!("spec.{member}")]);
    }
    let spec = json!({"labelSelector": "app=web", "fieldSelector": "metadata.name!=c", "clusters": ["east"], "namespaces": ["shop"]});
    client.post(DEFINITIONS, &collection("web", json!({"spec": spec}))).ok();
    eventually("the collection is served", || client.check(&path));

    assert_eq!(keys(client.get(&path)), ["east/shop/a", "east/shop/b"]);
    assert_eq!(keys(client.get(&format!("{path}?clusters=east,west&names=b,c,d"))), ["east/shop/b"]);
    for outside in ["clusters=west", "namespaces=other", "labelSelector=app%3Ddb"] {
        assert_eq!(keys(client.get(&format!("{path}?{outside}"))), [""; 0], "{outside}");
    }
    let table = client.request("GET", &path).header("accept", TABLE).send().json();
    assert_eq!(each(&table["rows"], "/cells/5"), ["a", "b"]);
    assert_eq!(
        each(&client.get(COLLECTIONS).json()["items"], "/metadata/name"),
        ["any", "workloads", "kuberesources", "web"]
    );

    let mut watch = client.request("GET", &format!("{path}?watch=1&names=a")).stream();
    assert_eq!(key(&watch.event().unwrap()["object"]), "east/shop/a");
    client.delete(&format!("{DEFINITIONS}/web")).ok();
    assert_status(&watch.event().unwrap()["object"], 410, &["has changed"]);
    assert_eq!(client.get(&path).status, 404);

    let spec = json!({"fieldSelector": "namespace-label:team=red,!node-label:zone,workload=Pod/d"});
    client.post(DEFINITIONS, &collection("web", json!({"spec": spec}))).ok();
    eventually("the collection is served", || client.check(&path));
    assert_eq!(keys(client.get(&path)), ["east/shop/d", "west/shop/d"]);
    assert_eq!(keys(client.get(&format!("{path}?fieldSelector=namespace-label:team%3Dblue"))), [""; 0]);
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn with_a_host_collections_come_from_there_and_writes_here_are_refused() {
    let host = ControlPlane::start();
    host.kubectl(&["apply", "-f", CRDS]);
    eventually("the definition is served", || host.client().check(DEFINITIONS));
    host.client().post(DEFINITIONS, &collection("good", json!({}))).ok();
    host.client().post(DEFINITIONS, &collection("broken", json!({"spec": {"labelSelector": "a in ("}}))).ok();
    let server =
        Portolan::builder(PROGRAM).args(["--demo", "--host-kubeconfig"]).args([host.kubeconfig_path()]).start();
    let client = server.client();

    eventually("the host's collection is served", || client.check(&format!("{COLLECTIONS}/good")));
    let broken = client.get(&format!("{COLLECTIONS}/broken"));
    assert_status(&broken.json(), 422, &["\"broken\" is invalid", "spec.labelSelector"]);
    assert!(warnings(&client.get(COLLECTIONS)).contains("broken is invalid"));
    let refusal = client.post(DEFINITIONS, &collection("new", json!({})));
    assert_status(&refusal.json(), 405, &["host cluster", host.url().trim_start_matches("https://")]);
}
