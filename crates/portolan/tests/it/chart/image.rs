//! The image, under the packaged chart's own settings.

use std::fs;

use portolan_testkit::{ControlPlane, FLEET, Folder, Port, eventually, kubeconfig};
use serde_json::{Value, json};

use super::container::{Image, is_root};
use super::pods::{Node, Pod};
use super::{DEPLOY, NAMESPACE, RELEASE, RESTRICTED_NAMESPACE, files, helm_with};
use crate::fixtures::{CLUSTERS, QUERY, assert_has, each, keys};
use crate::pedia_clusters::{condition, pedia_cluster};

const SECRETS: &str = "/api/v1/namespaces/fleet/secrets";
const SERVICES: &str = "/api/v1/namespaces/fleet/services";

#[test]
#[ignore = "needs skopeo and umoci: run `cargo xtask test`"]
fn the_image_has_a_user_of_its_own_and_only_public_authorities() {
    let (image, process) = (Image::current(), Image::current().defaults()["process"].take());
    assert_eq!(process["args"], json!(["/usr/local/bin/portolan", "--help"]));
    assert!(!is_root() || process["user"] == json!({"uid": 65532, "gid": 65532}), "{process}");

    let mut left = fs::read_to_string(image.root().join("etc/ssl/certs/ca-certificates.crt")).unwrap();
    assert!(left.matches("BEGIN CERTIFICATE").count() > 100);
    for public in fs::read_dir("/usr/share/ca-certificates/mozilla").unwrap() {
        left = left.replace(&fs::read_to_string(public.unwrap().path()).unwrap(), "");
    }
    assert_eq!(left, "");
}

#[test]
#[ignore = "needs a control plane and runc: run `cargo xtask test`"]
fn the_image_serves_a_fleet_under_the_charts_settings() {
    let (image, plane, port, claims) = (Image::current(), ControlPlane::start(), Port::reserve(), Folder::create());
    let (host, node) = (plane.client(), Node::new(&plane, image, claims.path()));
    install(&plane, &port);
    let pod = node.run(RELEASE, &port);
    assert_is_confined(&pod);

    let services = format!("{FLEET}/api/v1/namespaces/fleet/services");
    for cluster in ["east", "public"] {
        condition(host, cluster, "Ready", "Ready");
    }
    eventually("the host serves the fleet", || host.with_token("bob").check(&services));
    assert_eq!(keys(host.with_token("bob").get(&services)), ["east/fleet/atlas", "public/fleet/atlas"]);
    assert_eq!(pod.client.with_token("alice").get(&services).status, 403);
    assert_has(&pod.client.get("/ui/").ok().text(), &["<script"]);
    assert_has(&pod.container.exec(&["portolan", "clusters"]).unwrap(), &["east", "public"]);
    assert!(pod.container.exec(&["portolan", "backup", "-"]).unwrap().starts_with("SQLite format 3"));

    outlives_its_token(&plane, &node, &pod);

    host.patch(&format!("{SERVICES}/{RELEASE}"), &json!({"metadata": {"labels": {"tier": "gold"}}})).ok();
    let changes = format!("{QUERY}/changes?clusters=east&resources=/services&names={RELEASE}");
    let history = |pod: &Pod| pod.client.with_token("bob").get(&changes).ok().json()["items"].take();
    let before = eventually("the change is seen", || Some(history(&pod)).filter(|it| it.to_string().contains("gold")));
    assert!(pod.stop().success(), "as a container's first process, it must handle SIGTERM itself");
    assert_eq!(each(&history(&node.run(RELEASE, &port)), "/time"), each(&before, "/time"));
}

/// `east` brings its authority. `public` has none and a name to resolve, as a managed cluster may.
fn install(plane: &ControlPlane, port: &Port) {
    let host = plane.client();
    plane.apply(RESTRICTED_NAMESPACE);
    plane.kubectl(&["apply", "-f", &format!("{DEPLOY}/member.yaml")]);
    // No public authority signs for loopback, so ours takes the place of the image's file.
    let trusted = json!({"metadata": {"name": "trusted"}, "data": {"ca-certificates.crt": plane.ca_pem()}});
    host.post("/api/v1/namespaces/fleet/configmaps", &trusted).ok();
    let values = json!({
        "image": {"repository": "portolan"},
        "service": {"port": port.number()},
        "volumes": [{"name": "trusted", "configMap": {"name": "trusted"}}],
        "volumeMounts": [{"name": "trusted", "mountPath": "/etc/ssl/certs"}],
    });
    helm_with(&files::ending(".tgz"), Some(plane), &["install"], &values).unwrap();
    plane.kubectl(&["create", "clusterrolebinding", "search", "--clusterrole=atlas-search", "--user=bob"]);
    let to_loopback = json!({"spec": {"type": "ExternalName", "externalName": "localhost"}});
    host.patch(&format!("{SERVICES}/{RELEASE}"), &to_loopback).ok();

    let east = plane.account_context("portolan-member", "portolan-reader");
    let mut public = east.clone();
    public.cluster = json!({"server": plane.url().replace("127.0.0.1", "localhost")});
    let data = json!({"east": kubeconfig(&[east]), "public": kubeconfig(&[public])});
    host.post(SECRETS, &json!({"metadata": {"name": "members"}, "stringData": data})).ok();
    eventually("the CRDs are served", || host.check(CLUSTERS));
    for name in ["east", "public"] {
        let spec = json!({
            "authenticationFrom": {"kubeconfig": {"name": "members", "key": name}},
            "syncResources": [{"group": "", "resources": ["services"]}],
        });
        host.post(CLUSTERS, &pedia_cluster(name, spec)).ok();
    }
}

fn assert_is_confined(pod: &Pod) {
    let status = pod.container.status();
    assert_has(&status, &["CapBnd:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2"]);
    assert!(!is_root() || status.contains("Uid:\t65532"), "{status}");
    let back_up = |file| pod.container.exec(&["portolan", "backup", file]);
    assert_has(&back_up("/etc/backup.db").unwrap_err(), &["Read-only file system"]);
    back_up("/tmp/backup.db").unwrap();
}

/// The kubelet replaces a projected token every hour. Here the first is revoked, in place of expiring.
fn outlives_its_token(plane: &ControlPlane, node: &Node, pod: &Pod) {
    let host = plane.client();
    let first = host.with_token(&pod.token());
    let holder: Value = host.post(SECRETS, &json!({"metadata": {"name": "holder"}})).ok().json();
    node.renew_token(pod, &holder);
    host.delete(&format!("/api/v1/namespaces/{NAMESPACE}/pods")).ok();
    eventually("the first token is refused", || first.get(CLUSTERS).status == 401);

    host.patch(
        &format!("{CLUSTERS}/public"),
        &json!({"spec": {"syncResources": [{"group": "", "resources": ["pods"]}]}}),
    )
    .ok();
    condition(host, "public", "Ready", "Ready");
    // Only the host can say who this is, and it has not been asked yet.
    pod.client.with_token("admin").get(&format!("{FLEET}/api/v1/services")).ok();
}
