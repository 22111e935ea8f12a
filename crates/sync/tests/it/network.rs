//! Expired versions, silence, overload and outages.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use portolan_model::{ClusterState, TypeState};
use portolan_testkit::{Fault, FaultProxy, Seen, eventually};
use serde_json::json;

use crate::cluster::{Widgets, is_first_page, is_later_page, is_list, is_probe, is_watch, plane};
use crate::rig::{MAIN, Rig};

const EXPIRED: &str = r#"{"type":"ERROR","object":{"kind":"Status","reason":"Expired","code":410}}"#;

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn deletions_missed_by_an_expired_watch_are_swept_only_after_the_last_page() {
    let (widgets, proxy) = (Widgets::with("sweep", 6), FaultProxy::start(plane()));
    let mut rig = Rig::new(&widgets.name);
    rig.context.limits.page_size = 2;
    rig.start(&[proxy.context(MAIN)]);
    rig.wait_until_ready(MAIN);
    assert_eq!(proxy.count(is_list), 3);

    proxy.go_offline();
    rig.wait_until_down(MAIN, "the connection failed");
    widgets.delete("w0");
    widgets.delete("w4");
    widgets.patch("w1", json!({"spec": {"size": 2}}));
    proxy.once(is_watch, Fault::status(410, "Expired"));
    let held_back = proxy.always(is_later_page, Fault::Stall);
    proxy.go_online();
    eventually("the first page is stored", || held_back.hits() > 0 && rig.history().len() == 7);
    assert_eq!(rig.keys(&widgets).len(), 6);
    assert!(rig.stored()[0].types[0].checkpoints.is_empty(), "a crash now must lead to another list");

    held_back.remove();
    proxy.cut();
    rig.wait_until_equal(&widgets);
    assert_eq!(
        rig.history()[5..],
        ["created w5 (Baseline)", "changed w1 (Relist)", "deleted w0 (Relist)", "deleted w4 (Relist)"]
    );
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn every_form_of_410_leads_to_another_list_with_nothing_lost_or_doubled() {
    let (widgets, proxy) = (Widgets::with("expired", 3), FaultProxy::start(plane()));
    let mut rig = Rig::new(&widgets.name);
    rig.context.limits.page_size = 2;
    proxy.once(is_later_page, Fault::status(410, "Expired"));
    rig.start(&[proxy.context(MAIN)]);
    rig.wait_until_ready(MAIN);
    assert_eq!(proxy.count(is_first_page), 2);

    proxy.once(is_watch, Fault::status(410, "Expired"));
    for (event, lists) in [(r#"{"type":"ERROR","object":{"code":500}}"#, 3), (EXPIRED, 4)] {
        let since = rig.type_status(&widgets.name).unwrap().since;
        assert!(proxy.inject(is_watch, event) > 0);
        eventually("it is listed again", || {
            rig.type_status(&widgets.name).is_some_and(|now| now.state == TypeState::Synced && now.since > since)
        });
        assert_eq!(proxy.count(is_first_page), lists);
    }
    widgets.delete("w0");
    rig.wait_until_equal(&widgets);
    assert_eq!(
        rig.history(),
        ["created w0 (Baseline)", "created w1 (Baseline)", "created w2 (Baseline)", "deleted w0 (Watch)"]
    );
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn a_list_that_is_silent_or_broken_off_is_tried_again_with_smaller_pages() {
    let (widgets, proxy) = (Widgets::with("stalled", 5), FaultProxy::start(plane()));
    let mut rig = Rig::new(&widgets.name);
    rig.context.limits.request_deadline = Duration::from_secs(2);
    let faults = [Fault::Stall, Fault::StallAfter(900), Fault::CutAfter(900)].map(|fault| proxy.once(is_list, fault));
    rig.start(&[proxy.context(MAIN)]);
    rig.wait_for_type(&widgets.name, |state| *state == TypeState::Synced);
    rig.wait_until_equal(&widgets);
    assert!(faults.iter().all(|fault| fault.hits() == 1));
    assert!(proxy.count(|request| is_list(request) && request.parameter("limit").unwrap() == "250") > 0);
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn a_silent_watch_is_replaced_after_a_probe_and_with_no_list() {
    let (widgets, proxy) = (Widgets::with("silent", 1), FaultProxy::start(plane()));
    let mut rig = Rig::new(&widgets.name);
    rig.context.limits.silence_deadline = Duration::from_secs(3);
    rig.start(&[proxy.context(MAIN)]);
    rig.wait_until_ready(MAIN);
    let silence = proxy.once(is_watch, Fault::StallAfter(0));
    eventually("the watch is renewed at the end of its term", || silence.hits() == 1);
    let probes = proxy.count(is_probe);
    widgets.create("unheard");
    rig.wait_until_equal(&widgets);
    assert!(proxy.count(is_probe) > probes);
    assert_eq!(proxy.count(is_list), 1);
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn a_cluster_that_hangs_is_shown_as_silent_long_before_it_is_down() {
    let (widgets, proxy) = (Widgets::with("hanging", 1), FaultProxy::start(plane()));
    let mut rig = Rig::new(&widgets.name);
    (rig.context.limits.quiet_time, rig.context.limits.health_interval) =
        (Duration::from_millis(100), Duration::from_secs(3600));
    rig.start(&[proxy.context(MAIN)]);
    rig.wait_until_ready(MAIN);
    let hang = proxy.always(|request| request.path == "/version", Fault::Stall);
    eventually("it is silent", || {
        rig.context.status.note_question();
        hang.hits() > 0 && rig.status(MAIN).is_silent
    });

    // Any word from it will do, so a question that is stuck behind other traffic raises no alarm.
    let mut size = 0;
    eventually("it is heard", || {
        size += 1;
        widgets.patch("w0", json!({"spec": {"size": size}}));
        !rig.status(MAIN).is_silent
    });
    assert_eq!(rig.status(MAIN).state, ClusterState::Ready);
    assert!(rig.stored()[0].unwatched.is_empty());
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn an_overloaded_server_is_left_alone_for_as_long_as_it_asks() {
    let (widgets, proxy) = (Widgets::with("busy", 2), FaultProxy::start(plane()));
    let arrivals = Arc::new(Mutex::new(Vec::new()));
    let note_arrival = || {
        let arrivals = Arc::clone(&arrivals);
        move |request: &Seen| is_list(request).then(|| arrivals.lock().push(Instant::now())).is_some()
    };
    proxy
        .once(note_arrival(), Fault::respond(429, &[("retry-after", "2")], "Too many requests,\nplease\ntry later.\n"));
    proxy.once(note_arrival(), Fault::respond(503, &[], "<html>\n{\"items\":[]}\n</html>\n"));
    // A body that would delete an object, were it read as events.
    let deletion = r#"{"type":"DELETED","object":{"metadata":{"namespace":"default","name":"w0"}}}"#;
    let broken_watch = proxy.always(is_watch, Fault::respond(500, &[], &format!("{deletion}\n{deletion}\n")));
    let rig = Rig::ready(&format!("{},namespaces", widgets.name), proxy.context(MAIN));

    let arrivals = arrivals.lock().clone();
    assert!(arrivals[1] - arrivals[0] >= Duration::from_secs(2));
    rig.wait_for_type(&widgets.name, |state| matches!(state, TypeState::Failing { reason } if reason.contains("500")));
    eventually("the watch has failed several times", || broken_watch.hits() > 3);
    assert_eq!(rig.keys(&widgets).len(), 2);
    broken_watch.remove();
    rig.wait_for_type(&widgets.name, |state| *state == TypeState::Synced);
    let log = rig.log();
    assert_eq!(log.matches("answered 500").count(), 1, "{log}");
    assert!(!log.contains("ERROR") && !log.contains("html"), "{log}");
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn an_offline_cluster_holds_up_no_other_and_catches_up_when_it_returns() {
    let (widgets, proxy) = (Widgets::with("outage", 2), FaultProxy::start(plane()));
    let mut rig = Rig::new(&widgets.name);
    rig.start(&[proxy.context(MAIN), plane().context("other")]);
    rig.wait_until_ready(MAIN);
    assert!(rig.status(MAIN).server_version.unwrap().starts_with("v1."));

    proxy.go_offline();
    rig.wait_until_down(MAIN, "Connection refused");
    let current_at = rig.status(MAIN).current_at.unwrap();
    widgets.create("late");
    widgets.delete("w0");
    eventually("the other cluster follows", || rig.compare("other", &widgets.name, plane().client(), &widgets.path()));
    for _ in 0..4 {
        let earlier = rig.status("other").current_at;
        eventually("time passes, and with it retries", || rig.status("other").current_at > earlier);
    }
    assert_eq!(rig.status("other").state, ClusterState::Ready);
    assert_eq!(rig.keys(&widgets), ["default/w0", "default/w1"]);
    assert_eq!(rig.status(MAIN).current_at, Some(current_at));

    proxy.go_online();
    rig.wait_until_ready(MAIN);
    rig.wait_until_equal(&widgets);
    assert_eq!(proxy.count(is_list), 1);
    let stored = rig.stored();
    let [gap] = stored[0].unwatched.as_slice() else { panic!("{stored:?}") };
    assert!(
        gap.from.as_microsecond() == current_at.as_microsecond() && gap.reason.contains("the connection failed"),
        "{gap:?}"
    );
    assert!(stored[1].unwatched.is_empty());
    let log = rig.log();
    assert_eq!((log.matches("Connection refused").count(), log.matches("main is back").count()), (1, 1), "{log}");
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn lists_keep_to_their_cap_and_requests_to_their_rate() {
    let proxy = FaultProxy::start(plane());
    let mut rig = Rig::new("pods,nodes,services,jobs,deployments");
    (rig.context.limits.concurrent_lists, rig.context.limits.requests_per_second) = (2, 5);
    let held_back = proxy.always(Seen::is_list, Fault::Stall);
    let began = Instant::now();
    rig.start(&[proxy.context(MAIN)]);
    eventually("many requests have gone", || proxy.requests().len() >= 25);
    // Ten go at once, and then five a second.
    assert!(began.elapsed() >= Duration::from_secs(3));
    assert_eq!(held_back.hits(), 2);
    assert_eq!(rig.status(MAIN).state, ClusterState::Loading);
    assert!(proxy.requests().iter().all(|request| request.method == "GET"));
}
