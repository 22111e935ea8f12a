//! What every source of objects needs, and the limits on how hard a cluster is asked.

use std::sync::Arc;
use std::time::Duration;

use portolan_client::Backoff;
use portolan_model::{IngestRules, StatusPublisher};
use portolan_store::{Store, Writer};

use crate::selection::TypeSelection;

#[derive(Clone)]
pub struct SyncContext {
    pub store: Arc<dyn Store>,
    pub writer: Writer,
    pub status: StatusPublisher,
    pub rules: IngestRules,
    /// For the sources of a start. A PediaCluster has its own.
    pub selection: TypeSelection,
    pub limits: ClusterLimits,
}

/// Each applies to one cluster, unless it says otherwise.
#[derive(Debug, Clone)]
pub struct ClusterLimits {
    /// The sustained rate. Two seconds' worth may go at once.
    pub requests_per_second: u32,
    pub concurrent_lists: usize,
    /// Over all clusters together. It bounds the memory of a first sync.
    pub fleet_concurrent_lists: usize,
    /// Objects in one page of a list.
    pub page_size: u32,
    /// How long an answer may take to start, and how long a list may stall.
    pub request_deadline: Duration,
    /// A watch that gets bookmarks is renewed after between once and twice this time.
    pub watch_term: Duration,
    /// A watch that says nothing for this long is taken for dead. Servers send a bookmark every minute.
    pub silence_deadline: Duration,
    /// How long a credential plugin may run.
    pub plugin_deadline: Duration,
    /// How often the cluster is asked whether it is there, and its credential files are read again.
    pub health_interval: Duration,
    /// A cluster that sends nothing for this long is asked, and is shown as silent if it takes as long again.
    pub quiet_time: Duration,
    /// How often discovery is repeated when no CRD or APIService prompts it.
    pub discovery_interval: Duration,
    /// How often a type that stays forbidden is tried again.
    pub rights_interval: Duration,
    /// How often each type is compared with the cluster.
    pub recheck_interval: Duration,
    /// How often bookmarks and the time of the last contact are saved.
    pub save_interval: Duration,
    /// The wait after a first failure. It doubles with each further one.
    pub shortest_retry: Duration,
    pub longest_retry: Duration,
}

impl ClusterLimits {
    pub(crate) fn backoff(&self) -> Backoff {
        Backoff::new(self.shortest_retry, self.longest_retry)
    }
}

impl Default for ClusterLimits {
    fn default() -> Self {
        Self {
            requests_per_second: 100,
            concurrent_lists: 4,
            fleet_concurrent_lists: 16,
            page_size: 500,
            request_deadline: Duration::from_secs(65),
            watch_term: Duration::from_secs(300),
            silence_deadline: Duration::from_secs(90),
            plugin_deadline: Duration::from_secs(60),
            health_interval: Duration::from_secs(10),
            quiet_time: Duration::from_secs(3),
            discovery_interval: Duration::from_secs(60),
            rights_interval: Duration::from_secs(300),
            recheck_interval: Duration::from_secs(3600),
            save_interval: Duration::from_secs(60),
            shortest_retry: Duration::from_millis(500),
            longest_retry: Duration::from_secs(15),
        }
    }
}
