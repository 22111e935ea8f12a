//! Looks after one connection to a cluster: its health checks, its discovery and its saves.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use portolan_client::rest::{JSON, RequestError, RequestPath, RestClient, printable};
use portolan_client::{Backoff, Renewal};
use portolan_model::ResourceType;
use portolan_scheme::is_builtin_group;
use serde::Deserialize;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use super::definitions::Definition;
use super::discovery::discover;
use super::pulse;
use super::syncer::{ClusterSyncer, End, Identity};
use crate::connection::{Connection, Replay, SyncError, jitter};
use crate::informer::permissions::Permissions;

/// Discovery lags behind the CRD that prompted it. So it is repeated after this time, and then ever more slowly.
const SHORTEST_DISCOVERY_PAUSE: Duration = Duration::from_millis(200);
/// A wait that overruns by this much means that the process or its machine was asleep.
const OVERSLEPT: SignedDuration = SignedDuration::from_secs(30);

pub(crate) struct Monitor<'a> {
    syncer: &'a mut ClusterSyncer,
    connection: Arc<Connection>,
    permissions: Arc<Permissions>,
    checks: Backoff,
    checked_at: Instant,
    next_check: Instant,
    discovery_pause: Duration,
    /// Keeps a stream of prompts from having discovery run without a break.
    earliest_discovery: Instant,
    next_discovery: Instant,
    /// Whether custom types have their printer columns, as far as those can be had.
    has_columns: bool,
}

impl<'a> Monitor<'a> {
    pub(crate) async fn run(syncer: &'a mut ClusterSyncer) -> Result<Infallible, End> {
        let mut monitor = Self::open(syncer).await?;
        monitor.check().await?;
        let mut tasks = JoinSet::new();
        for definition in [Definition::CustomResource, Definition::ApiService] {
            tasks.spawn(definition.follow(Arc::clone(&monitor.connection)));
        }
        monitor.discover().await?;
        monitor.syncer.connected();
        tasks.spawn(pulse::follow(Arc::clone(&monitor.connection)));
        monitor.attend().await
    }

    async fn open(syncer: &'a mut ClusterSyncer) -> Result<Self, End> {
        let ClusterSyncer { context, quota, connector, limiter, record, connection: present, .. } = &mut *syncer;
        let limits = &context.limits;
        // Always a new client: the connections that the last one kept may be dead.
        let client = connector.connect(Renewal::IfDue, limits.plugin_deadline, &quota.plugins).await;
        let client = client.map_err(RequestError::from)?;
        let client =
            RestClient::new(client, Arc::clone(limiter), limits.request_deadline, !connector.disables_compression());
        let connection = Connection::new(record.name.clone(), Arc::clone(context), Arc::clone(quota), client);
        let connection = Arc::new(connection);
        present.send_replace(Arc::downgrade(&connection));
        let now = Instant::now();
        Ok(Self {
            checks: limits.backoff(),
            permissions: Arc::new(Permissions::new(connector.namespace())),
            discovery_pause: limits.discovery_interval,
            syncer,
            connection,
            checked_at: now,
            next_check: now,
            earliest_discovery: now,
            next_discovery: now,
            has_columns: false,
        })
    }

    async fn attend(&mut self) -> Result<Infallible, End> {
        let connection = Arc::clone(&self.connection);
        let limits = &connection.context.limits;
        let mut next_save = Instant::now() + limits.save_interval;
        loop {
            if let Some(failure) = connection.context.writer.failure() {
                self.syncer.fall_behind(&format!("the store took no changes: {failure}"));
            } else if self.has_columns {
                self.syncer.review().await?;
            }
            let (waited_from, wake) = (Timestamp::now(), self.next_check.min(self.next_discovery).min(next_save));
            let planned = SignedDuration::try_from(wake.duration_since(Instant::now())).unwrap_or(SignedDuration::MAX);
            tokio::select! {
                () = sleep_until(wake) => {}
                () = connection.type_settled.notified() => {}
                () = connection.fell_behind.notified() => self.syncer.fall_behind("a long list was coming over a slow link"),
                () = connection.went_back.notified() => return Err(End::WentBack),
                () = self.syncer.resync.notified() => return Err(End::Resync),
                () = connection.wants_check.notified(), if self.checks.failures() == 0 => {
                    self.next_check = self.next_check.min(self.checked_at + limits.shortest_retry);
                }
                Ok(()) = self.syncer.selection.changed() => {
                    self.next_discovery = self.next_discovery.min(self.earliest_discovery);
                }
                () = connection.wants_discovery.notified() => {
                    self.discovery_pause = SHORTEST_DISCOVERY_PAUSE;
                    self.next_discovery = self.next_discovery.min(self.earliest_discovery);
                }
            }
            if Timestamp::now().duration_since(waited_from) > planned.saturating_add(OVERSLEPT) {
                return Err(End::Slept);
            }
            if Instant::now() >= self.next_check {
                self.check_patiently().await?;
            }
            if Instant::now() >= self.next_discovery
                && let Err(error) = self.discover().await
            {
                // The types that are known go on. If the whole cluster is down, the check will say so.
                self.has_columns = true;
                self.syncer.note_discovery_failure(&error);
                connection.wants_check.notify_one();
            }
            // A store that fails may leave no room in the queue, and the checks must go on.
            if Instant::now() >= next_save && connection.context.writer.failure().is_some() {
                next_save = Instant::now() + limits.health_interval;
            } else if Instant::now() >= next_save {
                self.syncer.save().await?;
                next_save = Instant::now() + limits.save_interval;
            }
        }
    }

