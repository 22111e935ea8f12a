//! Large fleets of replayed clusters.

use std::{
    path::Path,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use fastrand::Rng;
use portolan_testkit::{DatabaseServer, Engine, Portolan};
use serde_json::Value;

use super::{
    asking::{Question, Timings},
    dashboard, findings,
    searches::{ANY_KIND, ROUNDS, SEARCHES, time_new_fields, time_searches},
    sync::wait_until,
};
use crate::{
    Alone,
    fleet::{CLUSTERS, Population, text, type_names},
    replay::{Labelled, Replay, StandardCluster},
    report::{Report, Target, geometric_mean, median},
    servers::has_counts,
    usage,
};

const CHANGES_A_SECOND: u32 = 10_000;
const CHANGING_FOR: Duration = Duration::from_secs(30);
/// These test every Pod. The others are answered from bitmaps and sorted lists.
const SCANS: [&str; 2] = ["field", "fuzzy name"];
const AS_A_SCAN: Target = Target::AtMost(12.0);
const JOB: Target = Target::AtMost(100.0);
const MEMORY: Target = Target::AtMost(600.0);

/// A fleet of one size, synced.
pub(super) struct Synced<'a> {
    pub(super) server: Portolan,
    pub(super) replay: Replay,
    source: &'a StandardCluster,
    clusters: usize,
    pub(super) sync_cpu: f64,
    pub(super) sync_time: f64,
}

pub(super) fn against_a_tenth(Alone { binary, apps, report, .. }: &mut Alone) -> Result<()> {
    let source = StandardCluster::record(*apps)?;
    let (small, mut large) =
        (Synced::start(binary, &source, CLUSTERS, &[])?, Synced::start(binary, &source, 10 * CLUSTERS, &[])?);
    let title = format!("**{} objects.** First sync, CPU time", large.objects());
    compare(report, &title, "s", [large.sync_cpu, small.sync_cpu], AS_A_SCAN);
    report.add("First sync, wall time", "s", &[large.sync_time], Target::None);
    report.add("First sync, peak memory", "MB", &[usage::peak_mb(&[large.server.pid()])?], MEMORY);
    report.add("Size of the database", "MB", &[large.stored_megabytes()?], Target::AtMost(700.0));

    let [few, many] = [small.searches(1)?, large.searches(1)?];
    drop(small);
    for ((name, _), (few, many)) in SEARCHES.iter().zip(few.iter().zip(&many)) {
        let target = if SCANS.contains(name) { AS_A_SCAN } else { Target::AtMost(2.0) };
        compare(report, &format!("Search: {name}"), "ms", [many.medians()[0], few.medians()[0]], target);
    }
    report.add("First search on a field path", "ms", &[large.new_fields()?], Target::Gain(5.0));
    report.add("Text search of all objects", "ms", &[large.text_search()?], Target::Gain(50.0));
    let twentieth = (large.sync_time * 5.0).round() / 100.0;
    report.add("Restart until ready", "s", &[large.restart()?], Target::AtMost(twentieth));
    large.absorb_changes(report)?;
    let without_findings = large.cpu_of_changes()?;
    large.check_references(report)?;
    findings::at_a_million(&large.server, report)?;
    let more = 100.0 * (large.cpu_of_changes()? / without_findings - 1.0);
    report.add("– the CPU time that keeping them up adds to changes", "%", &[more], findings::A_TENTH);
    large.do_jobs(report)?;
    dashboard::at_a_million(&large.server, &source.pods, report)
}

pub(super) fn ten_million(Alone { binary, apps, report, .. }: &mut Alone) -> Result<()> {
    let source = StandardCluster::record(*apps)?;
    let mut fleet = Synced::start(binary, &source, 100 * CLUSTERS, &[])?;
    fleet.add_first_sync(report, "SQLite")?;
    report.add("– peak memory", "MB", &[usage::peak_mb(&[fleet.server.pid()])?], Target::AtMost(6000.0));
    report.add("– size of the database", "MB", &[fleet.stored_megabytes()?], Target::None);
    report.add("– text search of all objects", "ms", &[fleet.text_search()?], Target::None);
    report.add("– restart until ready", "s", &[fleet.restart()?], Target::None);
    Ok(())
}

pub(super) fn on_postgres(alone: &mut Alone) -> Result<()> {
    let size = "VACUUM ANALYZE; SELECT pg_database_size(current_database())";
    with_the_sql_engine(alone, "PostgreSQL", &DatabaseServer::start(Engine::Postgres, &["--shared_buffers=8GB"]), size)
}

pub(super) fn on_mysql(alone: &mut Alone) -> Result<()> {
    let flags = ["--innodb-buffer-pool-size=8G", "--innodb-redo-log-capacity=2G", "--skip-log-bin"];
    let size = "ANALYZE TABLE resources, changes;
                SELECT sum(data_length + index_length) FROM information_schema.tables WHERE table_schema = database()";
    with_the_sql_engine(alone, "MySQL", &DatabaseServer::start(Engine::MySql, &flags), size)
}

