//! From real clusters to real kubectl.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use portolan_testkit::{Client, ControlPlane, FaultProxy, Portolan, eventually};
use serde_json::{Value, json};

use crate::fixtures::*;

/// Returns the path of its ConfigMaps.
pub(crate) fn create_namespace(planes: &[&ControlPlane], name: &str) -> String {
    for plane in planes {
        plane.client().post("/api/v1/namespaces", &json!({"metadata": {"name": name}})).ok();
    }
    format!("/api/v1/namespaces/{name}/configmaps")
}

pub(crate) fn labelled(name: &str, app: &str) -> Value {
    json!({"metadata": {"name": name, "labels": {"app": app}}})
}

/// Defines `kind` in the group `fleet.example`.
pub(crate) fn create_definition(plane: &ControlPlane, kind: &str) {
    let plural = format!("{}s", kind.to_lowercase());
    plane.apply(&format!(
        "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: {plural}.fleet.example}}
spec:
  group: fleet.example
  scope: Namespaced
  names: {{kind: {kind}, plural: {plural}}}
  versions:
  - name: v1
    served: true
    storage: true
    additionalPrinterColumns: [{{name: Depth, type: integer, jsonPath: .spec.depth}}]
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {{type: object, properties: {{depth: {{type: integer, description: Fathoms at low tide.}}}}}}"
    ));
    plane.kubectl(&["wait", "--for=condition=Established", &format!("crd/{plural}.fleet.example")]);
}

