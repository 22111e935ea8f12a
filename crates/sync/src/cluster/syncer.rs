//! What outlasts a cluster's connections: its record, its state and its log lines.

use std::collections::HashSet;
use std::sync::{Arc, Weak};

use jiff::Timestamp;
use portolan_client::rest::RateLimiter;
use portolan_client::{Backoff, Connector};
use portolan_model::ClusterState;
use portolan_store::{ClusterRecord, StoredType, UnwatchedPeriod, Write, WriterStopped};
use tokio::sync::{Notify, watch};
use tokio::time::Instant;
use tracing::{info, warn};

use super::informers::Informers;
use super::summary::Summary;
use crate::connection::{Connection, Quota, SyncError};
use crate::context::SyncContext;
use crate::selection::TypeSelection;

const DISCOVERY_FAILS: &str = "new types are not noticed, because discovery fails";
const LOGGED_PROBLEMS: usize = 100;

/// Why a connection ended.
pub(crate) enum End {
    Down(SyncError),
    /// The address leads to another cluster than the one that was copied.
    Replaced(Identity),
    WentBack,
    Resync,
    Slept,
}

impl<E: Into<SyncError>> From<E> for End {
    fn from(error: E) -> Self {
        Self::Down(error.into())
    }
}

pub(crate) struct Identity {
    pub(crate) endpoint: String,
    pub(crate) server_version: Option<String>,
    pub(crate) uid: Option<String>,
}

pub(crate) struct ClusterSyncer {
    pub(crate) context: Arc<SyncContext>,
    pub(crate) quota: Arc<Quota>,
    pub(crate) connector: Connector,
    pub(crate) limiter: Arc<RateLimiter>,
    pub(crate) record: ClusterRecord,
    pub(crate) informers: Informers,
    pub(crate) selection: watch::Receiver<TypeSelection>,
    pub(crate) resync: Arc<Notify>,
    /// The present one, through which others fetch OpenAPI documents.
    pub(crate) connection: watch::Sender<Weak<Connection>>,
    /// Why the copy has not been current since the record's `current_at`. `None` while it is current.
    gap: Option<String>,
    /// The reasons that were logged for the present outage.
    outage: HashSet<String>,
    logged_problems: HashSet<String>,
    pub(super) backoff: Backoff,
    began_at: Instant,
}

impl ClusterSyncer {
    /// The cluster must be in the store and in the status already.
    pub(crate) fn new(
        context: Arc<SyncContext>,
        quota: Arc<Quota>,
        connector: Connector,
        record: ClusterRecord,
        stored: Vec<StoredType>,
        selection: watch::Receiver<TypeSelection>,
        resync: Arc<Notify>,
    ) -> Self {
        Self {
            limiter: Arc::new(RateLimiter::new(context.limits.requests_per_second)),
            informers: Informers::new(record.name.clone(), Arc::clone(&context), stored),
            gap: Some("Portolan was not running, or not syncing this cluster".to_owned()),
            outage: HashSet::new(),
            logged_problems: HashSet::new(),
            backoff: context.limits.backoff(),
            began_at: Instant::now(),
            connection: watch::Sender::default(),
            context,
            quota,
            connector,
            record,
            selection,
            resync,
        }
    }

    pub(super) async fn list_again(&mut self, reason: &str) -> Result<(), WriterStopped> {
        info!("cluster {}: listing everything again, because {reason}", self.record.name);
        self.fall_behind(reason);
        self.informers.forget_positions().await
    }

    pub(super) fn went_down(&mut self, error: &SyncError) {
        self.context.status.count_error(&self.record.name);
        self.show_as_down(error.to_string());
    }

    fn show_as_down(&mut self, reason: String) {
        const LOGGED_REASONS: usize = 3;
        if self.outage.len() < LOGGED_REASONS && self.outage.insert(reason.clone()) {
            let (cluster, endpoint) = (&self.record.name, self.connector.endpoint());
            warn!("cluster {cluster} ({endpoint}) is down, and will be retried: {reason}");
        }
        self.open_gap(&reason, ClusterState::Down { reason: reason.clone() });
    }

    fn open_gap(&mut self, reason: &str, state: ClusterState) {
        if self.gap.is_none() {
            self.gap = Some(reason.to_owned());
            self.began_at = Instant::now();
        }
        self.context.status.set_state(&self.record.name, state);
    }

    pub(crate) fn fall_behind(&mut self, reason: &str) {
        self.open_gap(reason, ClusterState::Loading);
    }

