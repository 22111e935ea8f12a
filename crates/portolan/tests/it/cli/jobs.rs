//! Images, capacity, addresses and manifests, beside what a real control plane says itself.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use portolan_model::Quantity;
use portolan_testkit::{ControlPlane, Kubectl, eventually};

use super::*;
use crate::fixtures::{assert_has, each, elements, text, wait_for_state};

const TYPES: &str = "pods,deployments,replicasets,statefulsets,jobs,cronjobs";

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn quantity(value: &Value) -> Quantity {
    Quantity::parse(value.to_string().trim_matches('"')).unwrap_or_else(|| panic!("{value}"))
}

/// Does the kubelets' part: each Pod runs, with an address, and with digests of its own.
fn start_pods(plane: &ControlPlane, count: usize) -> Vec<Value> {
    let pods = eventually("the controllers have made the Pods", || {
        Some(elements(&plane.client().get("/api/v1/pods").ok().json()["items"]).to_vec())
            .filter(|all| all.len() == count)
    });
    let start = |(pod, host): (&Value, u8)| {
        let report = |list: &str| -> Value {
            let report = |container: &Value| {
                let digest = if container["name"] == "web" { host } else { 0 };
                let id = format!("somewhere@sha256:{digest:02x}{:062x}", text(&container["image"]).len() % 2);
                json!({"name": container["name"], "image": "", "imageID": id, "ready": true, "restartCount": 0})
            };
            pod["spec"][list].as_array().into_iter().flatten().map(report).collect()
        };
        let status = json!({
            "phase": "Running", "podIP": format!("10.244.1.{host}"),
            "containerStatuses": report("containers"), "initContainerStatuses": report("initContainers"),
        });
        let [namespace, name] = ["namespace", "name"].map(|key| text(&pod["metadata"][key]));
        plane
            .client()
            .patch(&format!("/api/v1/namespaces/{namespace}/pods/{name}/status"), &json!({"status": status}))
            .ok()
            .json()
    };
    pods.iter().zip([1, 10, 15, 150]).map(start).collect()
}

/// The Pods and digests of each image and workload, by following uids. Docker's names are spelled out here.
fn expected_images(objects: &[Value]) -> BTreeMap<String, (u64, BTreeSet<String>)> {
    let owner = |object: &&Value| {
        objects.iter().find(|it| it["metadata"]["uid"] == object["metadata"]["ownerReferences"][0]["uid"])
    };
    let mut rows: BTreeMap<_, (u64, BTreeSet<_>)> = BTreeMap::new();
    for object in objects.iter().filter(|object| object["kind"] != "ReplicaSet") {
        let top = std::iter::successors(Some(object), owner).last().unwrap();
        let specs = ["/spec/jobTemplate/spec/template/spec", "/spec/template/spec", "/spec"];
        let spec = specs.iter().find_map(|pointer| object.pointer(pointer)).unwrap();
        for (list, statuses) in [("initContainers", "initContainerStatuses"), ("containers", "containerStatuses")] {
            for (index, container) in spec[list].as_array().into_iter().flatten().enumerate() {
                let image = match text(&container["image"]) {
                    "busybox" => "docker.io/library/busybox:latest".to_owned(),
                    image if image.starts_with("nginx") => format!("docker.io/library/{image}"),
                    image if image.starts_with("tools/") => format!("docker.io/{image}"),
                    image => image.to_owned(),
                };
                let [namespace, name] = ["namespace", "name"].map(|key| text(&top["metadata"][key]));
                let row = rows.entry(format!("{image} {namespace} {}/{name}", text(&top["kind"]))).or_default();
                // The one control plane is two clusters.
                row.0 += 2 * u64::from(object["status"]["phase"] == "Running");
                let id = object["status"][statuses][index]["imageID"].as_str();
                row.1.extend(id.map(|id| id.split_once('@').unwrap().1.to_owned()));
            }
        }
    }
    rows
}

fn check_images(ask: &dyn Fn(&str) -> Outcome, objects: &[Value]) {
    let found = ask("images -o json").json();
    let row = |item: &Value| {
        assert_eq!(item["clusters"], json!(["east", "west"]));
        let digests = item["digests"].as_object().unwrap().keys().cloned().collect();
        (
            ["image", "namespace", "workload"].map(|key| text(&item[key])).join(" "),
            (item["pods"].as_u64().unwrap(), digests),
        )
    };
    assert_eq!(BTreeMap::from_iter(elements(&found["items"]).iter().map(row)), expected_images(objects));
    let folder = Folder::create();
    // Far more than one URL holds, with a match at each end.
    let others = String::from_iter((0..400).map(|number| format!("registry.example/other-{number}:1,HIGH\r\n")));
    let file = folder.write(
        "report.csv",
        format!("\u{feff}Image,Severity\r\nnginx:1.25,LOW\r\n{others}sha256:0f00,LOW\r\ntools/copy:3,LOW\r\n"),
    );
    for (flags, expected) in [
        ("envoy", "Deployment/web=4"),
        ("nginx --versions <1.10", "Deployment/parked=0"),
        ("--registry quay.io --cluster e*", "Deployment/web=2"),
        ("--digest 0f00", "Deployment/web=2"),
        ("--several-digests", "StatefulSet/db=2 Deployment/web=4"),
        ("copy --field-selector namespace-label:team=storage", "CronJob/backup=2"),
        (&format!("--from-file {}", file.display()), "StatefulSet/db=2 Deployment/web=4 Job/migrate-20260101=0"),
    ] {
        let found = ask(&format!("images {flags} -o json")).json();
        let rows = elements(&found["items"]).iter().map(|item| format!("{}={}", text(&item["workload"]), item["pods"]));
        assert_eq!(Vec::from_iter(rows).join(" "), expected, "{flags}");
    }
    ask("images busybox --versions <2 --strict").says(3, "busybox:latest");
}

