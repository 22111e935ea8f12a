//! One round: each installation and each cluster gets its faults, one on top of another, and then all is mended.

use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use fastrand::Rng;
use jiff::Timestamp;
use portolan_testkit::{Fault, FaultProxy, Portolan, Rule, Seen};
use serde_json::json;

use super::cluster::Cluster;
use super::deck::{ClusterFault, Kind, LinkFault, ServerFault};
use super::installation::Installation;
use super::store::Store;

/// How long a round waits for requests to run into its faults.
const TIME_TO_MEET: Duration = Duration::from_secs(8);
/// How long a fault that strikes at once waits for something to strike.
const TIME_TO_AIM: Duration = Duration::from_secs(2);
/// An installation gets its faults more slowly while this many have not been met.
const MOST_WAITING: usize = 4;

pub(super) struct Outcome {
    pub(super) kind: Kind,
    /// A store's name, or the clusters.
    pub(super) place: &'static str,
    /// Whether anything ran into it.
    pub(super) was_met: bool,
}

/// What it draws never depends on timing, so a seed always gives the same faults.
pub(super) fn play(
    clusters: &mut [Cluster; 2],
    installations: &mut [Installation],
    kinds: &[Kind],
    rng: &mut Rng,
) -> Vec<Outcome> {
    let goes_back = kinds.contains(&Kind::Cluster(ClusterFault::RestoreEtcd));
    installations.iter().flat_map(|each| &each.watchers).for_each(|watcher| watcher.begin_round(goes_back));
    let (mut hands, mut cluster_hands) = (vec![Vec::new(); installations.len()], [Vec::new(), Vec::new()]);
    let mut next_cluster = rng.usize(..2);
    for &kind in kinds {
        if let Kind::Cluster(fault) = kind {
            cluster_hands[next_cluster].push(fault);
            next_cluster = 1 - next_cluster;
        } else {
            let able = hands.iter_mut().zip(&*installations).filter(|(_, installation)| can_have(installation, kind));
            able.map(|(hand, _)| hand).min_by_key(|hand| hand.len()).unwrap().push(kind);
        }
    }

    let staged: Vec<_> = thread::scope(|scope| {
        let mut players = Vec::new();
        for (installation, hand) in installations.iter_mut().zip(hands) {
            let rng = rng.fork();
            players.push(scope.spawn(move || Player::play(installation, &hand, rng)));
        }
        for (cluster, hand) in clusters.iter_mut().zip(cluster_hands) {
            let mut rng = rng.fork();
            let stage =
                move |fault| (Kind::Cluster(fault), "the clusters", Staged::AtOnce(cluster.suffer(fault, &mut rng)));
            players.push(scope.spawn(move || hand.into_iter().map(stage).collect()));
        }
        players.into_iter().flat_map(|player| player.join().unwrap()).collect()
    });
    within(TIME_TO_MEET, || waiting(&staged) == 0);

    for link in installations.iter().flat_map(|each| &each.links) {
        link.clear_rules();
        link.forget_requests();
        // Portolan gives a silent connection a minute or more. Its own deadlines are tested with the sync.
        link.cut();
    }
    staged.into_iter().map(|(kind, place, staged)| Outcome { kind, place, was_met: staged.was_met() }).collect()
}

fn can_have(installation: &Installation, kind: Kind) -> bool {
    match kind {
        Kind::Server(ServerFault::FillDisk) => installation.store.server().is_none(),
        Kind::Server(ServerFault::RestartDatabase) => installation.store.server().is_some(),
        _ => true,
    }
}

/// Whether it came true.
fn within(time: Duration, mut condition: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() > time {
            return false;
        }
        sleep(Duration::from_millis(100));
    }
    true
}

enum Staged {
    /// With whether it was met.
    AtOnce(bool),
    Later(Rule),
}

impl Staged {
    fn was_met(&self) -> bool {
        match self {
            Self::AtOnce(was_met) => *was_met,
            Self::Later(rule) => rule.hits() > 0,
        }
    }
}

