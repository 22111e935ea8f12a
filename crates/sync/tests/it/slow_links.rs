//! Lists that must pass through slow links, and gateways that refuse large pages or many requests.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use portolan_model::{ClusterState, TypeState};
use portolan_testkit::{ControlPlane, Fault, FaultProxy, Seen, eventually};
use serde_json::json;

use crate::cluster::{Widgets, is_list, plane};
use crate::rig::{MAIN, Rig, sources_in};

fn limit(request: &Seen) -> u32 {
    request.parameter("limit").map_or(0, |limit| limit.parse().unwrap())
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn lists_come_compressed_unless_the_kubeconfig_forbids_it() {
    let (widgets, proxy) = (Widgets::define("gzip"), FaultProxy::start(plane()));
    (0..8).for_each(|index| {
        widgets.create_in("default", &format!("w{index}"), json!({"text": "again ".repeat(100_000)}))
    });
    // Uncompressed, the list would take longer than a page may.
    let slow = proxy.always(is_list, Fault::Throttle(20_000));
    let mut rig = Rig::ready(&widgets.name, proxy.context(MAIN));
    rig.wait_until_equal(&widgets);
    let asks_for_gzip = |request: &Seen| request.header("accept-encoding") == Some("gzip");
    assert!(slow.hits() == 1 && proxy.requests().iter().all(|request| asks_for_gzip(request) != request.is_watch()));

    rig.stop();
    proxy.forget_requests();
    let path = rig.write_kubeconfig(&[proxy.context(MAIN)]);
    let mut kubeconfig: serde_json::Value = serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
    kubeconfig["clusters"][0]["cluster"]["disable-compression"] = true.into();
    rig.try_start(sources_in(&rig.replace_file("kubeconfig", &kubeconfig.to_string()))).unwrap();
    rig.wait_until_ready(MAIN);
    assert_eq!(proxy.count(asks_for_gzip), 0);
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn pages_shrink_until_a_gateway_lets_them_through() {
    let (widgets, proxy) = (Widgets::with("gateway", 8), FaultProxy::start(plane()));
    let timeout = Fault::respond(504, &[("content-type", "text/html")], "<h1>Gateway Time-out</h1>");
    proxy.always(|request| is_list(request) && limit(request) > 4, timeout);
    let rig = Rig::ready(&widgets.name, proxy.context(MAIN));
    assert_eq!((rig.keys(&widgets).len(), rig.status(MAIN).errors), (8, 0));
    let limits: Vec<_> = proxy.requests().iter().filter(|request| is_list(request)).map(limit).collect();
    assert_eq!(limits, [500, 250, 125, 63, 32, 16, 8, 4, 4]);
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn a_gateway_that_rations_requests_gets_fewer_and_the_sync_finishes() {
    const RATION: usize = 10;
    let proxy = FaultProxy::start(plane());
    let (began, window, used) = (Instant::now(), Mutex::new(0), AtomicUsize::new(0));
    let is_over_ration = move |_: &Seen| {
        let second = began.elapsed().as_secs();
        if std::mem::replace(&mut *window.lock(), second) != second {
            used.store(0, Ordering::SeqCst);
        }
        used.fetch_add(1, Ordering::SeqCst) >= RATION
    };
    let refusals = proxy.always(is_over_ration, Fault::respond(429, &[], "Quota exceeded"));
    let mut rig = Rig::new("*.apps,*.batch,*.networking.k8s.io,*.storage.k8s.io");
    rig.context.limits.health_interval = Duration::from_secs(10);
    rig.start(&[proxy.context(MAIN)]);
    rig.wait_until_ready(MAIN);
    assert!(rig.status(MAIN).types.values().all(|each| each.state == TypeState::Synced), "{}", rig.log());
    assert!((1..proxy.requests().len() / 2).contains(&refusals.hits()), "{} refusals", refusals.hits());
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn a_list_that_outlasts_its_token_goes_on_and_misses_nothing() {
    const MAPS: &str = "/api/v1/namespaces/default/configmaps";
    let plane = ControlPlane::builder().flag("--etcd-compaction-interval=1s").flag("--watch-cache=false").start();
    let (client, proxy) = (plane.client(), FaultProxy::start(&plane));
    let create = |name: &str| client.post(MAPS, &json!({"metadata": {"name": name}})).ok();
    for name in ["b", "c", "d", "e", "f", "g"] {
        create(name);
    }
    let mut rig = Rig::new("configmaps");
    rig.context.limits.page_size = 3;
    rig.start(&[proxy.context(MAIN)]);
    rig.wait_until_ready(MAIN);

    // A routine relist of a cluster that is ready, whose second page is held up.
    let is_later_page = |request: &Seen| request.is_list_of("configmaps") && request.parameter("continue").is_some();
    let is_watch = |request: &Seen| request.is_watch_of("configmaps");
    proxy.forget_requests();
    let held_up = proxy.always(is_later_page, Fault::respond(429, &[("retry-after", "1")], ""));
    proxy.inject(is_watch, r#"{"type":"ERROR","object":{"kind":"Status","code":410}}"#);
    let token =
        eventually("a later page is asked for", || proxy.requests().iter().find_map(|each| each.parameter("continue")));
    create("a");
    client.patch(&format!("{MAPS}/b"), &json!({"data": {"changed": "yes"}})).ok();
    for name in ["c", "f"] {
        client.delete(&format!("{MAPS}/{name}")).ok();
    }
    let next_page = || client.request("GET", "/api/v1/configmaps").query("limit", "3").query("continue", &token).send();
    eventually("the token expires", || next_page().status == 410);
    let is_renewed = move |request: &Seen| is_later_page(request) && request.parameter("continue").unwrap() != token;
    let last_pages = proxy.always(is_renewed, Fault::respond(429, &[("retry-after", "1")], ""));
    held_up.remove();
    eventually("the list goes on", || last_pages.hits() > 0 && rig.status(MAIN).state == ClusterState::Loading);
    last_pages.remove();

    rig.wait_until_ready(MAIN);
    assert_eq!(rig.compare(MAIN, "configmaps", client, "/api/v1/configmaps"), Ok(()));
    assert_eq!(proxy.count(|request| request.is_list_of("configmaps") && !is_later_page(request)), 1);
    let history = rig.history();
    let news: Vec<_> = history.iter().filter(|line| !line.ends_with("(Baseline)")).collect();
    assert_eq!(news, ["created a (Watch)", "changed b (Watch)", "deleted c (Watch)", "deleted f (Watch)"]);
}
