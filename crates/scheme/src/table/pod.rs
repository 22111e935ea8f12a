//! The Pod table, whose Status column sums up the state of every container.
//!
//! Large lists of Pods are the common case, so each level is read once, and only if it is needed.

use std::borrow::Cow;

use jiff::Timestamp;
use portolan_model::Json;

use super::Layout;
use super::column::{AGE, NAME, string};
use super::read::{condition_holds, flag, int, is, of_type};
use super::row::{NONE, Parts, Row};
use super::time::{Elapsed, timestamp};

pub(super) static PODS: Layout = Layout {
    columns: &[
        NAME,
        string("Ready", "Containers that are ready, of those that keep running."),
        string("Status", "The state of the Pod and its containers, in a word."),
        string("Restarts", "How often its containers restarted, and when they last did."),
        AGE,
        string("IP", "The Pod's first address.").wide(),
        string("Node", "The Node that it is bound to.").wide(),
        string("Nominated Node", "The Node where room is being made for it.").wide(),
        string("Readiness Gates", "Extra readiness conditions that hold, of those it names.").wide(),
    ],
    cells,
};

fn cells(pod: &Parts<'_>, row: &mut Row<'_>) {
    let [containers, init_containers, node, gates] =
        pod.spec.pick(["containers", "initContainers", "nodeName", "readinessGates"]);
    let [phase, pod_reason, conditions, init_statuses, statuses, address, addresses, nominated] = pod.status.pick([
        "phase",
        "reason",
        "conditions",
        "initContainerStatuses",
        "containerStatuses",
        "podIP",
        "podIPs",
        "nominatedNodeName",
    ]);
    let (phase, pod_reason) = (phase.str_or_empty(), pod_reason.str_or_empty());
    let init_containers = InitContainers::of(init_containers);

    let mut summary = Summary::default();
    summary.add_init_containers(&init_containers, init_statuses);
    if summary.reason.is_none() || condition_holds(conditions, "Initialized") {
        summary.add_containers(statuses);
    }
    let reason: &str = match &summary.reason {
        Some(reason) => reason,
        None if is_gated(conditions) => "SchedulingGated",
        None if pod_reason.is_empty() => &phase,
        None => &pod_reason,
    };
    let status = match reason {
        _ if pod.deleting && pod_reason == "NodeLost" => "Unknown",
        _ if pod.deleting && phase != "Succeeded" && phase != "Failed" => "Terminating",
        // One container has completed, but the Pod has not.
        "Completed" if summary.any_running && condition_holds(conditions, "Ready") => "Running",
        "Completed" if summary.any_running => "NotReady",
        reason => reason,
    };

    row.field(pod.name).ratio(summary.ready, containers.elements().count() + init_containers.sidecars.len());
    row.text(status);
    let Restarts { count, last } = summary.restarts;
    match row.now.filter(|_| count != 0 && last.is_some()) {
        Some(now) => row.json(format_args!("\"{count} ({} ago)\"", Elapsed::between(last, now))),
        None => row.json(format_args!("\"{count}\"")),
    };
    row.age(pod.created);
    row.field_or(addresses.elements().next().map_or(address, |first| first.get("ip")), NONE);
    row.field_or(node, NONE).field_or(nominated, NONE);
    let is_open = |gate: &Json<'_>| condition_holds(conditions, &gate.get("conditionType").str_or_empty());
    match gates.elements().count() {
        0 => row.text(NONE),
        count => row.ratio(gates.elements().filter(is_open).count(), count),
    };
}

fn is_gated(conditions: Json<'_>) -> bool {
    is(of_type(conditions, "PodScheduled").get("reason"), "SchedulingGated")
}

#[derive(Default)]
struct InitContainers<'a> {
    count: usize,
    /// The names of those that keep running beside the main containers.
    sidecars: Vec<Cow<'a, str>>,
}

