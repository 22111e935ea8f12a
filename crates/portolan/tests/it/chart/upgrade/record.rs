//! Has an earlier release make the fixture. It is installed twice, by its chart and on its own, and both sync one cluster.
//!
//! The fixture has that cluster's etcd, the chart's volume, the data folder, and what the servers answered.
//! Its keys and tokens open nothing else. The chart's certificate in it lasts ten years.

use std::fs;
use std::path::Path;
use std::process::Command;

use portolan_testkit::{Client, ControlPlane, FLEET, Folder, Port, Portolan, eventually};
use serde_json::{Value, json};
use xtask_dist::{Compression, Release};

use super::{FIXTURE, SETTINGS, WORKLOADS, Witness, Witnesses, flags, give_kubeconfig};
use crate::chart::container::Image;
use crate::chart::pods::{Node, OPERATOR};
use crate::chart::{RELEASE, RESTRICTED_NAMESPACE, helm_with, printed};
use crate::fixtures::{CLUSTERS, QUERY, elements};
use crate::pedia_clusters::{condition, pedia_cluster};

pub(super) const RESTRICTED_TOKEN: &str = "token-of-carol";
const POLICIES: &str = "/apis/config.portolan.dev/v1alpha1/accesspolicies";
const OBJECTS: &str = "
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: bank}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop}, data: {edition: first}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: banner, namespace: shop}, data: {text: Sale}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: rates, namespace: bank}, data: {euro: '1.1'}}
---
{apiVersion: v1, kind: Secret, metadata: {name: east, namespace: fleet}}
";

/// `release` is a folder with the program, `deploy` and `examples`, as an unpacked archive is.
pub(super) fn fixture(release: &Path) {
    let (fixture, mut plane, program) = (Folder::create(), ControlPlane::start(), release.join("portolan"));
    let image = Release::of(&program, Compression::Fast).unwrap().image().unwrap().write(fixture.path()).unwrap();
    let (image, claims, ports) = (Image::unpack(&image), fixture.join("claims"), [(); 2].map(|()| Port::reserve()));
    install(&plane, release, &fixture);
    let (host, node) = (plane.client(), Node::new(&plane, &image, &claims));
    let (pod, operator) = (node.run(RELEASE, &ports[0]), node.run(OPERATOR, &ports[1]));
    let mut server = Portolan::builder(&program).args(flags(&fixture)).start();

    let rule = json!({"clusters": ["east"], "namespaces": ["shop"], "resources": ["configmaps"]});
    let policy = json!({
        "apiVersion": "config.portolan.dev/v1alpha1", "kind": "AccessPolicy",
        "metadata": {"name": "shop"}, "spec": {"users": ["carol"], "read": [rule]},
    });
    for home in [host, server.client()] {
        home.post(POLICIES, &policy).ok();
    }
    condition(host, "east", "Ready", "Ready");
    crate::fixtures::wait_for_state(&server, "east", "Ready");
    let paths = make_history(host, [&pod.client, server.client()]);
    eventually("the operator has made a workload", || !elements(&host.get(WORKLOADS).ok().json()["items"]).is_empty());

    let read = |path: &Path| fs::read_to_string(path).unwrap().trim().to_owned();
    let [own, in_pod] = [server.data_dir(), claims.join(RELEASE)].map(|folder| read(&folder.join("admin.token")));
    let mut in_folder = answers(server.client(), &[&own, RESTRICTED_TOKEN], &paths);
    in_folder.extend(answers(server.client(), &[&own], &[POLICIES.into()]));
    let in_chart = answers(&pod.client, &[&in_pod, "bob", RESTRICTED_TOKEN], &paths);
    let witnesses = Witnesses::from([
        ("folder".into(), Witness { authority: read(&server.data_dir().join("ca.crt")), answers: in_folder }),
        ("chart".into(), Witness { authority: node.authority(), answers: in_chart }),
    ]);
    fixture.write("witnesses.json", serde_json::to_vec_pretty(&witnesses).unwrap());

    assert!(pod.stop().success() && operator.stop().success() && server.stop().success());
    fs::rename(server.data_dir(), fixture.join("data")).unwrap();
    plane.back_up(&fixture.join("etcd"));
    // In that order, xz still remembers etcd's database when it comes to the same bytes in its log.
    let mut tar = Command::new("tar");
    tar.args([
        "--sort=name",
        "--sparse",
        "--numeric-owner",
        "-cJf",
        FIXTURE,
        "etcd",
        "claims",
        "data",
        "tokens.csv",
        "witnesses.json",
    ]);
    printed(tar.current_dir(fixture.path())).unwrap();
}