    /// One lost request is no outage, and ending every watch would only add to the load of a server that is busy.
    async fn check_patiently(&mut self) -> Result<(), End> {
        let may_wait = self.checked_at.elapsed() < self.connection.context.limits.silence_deadline;
        match self.check().await {
            Err(End::Down(error)) if self.checks.failures() == 0 || (error.code() == Some(429) && may_wait) => {
                self.next_check = Instant::now() + self.checks.after_failure(error.retry_after());
                Ok(())
            }
            outcome => outcome,
        }
    }

    /// Renews the credentials if need be, and makes sure that the same cluster is still there.
    async fn check(&mut self) -> Result<(), End> {
        let check = self.connection.begin_check();
        // A file that is half written, or a plugin that fails, does not matter while the old credentials work.
        let renewal = if self.syncer.connector.is_outdated().await { self.renew(Renewal::IfDue).await } else { Ok(()) };
        let identity = match self.identify().await {
            Err(error) if matches!(error.code(), Some(401 | 403)) => {
                renewal?;
                self.renew(Renewal::Forced).await?;
                self.identify().await?
            }
            identity => identity?,
        };
        self.syncer.recognise(identity).await?;
        self.connection.pass_check(check);
        self.checks.reset();
        self.checked_at = Instant::now();
        let pause = jitter(self.connection.context.limits.health_interval, 0.9, 1.1);
        let renew_in = self.syncer.connector.time_to_renewal().unwrap_or(pause);
        self.next_check = self.checked_at + pause.min(renew_in);
        Ok(())
    }

    async fn renew(&mut self, renewal: Renewal) -> Result<(), RequestError> {
        let Connection { context, quota, client, .. } = &*self.connection;
        client.replace_client(
            self.syncer.connector.connect(renewal, context.limits.plugin_deadline, &quota.plugins).await?,
        );
        Ok(())
    }

    async fn identify(&self) -> Result<Identity, RequestError> {
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        struct Document {
            git_version: Option<String>,
            metadata: Metadata,
        }
        #[derive(Default, Deserialize)]
        struct Metadata {
            uid: Option<String>,
        }

        let client = &self.connection.client;
        let read =
            async |path| match client.priority_request().await.get::<Document>(RequestPath::fixed(path), JSON).await {
                Err(error) if matches!(error.code(), Some(403 | 404)) => Ok(None),
                document => document.map(Some),
            };
        let (version, namespace) = (read("/version").await?, read("/api/v1/namespaces/kube-system").await?);
        if namespace.is_none() {
            // Every account may read this, and anyone at all may read the version.
            let request = client.priority_request().await;
            request.bytes(RequestPath::fixed("/api")).await.map_err(RequestError::of_everything)?;
        }
        Ok(Identity {
            server_version: version.and_then(|version| version.git_version).as_deref().map(printable),
            uid: namespace.and_then(|namespace| namespace.metadata.uid),
            endpoint: self.syncer.connector.endpoint(),
        })
    }

    async fn discover(&mut self) -> Result<(), SyncError> {
        let (connection, began_at) = (&self.connection, Instant::now());
        let outcome = discover(&connection.client, &self.syncer.informers.known()).await;
        let asked_to_wait = outcome.as_ref().err().and_then(RequestError::retry_after).unwrap_or_default();
        let longest = connection.context.limits.discovery_interval;
        let rest = (began_at.elapsed() * 2).clamp(SHORTEST_DISCOVERY_PAUSE, longest.max(SHORTEST_DISCOVERY_PAUSE));
        self.earliest_discovery = Instant::now() + rest.max(asked_to_wait);
        self.next_discovery = self.earliest_discovery.max(Instant::now() + self.discovery_pause.min(longest));
        self.discovery_pause = (self.discovery_pause * 3).min(longest);

        let mut discovery = outcome?;
        let selection = self.syncer.selection.borrow_and_update().clone();
        let replay = connection.crds.replay();
        self.has_columns =
            self.syncer.informers.reconcile(connection, &self.permissions, &selection, &discovery.served).await?
                || replay != Replay::Running;
        let mut types: BTreeSet<_> = discovery.served.iter().map(ResourceType::group_resource).collect();
        self.syncer.informers.known().iter().for_each(|synced| _ = types.remove(&synced.group_resource()));
        connection.context.status.update(&self.syncer.record.name, |status| {
            (status.omitted_types, status.unavailable_groups) = (types, discovery.unavailable_groups);
        });
        discovery.problems.extend(selection.unmatched(&discovery.served));
        let has_custom_types = || self.syncer.informers.known().iter().any(|each| !is_builtin_group(&each.group));
        if let Replay::Failed(reason) = replay
            && has_custom_types()
        {
            let advice = "printer columns of custom types need list and watch on customresourcedefinitions";
            discovery.problems.push(format!("{advice}: {reason}"));
        }
        self.syncer.note_problems(discovery.problems);
        Ok(())
    }
}