    pub(crate) fn connected(&mut self) {
        self.context.status.update(&self.record.name, |status| status.is_silent = false);
        self.context.status.set_state(&self.record.name, ClusterState::Loading);
    }

    /// Takes in what a health check found.
    pub(crate) async fn recognise(&mut self, identity: Identity) -> Result<(), End> {
        let is_same = match (&self.record.uid, &identity.uid) {
            (Some(known), Some(found)) => known == found,
            _ => self.record.endpoint == identity.endpoint,
        };
        if !is_same && !self.informers.known().is_empty() {
            return Err(End::Replaced(identity));
        }
        self.note_contact();
        Ok(self.adopt(Identity { uid: identity.uid.or(self.record.uid.clone()), ..identity }).await?)
    }

    pub(super) async fn adopt(
        &mut self,
        Identity { endpoint, server_version, uid }: Identity,
    ) -> Result<(), WriterStopped> {
        let server_version = server_version.or(self.record.server_version.clone());
        let record = ClusterRecord { endpoint, server_version, uid, ..self.record.clone() };
        if record != self.record {
            self.context.writer.send(vec![Write::SaveCluster(record.clone())]).await?;
            self.record = record;
        }
        self.publish_record();
        Ok(())
    }

    pub(super) fn note_contact(&mut self) {
        if self.gap.is_none() && self.context.writer.failure().is_none() {
            self.record.current_at = Some(Timestamp::now());
        }
    }

    /// Makes the cluster's state follow from its types' states, once none is still on its way.
    pub(crate) async fn review(&mut self) -> Result<(), WriterStopped> {
        match self.context.status.read(|all| Summary::of(all.get(&self.record.name)?)) {
            Some(Summary::Watched(summary)) => return self.close_gap(&summary).await,
            Some(Summary::Unwatched(reason)) => self.show_as_down(reason),
            None => {}
        }
        Ok(())
    }

    async fn close_gap(&mut self, summary: &str) -> Result<(), WriterStopped> {
        let Some(reason) = self.gap.clone() else { return Ok(()) };
        let cluster = self.record.name.clone();
        // The log must have all that was missed by the time that the gap is said to end.
        self.context.writer.commit(Vec::new()).await?;
        let (now, is_first) = (Timestamp::now(), self.record.baseline_at.is_none());
        let gap = self.record.current_at.map(|from| UnwatchedPeriod { from, until: now, reason });
        self.record.baseline_at.get_or_insert(now);
        self.record.current_at = Some(now);
        self.gap = None;
        let gap = gap.map(|period| Write::RecordUnwatched { cluster: cluster.clone(), period });
        self.context.writer.commit(gap.into_iter().chain([Write::SaveCluster(self.record.clone())]).collect()).await?;

        let seconds = self.began_at.elapsed().as_secs_f64();
        match is_first {
            true => info!("cluster {cluster} is synced after {seconds:.1} s: {summary}"),
            false if self.outage.is_empty() => info!("cluster {cluster} has caught up after {seconds:.1} s: {summary}"),
            false => info!("cluster {cluster} is back after {seconds:.1} s: {summary}"),
        }
        self.outage.clear();
        self.backoff.reset();
        self.publish_record();
        self.context.status.set_state(&self.record.name, ClusterState::Ready);
        Ok(())
    }

    pub(crate) async fn save(&self) -> Result<(), WriterStopped> {
        self.informers.save_bookmarks(vec![Write::SaveCluster(self.record.clone())]).await
    }

    pub(crate) fn note_problems(&mut self, problems: Vec<String>) {
        for problem in &problems {
            if self.logged_problems.len() < LOGGED_PROBLEMS && self.logged_problems.insert(problem.clone()) {
                warn!("cluster {}: {problem}", self.record.name);
            }
        }
        self.context.status.update(&self.record.name, |status| status.problems = problems);
    }

    /// Not logged, since it is most often the first sign of an outage, which gets its own line.
    pub(crate) fn note_discovery_failure(&self, error: &SyncError) {
        self.context.status.update(&self.record.name, |status| {
            status.problems.retain(|problem| !problem.starts_with(DISCOVERY_FAILS));
            status.problems.push(format!("{DISCOVERY_FAILS}: {error}"));
        });
    }

    fn publish_record(&self) {
        self.context.status.update(&self.record.name, |status| {
            status.endpoint.clone_from(&self.record.endpoint);
            status.server_version.clone_from(&self.record.server_version);
            status.credential = self.connector.certificate_validity();
            status.current_at = self.record.current_at;
        });
    }
}
