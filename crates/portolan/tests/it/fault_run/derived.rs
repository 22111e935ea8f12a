//! What a server works out from its copy: findings, state metrics, and the counts among its own metrics.

use std::collections::BTreeSet;

use portolan_testkit::{Portolan, Response};

use super::cluster::NAMES;
use crate::fixtures::{QUERY, each, elements};

const COUNTS: [&str; 4] =
    ["portolan_findings", "portolan_cluster_state", "portolan_cluster_types", "portolan_cluster_skipped_objects"];
/// The SQL engine has none.
const INDEX_COUNT: &str = "portolan_cluster_objects";

fn get(server: &Portolan, path: &str) -> Result<Response, String> {
    let answer = server.client().request("GET", path).try_send().map_err(|error| format!("{path}: {error}"))?;
    if answer.status == 200 { Ok(answer) } else { Err(format!("{path}: {}", answer.text())) }
}

fn findings(server: &Portolan) -> Result<Response, String> {
    get(server, &format!("{QUERY}/findings?withChanges=false&clusters={}", NAMES.join(",")))
}

pub(super) fn open_findings(server: &Portolan) -> BTreeSet<String> {
    each(&findings(server).unwrap().json()["items"], "/id").into_iter().map(String::from).collect()
}

/// A line for each finding and each series, less what depends on when the server looked.
fn read(server: &Portolan, has_index: bool) -> Result<Vec<String>, String> {
    let list = findings(server)?.json();
    let mut lines =
        Vec::from_iter(elements(&list["unjudged"]).iter().chain([&list["summary"]]).map(ToString::to_string));
    for mut finding in elements(&list["items"]).iter().cloned() {
        finding["since"].take();
        lines.push(finding.to_string());
    }
    let (state, own) = (get(server, "/metrics/state")?.text(), get(server, "/metrics")?.text());
    let is_count = |line: &&str| COUNTS.iter().chain(has_index.then_some(&INDEX_COUNT)).any(|it| line.starts_with(it));
    let series =
        state.lines().filter(|line| !line.starts_with("portolan_state_current")).chain(own.lines().filter(is_count));
    let labels = NAMES.map(|name| format!(r#"cluster="{name}""#));
    lines.extend(series.filter(|line| labels.iter().any(|label| line.contains(label))).map(String::from));
    lines.sort_unstable();
    Ok(lines)
}

/// `fresh` has only just listed the clusters, into an empty store.
pub(super) fn compare(server: &Portolan, has_index: bool, fresh: &Portolan) -> Result<(), String> {
    let (found, expected) = (read(server, has_index)?, read(fresh, has_index)?);
    for start in ["kube_pod_info{", "kube_deployment_spec_replicas{", "portolan_findings{", "portolan_cluster_types{"] {
        if !expected.iter().any(|line| line.starts_with(start)) {
            return Err(format!("a new server has no {start}, so that would not be compared"));
        }
    }
    let only_in = |one: &[String], other: &[String]| {
        Vec::from_iter(one.iter().filter(|it| other.binary_search(it).is_err()).take(5).cloned())
    };
    match found == expected {
        true => Ok(()),
        false => {
            Err(format!("it has {:#?}, and a new server {:#?}", only_in(&found, &expected), only_in(&expected, &found)))
        }
    }
}
