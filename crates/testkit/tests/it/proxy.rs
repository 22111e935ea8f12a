//! Each fault, as a client sees it.

use std::{io::Read, sync::LazyLock, thread};

use portolan_testkit::{Client, ControlPlane, Fault, FaultProxy, Seen, eventually};
use serde_json::json;

static PLANE: LazyLock<ControlPlane> = LazyLock::new(ControlPlane::start);
const MAPS: &str = "/api/v1/namespaces/default/configmaps";

fn start() -> (FaultProxy, Client) {
    let proxy = FaultProxy::start(&PLANE);
    let client = Client::new(&proxy.url(), &PLANE.ca_pem()).with_token("admin");
    (proxy, client)
}

fn watch(name: &str) -> String {
    format!("{MAPS}?watch=true&fieldSelector=metadata.name%3D{name}")
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn requests_pass_and_are_told_apart() {
    let (proxy, client) = start();
    let mut events = client.request("GET", &watch("passed")).stream();
    client.post(MAPS, &json!({"metadata": {"name": "passed"}})).ok();
    assert_eq!(events.event().unwrap()["object"]["metadata"]["name"], "passed");
    client.get(MAPS).ok();
    client.get(&format!("{MAPS}/passed")).ok();
    client.get(&format!("{MAPS}?limit=1&resourceVersion=1&resourceVersionMatch=NotOlderThan")).ok();
    assert_eq!(client.with_token("bob").get("/api/v1/pods").status, 403);

    assert_eq!(proxy.requests().len(), 6);
    assert_eq!(proxy.count(Seen::is_list), 2);
    assert_eq!(proxy.count(Seen::is_probe), 1);
    assert_eq!(proxy.count(|request| request.is_list_of("configmaps")), 1);
    assert_eq!(proxy.count(|request| request.is_watch_of("configmaps")), 1);
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn rules_change_answers_as_often_as_they_are_told_to() {
    let (proxy, client) = start();
    proxy.once(Seen::is_list, Fault::respond(429, &[("Retry-After", "2")], "slow\ndown"));
    proxy.once(Seen::is_list, Fault::status(410, "Expired"));
    proxy.once(Seen::is_list, Fault::CutAfter(10));
    proxy.once(Seen::is_list, Fault::Dribble(1));
    let rewrite = proxy.always(Seen::is_list, Fault::rewrite(|body| body.replace("ConfigMapList", "Changed")));

    let refusal = client.get(MAPS);
    assert_eq!((refusal.status, refusal.header("retry-after"), &*refusal.text()), (429, Some("2"), "slow\ndown"));
    assert_eq!(client.get(MAPS).json()["code"], 410);
    assert!(client.request("GET", MAPS).try_send().is_err());
    assert_eq!(client.get(MAPS).json()["kind"], "ConfigMapList");
    assert_eq!(client.get(MAPS).json()["kind"], "Changed");
    rewrite.remove();
    assert_eq!(client.get(MAPS).json()["kind"], "ConfigMapList");
    assert_eq!(rewrite.hits(), 1);
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn a_watch_takes_injected_lines_until_it_is_silenced() {
    let (proxy, client) = start();
    proxy.once(Seen::is_watch, Fault::Inject("first".into()));
    let mut events = client.request("GET", &watch("absent")).stream();
    assert_eq!(proxy.inject(Seen::is_watch, "second"), 1);
    assert_eq!([events.line().unwrap(), events.line().unwrap()], ["first", "second"]);

    assert_eq!(proxy.silence(Seen::is_watch), 1);
    proxy.inject(Seen::is_watch, "unheard");
    client.get(MAPS).ok();
    proxy.cut();
    let mut rest = Vec::new();
    assert!(events.body.read_to_end(&mut rest).is_err());
    assert_eq!(rest, b"");
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn stalled_answers_break_when_the_proxy_goes_offline() {
    let (proxy, client) = start();
    proxy.once(Seen::is_list, Fault::StallAfter(5));
    let mut partial = client.request("GET", MAPS).stream();
    partial.body.read_exact(&mut [0; 5]).unwrap();

    let stall = proxy.once(Seen::is_list, Fault::Stall);
    thread::scope(|scope| {
        let waiting = scope.spawn(|| client.request("GET", MAPS).try_stream().is_err());
        eventually("the request arrives", || stall.hits() == 1);
        proxy.go_offline();
        assert!(waiting.join().unwrap());
    });
    assert!(partial.body.read(&mut [0]).is_err());
    assert!(client.check(MAPS).is_err());

    proxy.go_online();
    client.get(MAPS).ok();
}