/// kubectl adds up a Node's Pods for itself, and the quota controller a namespace's.
fn check_capacity(ask: &dyn Fn(&str) -> Outcome, kubectl: &Kubectl) {
    let by_node = ask("capacity --by node,node-label:zone --cluster !west -o json").json();
    assert_eq!(each(&by_node["groups"], "/keys/1"), ["b", "a"]);
    for group in elements(&by_node["groups"]) {
        let name = text(&group["keys"][0]);
        let (described, node) =
            (squeezed(&kubectl.run(&["describe", "node", name])), kubectl.json(&["get", "node", name]));
        for (amounts, resource) in elements(&group["resources"]).iter().zip(["cpu", "memory"]) {
            let line = words(described.iter().rfind(|line| line.starts_with(&format!("{resource} "))).unwrap());
            let theirs = [&json!(line[1]), &json!(line[3]), &node["status"]["allocatable"][resource]].map(quantity);
            assert_eq!(["requests", "limits", "allocatable"].map(|key| quantity(&amounts[key])), theirs, "{name}");
        }
    }
    let by_team = ask("capacity --by namespace-label:team -o json").json();
    assert_eq!(each(&by_team["groups"], "/keys/0"), ["storage", "sales"]);
    let status = &kubectl.json(&words("get quota tight -n shop"))["status"];
    let quota = &by_team["groups"][1]["resources"][0]["requestsQuota"];
    for key in ["hard", "used"] {
        assert_eq!(quantity(&quota[key]), quantity(&status[key]["requests.cpu"]).saturating_mul(2), "{key}");
    }
    assert_eq!(
        ask("capacity --by namespace --cluster east --resource cpu --no-headers").lines(),
        ["data 2 1.6 <none> 0 <none>", "shop 2 0.8 (40%) 2 2 <none>"]
    );
}

