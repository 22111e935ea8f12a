//! An hour of changes and readers, after which nothing should have grown.

use std::{
    fs, thread,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use fastrand::Rng;
use portolan_testkit::Portolan;

use super::{searches::time_searches, sync::wait_until};
use crate::{
    Alone,
    fleet::{CLUSTERS, Population, text, type_names},
    replay::{Replay, StandardCluster},
    report::{Target, median, rounded},
    servers::has_counts,
    usage,
};

const CHANGES_A_SECOND: u32 = 300;
const MINUTES: usize = 60;
/// The log grows until its oldest entries expire, which is after 15 minutes at the soonest.
const SETTLED_AFTER: usize = 20;
const COMPARED_MINUTES: usize = 5;

pub(super) fn an_hour(Alone { binary, apps, report, .. }: &mut Alone) -> Result<()> {
    let source = StandardCluster::record(*apps)?;
    let replay = Replay::start(&source.recording, CLUSTERS)?;
    // A replayed list has none of the changes, so a recheck would take the cluster for a restored one.
    let flags = ["--resources", &type_names(), "--history-age=15m", "--recheck-interval=24h"];
    let server = replay.portolan(binary).args(flags).start();
    let has_all = || Ok(has_counts(&server, &source.counts(&replay)));
    wait_until("Portolan has every object", has_all)?;
    let start = Instant::now();
    let sample = |minute: usize| -> Result<[f64; 3]> {
        read_as_users_do(&server, &source, minute)?;
        thread::sleep(Duration::from_mins(minute as u64).saturating_sub(start.elapsed()));
        let sample = [usage::resident_mb(&[server.pid()])?, usage::open_files(server.pid())?, disk_mb(&server)?];
        eprintln!(
            "Minute {minute}: {:.0} MB resident, {} open files, {:.0} MB on disk",
            sample[0], sample[1], sample[2]
        );
        Ok(sample)
    };
    let samples = replay.during_changes(CHANGES_A_SECOND, || (1..=MINUTES).map(sample).collect::<Result<Vec<_>>>())?;
    wait_until("every change is in", has_all)?;

    for (index, name) in ["memory in MB", "open files", "disk in MB"].into_iter().enumerate() {
        let [early, late] = [SETTLED_AFTER, MINUTES - COMPARED_MINUTES].map(|from| {
            median(&samples[from..][..COMPARED_MINUTES].iter().map(|sample| sample[index]).collect::<Vec<_>>())
        });
        let title = format!("An hour of churn, growth of {name} ({} to {})", rounded(early), rounded(late));
        report.add(&title, "%", &[(late / early - 1.0) * 100.0], Target::AtMost(5.0));
    }
    Ok(())
}

/// Searches, history, the graph, and watches that are dropped while events flow.
fn read_as_users_do(server: &Portolan, source: &StandardCluster, minute: usize) -> Result<()> {
    let population = Population { pods: &source.pods, clusters: CLUSTERS };
    time_searches(&[("Portolan", server.client())], population, Rng::with_seed(minute as u64), Duration::ZERO)?;
    let pod = &source.pods[minute % source.pods.len()];
    let (namespace, name) = (text(pod, "/metadata/namespace"), text(pod, "/metadata/name"));
    for command in [&["changes", "--since=1m"][..], &["related", &format!("pod/{name}")]] {
        let mut client = server.command();
        let output = client.args(command).args(["--cluster=c0", "-n", namespace, "--data-dir"]).arg(server.data_dir());
        let output = output.output()?;
        ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    }
    for _ in 0..10 {
        let mut watch = server.fleet().request("GET", "/api/v1/pods?watch=true&labelSelector=change").stream();
        ensure!(watch.status == 200 && watch.line().is_some(), "a watch gave no event");
    }
    Ok(())
}

fn disk_mb(server: &Portolan) -> Result<f64> {
    fs::read_dir(server.data_dir())?.map(|file| Ok(file?.metadata()?.len() as f64 / 1e6)).sum()
}
