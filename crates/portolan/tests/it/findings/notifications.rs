//! Posting findings to a webhook.

use std::sync::mpsc::Receiver;
use std::time::Duration;

use portolan_testkit::{ControlPlane, DatabaseServer, Engine, Folder};

use super::*;
use crate::control::CRDS;
use crate::receiver::webhook_receiver;

const NOTIFICATIONS: &str = "/apis/config.portolan.dev/v1alpha1/notifications";

/// `+NAME` for each that has opened, and `-NAME` for each that has closed.
#[track_caller]
fn next_post(received: &Receiver<(String, Value)>) -> String {
    let (_, news) = received.recv_timeout(Duration::from_secs(120)).unwrap();
    let opened = each(&news["opened"], "/object/name").into_iter().map(|name| format!("+{name}"));
    opened.chain(each(&news["closed"], "/name").into_iter().map(|name| format!("-{name}"))).collect()
}

/// A cluster that has all the types that `unhealthy` needs, so that a finding can be known to have closed.
fn with_crashing(names: &[&str]) -> Vec<Value> {
    let kinds = [
        ("v1", "Node"),
        ("apps/v1", "Deployment"),
        ("apps/v1", "StatefulSet"),
        ("apps/v1", "DaemonSet"),
        ("batch/v1", "Job"),
    ];
    let others = kinds.map(|(version, kind)| object(version, kind, "quiet", json!({})));
    names.iter().map(|name| crashing(name)).chain(others).collect()
}

fn wait_until_told(server: &Portolan, open: usize) {
    eventually("the status tells of it", || {
        server.client().get(&format!("{NOTIFICATIONS}/chat")).json()["status"]["open"] == open
    });
}

#[test]
fn news_is_grouped_retried_and_not_repeated_after_a_restart() {
    let (folder, (url, received)) = (Folder::create(), webhook_receiver());
    let audit =
        folder.write("policy.yaml", "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: RequestResponse}]");
    let builder = Portolan::builder(PROGRAM)
        .args(["--audit-log-path=-", "--log-level=debug", "--audit-policy-file"])
        .args([audit]);
    let builder = builder.args(["--token-auth-file"]).args([folder.write("tokens", "ana,ana,1\n")]);
    let mut fleet = Snapshots::start_with(builder, &[("east", &with_crashing(&["a", "b"]))]);
    let client = fleet.server.client().clone();
    let notification = |spec| own("Notification", "chat", spec);
    for (spec, expected) in [
        (json!({}), "one of url and urlFrom"),
        (json!({"url": "hooks.example/sesame"}), "must be an http:// or https:// URL"),
        (json!({"url": "http://me:sesame@hooks.example"}), "only to an https:// URL"),
        (json!({"url": url, "labelSelector": "a in"}), "labelSelector"),
        (json!({"urlFrom": {"name": "a", "key": "b"}}), "host cluster"),
    ] {
        assert_refused(&client.post(NOTIFICATIONS, &notification(spec)), 422, &[expected]);
    }
    let chat = notification(json!({"url": format!("{url}/sesame"), "groupWait": "0s"}));
    let policy = json!({"users": ["ana"], "control": [{"verbs": ["*"], "resources": ["notifications"]}]});
    client.post(&format!("{CONFIG}/accesspolicies"), &own("AccessPolicy", "ana", policy)).ok();
    eventually("the policy is in force", || client.with_token("ana").check(NOTIFICATIONS));
    assert_refused(&client.with_token("ana").post(NOTIFICATIONS, &chat), 403, &["only an administrator"]);

    client.post(NOTIFICATIONS, &chat).ok();
    assert_eq!(next_post(&received), "+a+b");
    wait_until_told(&fleet.server, 2);
    fleet.server.stop();
    fleet.folder.write("east", lines(&with_crashing(&["b", "c"])));
    fleet.server.restart();
    assert_eq!(next_post(&received), "+c-a");
    let log = fleet.server.log();
    assert!(log.contains("503") && !log.contains("sesame"), "{log}");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn one_replica_posts_and_another_goes_on_from_there() {
    let (database, (url, received)) = (DatabaseServer::shared(Engine::Postgres).create_database(), webhook_receiver());
    let builder = || Portolan::builder(PROGRAM).args(["--storage", &database, "--lease-duration=3s"]);
    let mut first = builder().args(["--role=api"]).start();
    first.client().post(NOTIFICATIONS, &own("Notification", "chat", json!({"url": url, "groupWait": "1s"}))).ok();
    wait_until_told(&first, 0);
    let second = Snapshots::start_with(builder(), &[("east", &with_crashing(&["a"]))]);
    assert_eq!(next_post(&received), "+a");
    wait_until_told(&second.server, 1);
    first.kill();
    second.replace("east", &with_crashing(&["b"]));
    assert_eq!(next_post(&received), "+b-a");
}

#[test]
#[ignore = "needs a control plane"]
fn the_url_can_be_in_a_secret_of_the_host() {
    let (host, (url, received)) = (ControlPlane::start(), webhook_receiver());
    host.kubectl(&["apply", "-f", CRDS]);
    let chat = own("Notification", "chat", json!({"urlFrom": {"name": "chat", "key": "url"}, "groupWait": "0s"}));
    eventually("the definition is served", || host.client().check(NOTIFICATIONS));
    host.client().post(NOTIFICATIONS, &chat).ok();
    let builder = Portolan::builder(PROGRAM).args(["--host-namespace=default", "--host-kubeconfig"]);
    let _fleet = Snapshots::start_with(builder.args([host.kubeconfig_path()]), &[("east", &with_crashing(&["a"]))]);
    let status = || host.client().get(&format!("{NOTIFICATIONS}/chat")).json()["status"].to_string();
    eventually("the status names what is missing", || status().contains("has no Secret"));
    // With the line break that a file or `echo` leaves.
    host.kubectl(&["create", "secret", "generic", "chat", &format!("--from-literal=url={url}/sesame\n")]);
    assert_eq!(next_post(&received), "+a");
    assert!(!status().contains("sesame"));
}