fn waiting(staged: &[(Kind, &str, Staged)]) -> usize {
    staged.iter().filter(|(.., staged)| matches!(staged, Staged::Later(rule) if rule.hits() == 0)).count()
}

/// Stages the faults of one installation.
struct Player<'a> {
    installation: &'a mut Installation,
    rng: Rng,
    /// From the start of the round.
    backup: Vec<u8>,
    database_is_down: bool,
}

impl<'a> Player<'a> {
    fn play(installation: &'a mut Installation, hand: &[Kind], rng: Rng) -> Vec<(Kind, &'static str, Staged)> {
        let (Installation { store, servers, .. }, mut staged) = (&*installation, Vec::new());
        let needs_backup = hand.contains(&Kind::Server(ServerFault::RestoreStore));
        let (place, backup) = (store.name(), if needs_backup { store.back_up(&servers[0]) } else { Vec::new() });
        installation.journal.clear();
        let mut player = Self { installation, rng, backup, database_is_down: false };
        for &kind in hand {
            sleep(Duration::from_millis(player.rng.u64(..400)));
            if waiting(&staged) >= MOST_WAITING {
                player.end_outages();
                within(TIME_TO_AIM, || waiting(&staged) < MOST_WAITING);
            }
            player.installation.journal.push(format!("{:.6} FAULT {kind:?}", Timestamp::now()));
            match kind {
                Kind::Link(fault) => staged.push((kind, place, player.spoil_link(fault))),
                Kind::Server(fault) => staged.push((kind, place, Staged::AtOnce(player.strike_server(fault)))),
                Kind::Cluster(_) => unreachable!("a cluster's faults are dealt to it"),
            }
            if player.rng.u8(..3) == 0 {
                player.end_outages();
            }
        }
        player.end_outages();
        staged
    }

    fn spoil_link(&mut self, fault: LinkFault) -> Staged {
        use LinkFault::*;

        let index = self.rng.usize(..2);
        if matches!(fault, Drop | Cut | Silence) && self.installation.links[index].open_watches() == 0 {
            self.end_outages();
        } else if matches!(fault, RefuseHttp2 | CutHttp2) {
            // A server that has been declined HTTP/2 does not offer it again.
            self.kill(0);
        }
        let (link, rng) = (&self.installation.links[index], &mut self.rng);
        let at_once = |strike: fn(&FaultProxy)| {
            let has_watches = within(TIME_TO_AIM, || link.open_watches() > 0);
            strike(link);
            Staged::AtOnce(has_watches)
        };
        Staged::Later(match fault {
            Drop => return at_once(FaultProxy::go_offline),
            Cut => return at_once(FaultProxy::cut),
            Silence => return at_once(|link| _ = link.silence(|_| true)),
            CutMidAnswer => spoil(link, Fault::CutAfter(rng.usize(1..3000)), rng),
            Stall => spoil(link, Fault::Stall, rng),
            StallMidAnswer => spoil(link, Fault::StallAfter(rng.usize(1..3000)), rng),
            Throttle => spoil(link, Fault::Throttle(rng.usize(500..5000)), rng),
            Delay => spoil(link, Fault::Delay(Duration::from_millis(rng.u64(100..1500))), rng),
            Refuse => spoil(link, refusal(rng), rng),
            ErrorPage => spoil(link, error_page(&[200, 302, 403, 413, 502, 504], rng), rng),
            RefuseWatches => {
                let rule = link.times(rng.usize(5..15), Seen::is_watch, error_page(&[400, 403, 405, 501, 502], rng));
                link.cut();
                rule
            }
            RefuseHttp2 => link.times(rng.usize(1..=2), |_| true, Fault::RefuseHttp2),
            CutHttp2 => link.once(|_| true, Fault::CutHttp2After(rng.u64(1..40_000))),
            Expire => expire(link),
        })
    }

