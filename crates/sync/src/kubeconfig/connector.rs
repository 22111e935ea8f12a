//! Builds clients for one context, and knows when the last one is out of date.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use kube::Client;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use super::entries::Entries;
use super::error::IdentityProblem;
use super::files::Files;
use super::profile::{self, Profile};
use super::transport::{self, Route};
use super::{CredentialError, KubeconfigError, oidc, plugin};

const RENEW_AHEAD: SignedDuration = SignedDuration::from_mins(1);
/// A plugin with a cache gives the same token again, with ever less time left.
const SHORTEST_USE: SignedDuration = SignedDuration::from_secs(1);

pub(crate) struct Connector {
    files: Arc<Files>,
    context: String,
    endpoint: String,
    /// Requests go to the part of the server's URL that comes before this.
    path_end: Option<&'static str>,
    credentials: Option<Credentials>,
}

/// A clone gets credentials of its own.
impl Clone for Connector {
    fn clone(&self) -> Self {
        let (files, context, endpoint) = (Arc::clone(&self.files), self.context.clone(), self.endpoint.clone());
        Self { files, context, endpoint, path_end: self.path_end, credentials: None }
    }
}

struct Credentials {
    profile: Profile,
    route: Route,
    renew_at: Option<Timestamp>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Renewal {
    /// The plugin runs only if its last credential is about to expire, or the files have changed.
    IfDue,
    /// The server has rejected the last credential.
    Forced,
}

impl Connector {
    pub(super) fn new(files: Arc<Files>, entries: &Entries, context: &str) -> Self {
        let cluster = entries.contexts.get(context).and_then(|context| entries.clusters.get(&context.cluster));
        let server = cluster.and_then(profile::server_of);
        let endpoint = server.map(|server| shown(&server)).unwrap_or_default();
        Self { files, context: context.to_owned(), endpoint, path_end: None, credentials: None }
    }

    /// For the current context of one file, if it has one. Reads no other kubeconfig.
    pub(crate) fn for_current_context(
        file: &Path,
        path_end: Option<&'static str>,
    ) -> Result<Option<Self>, KubeconfigError> {
        let files = Arc::new(Files::locate(Some(file)));
        let entries = files.read()?;
        let connector = |context| Self { path_end, ..Self::new(files, &entries, context) };
        Ok(entries.current_context.as_deref().map(connector))
    }

    pub(crate) fn context(&self) -> &str {
        &self.context
    }

    /// Safe to show.
    pub(crate) fn endpoint(&self) -> String {
        self.endpoint.clone()
    }

    pub(crate) fn namespace(&self) -> String {
        self.credentials.as_ref().map(|known| known.profile.namespace.clone()).unwrap_or_default()
    }

    /// Whether the cluster had `disable-compression` when the last client was made.
    pub(crate) fn disables_compression(&self) -> bool {
        self.credentials.as_ref().is_some_and(|known| known.profile.cluster.disable_compression == Some(true))
    }

    pub(crate) async fn entries(&self) -> Result<(Value, Value), CredentialError> {
        let Profile { cluster, user, .. } = self.read_profile().await?;
        Ok((json!(cluster), json!(user)))
    }

    /// `None` if there is no such time ahead.
    pub(crate) fn time_to_renewal(&self) -> Option<Duration> {
        self.credentials.as_ref()?.renew_at?.duration_since(Timestamp::now()).try_into().ok()
    }

    /// Whether the credentials are about to expire, or the files no longer give the same ones.
    pub(crate) async fn is_outdated(&self) -> bool {
        !self.read_profile().await.is_ok_and(|profile| self.current_for(&profile).is_some())
    }

    /// Whether a client can be made of what is written down. Runs nothing, and contacts nobody.
    pub(super) async fn check(&self) -> Result<(), CredentialError> {
        let profile = self.read_profile().await?;
        build(profile.route(profile.user.clone())?).await.map(drop)
    }

    pub(crate) async fn connect(
        &mut self,
        renewal: Renewal,
        plugin_deadline: Duration,
        plugin_slots: &Semaphore,
    ) -> Result<Client, CredentialError> {
        let profile = self.read_profile().await?;
        if let Some(known) = self.current_for(&profile).filter(|_| renewal == Renewal::IfDue) {
            return build(known.route.clone()).await;
        }
        let (mut user, mut renew_at) = (profile.user.clone(), None);
        if let Some(exec) = &profile.user.exec {
            let _slot = plugin_slots.acquire().await;
            renew_at = plugin::run(exec, &profile.cluster, &mut user, plugin_deadline).await?.map(renewal_time);
        } else if user.auth_provider.is_some() {
            let (token, due_at) = oidc::id_token(&self.files, &profile.user_name).await?;
            (user.token, renew_at) = (Some(profile::checked_token(&token)?.into()), Some(due_at));
        }
        let mut route = profile.route(user)?;
        if renewal == Renewal::Forced {
            explain_rejection(&route)?;
        }
        if let Some(root) = self.path_end.and_then(|end| shown(&profile.server).split_once(end)?.0.parse().ok()) {
            route.config.cluster_url = root;
        }
        let client = build(route.clone()).await?;
        self.endpoint = shown(&profile.server);
        self.credentials = Some(Credentials { profile, route, renew_at });
        Ok(client)
    }

    fn current_for(&self, profile: &Profile) -> Option<&Credentials> {
        let is_fresh = |known: &Credentials| known.renew_at.is_none_or(|at| Timestamp::now() < at);
        self.credentials.as_ref().filter(|known| is_fresh(known) && known.profile == *profile)
    }

    async fn read_profile(&self) -> Result<Profile, CredentialError> {
        let (files, context) = (Arc::clone(&self.files), self.context.clone());
        blocking(move || Profile::read(&*files.read()?, &context)).await
    }
}

fn shown(server: &http::Uri) -> String {
    server.to_string().trim_end_matches('/').to_owned()
}

/// A time in the past, for a credential with next to nothing left, leaves its renewal to the regular checks.
fn renewal_time(expires_at: Timestamp) -> Timestamp {
    let now = Timestamp::now();
    let left = expires_at.duration_since(now);
    if left < SHORTEST_USE { now } else { expires_at.checked_sub(RENEW_AHEAD.min(left / 4)).unwrap_or(now) }
}

/// Fails if the server is bound to reject these credentials again, for a cause that it does not tell.
fn explain_rejection(Route { config, identity, .. }: &Route) -> Result<(), CredentialError> {
    match identity.as_ref().map(|identity| identity.expires_at) {
        _ if profile::is_cleartext(&config.cluster_url) => Err(CredentialError::Cleartext),
        Some(at) if at < Timestamp::now() && config.auth_info.token.is_none() => {
            Err(IdentityProblem::Expired(at).into())
        }
        _ => Ok(()),
    }
}

pub(super) async fn build(route: Route) -> Result<Client, CredentialError> {
    blocking(move || transport::client(&route)).await
}

pub(super) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, CredentialError> + Send + 'static,
) -> Result<T, CredentialError> {
    let unusable = CredentialError::Field { field: "the kubeconfig", expected: "usable" };
    tokio::task::spawn_blocking(work).await.unwrap_or(Err(unusable))
}