fn check_addresses(ask: &dyn Fn(&str) -> Outcome, kubectl: &Kubectl) {
    let holders = |address: &str| {
        let found = ask(&format!("whois {address} --cluster west -o json")).json();
        each(&found["items"], "/object/name").join(" ")
    };
    for address in ["10.244.1.1", "10.244.1.15"] {
        let pods = kubectl.json(&["get", "pods", "-A", "--field-selector", &format!("status.podIP={address}")]);
        assert_eq!(holders(address), format!("{} big", each(&pods["items"], "/metadata/name").concat()));
    }
    let service = kubectl.json(&words("get svc web -n shop"));
    assert_eq!(holders(text(&service["spec"]["clusterIP"])), "web kubernetes");
    assert_eq!(["192.0.2.1:10250", "https://www.shop.example/a", "a.b.shop.example"].map(holders), ["big", "web", ""]);
    assert_has(&ask("whois 10.244.1.1").text(), &["CronJob/backup", "10.244.1.0/24"]);
    let mut search = ask("search nodes --cluster east --field-selector ..kubeletVersion<v1.32 -o name").lines();
    search.extend(
        ask("search pods --cluster east --field-selector workload=StatefulSet/db,node-label:zone=b -o name").lines(),
    );
    assert_eq!(search, ["node/big", "pod/db-0"]);
    assert_eq!(
        ask("count ingresses --by cluster,namespace -n !kube-*,!d* --cluster *st --only-empty --no-headers").lines(),
        ["east idle 0", "west idle 0"]
    );
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn each_job_agrees_with_the_cluster_on_both_engines_now_and_as_it_was() {
    let plane = ControlPlane::builder().controllers().start();
    let kubectl = Kubectl::new(&plane.kubeconfig_path());
    kubectl.apply(include_str!("../../data/jobs.yaml"));
    kubectl.run(&words("create job by-hand --from cronjob/backup -n data"));
    start_pods(&plane, 4);
    kubectl.run(&words("set image deploy/parked app=nginx:1.9 -n idle"));
    for quota in ["tight --hard requests.cpu=2", "loose --hard cpu=9", "scoped --hard cpu=1m --scopes Terminating"] {
        kubectl.run(&words(&format!("create quota {quota} -n shop")));
    }
    eventually("the quota is counted", || {
        kubectl.json(&words("get quota tight -n shop"))["status"]["used"].is_object()
    });
    let objects = elements(&kubectl.json(&["get", TYPES, "-A"])["items"]).to_vec();

    let synced = format!(
        "--resources={TYPES},namespaces,nodes,services,configmaps,secrets,ingresses,resourcequotas,servicecidrs"
    );
    let servers = ["index", "sql"].map(|engine| {
        let builder = serving(&[synced.clone(), format!("--search-engine={engine}")]);
        builder.contexts(&["east", "west"].map(|name| plane.context(name))).start()
    });
    for server in &servers {
        ["east", "west"].iter().for_each(|cluster| wait_for_state(server, cluster, "Ready"));
        let ask = |line: &str| run(server, line);
        check_images(&ask, &objects);
        check_capacity(&ask, &kubectl);
        check_addresses(&ask, &kubectl);
    }

    let questions =
        ["images", "capacity --by namespace-label:team,workload --resource cpu -o json", "whois 10.244.1.15"];
    let answers = |server, flags: &str| {
        let lines = |question| run(server, &format!("{question} {flags}")).lines();
        questions
            .map(lines)
            .concat()
            .into_iter()
            .filter(|line| !line.contains("resourceVersion") && !line.contains("navailable"))
    };
    let (before, then) = (Vec::from_iter(answers(&servers[0], "")), Timestamp::now());
    let lost = "deploy/web svc/web cm/settings job/migrate-20260101 ingress/web -n shop";
    let content = || {
        let mut all = kubectl.json(&words(&format!("get {lost}")));
        let uid = text(&all["items"][3]["metadata"]["uid"]).to_owned();
        all["items"][1]["spec"].as_object_mut().unwrap().retain(|key, _| !key.starts_with("clusterIP"));
        Vec::from_iter(
            elements(&all["items"]).iter().map(|it| json!([it["spec"], it["data"]]).to_string().replace(&uid, "")),
        )
    };
    let original = content();
    kubectl.run(&words(&format!("delete {lost}")));
    kubectl.run(&words("delete pods --all -n shop --force --wait=false"));
    kubectl.run(&words("label ns data team=other --overwrite"));
    for server in &servers {
        eventually("the copy has followed", || {
            run(server, "changes --type deleted --cluster east").stdout.contains("settings")
                && run(server, "changes --author kubectl-l* --cluster east").stdout.contains("other")
                && run(server, "images envoy").stdout.is_empty()
        });
        assert_eq!(Vec::from_iter(answers(server, &format!("--at {then}"))), before);
    }
    let authors = run(&servers[0], "changes --author kubectl-l*,!kubectl-x --type changed,created -o json").json();
    assert_eq!(BTreeSet::from_iter(each(&authors["items"], "/manager")), ["kubectl-label"].into());

    let manifest = |flags: &str| run(&servers[0], &format!("search {flags} --at {then} -o manifest"));
    assert_eq!(manifest("deploy/web").says(1, "east, west").stdout, "");
    assert_eq!(manifest("secret/key --cluster east").says(1, "redacted").stdout, "");
    let written =
        manifest("-n shop --cluster east --strict").says(3, "secret/key").says(3, "left out, which an owner").stdout;
    assert!(
        !["kind: Pod", "kind: ReplicaSet", "kind: Secret", "portolan", "clusterpedia"]
            .iter()
            .any(|it| written.contains(it))
    );
    kubectl.apply(&written);
    assert_eq!(content(), original);
    assert_eq!(kubectl.json(&words("get secret key -n shop"))["data"]["password"], "c2VzYW1l");
}

/// The sample has enough Pods for the index to make columns, which it has from the second time on.
#[test]
fn the_index_answers_from_its_columns_as_the_evaluator_does() {
    let by_sql = serving(&["--demo".into(), "--search-engine=sql".into()]).start();
    for line in [
        "images -o csv",
        "images envoy,postgres --versions <18 --cluster sample-*,!*-eu -o csv",
        "capacity --by cluster-label:env,namespace-label:team,workload -o csv",
        "capacity --by node-label:topology.kubernetes.io/zone --field-selector namespace-label:team!=platform -o csv",
        "whois 10.244.1.17 -o csv",
        "search pods --field-selector workload=~^[CS],!node-label:x -n !kube-* --sort-by=-workload,node --limit 500 -o name",
        "search --field-selector node=sample-eu-worker-2 -o name",
        "search envoy --sort-by=-match --limit 500 -o csv",
        "count pods --by node --min request:cpu --max limit:memory -n pay* --with-empty -o csv",
    ] {
        let expected = run(&by_sql, line).lines();
        assert!(expected.len() > 2, "{line}");
        assert_eq!([demo(line).lines(), demo(line).lines()], [expected.clone(), expected], "{line}");
    }
    for (line, says) in [
        ("search pods --cluster prod-*", "there is no cluster like \"prod-*\""),
        ("search pods --field-selector workload=Deployment/web -w", "--owner deploy/NAME --owner-seniority 1"),
        ("count pods --by workload --with-empty", "only clusters, namespaces and nodes"),
        ("search pods --sort-by=match", "has no words"),
        ("capacity --resource cpus", "\"cpus\" is not cpu"),
        ("whois 10.244.0.0/16", "this is a range"),
    ] {
        demo(line).says(1, says);
    }
    demo("changes -o manifest").says(2, "only `portolan search`");
}
