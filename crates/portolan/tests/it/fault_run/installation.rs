//! One store, the servers on it, a watcher of each, and its own link to each cluster.

use std::env;
use std::sync::Arc;

use portolan_testkit::{Context, FaultProxy, Portolan, PortolanBuilder};

use super::cluster::Cluster;
use super::contents::{self, Contents, TYPES};
use super::derived;
use super::store::Store;
use super::watcher::Watcher;
use crate::fixtures::PROGRAM;

pub(super) struct Installation {
    /// The one that syncs and, on PostgreSQL, a replica with the SQL engine.
    pub(super) servers: Vec<Portolan>,
    pub(super) watchers: Vec<Arc<Watcher>>,
    pub(super) links: [FaultProxy; 2],
    pub(super) store: Store,
    /// The faults of the latest round, each with its time.
    pub(super) journal: Vec<String>,
}

fn portolan() -> PortolanBuilder {
    let program = env::var_os("PORTOLAN_BINARY").unwrap_or_else(|| PROGRAM.into());
    // The released stores' history is asked about too.
    Portolan::builder(program).args(["--enable-kube-state-metrics", "--history-age=36500d"])
}

pub(super) fn syncing(contexts: &[Context]) -> PortolanBuilder {
    let resources = format!("--resources={}", TYPES.map(|[.., plural]| plural).join(","));
    portolan().contexts(contexts).args([&resources, "--page-size=5"])
}

impl Installation {
    pub(super) fn start(store: Store, clusters: &[Cluster; 2]) -> Self {
        let links = clusters.each_ref().map(|cluster| FaultProxy::start(&cluster.plane));
        let syncing = syncing(&[0, 1].map(|index| links[index].context(clusters[index].name)));
        let servers = match &store {
            Store::Sqlite => vec![syncing.start()],
            Store::Postgres { url, .. } => vec![
                syncing.args(["--storage", url, "--lease-duration=3s"]).start(),
                portolan().args(["--storage", url, "--role=api", "--search-engine=sql"]).start(),
            ],
        };
        let watchers = servers.iter().map(|server| Arc::new(Watcher::new(server))).collect();
        Self { servers, watchers, links, store, journal: Vec::new() }
    }

    /// What explains a failure: the latest faults, and what the servers have logged since the first of them.
    pub(super) fn report(&self) -> String {
        let (mut lines, start) = (self.journal.clone(), self.journal.first().cloned().unwrap_or_default());
        for (index, server) in self.servers.iter().enumerate() {
            let is_recent = |line: &&str| line.starts_with('2') && **line >= *start;
            lines.extend(server.log().lines().filter(is_recent).map(|line| format!("{line} (server {index})")));
        }
        lines.sort_unstable();
        format!("on {}:\n{}", self.store.name(), lines.join("\n"))
    }

    pub(super) fn compare(&self, truth: &Contents, fresh: &Portolan) -> Result<(), String> {
        for (index, (server, watcher)) in self.servers.iter().zip(&self.watchers).enumerate() {
            let about = |what: &'static str| move |error| format!("{what} server {index}: {error}");
            assert_eq!(watcher.first_wrong(), None, "the watcher of server {index} {}", self.report());
            contents::compare(&watcher.contents(), truth).map_err(about("the watcher of"))?;
            let copy = contents::read(&server.fleet(), None);
            copy.and_then(|copy| contents::compare(&copy, truth)).map_err(about("the copy of"))?;
            derived::compare(server, index == 0, fresh).map_err(about("the findings and metrics of"))?;
            assert!(!server.log().contains("panicked"), "{}", server.log());
        }
        Ok(())
    }
}
