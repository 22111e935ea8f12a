//! The faults, and one round of them.

use std::thread::sleep;
use std::time::{Duration, Instant};

use fastrand::Rng;
use portolan_testkit::{Fault, FaultProxy, Rule, Seen};
use serde_json::json;

use super::rig::{Cluster, Rig};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Drop,
    Cut,
    CutMidAnswer,
    Stall,
    StallMidAnswer,
    Silence,
    Throttle,
    Refuse,
    Expire,
    RestartApiServer,
    RestartDatabase,
    FillDisk,
    Kill,
}

use Kind::*;

/// Faults are dealt from shuffled copies of this, so that even a short run has each kind.
#[rustfmt::skip]
pub(super) const DECK: [Kind; 20] = [
    Drop, Drop, Cut, Cut, CutMidAnswer, CutMidAnswer, Stall, StallMidAnswer, Silence, Throttle, Refuse, Refuse,
    Expire, Expire, RestartApiServer, RestartDatabase, FillDisk, Kill, Kill, Kill,
];

/// How long a round waits for requests to run into its faults.
const TIME_TO_MEET: Duration = Duration::from_secs(8);

pub(super) fn deal(count: usize, rng: &mut Rng) -> Vec<Kind> {
    let shuffled = || {
        let mut deck = DECK;
        rng.shuffle(&mut deck);
        deck
    };
    std::iter::repeat_with(shuffled).flatten().take(count).collect()
}

/// Stages the faults one on top of another, mends everything, and says of each whether anything ran into it.
pub(super) fn play(rig: &mut Rig, kinds: &[Kind], rng: &mut Rng) -> Vec<(Kind, bool)> {
    let mut round = Round { rig, stopped_planes: Vec::new(), database_is_down: false };
    let mut staged = Vec::new();
    for &kind in kinds {
        staged.push((kind, round.stage(kind, rng)));
        sleep(Duration::from_millis(rng.u64(..600)));
        if rng.u8(..4) == 0 {
            round.end_outages();
        }
    }
    round.end_outages();
    let start = Instant::now();
    while staged.iter().any(|(_, staged)| staged.is_waiting()) && start.elapsed() < TIME_TO_MEET {
        sleep(Duration::from_millis(100));
    }
    // Portolan gives a silent connection a minute or more. Its own deadlines are tested with the sync.
    let has_stall = kinds.iter().any(|kind| matches!(kind, Stall | StallMidAnswer | Silence | Throttle));
    for Cluster { proxy, .. } in &round.rig.clusters {
        proxy.clear_rules();
        proxy.forget_requests();
        if has_stall {
            proxy.cut();
        }
    }
    staged.into_iter().map(|(kind, staged)| (kind, staged.was_met())).collect()
}

enum Staged {
    AtOnce { met: bool },
    ForRequests(Rule),
}

impl Staged {
    fn is_waiting(&self) -> bool {
        matches!(self, Self::ForRequests(rule) if rule.hits() == 0)
    }

    fn was_met(&self) -> bool {
        match self {
            Self::AtOnce { met } => *met,
            Self::ForRequests(rule) => rule.hits() > 0,
        }
    }
}

struct Round<'a> {
    rig: &'a mut Rig,
    stopped_planes: Vec<usize>,
    database_is_down: bool,
}

impl Round<'_> {
    /// What it draws never depends on timing, so a seed always gives the same faults.
    fn stage(&mut self, kind: Kind, rng: &mut Rng) -> Staged {
        let Rig { servers, database, clusters } = &mut *self.rig;
        let index = rng.usize(..clusters.len());
        let Cluster { proxy, plane, .. } = &mut clusters[index];
        let mut met = true;
        match kind {
            CutMidAnswer => return spoil(proxy, Fault::CutAfter(rng.usize(1..3000)), rng),
            Stall => return spoil(proxy, Fault::Stall, rng),
            StallMidAnswer => return spoil(proxy, Fault::StallAfter(rng.usize(1..3000)), rng),
            Throttle => return spoil(proxy, Fault::Throttle(rng.usize(500..5000)), rng),
            Refuse => return spoil(proxy, refusal(rng), rng),
            Drop => proxy.go_offline(),
            Cut => proxy.cut(),
            Silence => met = proxy.silence(|_| true) > 0,
            Expire => return Staged::ForRequests(expire(proxy)),
            RestartApiServer => {
                plane.stop();
                self.stopped_planes.push(index);
            }
            RestartDatabase => {
                database.stop();
                self.database_is_down = true;
            }
            FillDisk => {
                if !servers[0].is_running() {
                    servers[0].restart();
                }
                servers[0].limit_file_size(Some(0));
                sleep(Duration::from_secs(1));
                let metrics = servers[0].client().request("GET", "/metrics").try_send();
                met = metrics.is_ok_and(|metrics| metrics.text().contains("portolan_store_writable 0"));
            }
            Kill => {
                let server = &mut servers[rng.usize(..super::rig::SERVERS.len())];
                met = server.is_running();
                server.kill();
            }
        }
        Staged::AtOnce { met }
    }

    fn end_outages(&mut self) {
        let Rig { servers, database, clusters } = &mut *self.rig;
        clusters.iter().for_each(|cluster| cluster.proxy.go_online());
        if std::mem::take(&mut self.database_is_down) {
            database.resume();
        }
        for server in servers {
            if server.is_running() { server.limit_file_size(None) } else { server.restart() }
        }
        self.stopped_planes.drain(..).for_each(|index| clusters[index].plane.restart());
    }
}

/// Stages `fault` for a few watches, pages of lists, or requests of any kind, and gives Portolan cause to send those.
fn spoil(proxy: &FaultProxy, fault: Fault, rng: &mut Rng) -> Staged {
    let (target, times) = (rng.u8(..3), rng.usize(1..=3));
    let matches = move |request: &Seen| [request.is_watch(), request.is_list(), true][usize::from(target)];
    let rule = proxy.times(times, matches, fault);
    if target == 1 {
        expire(proxy);
    } else {
        proxy.cut();
    }
    Staged::ForRequests(rule)
}

/// For the watches that are open, and the next two.
fn expire(proxy: &FaultProxy) -> Rule {
    let event = json!({"type": "ERROR", "object": {"kind": "Status", "code": 410, "reason": "Expired"}}).to_string();
    proxy.inject(|_| true, &event);
    proxy.times(2, Seen::is_watch, Fault::Inject(event))
}

fn refusal(rng: &mut Rng) -> Fault {
    match rng.u8(..5) {
        0 => Fault::respond(429, &[("retry-after", "1")], ""),
        1 => Fault::respond(502, &[("content-type", "text/html")], "<h1>Bad Gateway</h1>"),
        2 => Fault::status(503, "ServiceUnavailable"),
        3 => Fault::status(401, "Unauthorized"),
        _ => Fault::status(500, "InternalError"),
    }
}
