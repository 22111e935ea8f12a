//! One cause is one finding, and what is normal is none.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use jiff::{SignedDuration, Timestamp};
use portolan_testkit::{DatabaseServer, Engine as Database, Folder};

use super::*;

fn ago(minutes: i64) -> String {
    format!("{:.0}", Timestamp::now() - SignedDuration::from_mins(minutes))
}

fn condition(name: &str, status: &str, reason: &str, minutes: i64) -> Value {
    json!({"type": name, "status": status, "reason": reason, "lastTransitionTime": ago(minutes)})
}

fn under(mut object: Value, owner: &Value) -> Value {
    let (api_version, kind, metadata) = (&owner["apiVersion"], &owner["kind"], &owner["metadata"]);
    object["metadata"]["ownerReferences"] = json!([{"apiVersion": api_version, "kind": kind, "name": metadata["name"], "uid": metadata["uid"], "controller": true}]);
    object
}

/// A Deployment with no ready Pod, its ReplicaSet, and these Pods, of which the first is also its template.
fn deployment(name: &str, pods: Vec<Value>) -> Vec<Value> {
    let spec = json!({"replicas": pods.len(), "template": {"spec": pods[0]["spec"]}});
    let body = json!({"metadata": {"labels": {"team": name}}, "spec": spec, "status": {"replicas": pods.len()}});
    let top = object("apps/v1", "Deployment", name, body.clone());
    let set = under(object("apps/v1", "ReplicaSet", &format!("{name}-1"), body), &top);
    Vec::from_iter(pods.into_iter().map(|pod| under(pod, &set))).into_iter().chain([top, set]).collect()
}

fn pod_with(name: &str, mut spec: Value, status: Value) -> Value {
    spec["containers"] = json!([{"name": "main", "image": "web:1", "envFrom": spec["envFrom"].take()}]);
    object("v1", "Pod", name, json!({"metadata": {"creationTimestamp": ago(60)}, "spec": spec, "status": status}))
}

fn waiting_for_secret(name: &str) -> Value {
    let container = json!({"name": "main", "state": {"waiting": {"reason": "CreateContainerConfigError"}}});
    let spec = json!({"nodeName": "up", "envFrom": [{"secretRef": {"name": "smtp"}}]});
    pod_with(name, spec, json!({"phase": "Pending", "containerStatuses": [container]}))
}

fn node(name: &str, kubelet: &str, ready: &str) -> Value {
    let status =
        json!({"nodeInfo": {"kubeletVersion": kubelet}, "conditions": [condition("Ready", ready, "Kubelet", 40)]});
    object("v1", "Node", name, json!({"status": status}))
}

/// A CronJob, one failed Job of it, and that one's Pod.
fn cron_job(name: &str, succeeded: i64) -> Vec<Value> {
    let status = json!({"lastScheduleTime": ago(30), "lastSuccessfulTime": ago(succeeded)});
    let top = object("batch/v1", "CronJob", name, json!({"status": status}));
    let status = json!({"conditions": [condition("Failed", "True", "BackoffLimitExceeded", 25)]});
    let job = under(object("batch/v1", "Job", &format!("{name}-1"), json!({"status": status})), &top);
    let spec = json!({"envFrom": [{"configMapRef": {"name": "long-gone"}}]});
    vec![under(pod_with(&format!("{name}-1-a"), spec, json!({"phase": "Failed"})), &job), job, top]
}

/// In base64, valid from one number of days from now to another.
fn certificate(name: &str, days: [i64; 2]) -> String {
    let mut parameters = rcgen::CertificateParams::default();
    parameters.distinguished_name.push(rcgen::DnType::CommonName, name);
    [parameters.not_before, parameters.not_after] = days.map(|days| {
        let day = (Timestamp::now() + SignedDuration::from_hours(24 * days)).to_zoned(jiff::tz::TimeZone::UTC);
        rcgen::date_time_ymd(day.year().into(), day.month() as u8, day.day() as u8)
    });
    BASE64_STANDARD.encode(parameters.self_signed(&rcgen::KeyPair::generate().unwrap()).unwrap().pem())
}

