//! Real clusters change while everything between them and a client fails. `docs/reliability.md` has the method.

mod churn;
mod cluster;
mod contents;
mod deck;
mod derived;
mod installation;
mod round;
mod store;
mod watcher;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{env, thread};

use fastrand::Rng;
use portolan_testkit::eventually;

use cluster::Cluster;
use contents::Contents;
use deck::{KINDS, Kind};
use installation::Installation;
use round::Outcome;

/// For each installation.
const FAULTS_IN_A_ROUND: usize = 30;
/// One fault can hide another, so a kind that nothing ran into is staged again.
const SPARE_ROUNDS: usize = 3;

/// How many faults were staged, and how many of them were met.
#[derive(Default)]
struct Tally {
    by_kind: BTreeMap<Kind, [usize; 2]>,
    by_place: BTreeMap<&'static str, [usize; 2]>,
}

impl Tally {
    fn add(&mut self, Outcome { kind, place, was_met }: Outcome) {
        for [staged, met] in [self.by_kind.entry(kind).or_default(), self.by_place.entry(place).or_default()] {
            (*staged, *met) = (*staged + 1, *met + usize::from(was_met));
        }
    }

    fn total(&self) -> [usize; 2] {
        [0, 1].map(|column| self.by_kind.values().map(|counts| counts[column]).sum())
    }

    fn print(&self) {
        self.by_kind.iter().for_each(|(kind, [staged, met])| println!("{kind:?}: {staged} staged, {met} met"));
        self.by_place.iter().for_each(|(place, [staged, met])| println!("On {place}: {staged} staged, {met} met"));
    }

    fn never_met(&self) -> Vec<Kind> {
        self.by_kind.iter().filter(|(_, [_, met])| *met == 0).map(|(kind, _)| *kind).collect()
    }
}

fn setting(name: &str) -> Option<usize> {
    env::var(name).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

/// Ends the other threads, also when a check fails.
struct Ending<'a>(&'a AtomicBool);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Waits until every installation is right, and gives the ids of the open findings. Nothing may be changing.
fn check(clusters: &[Cluster; 2], installations: &[Installation]) -> BTreeSet<String> {
    let read = |it: &Cluster| eventually("the cluster answers", || contents::read(it.plane.client(), Some(it.name)));
    let truth = Contents::from_iter(clusters.iter().flat_map(read));
    let fresh = installation::syncing(&clusters.each_ref().map(|it| it.plane.context(it.name))).start();
    eventually("a new server is synced", || contents::compare(&contents::read(&fresh.fleet(), None)?, &truth));
    let mut unproven = installations.iter().peekable();
    eventually("every copy equals the clusters, and gives a new server's findings and metrics", || {
        while let Some(installation) = unproven.peek() {
            installation.compare(&truth, &fresh).map_err(|error| format!("{error}\n{}", installation.report()))?;
            unproven.next();
        }
        Ok::<_, String>(())
    });
    derived::open_findings(&fresh)
}

#[test]
#[ignore = "needs control planes and a database server"]
fn objects_findings_and_metrics_are_right_after_any_round_of_faults() {
    let mut rng = Rng::with_seed(setting("PORTOLAN_SEED").unwrap_or(1) as u64);
    let kinds = deck::deal(setting("PORTOLAN_FAULTS").unwrap_or(KINDS.len()), &mut rng);
    let starting = cluster::NAMES
        .map(|name| (name, rng.fork()))
        .map(|(name, rng)| thread::spawn(move || Cluster::start(name, rng)));
    // The second of each six is on PostgreSQL.
    let stores =
        (0..setting("PORTOLAN_INSTALLATIONS").unwrap_or(2).max(2)).map(|index| store::Store::new(index % 6 == 1));
    let (stores, mut clusters) = (Vec::from_iter(stores), starting.map(|starting| starting.join().unwrap()));
    let mut installations = Vec::from_iter(stores.into_iter().map(|store| Installation::start(store, &clusters)));
    let churns = clusters.each_ref().map(|cluster| cluster.churn.clone());
    let watchers = Vec::from_iter(installations.iter().flat_map(|each| each.watchers.clone()));
    let (is_over, began, mut tally) = (AtomicBool::new(false), Instant::now(), Tally::default());
    let (mut slowest, mut opened, mut closed) = (Duration::ZERO, 0, 0);

    thread::scope(|scope| {
        let _ending = Ending(&is_over);
        watchers.iter().for_each(|watcher| _ = scope.spawn(|| watcher.run(&is_over)));
        let mut open = check(&clusters, &installations);
        churns.iter().for_each(|churn| _ = scope.spawn(|| churn.run(&is_over)));
        let mut dealt = kinds.chunks(FAULTS_IN_A_ROUND * installations.len());
        for round in 0..dealt.len() + SPARE_ROUNDS {
            let kinds = dealt.next().map_or_else(|| tally.never_met(), <[Kind]>::to_vec);
            if kinds.is_empty() {
                break;
            }
            round::play(&mut clusters, &mut installations, &kinds, &mut rng).into_iter().for_each(|it| tally.add(it));
            let (_pauses, start) = (churns.each_ref().map(|churn| churn.pause()), Instant::now());
            let before = std::mem::replace(&mut open, check(&clusters, &installations));
            (opened, closed) = (opened + open.difference(&before).count(), closed + before.difference(&open).count());
            slowest = slowest.max(start.elapsed());
            let ([staged, met], recovery) = (tally.total(), start.elapsed());
            println!("round {round} was right in {recovery:.1?}: {met} of {staged} met after {:.0?}", began.elapsed());
            // A long run may be stopped before its end.
            if round % 10 == 9 {
                tally.print();
            }
        }
    });

    let ([staged, met], writes) = (tally.total(), churns.iter().map(|churn| churn.writes()).sum::<usize>());
    let events: Vec<_> = watchers.iter().map(|watcher| watcher.events()).collect();
    tally.print();
    println!("{writes} writes; {opened} findings opened and {closed} closed; the watchers got {events:?} events");
    println!("the slowest recovery took {slowest:.1?}");
    assert_eq!(tally.never_met(), [], "nothing ran into these faults, so the run says nothing about them");
    assert!(2 * met > staged, "nothing ran into most of the faults");
    assert!(opened > 0 && closed > 0 && events.iter().all(|&count| count > 0), "too little has changed");
}