/// `size` gathers the planner's statistics, and then selects the database's bytes.
fn with_the_sql_engine(alone: &mut Alone, name: &str, database: &DatabaseServer, size: &str) -> Result<()> {
    let (source, url, report) = (StandardCluster::record(alone.apps)?, database.create_database(), &mut *alone.report);
    let flags = ["--search-engine=sql", "--storage", &format!("{url}?sslmode=disable")];
    let fleet = Synced::start(alone.binary, &source, 10 * CLUSTERS, &flags)?;
    let database_cpu = usage::cpu_seconds(&[database.pid()])?;
    let bytes: f64 = size.split(';').map(|each| database.run(&url, each)).last().unwrap_or_default().parse()?;
    fleet.add_first_sync(report, &format!("{name} with the SQL engine"))?;
    report.add("– the database's CPU time in the first sync", "s", &[database_cpu], Target::None);
    report.add("– size of the database", "MB", &[bytes / 1e6], Target::None);
    report.add("– peak memory", "MB", &[usage::peak_mb(&[fleet.server.pid()])?], Target::None);
    Ok(())
}

/// Clusters are checked on even when nothing changes, so a thousand of them never let it be quiet.
fn wait_until_idle(server: &Portolan, clusters: usize) -> Result<()> {
    usage::wait_until_below(&[server.pid()], usage::QUIET * (clusters as f64 / 200.0).max(1.0))
}

/// The figure of the larger fleet, and how many times that of the smaller it is.
fn compare(report: &mut Report, title: &str, unit: &str, [large, small]: [f64; 2], target: Target) {
    report.add(title, unit, &[large], Target::None);
    report.add("– against a tenth of the objects", "times", &[large / small], target);
}

impl<'a> Synced<'a> {
    pub(super) fn start(binary: &Path, source: &'a StandardCluster, clusters: usize, flags: &[&str]) -> Result<Self> {
        let (replay, start) = (Replay::start(&source.recording, clusters)?, Instant::now());
        let server = replay.portolan(binary).args(["--resources", &type_names()]).args(flags).start();
        wait_until("every cluster is synced", || Ok(server.log().matches(" is synced after ").count() >= clusters))?;
        let sync_time = start.elapsed().as_secs_f64();
        wait_until_idle(&server, clusters)?;
        let sync_cpu = usage::cpu_seconds(&[server.pid()])?;
        ensure!(has_counts(&server, &source.counts(&replay)), "it calls the clusters synced, but lacks objects");
        Ok(Self { server, replay, source, clusters, sync_cpu, sync_time })
    }

    fn objects(&self) -> usize {
        self.source.counts(&self.replay).iter().map(|(_, count)| count).sum()
    }

    pub(super) fn stored_megabytes(&self) -> Result<f64> {
        Ok(self.server.data_dir().join("portolan.db").metadata()?.len() as f64 / 1e6)
    }

    fn add_first_sync(&self, report: &mut Report, store: &str) -> Result<()> {
        let title = format!("**{} objects on {store}.** First sync, CPU time", self.objects());
        report.add(&title, "s", &[self.sync_cpu], Target::None);
        report.add("– wall time", "s", &[self.sync_time], Target::None);
        for ((name, _), timings) in SEARCHES.iter().zip(self.searches(1)?) {
            report.add(&format!("– search: {name}"), "ms", &timings.medians(), Target::None);
        }
        Ok(())
    }

    fn searches(&self, seed: u64) -> Result<Vec<Timings>> {
        let population = Population { pods: &self.source.pods, clusters: self.clusters };
        time_searches(&[("Portolan", self.server.client())], population, Rng::with_seed(seed), Duration::ZERO)
    }

    fn new_fields(&self) -> Result<f64> {
        // A replayed Pod's digests are not the source's.
        let pods = self.server.fleet().get("/clusters/c0/api/v1/pods?limit=500").ok().json();
        let pods = pods["items"].as_array().map_or(&[][..], Vec::as_slice);
        Ok(time_new_fields(&[("Portolan", self.server.client())], pods)?.medians()[0])
    }

    fn text_search(&self) -> Result<f64> {
        let mut timings = Timings::default();
        for pod in self.source.pods.iter().step_by(self.source.pods.len() / 5) {
            let question = Question::new(ANY_KIND).with("groups", "*").with("limit", 100);
            let question = question.with("text", text(pod, "/metadata/labels/pod-template-hash"));
            timings.ask_through(&[("Portolan", self.server.client())], &question)?;
        }
        Ok(timings.medians()[0])
    }

    fn restart(&mut self) -> Result<f64> {
        self.server.stop();
        let (lists, start) = (self.replay.lists(), Instant::now());
        self.server.restart();
        let seconds = start.elapsed().as_secs_f64();
        ensure!(has_counts(&self.server, &self.source.counts(&self.replay)), "it is ready, but lacks objects");
        wait_until_idle(&self.server, self.clusters)?;
        ensure!(self.replay.lists() == lists, "it listed again after a restart");
        Ok(seconds)
    }