impl<'a> InitContainers<'a> {
    fn of(list: Json<'a>) -> Self {
        let mut found = Self::default();
        for container in list.elements() {
            let [name, restart_policy] = container.pick(["name", "restartPolicy"]);
            found.count += 1;
            found.sidecars.extend(is(restart_policy, "Always").then(|| name.str_or_empty()));
        }
        found
    }
}

#[derive(Default, Clone, Copy)]
struct Restarts {
    count: i64,
    last: Option<Timestamp>,
}

impl Restarts {
    fn add(&mut self, count: Json<'_>, last_state: Json<'_>) {
        self.count = self.count.saturating_add(int(count));
        self.last = self.last.max(timestamp(last_state.get("terminated").get("finishedAt")));
    }
}

/// What the containers' statuses add up to.
#[derive(Default)]
struct Summary<'a> {
    /// Replaces the Pod's own phase and reason.
    reason: Option<Cow<'a, str>>,
    ready: usize,
    /// Whether a main container is running and ready.
    any_running: bool,
    restarts: Restarts,
    sidecar_restarts: Restarts,
}

impl<'a> Summary<'a> {
    /// Sets the reason from the first init container that holds up the Pod, if one does.
    fn add_init_containers(&mut self, declared: &InitContainers<'_>, statuses: Json<'a>) {
        for (index, status) in statuses.elements().enumerate() {
            let [name, state, last_state, ready, started, restart_count] =
                status.pick(["name", "state", "lastState", "ready", "started", "restartCount"]);
            let [waiting, terminated] = state.pick(["waiting", "terminated"]);
            let is_sidecar = declared.sidecars.contains(&name.str_or_empty());
            self.restarts.add(restart_count, last_state);
            if is_sidecar {
                self.sidecar_restarts.add(restart_count, last_state);
            }
            let reason = match (Exit::of(terminated), waiting.get("reason").str_or_empty()) {
                (Some(Exit { failed: false, .. }), _) => continue,
                _ if is_sidecar && flag(started) => {
                    self.ready += usize::from(flag(ready));
                    continue;
                }
                (Some(exit), _) => format!("Init:{}", exit.reason),
                (None, reason) if !reason.is_empty() && reason != "PodInitializing" => format!("Init:{reason}"),
                (None, _) => format!("Init:{index}/{}", declared.count),
            };
            self.reason = Some(reason.into());
            return;
        }
    }

    /// Sets the reason from the first main container that is waiting or has ended, if one is or has.
    fn add_containers(&mut self, statuses: Json<'a>) {
        // Init containers that have done their work no longer count.
        self.restarts = self.sidecar_restarts;
        let mut first_reason = None;
        for status in statuses.elements() {
            let [state, last_state, ready, restart_count] =
                status.pick(["state", "lastState", "ready", "restartCount"]);
            let [waiting, terminated, running] = state.pick(["waiting", "terminated", "running"]);
            self.restarts.add(restart_count, last_state);
            let waiting_reason = waiting.get("reason").str_or_empty();
            if !waiting_reason.is_empty() {
                first_reason.get_or_insert(waiting_reason);
            } else if let Some(exit) = Exit::of(terminated) {
                first_reason.get_or_insert(exit.reason);
            } else if flag(ready) && !running.is_null() {
                self.any_running = true;
                self.ready += 1;
            }
        }
        self.reason = first_reason.or(self.reason.take());
    }
}

/// How a container ended.
struct Exit<'a> {
    reason: Cow<'a, str>,
    failed: bool,
}

impl<'a> Exit<'a> {
    fn of(terminated: Json<'a>) -> Option<Self> {
        if terminated.is_null() {
            return None;
        }
        let [reason, signal, code] = terminated.pick(["reason", "signal", "exitCode"]);
        let reason = match (reason.str_or_empty(), int(signal)) {
            (reason, _) if !reason.is_empty() => reason,
            (_, 0) => format!("ExitCode:{}", int(code)).into(),
            (_, signal) => format!("Signal:{signal}").into(),
        };
        Some(Self { reason, failed: int(code) != 0 })
    }
}
