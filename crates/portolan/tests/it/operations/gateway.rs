//! A fleet in which one cluster is behind a slow gateway that refuses things, as kubectl's user sees it.

use std::sync::atomic::{AtomicUsize, Ordering};

use portolan_testkit::{Fault, FaultProxy, Portolan, Seen, eventually};
use serde_json::json;

use crate::fixtures::*;

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn a_cluster_behind_a_slow_and_refusing_gateway_is_whole_when_ready_and_down_when_its_token_expires() {
    let Live { east, west, .. } = live();
    let (gateway, requests) = (FaultProxy::start(west), AtomicUsize::new(0));
    let is_large = |request: &Seen| request.parameter("limit").is_some_and(|limit| limit.parse::<u32>().unwrap() > 50);
    gateway.always(
        move |request| request.is_list_of("clusterroles") && is_large(request),
        Fault::respond(504, &[], "timeout"),
    );
    gateway.always(move |_| requests.fetch_add(1, Ordering::SeqCst) % 25 == 24, Fault::respond(429, &[], "slow down"));
    gateway.always(|_| true, Fault::Throttle(100_000));
    let server = Portolan::builder(PROGRAM).contexts(&[east.context("east"), gateway.context("west")]).start();
    let control = server.kubectl().context("portolan");
    let wait = |seconds: u32| {
        control.try_run(&["wait", "--for=condition=Ready", "pediaclusters", "--all", &format!("--timeout={seconds}s")])
    };
    wait(170).unwrap();
    let roles = ["get", "clusterroles", "-l", "kubernetes.io/bootstrapping", "-o", "name"];
    assert_eq!(server.kubectl().context("west").run(&roles), west.kubectl(&roles));
    assert!(gateway.count(|request| request.is_list_of("clusterroles") && !is_large(request)) > 1);

    gateway.clear_rules();
    gateway.always(|_| true, Fault::status(403, "Forbidden"));
    gateway.cut();
    wait_for_state(&server, "west", "Down");
    assert!(wait(1).is_err() && state(&server, "east") == "Ready");
    assert_has(&warnings(&server.fleet().get("/api/v1/namespaces")), &["cluster west: down", "403", "log in again"]);
    gateway.clear_rules();
    eventually("history has the gap", || {
        let gaps = server.client().get(&format!("{QUERY}/changes?clusters=west&limit=1000")).ok().json()["gaps"].take();
        elements(&gaps).iter().any(|gap| {
            gap["resources"] == json!(null) && gap["until"].is_string() && text(&gap["reason"]).contains("403")
        })
    });
}
