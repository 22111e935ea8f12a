//! A copy that may be stale is not called ready, and its gaps are recorded.

use std::time::Duration;

use jiff::Timestamp;
use portolan_model::TypeState;
use portolan_store::{GapKind, TypeGap};
use portolan_testkit::{Fault, FaultProxy, Seen, eventually};

use crate::cluster::{Widgets, is_list, is_watch, plane};
use crate::rig::{MAIN, Rig};

fn type_gaps(rig: &Rig) -> Vec<TypeGap> {
    rig.with_syncer(async |_| rig.context.store.extent(Timestamp::UNIX_EPOCH).await).unwrap().type_gaps
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn a_gateway_that_refuses_everything_takes_the_cluster_down_and_leaves_a_gap() {
    let (widgets, proxy) = (Widgets::with("rancher", 1), FaultProxy::start(plane()));
    let rig = Rig::ready(&widgets.name, proxy.context(MAIN));
    // Some gateways leave the version open to all.
    let expired = proxy.always(|request| request.path != "/version", Fault::status(403, "Forbidden"));
    rig.wait_until_down(MAIN, "it refuses everything");
    widgets.delete("w0");
    expired.remove();
    rig.wait_until_ready(MAIN);
    rig.wait_until_equal(&widgets);
    let gaps = rig.stored().remove(0).unwatched;
    assert!(matches!(&gaps[..], [gap] if gap.reason.contains("403")), "{gaps:?}");
    assert_eq!(proxy.count(is_list), 1);
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn a_type_that_a_gateway_forbids_twice_in_a_row_is_soon_watched_again() {
    let (widgets, proxy) = (Widgets::with("firewall", 1), FaultProxy::start(plane()));
    let mut rig = Rig::new(&widgets.name);
    rig.context.limits.rights_interval = Duration::from_secs(3600);
    rig.start(&[proxy.context(MAIN)]);
    rig.wait_until_ready(MAIN);
    let is_everywhere = |request: &Seen| is_watch(request) && !request.path.contains("/namespaces/");
    let page = proxy.times(2, is_everywhere, Fault::respond(403, &[("content-type", "text/html")], "<h1>Blocked</h1>"));
    proxy.cut();
    eventually("both watches are refused, and a third comes", || page.hits() == 2 && proxy.count(is_everywhere) > 3);
    rig.wait_for_type(&widgets.name, |state| *state == TypeState::Synced);
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn a_type_whose_very_first_list_is_forbidden_is_soon_listed_again() {
    let (widgets, proxy) = (Widgets::with("starting", 1), FaultProxy::start(plane()));
    let mut rig = Rig::new(&widgets.name);
    rig.context.limits.rights_interval = Duration::from_secs(3600);
    let refusal = proxy.once(is_list, Fault::respond(403, &[("content-type", "text/html")], "<h1>Blocked</h1>"));
    rig.start(&[proxy.context(MAIN)]);
    rig.wait_for_type(&widgets.name, |state| *state == TypeState::Synced);
    assert_eq!(refusal.hits(), 1);
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn a_gateway_that_agrees_to_http2_and_then_refuses_it_gets_http1() {
    let (widgets, proxy) = (Widgets::with("downgrade", 1), FaultProxy::start(plane()));
    let refusals = proxy.always(|_| true, Fault::RefuseHttp2);
    let rig = Rig::ready(&widgets.name, proxy.context(MAIN));
    widgets.create("late");
    rig.wait_until_equal(&widgets);
    assert_eq!(refusals.hits(), 1);
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn a_recheck_leaves_a_true_copy_alone_and_finds_an_event_that_was_lost() {
    let (widgets, proxy) = (Widgets::with("recheck", 2), FaultProxy::start(plane()));
    proxy.always(
        is_watch,
        Fault::rewrite(|line| if line.contains(r#""name":"lost""#) { "\n" } else { line }.to_owned()),
    );
    let mut rig = Rig::new(&widgets.name);
    rig.context.limits.recheck_interval = Duration::from_millis(100);
    rig.start(&[proxy.context(MAIN)]);
    let is_whole_list = |request: &Seen| is_list(request) && request.header("accept") == Some("application/json");
    let mut round = 0;
    eventually("it is rechecked three times while it changes", || {
        round += 1;
        widgets.create(&format!("busy-{round}"));
        widgets.patch("w0", serde_json::json!({"spec": {"round": round}}));
        if round > 3 {
            widgets.delete(&format!("busy-{}", round - 3));
        }
        proxy.count(|request| is_list(request) && request.parameter("limit").unwrap() != "1") > 3
    });
    assert_eq!(proxy.count(is_whole_list), 1, "{}", rig.log());

    widgets.create("lost");
    eventually("it is found", || {
        round += 1;
        widgets.patch("w0", serde_json::json!({"spec": {"round": round}}));
        rig.history().contains(&"created lost (Relist)".to_owned())
    });
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn a_type_that_leaves_the_selection_is_kept_until_it_is_forgotten() {
    let (widgets, context) = (Widgets::with("narrowed", 2), [plane().context(MAIN)]);
    let both = crate::rig::select(&format!("{},priorityclasses", widgets.name));
    let mut rig = Rig::new("");
    let restart = |rig: &mut Rig, with_widgets: bool| {
        rig.context.selection = if with_widgets { both.clone() } else { crate::rig::select("priorityclasses") };
        rig.start(&context);
        rig.wait_until_ready(MAIN);
        rig.history().into_iter().filter(|line| line.contains(" w")).collect::<Vec<_>>()
    };
    let forget =
        |rig: &Rig, name: &str| rig.with_syncer(async |syncer| syncer.forget_types(MAIN, &[name], false).await);
    restart(&mut rig, true);
    for _ in 0..2 {
        assert_eq!(restart(&mut rig, false).len(), 2);
        assert_eq!((rig.type_status(&widgets.name).unwrap().state, rig.keys(&widgets).len()), (TypeState::Detached, 2));
    }
    widgets.delete("w0");
    assert_eq!(restart(&mut rig, true)[2..], ["deleted w0 (Relist)"]);
    assert!(forget(&rig, "wd").unwrap_err().to_string().contains(r#"no detached type called "wd""#));

    restart(&mut rig, false);
    assert!(forget(&rig, "priorityclasses").is_err());
    forget(&rig, "wd").unwrap();
    assert!(rig.type_status(&widgets.name).is_none() && rig.objects(MAIN, &widgets.name).is_none());
    let gaps: Vec<_> = type_gaps(&rig).into_iter().map(|gap| (gap.kind, gap.until.is_some())).collect();
    assert_eq!(gaps, [(GapKind::Unwatched, true), (GapKind::Removed, true)]);
    assert_eq!(restart(&mut rig, true)[3..], ["deleted w1 (Baseline)", "created w1 (Baseline)"]);
}