    fn absorb_changes(&self, report: &mut Report) -> Result<()> {
        // This makes the field search's columns, which every change must then keep current.
        self.searches(2)?;
        let (pids, start) = ([self.server.pid()], Instant::now());
        let (means, delays) = self.replay.during_changes(CHANGES_A_SECOND, || {
            thread::scope(|scope| {
                let delays = scope.spawn(|| self.delays(start));
                let rounds = (3..).take_while(|_| start.elapsed() < CHANGING_FOR).map(|seed| {
                    let medians: Vec<_> = self.searches(seed)?.iter().map(|each| each.medians()[0]).collect();
                    Ok(geometric_mean(&medians))
                });
                (rounds.collect::<Result<Vec<_>>>(), delays.join().expect("the server answers"))
            })
        });
        let (means, delays) = (means?, delays?);
        wait_until("every change is in", || Ok(has_counts(&self.server, &self.source.counts(&self.replay))))?;
        let title = format!("**{CHANGES_A_SECOND} changes a second**, until one is searchable: longest");
        report.add(&title, "ms", &[delays.iter().copied().fold(0.0, f64::max)], Target::AtMost(1000.0));
        report.add("– median", "ms", &[median(&delays)], Target::None);
        report.add("– the twelve searches meanwhile, geometric mean", "ms", &[median(&means)], Target::None);
        report.add("– peak memory since the restart", "MB", &[usage::peak_mb(&pids)?], MEMORY);
        Ok(())
    }

    /// In seconds, with nobody asking anything.
    fn cpu_of_changes(&self) -> Result<f64> {
        let pids = [self.server.pid()];
        wait_until_idle(&self.server, self.clusters)?;
        let before = usage::cpu_seconds(&pids)?;
        self.replay.during_changes(CHANGES_A_SECOND / 2, || thread::sleep(CHANGING_FOR / 3));
        wait_until_idle(&self.server, self.clusters)?;
        Ok(usage::cpu_seconds(&pids)? - before)
    }

    /// It needs every cluster's graph.
    fn check_references(&self, report: &mut Report) -> Result<()> {
        let first = ("**The fleet's broken references**, building every graph", Target::Gain(5.0));
        for (title, target) in [first, ("– again", Target::None)] {
            let start = Instant::now();
            self.server.client().get("/apis/query.portolan.dev/v1alpha1/unresolvedreferences?limit=5").ok();
            report.add(title, "s", &[start.elapsed().as_secs_f64()], target);
        }
        report.add("– memory afterwards", "MB", &[usage::resident_mb(&[self.server.pid()])?], Target::None);
        Ok(())
    }

    /// Each is asked with other values every time. The first time makes its columns, which takes memory, so these
    /// come last.
    fn do_jobs(&self, report: &mut Report) -> Result<()> {
        type Job = fn(Question, &Value, usize) -> Question;
        let jobs: [(&str, &str, Job); 3] = [
            ("Where one image runs", "images", |ask, pod, _| ask.with("images", text(pod, "/spec/containers/0/image"))),
            ("Capacity of the whole fleet, by a label of namespaces", "capacities", |ask, _, round| {
                let by = "namespace-label:kubernetes.io/metadata.name";
                ask.with("by", if round % 2 == 0 { by.into() } else { format!("cluster,{by}") })
            }),
            ("What has an IP address", "addresses", |ask, pod, _| ask.with("address", text(pod, "/status/podIP"))),
        ];
        let pods = self.source.pods.iter().step_by((self.source.pods.len() / ROUNDS).max(1));
        for (title, route, job) in jobs {
            let (mut timings, mut first) = (Timings::default(), Vec::new());
            for (round, pod) in pods.clone().enumerate() {
                let question = job(Question::new(format!("/apis/query.portolan.dev/v1alpha1/{route}")), pod, round);
                timings.ask_through(&[("Portolan", self.server.client())], &question)?;
                if round == 0 {
                    first = timings.medians();
                    timings.reset();
                }
            }
            report.add(&format!("**{title}** ({} rows)", timings.median_items()), "ms", &timings.medians(), JOB);
            report.add("– the first time", "ms", &first, Target::None);
        }
        report.add("– memory afterwards", "MB", &[usage::resident_mb(&[self.server.pid()])?], Target::None);
        Ok(())
    }

    /// In milliseconds, for a sample of the changes. A server that falls behind shows ever longer ones.
    fn delays(&self, start: Instant) -> Result<Vec<f64>> {
        let mut delays = Vec::new();
        while start.elapsed() < CHANGING_FOR {
            thread::sleep(Duration::from_millis(100));
            let Some(Labelled { cluster, change, at }) = self.replay.latest_label() else { continue };
            let path = format!("/clusters/c{cluster}/api/v1/pods?labelSelector=change%3D{change}&onlyMetadata=true");
            while self.server.fleet().get(&path).ok().json()["items"][0].is_null() {
                ensure!(at.elapsed() < Duration::from_secs(60), "a change is not there after a minute");
                thread::sleep(Duration::from_millis(2));
            }
            delays.push(at.elapsed().as_secs_f64() * 1000.0);
        }
        Ok(delays)
    }
}
