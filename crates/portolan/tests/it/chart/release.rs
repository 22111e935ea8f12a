//! One release's life: beside another owner's objects on SQLite, and then in their place on a database.

use std::fs;

use portolan_testkit::{ControlPlane, DatabaseServer, Engine, FLEET, Folder, Port, eventually, kubeconfig};
use serde_json::{Value, json};

use super::container::Image;
use super::pods::{Node, OPERATOR};
use super::{DEPLOY, NAMESPACE, RELEASE, RESTRICTED_NAMESPACE, alerts, helm, observing};
use crate::fixtures::{CLUSTERS, QUERY, assert_has, text};
use crate::pedia_clusters::{condition, pedia_cluster};

const ACCOUNT: &str = "system:serviceaccount:fleet:atlas";
const API_SERVICE: &str = "/apis/apiregistration.k8s.io/v1/apiservices/v1beta1.clusterpedia.io";
const AUDIT_POLICY: &str = "
apiVersion: audit.k8s.io/v1
kind: Policy
rules: [{level: Metadata, users: [alice, 'system:serviceaccount:fleet:atlas']}]
";

const EARLIER: &str = "
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.clusterpedia.io}
spec:
  group: clusterpedia.io
  version: v1beta1
  groupPriorityMinimum: 1000
  versionPriority: 100
  insecureSkipTLSVerify: true
  service: {namespace: default, name: other}
";

fn prepare(plane: &ControlPlane) {
    plane.apply(&format!("{RESTRICTED_NAMESPACE}---{EARLIER}"));
    plane.kubectl(&["apply", "-f", &format!("{DEPLOY}/member.yaml")]);
    for file in fs::read_dir(format!("{DEPLOY}/crds")).unwrap().map(|entry| entry.unwrap().path()) {
        if file.to_string_lossy().ends_with(".clusterpedia.io.yaml") {
            plane.apply(&fs::read_to_string(file).unwrap());
        }
    }
    for (plural, kind) in [("servicemonitors", "ServiceMonitor"), ("prometheusrules", "PrometheusRule")] {
        let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
        let spec = json!({
            "group": "monitoring.coreos.com", "scope": "Namespaced", "names": {"plural": plural, "kind": kind},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        });
        let definition = json!({"metadata": {"name": format!("{plural}.monitoring.coreos.com")}, "spec": spec});
        plane.client().post("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", &definition).ok();
    }
    plane.kubectl(&["wait", "--for=condition=Established", "--timeout=180s", "crd", "--all"]);
    plane.kubectl(&["apply", "-f", &format!("{DEPLOY}/policies/vcluster.yaml")]);
    let data = json!({"config": kubeconfig(&[plane.context("lab")]), "certificate-authority": plane.ca_pem()});
    let secret = json!({"metadata": {"name": "vc-lab"}, "stringData": data});
    plane.client().post("/api/v1/namespaces/default/secrets", &secret).ok();
}

/// What a user has asked of the host, as `VERB RESOURCE CODE`.
fn requests(folder: &Folder, user: &str) -> Vec<String> {
    let log = fs::read_to_string(folder.join("audit.log")).unwrap();
    let events = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let describe = |event: Value| {
        format!("{} {} {}", text(&event["verb"]), event["objectRef"]["resource"], event["responseStatus"]["code"])
    };
    events.filter(|event| event["user"]["username"] == user).map(describe).collect()
}