fn install(plane: &ControlPlane, release: &Path, fixture: &Folder) {
    plane.apply(&format!("{RESTRICTED_NAMESPACE}---{OBJECTS}"));
    give_kubeconfig(plane, fixture);
    let tokens = fixture.write("tokens.csv", format!("{RESTRICTED_TOKEN},carol,4\n"));
    plane.kubectl(&["create", "secret", "generic", "tokens", "-n=fleet", &format!("--from-file={}", tokens.display())]);
    let values = json!({
        "image": {"repository": "portolan"},
        "operator": {"enabled": true},
        // The history must not age out of the fixture.
        "config": {"history-age": "36500d", "token-auth-file": "/etc/tokens/tokens.csv"},
        "volumes": [{"name": "tokens", "secret": {"secretName": "tokens"}}],
        "volumeMounts": [{"name": "tokens", "mountPath": "/etc/tokens"}],
    });
    helm_with(&release.join("deploy/chart"), Some(plane), &["install"], &values).unwrap();
    plane.kubectl(&["wait", "--for=condition=Established", "--timeout=180s", "crd", "--all"]);
    plane.kubectl(&["create", "clusterrolebinding", "search", "--clusterrole=atlas-search", "--user=bob"]);
    for file in ["deploy/operator/repository.yaml", "examples/applications"] {
        plane.kubectl(&["apply", "-f", release.join(file).to_str().unwrap()]);
    }
    let spec = json!({
        "authenticationFrom": {"kubeconfig": {"name": "east", "key": "kubeconfig"}},
        "syncResources": [{"group": "", "resources": ["configmaps"]}],
    });
    plane.client().post(CLUSTERS, &pedia_cluster("east", spec)).ok();
}

/// Gives the paths that ask about it.
fn make_history(host: &Client, servers: [&Client; 2]) -> Vec<String> {
    let mut paths = vec![format!("{QUERY}/changes?resources=/configmaps&names=settings,banner,rates")];
    for (edition, deleted) in [("second", None), ("third", Some("shop/configmaps/banner")), ("fourth", None)] {
        deleted.map(|path| host.delete(&format!("/api/v1/namespaces/{path}")).ok());
        host.patch("/api/v1/namespaces/bank/configmaps/rates", &json!({"data": {edition: "1"}})).ok();
        host.patch(SETTINGS, &json!({"data": {"edition": edition}})).ok();
        for server in servers.map(|server| server.with_token(RESTRICTED_TOKEN)) {
            eventually("it is copied", || {
                server.get(&format!("{FLEET}/clusters/east{SETTINGS}")).text().contains(edition)
            });
        }
        paths.push(format!("{FLEET}/api/v1/configmaps?names=settings,banner,rates&at={}", jiff::Timestamp::now()));
    }
    paths
}

fn answers(server: &Client, tokens: &[&str], paths: &[String]) -> Vec<(String, String, Value)> {
    let ask = |token: &str, path: &String| {
        let items = server.with_token(token).get(path).ok().json()["items"].take();
        assert!(!elements(&items).is_empty(), "{path}");
        (token.to_owned(), path.clone(), items)
    };
    tokens.iter().flat_map(|token| paths.iter().map(|path| ask(token, path))).collect()
}
