//! What `serve` shows: its log, the progress of the first sync, and what to try next.

use std::io::Write;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressDrawTarget};
use portolan_model::{ClusterState, FleetStatus, TypeState};
use tracing::info;

use crate::data_dir::DataDir;
use crate::logging::LogArguments;

const LOG_PROGRESS_EVERY: Duration = Duration::from_secs(5);

/// Log lines go above the progress line, when there is one.
#[derive(Clone)]
pub(super) struct Console {
    progress: ProgressBar,
    may_draw: bool,
}

impl Write for Console {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.progress.suspend(|| std::io::stderr().write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl Console {
    pub(super) fn install(log: &LogArguments) -> Self {
        let progress = ProgressBar::hidden().with_style(indicatif::ProgressStyle::default_spinner());
        let console = Self { progress, may_draw: !log.is_json() };
        let writer = console.clone();
        log.install(move || writer.clone());
        console
    }

    /// Returns when no cluster is loading.
    pub(super) async fn show_progress(&self, status: &FleetStatus, engine: &super::Engine) {
        let started = Instant::now();
        let mut logged = started;
        if self.may_draw {
            self.progress.set_draw_target(ProgressDrawTarget::stderr());
        }
        loop {
            let progress = Progress::of(status);
            let objects = |before: &str| {
                engine
                    .object_count()
                    .map(|count| format!(", {before}{} objects", HumanCount(count)))
                    .unwrap_or_default()
            };
            let Progress { clusters, ready, loading, types, listed } = progress;
            if loading == 0 {
                self.progress.finish_and_clear();
                return info!(
                    "{ready} of {clusters} clusters are ready{}, after {:.1?}",
                    objects("with "),
                    started.elapsed()
                );
            }
            let line = format!("syncing: {ready} of {clusters} clusters, {listed} of {types} types{}", objects(""));
            if !self.progress.is_hidden() {
                self.progress.set_message(line);
                self.progress.tick();
            } else if logged.elapsed() >= LOG_PROGRESS_EVERY {
                logged = Instant::now();
                info!("{line}");
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    pub(super) fn suspend(&self, print: impl FnOnce()) {
        self.progress.suspend(print);
    }

    pub(super) fn close(&self) {
        self.progress.finish_and_clear();
    }
}

#[derive(Default)]
struct Progress {
    clusters: usize,
    ready: usize,
    loading: usize,
    types: usize,
    listed: usize,
}

impl Progress {
    fn of(status: &FleetStatus) -> Self {
        let mut progress = Self::default();
        status.read(|clusters| {
            for cluster in clusters.values().filter(|cluster| cluster.state != ClusterState::Detached) {
                progress.clusters += 1;
                progress.ready += usize::from(cluster.state == ClusterState::Ready);
                progress.loading += usize::from(cluster.state == ClusterState::Loading);
                progress.types += cluster.types.len();
                progress.listed += cluster.types.values().filter(|each| each.state != TypeState::Listing).count();
            }
        });
        progress
    }
}

const TRY_THE_SAMPLE: &str = "  kubectl get pods -A -l app=web
  kubectl get pods -A --field-selector 'column:restarts>5'
  kubectl get pods -A --field-selector '..image=~envoy:v1.22' -o wide
  kubectl --context sample-eu get nodes

  portolan clusters
  portolan search OOMKilled
  portolan related deploy/web --cluster sample-eu
  portolan related --broken
  portolan changes
  portolan count nodes --by cluster,status.nodeInfo.kubeletVersion";

const TRY_A_FLEET: &str = "  kubectl get pods -A
  portolan clusters";

pub(super) fn print_next_steps(url: &str, link: &str, folder: &DataDir, folder_is_default: bool, demo: bool) {
    let quoted = |path: &std::path::Path| {
        let text = path.to_string_lossy();
        let plain = text.chars().all(|each| each.is_alphanumeric() || "/._-".contains(each));
        if plain { text.into_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
    };
    let serving = if demo { "a sample fleet (made-up clusters, not yours)" } else { "the fleet" };
    let data_dir =
        if folder_is_default { String::new() } else { format!(" PORTOLAN_DATA_DIR={}", quoted(folder.path())) };
    let (kubeconfig, commands) = (quoted(&folder.kubeconfig()), if demo { TRY_THE_SAMPLE } else { TRY_A_FLEET });
    _ = writeln!(
        std::io::stdout(),
        "\nPortolan serves {serving} at {url}. In another terminal:\n\n  export KUBECONFIG={kubeconfig}{data_dir}\n{commands}\n\nPortolan serves its dashboard at {link}\n"
    );
}