#[track_caller]
fn assert_only_reads(requests: &[String]) {
    let harmless = ["get ", "list ", "watch ", r#"create "tokenreviews""#, r#"create "subjectaccessreviews""#];
    assert!(requests.iter().any(|request| request == r#"list "pediaclusters" 200"#), "{requests:?}");
    assert!(requests.iter().all(|request| harmless.iter().any(|each| request.starts_with(each))), "{requests:?}");
}

/// Through the member's account, whose kubeconfig is in a Secret.
fn register(plane: &ControlPlane, name: &str, shard: &str) {
    let spec = json!({
        "authenticationFrom": {"kubeconfig": {"name": "member", "key": "kubeconfig"}},
        "syncResources": [{"group": "", "resources": ["namespaces"]}, {"group": "apps", "resources": ["*"]}],
        "shardingName": shard,
    });
    plane.client().post(CLUSTERS, &pedia_cluster(name, spec)).ok();
}

fn own_deployment(cluster: &str) -> String {
    format!("{FLEET}/clusters/{cluster}/apis/apps/v1/namespaces/{NAMESPACE}/deployments/{RELEASE}")
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn a_release_observes_and_then_takes_over() {
    let (folder, ports) = (Folder::create(), [(); 3].map(|()| Port::reserve()));
    let plane = ControlPlane::builder()
        .flag(&format!("--audit-policy-file={}", folder.write("policy", AUDIT_POLICY).display()))
        .flag(&format!("--audit-log-path={}", folder.join("audit.log").display()))
        .start();
    let (host, node) = (plane.client(), Node::new(&plane, Image::current(), folder.path()));
    prepare(&plane);
    observing::deletes_only_what_was_deleted(&plane, &folder);
    assert_only_reads(&requests(&folder, "alice"));

    let mut values = json!({
        "image": {"repository": "portolan"},
        "observeOnly": true,
        "crds": {"clusterpedia": false},
        "apiServices": {"install": false},
        "secretsNamespace": "default",
        "service": {"port": ports[0].number()},
        "config": {"max-watches-per-user": 1, "audit-log-path": "-"},
        "operator": {"enabled": true},
        // As OpenShift assigns them. The image knows no such user.
        "podSecurityContext": {"runAsUser": 1_000_680_000, "runAsGroup": 0, "fsGroup": 1_000_680_000},
        "monitoring": {"serviceMonitor": true, "alerts": true},
    });
    helm(Some(&plane), &["install"], &values).unwrap();
    for role in ["search", "metrics"] {
        plane.kubectl(&["create", "clusterrolebinding", role, &format!("--clusterrole=atlas-{role}"), "--user=bob"]);
    }
    let member = kubeconfig(&[plane.account_context("portolan-member", "portolan-reader")]);
    let secret = json!({"metadata": {"name": "member"}, "stringData": {"kubeconfig": member}});
    host.post("/api/v1/namespaces/default/secrets", &secret).ok();
    register(&plane, "east", "");
    observe(&plane, &node, &ports);
    assert_only_reads(&requests(&folder, ACCOUNT));
    assert_eq!(host.get(API_SERVICE).ok().json()["spec"]["service"]["name"], "other");

    let url = DatabaseServer::shared(Engine::Postgres).create_database();
    plane.kubectl(&["create", "secret", "generic", "db", "-n", NAMESPACE, &format!("--from-literal=url={url}")]);
    let changes = json!({
        "observeOnly": false, "crds": {"clusterpedia": true}, "apiServices": {"install": true},
        "database": {"secretName": "db"}, "replicas": 2, "shards": [{"name": "Far West"}],
        "import": {"sources": ["vcluster"]},
    });
    json_patch::merge(&mut values, &changes);
    let certificate = || host.get("/api/v1/namespaces/fleet/secrets/atlas-tls").ok().json()["data"].take();
    let before = certificate();
    // With no Pods the Service has no endpoints, so it is made to lead to the first replica.
    let to_loopback = json!({"spec": {"type": "ExternalName", "externalName": "localhost"}});
    host.patch("/api/v1/namespaces/fleet/services/atlas", &to_loopback).ok();
    assert_has(&helm(Some(&plane), &["upgrade"], &values).unwrap_err(), &["ownership"]);
    helm(Some(&plane), &["upgrade", "--take-ownership", "--force-conflicts"], &values).unwrap();
    assert!(certificate() == before, "an upgrade keeps the certificate");
    host.get("/api/v1/namespaces/fleet/persistentvolumeclaims/atlas").ok();
    host.get("/apis/policy/v1/namespaces/fleet/poddisruptionbudgets/atlas").ok();
    take_over(&plane, &node, &ports);
    let mut refused = requests(&folder, ACCOUNT);
    refused.retain(|request| request.ends_with(" 403"));
    assert!(refused.is_empty(), "the chart does not grant {refused:?}");
}

fn observe(plane: &ControlPlane, node: &Node, ports: &[Port; 3]) {
    let (pod, operator) = (node.run(RELEASE, &ports[0]), node.run(OPERATOR, &ports[1]));
    let operator_metrics = || operator.client.get("/metrics").ok().text();
    let bob = pod.client.with_token("bob");
    eventually("the cluster is copied", || bob.check(&own_deployment("east")));
    eventually("the operator is at work", || operator_metrics().contains("portolan_operator_repository_up 1"));
    plane.client().get("/apis/coordination.k8s.io/v1/namespaces/fleet/leases/portolan-operator").ok();

    // A series of refusals appears with the first. This also shows that `config` counts.
    let watch = format!("{FLEET}/api/v1/namespaces?watch=true");
    let _open = bob.request("GET", &watch).stream();
    assert_eq!(bob.get(&format!("{watch}&timeoutSeconds=1")).status, 429);
    let exported = bob.get("/metrics").ok().text() + &operator_metrics();
    let rule = plane.client().get("/apis/monitoring.coreos.com/v1/namespaces/fleet/prometheusrules/atlas").ok().json();
    alerts::use_only_what_exists(&rule["spec"]["groups"], &exported);
}

fn take_over(plane: &ControlPlane, node: &Node, ports: &[Port; 3]) {
    let (host, bob) = (plane.client(), plane.client().with_token("bob"));
    let shard = plane.kubectl(&["get", "deploy", "-n", NAMESPACE, "-l", "portolan.dev/shard", "-o", "name"]);
    let shard = shard.trim().trim_start_matches("deployment.apps/");
    let pods: Vec<_> = [RELEASE, RELEASE, shard].iter().zip(ports).map(|(name, port)| node.run(name, port)).collect();
    register(plane, "west", "Far West");
    for cluster in ["east", "west"] {
        condition(host, cluster, "Ready", "Ready");
        eventually("the host serves the fleet", || bob.check(&own_deployment(cluster)));
        eventually("so does the other replica", || pods[1].client.with_token("bob").check(&own_deployment(cluster)));
    }
    eventually("the host serves our own API", || bob.check(&format!("{QUERY}/counts?resources=/namespaces")));
    let deleted = host.delete(&format!("{CLUSTERS}/west")).ok().json();
    assert_eq!(deleted["metadata"]["finalizers"], json!(["clusterpedia.io/cluster-synchro-controller"]));
    eventually("the deletion ends", || host.get(&format!("{CLUSTERS}/west")).status == 404);

    // The policy has been there since `prepare`, and the observers left it alone.
    let imported = format!("{CLUSTERS}/vc-default-lab");
    eventually("a cluster is imported", || bob.check(&own_deployment("vc-default-lab")));
    host.delete("/api/v1/namespaces/default/secrets/vc-lab").ok();
    eventually("it goes with its source", || host.get(&imported).status == 404);
}