fn tls_secret(name: &str, certificate: &str) -> Value {
    object("v1", "Secret", name, json!({"type": "kubernetes.io/tls", "data": {"tls.crt": certificate}}))
}

fn revision(release: &str, number: u32, status: &str, minutes: i64, manifest: &str) -> Value {
    let content = json!({"info": {"last_deployed": ago(minutes)}, "manifest": manifest}).to_string();
    let labels = json!({"owner": "helm", "name": release, "version": number.to_string(), "status": status});
    let data = json!({"release": BASE64_STANDARD.encode(BASE64_STANDARD.encode(content))});
    object("v1", "Secret", &format!("{release}.v{number}"), json!({"metadata": {"labels": labels}, "data": data}))
}

fn webhook(name: &str, service: &str, policy: &str, authority: &str) -> Value {
    let client = json!({"service": {"namespace": "shop", "name": service}, "caBundle": authority});
    let webhooks = json!([{"name": "a.example.com", "failurePolicy": policy, "rules": [{}], "clientConfig": client}]);
    object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", name, json!({"webhooks": webhooks}))
}

fn service(name: &str, is_ready: bool) -> [Value; 2] {
    let slice = json!({"metadata": {"labels": {"kubernetes.io/service-name": name}}, "endpoints": [{"conditions": {"ready": is_ready}}]});
    let spec = json!({"spec": {"ports": [{"port": 443}]}});
    [object("v1", "Service", name, spec), object("discovery.k8s.io/v1", "EndpointSlice", &format!("{name}-a"), slice)]
}