    /// Returns whether the fault was met.
    fn strike_server(&mut self, fault: ServerFault) -> bool {
        let (which, delay) =
            (self.rng.usize(..self.installation.servers.len()), Duration::from_micros(self.rng.u64(..4000)));
        // Otherwise there might be nothing to strike.
        self.resume_servers();
        match fault {
            ServerFault::Kill => self.kill(which),
            ServerFault::FillDisk => {
                self.end_outages();
                self.installation.servers[0].limit_file_size(Some(0));
                let metrics = self.installation.servers[0].client().request("GET", "/metrics");
                let is_full = || metrics.try_send().is_ok_and(|it| it.text().contains("portolan_store_writable 0"));
                return within(2 * TIME_TO_AIM, is_full);
            }
            ServerFault::RestartDatabase => {
                self.installation.store.server().unwrap().stop();
                self.database_is_down = true;
            }
            ServerFault::RestoreStore => {
                // Half the time, PostgreSQL's servers stay up, as when it fails over to a standby that lags.
                let backup = self.backup.clone();
                self.replace_store(which == 0, |store, owner| store.restore(owner, &backup));
            }
            ServerFault::KillMigration => {
                return self.replace_store(true, |store, owner| store.kill_migration(owner, delay));
            }
        }
        true
    }

    fn kill(&mut self, server: usize) {
        self.installation.servers[server].kill();
        if server == 0 {
            // A link would otherwise count its watches as open until their next events.
            self.installation.links.iter().for_each(FaultProxy::cut);
        }
    }

    fn replace_store<T>(&mut self, stops_servers: bool, replace: impl FnOnce(&Store, &mut Portolan) -> T) -> T {
        self.installation.watchers.iter().for_each(|watcher| watcher.allow_expiry(None));
        if stops_servers {
            (0..self.installation.servers.len()).for_each(|server| self.kill(server));
        }
        let Installation { store, servers, watchers, .. } = &mut *self.installation;
        let outcome = replace(store, &mut servers[0]);
        watchers.iter().for_each(|watcher| watcher.allow_expiry(Some(Timestamp::now())));
        outcome
    }

    fn resume_servers(&mut self) {
        let Installation { store, servers, .. } = &mut *self.installation;
        if std::mem::take(&mut self.database_is_down) {
            store.server().unwrap().resume();
        }
        let resume = |it: &mut Portolan| if it.is_running() { it.limit_file_size(None) } else { it.restart() };
        servers.iter_mut().for_each(resume);
    }

    fn end_outages(&mut self) {
        self.installation.links.iter().for_each(FaultProxy::go_online);
        self.resume_servers();
    }
}

/// Stages `fault` for a few watches, pages of lists, or requests of any kind, and gives Portolan cause to send those.
fn spoil(link: &FaultProxy, fault: Fault, rng: &mut Rng) -> Rule {
    let (target, times) = (rng.u8(..3), rng.usize(1..=3));
    let matches = move |request: &Seen| [request.is_watch(), request.is_list(), true][usize::from(target)];
    let rule = link.times(times, matches, fault);
    if target == 1 {
        expire(link);
    } else {
        link.cut();
    }
    rule
}

/// For the watches that are open, and the next two.
fn expire(link: &FaultProxy) -> Rule {
    let event = json!({"type": "ERROR", "object": {"kind": "Status", "code": 410, "reason": "Expired"}}).to_string();
    link.inject(|_| true, &event);
    link.times(2, Seen::is_watch, Fault::Inject(event))
}

/// As an API server refuses.
fn refusal(rng: &mut Rng) -> Fault {
    match rng.u8(..4) {
        0 => Fault::respond(429, &[("retry-after", "1")], ""),
        1 => Fault::status(503, "ServiceUnavailable"),
        2 => Fault::status(401, "Unauthorized"),
        _ => Fault::status(500, "InternalError"),
    }
}

/// As a gateway does. One whose session has ended gives its login page, or sends the client there.
fn error_page(statuses: &[u16], rng: &mut Rng) -> Fault {
    let status = *rng.choice(statuses).unwrap();
    let headers = [("content-type", "text/html"), ("location", "/login")];
    let page = "<!DOCTYPE html>\n<html><style>h1 {color: red}</style><h1>The request was not passed on</h1></html>\n";
    Fault::respond(status, &headers[..if status == 302 { 2 } else { 1 }], page)
}
