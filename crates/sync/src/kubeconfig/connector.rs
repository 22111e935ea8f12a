//! Builds clients for one context, and knows when the last one is out of date.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use kube::client::RustlsTlsError;
use kube::config::Kubeconfig;
use kube::{Client, Config};
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use super::files::Files;
use super::profile::{self, INVALID_AUTHORITY, Profile};
use super::{CredentialError, KubeconfigError, plugin, transport};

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
    config: Config,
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
    pub(super) fn new(files: Arc<Files>, config: &Kubeconfig, context: &str) -> Self {
        let server = profile::find(config, context).and_then(|(_, cluster)| profile::server_of(cluster));
        let endpoint = server.map(|server| shown(&server)).unwrap_or_default();
        Self { files, context: context.to_owned(), endpoint, path_end: None, credentials: None }
    }

    /// For the current context of one file, if it has one. Reads no other kubeconfig.
    pub(crate) fn for_current_context(
        file: &Path,
        path_end: Option<&'static str>,
    ) -> Result<Option<Self>, KubeconfigError> {
        let files = Arc::new(Files::locate(Some(file)));
        let config = files.read()?;
        let connector = |context| Self { path_end, ..Self::new(files, &config, context) };
        Ok(config.current_context.as_deref().map(connector))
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

    pub(crate) async fn connect(
        &mut self,
        renewal: Renewal,
        plugin_deadline: Duration,
        plugin_slots: &Semaphore,
    ) -> Result<Client, CredentialError> {
        let profile = self.read_profile().await?;
        if let Some(known) = self.current_for(&profile).filter(|_| renewal == Renewal::IfDue) {
            return build(known.config.clone()).await;
        }
        let (mut user, mut expires_at) = (profile.user.clone(), None);
        if let Some(exec) = user.exec.take() {
            let _slot = plugin_slots.acquire().await;
            expires_at = plugin::run(&exec, &profile.cluster, &mut user, plugin_deadline).await?;
        }
        let mut config = profile.config(user)?;
        if let Some(root) = self.path_end.and_then(|end| shown(&profile.server).split_once(end)?.0.parse().ok()) {
            config.cluster_url = root;
        }
        let client = build(config.clone()).await?;
        self.endpoint = shown(&profile.server);
        self.credentials = Some(Credentials { profile, config, renew_at: expires_at.map(renewal_time) });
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

/// kube's errors are not passed on, as some quote what they could not parse.
pub(super) async fn build(config: Config) -> Result<Client, CredentialError> {
    let field = |field, expected| CredentialError::Field { field, expected };
    let explain = move |error| match error {
        kube::Error::Auth(_) => CredentialError::Provider,
        kube::Error::HttpError(_) => field("an `as` field in the kubeconfig", "one line of text"),
        kube::Error::RustlsTls(RustlsTlsError::InvalidServerName(_)) => field("tls-server-name", "a host name"),
        kube::Error::RustlsTls(RustlsTlsError::AddRootCertificate(_) | RustlsTlsError::NoValidNativeRootCA(_)) => {
            INVALID_AUTHORITY
        }
        kube::Error::RustlsTls(cause) if cause.to_string().contains("UnsupportedCertVersion") => {
            CredentialError::OldCertificate
        }
        _ => field("the client certificate with its key", "a matching pair in PEM form"),
    };
    blocking(move || transport::client(&config).map_err(explain)).await
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, CredentialError> + Send + 'static,
) -> Result<T, CredentialError> {
    let unusable = CredentialError::Field { field: "the kubeconfig", expected: "usable" };
    tokio::task::spawn_blocking(work).await.unwrap_or(Err(unusable))
}