fn troubled_cluster() -> Vec<Value> {
    let unready = |minutes| json!({"phase": "Running", "conditions": [condition("Ready", "False", "", minutes)]});
    let mut unscheduled = condition("PodScheduled", "False", "Unschedulable", 50);
    unscheduled["message"] = "pod has unbound immediate PersistentVolumeClaims".into();
    let claim = |name| object("v1", "PersistentVolumeClaim", name, json!({"status": {"phase": "Pending"}}));
    let volumes = json!({"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]});
    let mut stranded = pod_with("api-b", json!({"nodeName": "down"}), unready(39));
    stranded["metadata"]["deletionTimestamp"] = ago(35).into();
    let mut noisy = crashing("noisy");
    noisy["spec"]["volumes"] = json!([{"name": "notes", "configMap": {"name": "notes"}}]);
    let terminating = |name, minutes| {
        object(
            "v1",
            "ConfigMap",
            name,
            json!({"metadata": {"deletionTimestamp": ago(minutes), "finalizers": ["example.com/keep"]}}),
        )
    };
    let quota = |name, used| {
        let status = json!({"hard": {"requests.cpu": "2", "services.loadbalancers": "0"}, "used": {"requests.cpu": used, "services.loadbalancers": "0"}});
        object("v1", "ResourceQuota", name, json!({"status": status}))
    };
    let budget = |name, allowed| {
        object(
            "policy/v1",
            "PodDisruptionBudget",
            name,
            json!({"spec": {}, "status": {"expectedPods": 2, "disruptionsAllowed": allowed}}),
        )
    };
    let mut written = object("resource.k8s.io/v1", "DeviceClass", "gpu", json!({}));
    written["metadata"]["managedFields"] = json!([{"manager": "installer", "apiVersion": "resource.k8s.io/v1beta1"}]);
    let (authority, old_api) = (certificate("hooks", [-360, 3]), "apiVersion: batch/v1beta1\nkind: CronJob\n");
    let single = [
        node("up", "v1.34.1", "True"),
        node("down", "v1.32.0", "Unknown"),
        pod_with("starting", json!({"nodeName": "up"}), unready(2)),
        pod_with("never-ready", json!({"nodeName": "up"}), unready(30)),
        noisy,
        pod_with("db", volumes, json!({"phase": "Pending", "conditions": [unscheduled]})),
        claim("data"),
        claim("unused"),
        terminating("stuck", 20),
        terminating("leaving", 1),
        quota("full", "1900m"),
        quota("roomy", "1"),
        budget("tight", 0),
        budget("loose", 1),
        written,
        tls_secret("soon", &certificate("soon", [-80, 10])),
        tls_secret("rotating", &certificate("rotating", [-20, 10])),
        tls_secret("hooks-ca", &authority),
        webhook("gone", "nowhere", "Fail", ""),
        webhook("idle", "idle", "Ignore", ""),
        webhook("fine", "fine", "Fail", &authority),
        revision("mended", 1, "failed", 90, ""),
        revision("mended", 2, "deployed", 80, ""),
        revision("broken", 1, "deployed", 90, old_api),
        revision("broken", 2, "failed", 80, ""),
        revision("hung", 1, "pending-install", 80, ""),
        revision("busy", 1, "pending-install", 1, ""),
    ];
    [
        deployment("web", Vec::from_iter((0..40).map(|number| crashing(&format!("web-{number}"))))),
        deployment("mailer", vec![waiting_for_secret("mailer-a"), waiting_for_secret("mailer-b")]),
        deployment("digest", vec![waiting_for_secret("digest-a")]),
        deployment("api", vec![pod_with("api-a", json!({"nodeName": "down"}), unready(39)), stranded]),
        cron_job("recovered", 29),
        cron_job("failing", 300),
        [service("idle", false), service("fine", true)].concat(),
        single.into(),
    ]
    .concat()
}

const BY_DEFAULT: [&str; 17] = [
    "critical broken-reference Secret/smtp Deployment/digest:1 Deployment/mailer:2",
    "critical certificate-expiry Secret/hooks-ca ValidatingWebhookConfiguration/fine:0",
    "critical no-backend Service/nowhere ValidatingWebhookConfiguration/gone:0",
    "critical unhealthy Deployment/web Deployment/web:40",
    "critical unhealthy Node/down Deployment/api:2",
    "critical unhealthy PersistentVolumeClaim/data Pod/db:1",
    "critical unhealthy Pod/noisy",
    "warning broken-reference ConfigMap/notes Pod/noisy:1",
    "warning certificate-expiry Secret/soon",
    "warning failed-release Secret/broken.v2",
    "warning failed-release Secret/hung.v1",
    "warning no-backend Service/idle ValidatingWebhookConfiguration/idle:0",
    "warning quota-nearly-full ResourceQuota/full",
    "warning removed-api Secret/broken.v1",
    "warning stuck-terminating ConfigMap/stuck",
    "warning unhealthy CronJob/failing CronJob/failing:1",
    "warning unhealthy Pod/never-ready",
];

#[test]
fn each_cause_is_one_finding_that_a_search_picks_by_its_object_or_its_effects() {
    let fleet = Snapshots::start(&[("east", &troubled_cluster()), ("west", &[config_map("a", "b")])]);
    let client = fleet.server.client();
    assert_eq!(listed(client, &[]), BY_DEFAULT);

    let list = findings(client, &[]);
    let severities = each(&list["items"], "/severity");
    assert!(severities.is_sorted() && list["summary"] == json!({"critical": 7, "warning": 10, "info": 0, "exempt": 0}));
    let message = |name: &str| {
        text(&elements(&list["items"]).iter().find(|each| each["object"]["name"] == name).unwrap()["message"])
    };
    assert_has(message("web"), &["40 Pods", "CrashLoopBackOff", "container main"]);
    assert_has(message("smtp"), &["does not exist", "Deployment digest and 1 more"]);
    assert_has(message("full"), &["requests.cpu 1900m of 2"]);
    assert_has(message("stuck"), &["example.com/keep"]);
    assert_has(message("broken.v1"), &["batch/v1beta1 CronJob", "1.25"]);
    let in_west = elements(&list["unjudged"]).iter().filter(|each| each["cluster"] == "west");
    assert_has(
        &Value::from_iter(in_west.cloned()).to_string(),
        &["unhealthy", "lacks deployments, pods", "certificate-expiry", "lacks secrets"],
    );

    assert_eq!(listed(client, &[("severity", "critical")]), BY_DEFAULT[..7]);
    assert_eq!(listed(client, &[("labelSelector", "team=mailer")]), BY_DEFAULT[..1]);
    assert_eq!(listed(client, &[("resources", "/secrets"), ("names", "smtp")]), BY_DEFAULT[..1]);
    assert_eq!(listed(client, &[("resources", "apps/deployments"), ("check", "unhealthy")]), BY_DEFAULT[3..5]);
    assert_eq!(listed(client, &[("where", "object.spec.replicas > 4")]), BY_DEFAULT[3..4]);
    assert_eq!(listed(client, &[("namespaces", "other")]), [""; 0]);
    let pages = ["0", "10"].map(|offset| findings(client, &[("limit", "10"), ("continue", offset)]));
    assert_eq!(
        pages.iter().flat_map(|page| each(&page["items"], "/id")).collect::<Vec<_>>(),
        each(&list["items"], "/id")
    );

    let blockers =
        |version| listed(client, &[("upgradeTo", version), ("check", "removed-api,version-skew,drain-blocked")]);
    let (budget, release) =
        ("critical drain-blocked PodDisruptionBudget/tight", "critical removed-api Secret/broken.v1");
    assert_eq!(blockers("1.35"), [budget, release]);
    let class = "critical removed-api DeviceClass/gpu";
    let skew = ["down", "up"].map(|node| format!("critical version-skew PediaCluster/east Node/{node}:0"));
    assert_eq!(blockers("v1.38.2"), [budget, class, release, &skew[0], &skew[1]]);

    for (name, value, expected) in [
        ("check", "unhelthy", "there are broken-reference, certificate-expiry"),
        ("profile", "strict", "there are best-practice, pod-security, upgrade"),
        ("severity", "high", "use critical, warning or info"),
        ("upgradeTo", "latest", "such as 1.35"),
        ("orderby", "name", "worst first"),
    ] {
        assert_refused(&get(client, &format!("{QUERY}/findings"), &[(name, value)]).send(), 400, &[expected]);
    }
}

#[test]
fn an_old_kube_proxy_and_a_pod_under_two_budgets_block_an_upgrade() {
    let labelled = |name, app, phase| {
        let body = json!({"metadata": {"labels": {"app": app, "tier": "front"}}, "status": {"phase": phase}});
        object("v1", "Pod", name, body)
    };
    let budget = |name, labels| {
        object("policy/v1", "PodDisruptionBudget", name, json!({"spec": {"selector": {"matchLabels": labels}}}))
    };
    let proxy = |name, image| {
        object(
            "apps/v1",
            "DaemonSet",
            name,
            json!({"spec": {"template": {"spec": {"containers": [{"image": image}]}}}}),
        )
    };
    let objects = [
        node("up", "v1.33.1", "True"),
        labelled("twice", "web", "Running"),
        labelled("once", "api", "Running"),
        labelled("done", "batch", "Succeeded"),
        budget("front", json!({"tier": "front"})),
        budget("web", json!({"app": "web"})),
        budget("batch", json!({"app": "batch"})),
        proxy("old", "registry.example:5000/eks/kube-proxy:v1.30.3-eksbuild.2@sha256:aa"),
        proxy("new", "registry.example/kube-proxy:v1.33.1"),
        proxy("other", "registry.example/not-kube-proxy:1.2"),
    ];
    let fleet = Snapshots::start(&[("east", &objects)]);
    let blockers =
        |version| listed(fleet.server.client(), &[("upgradeTo", version), ("check", "version-skew,drain-blocked")]);
    let overlap = "critical drain-blocked PodDisruptionBudget/front Pod/twice:1 PodDisruptionBudget/web:0";
    assert_eq!(blockers("1.33"), [overlap]);
    assert_eq!(blockers("1.34"), [overlap, "critical version-skew DaemonSet/old"]);
}

#[test]
fn a_kustomization_that_only_passes_on_its_workloads_failure_is_no_finding() {
    let kustomization = |name, reason| {
        let inventory = json!({"entries": [{"id": format!("shop_{name}_apps_Deployment"), "v": "v1"}]});
        let status = json!({"inventory": inventory, "conditions": [condition("Ready", "False", reason, 20)]});
        object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, json!({"status": status}))
    };
    let deployed = |name| {
        let mut objects = deployment(name, vec![crashing(name)]);
        objects[1]["metadata"]["labels"] =
            json!({"kustomize.toolkit.fluxcd.io/name": name, "kustomize.toolkit.fluxcd.io/namespace": "shop"});
        objects
    };
    let deployers = vec![kustomization("web", "HealthCheckFailed"), kustomization("api", "BuildFailed")];
    let fleet = Snapshots::start(&[("east", &[deployed("web"), deployed("api"), deployers].concat())]);
    let expected = [
        "critical unhealthy Deployment/api Deployment/api:1",
        "critical unhealthy Deployment/web Deployment/web:1",
        "warning unhealthy Kustomization/api",
    ];
    assert_eq!(listed(fleet.server.client(), &[("check", "unhealthy")]), expected);
}

#[test]
fn the_past_has_its_own_findings_and_each_says_what_changed_before_it() {
    let secret = object("v1", "Secret", "smtp", json!({"data": {"a": "Yg=="}}));
    let mut reader = crashing("web-a");
    reader["spec"]["volumes"] = json!([{"name": "settings", "configMap": {"name": "settings"}}]);
    let user = object(
        "apps/v1",
        "Deployment",
        "mailer",
        json!({"spec": {"template": {"spec": waiting_for_secret("")["spec"]}}}),
    );
    let others = [node("up", "v1.34.0", "True"), user, object("v1", "Secret", "other", json!({}))];
    let fleet = Snapshots::start(&[("east", &[&others[..], &[secret, config_map("settings", "old")]].concat())]);
    let before = Timestamp::now().to_string();
    fleet.replace(
        "east",
        &[&others[..], &[config_map("settings", "new")], &deployment("web", vec![reader.clone()])].concat(),
    );
    fleet
        .replace("east", &[&others[..], &[config_map("settings", "newer")], &deployment("web", vec![reader])].concat());

    let client = fleet.server.client();
    assert_eq!(listed(client, &[("at", &before)]), [""; 0]);
    let list = findings(client, &[]);
    let [crash, loss] = elements(&list["items"]) else { panic!("{list}") };
    assert_eq!(
        [title(&crash["changed"]["object"]), title(&loss["changed"]["object"])],
        ["ConfigMap/settings", "Secret/smtp"]
    );
    assert_eq!(crash["changed"]["fields"], json!([{"path": "data.value", "old": "new", "new": "newer"}]));
    assert_eq!((&loss["changed"]["type"], &loss["since"]), (&json!("Deleted"), &loss["changed"]["time"]));
    assert_eq!(
        findings(client, &[("onlyMetadata", "true")])["items"][0]["changed"]["fields"],
        json!([{"path": "data.value"}])
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_slow_history_leaves_a_change_unknown_and_loses_no_finding() {
    // More deletions than one read of the log takes.
    let names = Vec::from_iter((0..200).map(|number| format!("settings-{number}")));
    let readers = Vec::from_iter(names.iter().map(|name| {
        let spec = json!({"volumes": [{"name": "settings", "configMap": {"name": name}}]});
        object("apps/v1", "Deployment", name, json!({"spec": {"template": {"spec": spec}}}))
    }));
    let kept = [readers, vec![config_map("other", "")]].concat();
    let lost = Vec::from_iter(names.iter().map(|name| config_map(name, "")));
    let database = DatabaseServer::shared(Database::Postgres);
    let url = database.create_database();
    let builder = Portolan::builder(PROGRAM).args(["--storage", &url]);
    let fleet = Snapshots::start_with(builder, &[("east", &[&kept[..], &lost].concat())]);
    fleet.replace("east", &kept);
    let explained_and_unknown = || {
        let list = findings(fleet.server.client(), &[("check", "broken-reference")]);
        let count = |member| elements(&list["items"]).iter().filter(|finding| !finding[member].is_null()).count();
        (count("changed"), count("changeUnknown"))
    };
    eventually("every loss is explained", || explained_and_unknown() == (names.len(), 0));

    // Each transaction that reads the log now lasts longer than findings wait.
    let slowed = "CREATE VIEW changes AS SELECT * FROM quick WHERE (SELECT pg_sleep_until(now() + '0.5s') IS NOT NULL)";
    database.run(&url, &format!("ALTER TABLE changes RENAME TO quick; {slowed}"));
    let (explained, unknown) = explained_and_unknown();
    assert!(explained > 0 && unknown > 0 && explained + unknown == names.len(), "{explained} and {unknown}");
    assert_has(&run(&fleet.server, &["findings"]).0, &["changed: not known, as the history is long"]);
}

#[test]
fn a_finding_tells_nothing_of_what_its_reader_cannot_see() {
    let folder = Folder::create();
    let builder = Portolan::builder(PROGRAM).args(["--token-auth-file"]).args([folder.write("tokens", "ana,ana,1\n")]);
    let fleet = Snapshots::start_with(builder, &[("east", &troubled_cluster())]);
    let rule =
        json!({"clusters": ["east"], "namespaces": ["shop"], "resources": ["pods", "replicasets", "deployments"]});
    let policy = own("AccessPolicy", "ana", json!({"users": ["ana"], "read": [rule]}));
    fleet.server.client().post(&format!("{CONFIG}/accesspolicies"), &policy).ok();
    let ana = fleet.server.client().with_token("ana");
    eventually("the policy is in force", || ana.check(&format!("{QUERY}/findings")));
    // With the causes hidden, each workload has a finding of its own.
    let expected = [
        "critical unhealthy Deployment/digest Deployment/digest:1",
        "critical unhealthy Deployment/mailer Deployment/mailer:2",
        "critical unhealthy Deployment/web Deployment/web:40",
        "critical unhealthy Pod/db",
        "critical unhealthy Pod/noisy",
        "warning stuck-terminating Deployment/api Deployment/api:1",
        "warning unhealthy Deployment/api Deployment/api:1",
        "warning unhealthy Pod/failing-1-a",
        "warning unhealthy Pod/never-ready",
        "warning unhealthy Pod/recovered-1-a",
    ];
    assert_eq!(listed(&ana, &[]), expected);
    assert!(!findings(&ana, &[("upgradeTo", "1.38")])["items"].to_string().to_lowercase().contains("secret"));
}

#[test]
#[ignore = "needs PostgreSQL and MySQL"]
fn the_sql_engine_has_the_same_findings() {
    for database in [Database::Postgres, Database::MySql] {
        let url = DatabaseServer::shared(database).create_database();
        let builder = Portolan::builder(PROGRAM).args(["--storage", &url, "--search-engine=sql"]);
        let fleet = Snapshots::start_with(builder, &[("east", &troubled_cluster())]);
        assert_eq!(listed(fleet.server.client(), &[]), BY_DEFAULT);
        assert_eq!(listed(fleet.server.client(), &[("where", "object.spec.replicas > 4")]), BY_DEFAULT[3..4]);
    }
}
