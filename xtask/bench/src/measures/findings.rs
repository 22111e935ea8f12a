//! All findings of a fleet, what keeping them costs, and how soon a fault is one.

use std::{
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use portolan_testkit::{Client, Portolan};
use serde_json::json;

use super::{
    asking::{Question, Timings},
    searches::ROUNDS,
};
use crate::{
    Bench,
    fleet::text,
    report::{Report, Target},
    usage,
};

const FINDINGS: &str = "/apis/query.portolan.dev/v1alpha1/findings";
/// The server gives freed memory back every ten seconds.
const SETTLING: Duration = Duration::from_secs(25);
const FAULTS: usize = 10;
pub(super) const A_TENTH: Target = Target::AtMost(10.0);

/// Run it without `graph`, or the graphs are there already and are not counted.
pub(super) fn of_the_standard_fleet(bench: &mut Bench) -> Result<()> {
    let (client, pids, rest) = (bench.servers[0].client(), bench.servers[0].program(), SETTLING.min(bench.rest));
    let settled_mb = || {
        thread::sleep(rest);
        usage::resident_mb(&pids)
    };
    let (memory, cpu) = (settled_mb()?, usage::cpu_seconds(&pids)?);
    Timings::default().ask_through(&[("Portolan", client)], &Question::new(FINDINGS))?;
    let first_cpu = usage::cpu_seconds(&pids)? - cpu;
    bench.report.add(
        "**Findings.** The first answer's CPU time, against all until then",
        "%",
        &[100.0 * first_cpu / cpu],
        A_TENTH,
    );
    bench.report.add("– memory that stays", "%", &[100.0 * (settled_mb()? / memory - 1.0).max(0.0)], A_TENTH);
    time_all(client, &mut bench.report, 100.0)?;

    let longest = (0..FAULTS)
        .map(|number| delay_of_a_fault(bench, number))
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .fold(0.0, f64::max);
    bench.report.add("– from a fault until a watch tells of it: longest", "ms", &[longest], Target::AtMost(2000.0));
    Ok(())
}

pub(super) fn at_a_million(server: &Portolan, report: &mut Report) -> Result<()> {
    let (client, start) = (server.client(), Instant::now());
    client.get(FINDINGS).ok();
    report.add(
        "**Findings.** The first answer, with the graphs built",
        "s",
        &[start.elapsed().as_secs_f64()],
        Target::None,
    );
    time_all(client, report, 1000.0)?;
    report.add("– memory afterwards", "MB", &[usage::resident_mb(&[server.pid()])?], Target::None);
    Ok(())
}

fn time_all(client: &Client, report: &mut Report, most_milliseconds: f64) -> Result<()> {
    let mut timings = Timings::default();
    for _ in 0..ROUNDS {
        timings.ask_through(&[("Portolan", client)], &Question::new(FINDINGS))?;
    }
    let title = format!("– all {} of them", timings.median_items());
    report.add(&title, "ms", &timings.medians(), Target::AtMost(most_milliseconds));
    Ok(())
}

/// Makes a Service that selects nothing, while all findings are watched.
fn delay_of_a_fault(bench: &Bench, number: usize) -> Result<f64> {
    let watch = bench.servers[0].client().request("GET", FINDINGS).query("watch", "true");
    let mut stream = watch.query("allowWatchBookmarks", "true").query("timeoutSeconds", "60").stream();
    let mut events = std::iter::from_fn(|| stream.event());
    events.find(|event| event["type"] == "BOOKMARK").context("the watch of findings did not begin")?;
    let (source, name) = (bench.fleet.plane.client(), format!("fault-{number}"));
    let services = format!("/api/v1/namespaces/{}/services", text(&bench.fleet.pods[0], "/metadata/namespace"));
    let spec = json!({"clusterIP": "None", "selector": {"app": name}});
    source.post(&services, &json!({"metadata": {"name": name}, "spec": spec})).ok();
    let start = Instant::now();
    events.find(|event| event["object"]["object"]["name"] == name).context("a fault gave no finding")?;
    let delay = start.elapsed().as_secs_f64() * 1000.0;
    source.delete(&format!("{services}/{name}")).ok();
    Ok(delay)
}