/// Waits until kubectl prints these lines, spaced in any way.
fn wait_for_output(server: &Portolan, arguments: &str, expected: &[&str]) {
    eventually(&format!("`kubectl {arguments}` prints {expected:?}"), || {
        let output = server.kubectl().try_run(&arguments.split(' ').collect::<Vec<_>>())?;
        let lines = output.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
        if lines.eq(expected.iter().copied()) { Ok(()) } else { Err(output) }
    });
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn creating_changing_and_deleting_in_two_clusters_shows_in_kubectl() {
    let Live { east, west, server } = live();
    let maps = create_namespace(&[east, west], "edits");
    let search = r"get cm -n edits -l app=web --no-headers -o custom-columns=C:.metadata.annotations.shadow\.clusterpedia\.io/cluster-name,N:.metadata.name,V:.data.v";
    for (plane, name, app) in [(east, "a", "web"), (west, "a", "web"), (west, "b", "db")] {
        plane.client().post(&maps, &labelled(name, app)).ok();
    }
    wait_for_output(server, search, &["east a <none>", "west a <none>"]);
    west.client()
        .patch(&format!("{maps}/b"), &json!({"metadata": {"labels": {"app": "web"}}, "data": {"v": "2"}}))
        .ok();
    east.client().delete(&format!("{maps}/a")).ok();
    wait_for_output(server, search, &["west a <none>", "west b 2"]);

    create_definition(west, "Harbour");
    west.apply(
        "{apiVersion: fleet.example/v1, kind: Harbour, metadata: {name: genoa, namespace: edits}, spec: {depth: 7}}",
    );
    wait_for_output(server, "get harbours -A", &["NAMESPACE CLUSTER NAME DEPTH", "edits west genoa 7"]);
    west.kubectl(&["delete", "crd", "harbours.fleet.example"]);
    eventually("the type is gone", || server.fleet().get("/apis/fleet.example/v1/harbours").status == 404);
}

/// Each object's version, by namespace and name.
fn versions(client: &Client, path: &str) -> BTreeMap<String, String> {
    let list = client.get(path).ok().json();
    let name = |item: &Value| format!("{}/{}", item["metadata"]["namespace"], item["metadata"]["name"]);
    elements(&list["items"]).iter().map(|item| (name(item), version(item))).collect()
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn after_kills_during_churn_the_copy_equals_the_clusters_again_with_no_list() {
    let planes = [("east", &live().east), ("west", &live().west)];
    let maps = create_namespace(&planes.map(|(_, plane)| plane), "churn");
    let proxies = planes.map(|(_, plane)| FaultProxy::start(plane));
    let contexts = [proxies[0].context("east"), proxies[1].context("west")];
    let mut server = Portolan::builder(PROGRAM).contexts(&contexts).start();
    for ((name, _), proxy) in planes.iter().zip(&proxies) {
        wait_for_state(&server, name, "Ready");
        assert!(proxy.count(|request| request.is_list_of("configmaps")) > 0);
        proxy.forget_requests();
    }

    let (stop, changes) = (AtomicBool::new(false), AtomicUsize::new(0));
    std::thread::scope(|threads| {
        threads.spawn(|| {
            let mut random = fastrand::Rng::with_seed(1);
            // The bound ends it when the other thread has failed.
            while !stop.load(SeqCst) && changes.fetch_add(1, SeqCst) < 20_000 {
                let (client, name) = (planes[random.usize(..2)].1.client(), format!("map-{}", random.u8(..30)));
                match random.u8(..4) {
                    0 => client.delete(&format!("{maps}/{name}")),
                    1 => client.post(&maps, &labelled(&name, "web")),
                    _ => client.patch(&format!("{maps}/{name}"), &json!({"data": {"v": random.u32(..).to_string()}})),
                };
            }
        });
        let let_it_churn = || {
            let target = changes.load(SeqCst) + 60;
            eventually("more has changed", || changes.load(SeqCst) >= target);
        };
        for _ in 0..3 {
            let_it_churn();
            server.kill();
            let_it_churn();
            server.restart();
        }
        stop.store(true, SeqCst);
    });

    for ((name, plane), proxy) in planes.iter().zip(&proxies) {
        wait_for_state(&server, name, "Ready");
        let copy = server.fleet().under(&format!("/clusters/{name}"));
        for path in ["/api/v1/configmaps", "/api/v1/namespaces", "/apis/rbac.authorization.k8s.io/v1/clusterroles"] {
            eventually(&format!("{name} has its {path}"), || versions(&copy, path) == versions(plane.client(), path));
        }
        assert!(versions(&copy, &maps).len() > 1);
        // Other tests define and remove custom types meanwhile.
        let lists = proxy.requests().into_iter().filter(|seen| seen.is_list() && !seen.path.contains("fleet.example"));
        assert_eq!(lists.map(|seen| format!("{}?{}", seen.path, seen.query)).collect::<Vec<_>>(), [""; 0]);
    }
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn a_secrets_values_reach_neither_the_data_folder_nor_the_log() {
    let Live { west, server, .. } = live();
    create_namespace(&[west], "vault");
    let values = [("open-sesame-one", "b3Blbi1zZXNhbWUtb25l"), ("open-sesame-two", "b3Blbi1zZXNhbWUtdHdv")];
    let mut hashes = Vec::new();
    for (plain, _) in values {
        // `kubectl apply` copies the value into an annotation too.
        west.apply(&format!(
            "{{apiVersion: v1, kind: Secret, stringData: {{password: {plain}}},
              metadata: {{name: vault-login, namespace: vault, annotations: {{note: 'it is {plain}'}}}}}}"
        ));
        let path = "/api/v1/namespaces/vault/secrets/vault-login";
        let current = west.client().get(path).json()["metadata"]["resourceVersion"].clone();
        let copy = eventually("the Secret is copied", || {
            Some(server.fleet().get(path).json()).filter(|copy| copy["metadata"]["resourceVersion"] == current)
        });
        assert_eq!(copy["data"], json!({"password": ""}));
        assert!(!copy.to_string().contains("sesame"), "{copy}");
        hashes.push(text(&copy["metadata"]["annotations"]["portolan.dev/redacted-hash"]).to_owned());
    }
    assert!(hashes[0] != hashes[1] && has_trace(server, &hashes[1]));
    assert!(values.iter().all(|(plain, encoded)| !has_trace(server, plain) && !has_trace(server, encoded)));
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn while_one_cluster_is_offline_a_watch_goes_on_and_then_gets_its_changes() {
    let Live { east, west, .. } = live();
    let (maps, proxy) = (create_namespace(&[east, west], "outage"), FaultProxy::start(west));
    west.client().post(&maps, &labelled("before", "web")).ok();
    let contexts = [east.context("east"), proxy.context("west")];
    let server = Portolan::builder(PROGRAM).contexts(&contexts).args(["--resources=configmaps"]).start();
    for cluster in ["east", "west"] {
        wait_for_state(&server, cluster, "Ready");
    }
    let mut stream = watch(&server.fleet(), &maps, &[("labelSelector", "app=web")]);
    assert_events(&mut stream, &["ADDED west/outage/before"]);

    proxy.go_offline();
    wait_for_state(&server, "west", "Down");
    west.client().post(&maps, &labelled("during", "web")).ok();
    west.client().delete(&format!("{maps}/before")).ok();
    east.client().post(&maps, &labelled("during", "web")).ok();
    assert_events(&mut stream, &["ADDED east/outage/during"]);
    let output = server.kubectl().command(&["get", "cm", "-n", "outage"]).output().unwrap();
    assert_has(&String::from_utf8_lossy(&output.stdout), &["before"]);
    assert_has(&String::from_utf8_lossy(&output.stderr), &["Warning: cluster west: down"]);

    proxy.go_online();
    assert_events(&mut stream, &["ADDED west/outage/during", "DELETED west/outage/before"]);
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn an_owner_watch_follows_a_real_rollout() {
    let Live { east, server, .. } = live();
    create_namespace(&[east], "rollout");
    let pods = "/api/v1/namespaces/rollout/pods";
    let mut stream = watch(&server.fleet(), pods, &[("ownerName", "web"), ("ownerSeniority", "1")]);
    let mut images = BTreeMap::new();
    let mut follow_until = |wanted: &[&str]| {
        while !images.values().eq(wanted) {
            let event = stream.event().expect("the watch goes on");
            let (change, image) = (describe(&event), &event["object"]["spec"]["containers"][0]["image"]);
            match change.starts_with("DELETED") {
                true => images.remove(&key(&event["object"])),
                false => images.insert(key(&event["object"]), text(image).to_owned()),
            };
        }
    };
    let kubectl = |line: &str| east.kubectl(&line.split(' ').chain(["-n", "rollout"]).collect::<Vec<_>>());
    kubectl("create deployment bystander --image=other:1");
    kubectl("create deployment web --image=web:1 --replicas=2");
    follow_until(&["web:1", "web:1"]);
    kubectl(r#"patch deployment web -p {"spec":{"strategy":{"rollingUpdate":{"maxUnavailable":"100%"}}}}"#);
    kubectl("set image deployment web web=web:2");
    follow_until(&["web:2", "web:2"]);
    kubectl("delete deployment web");
    follow_until(&[]);
}
