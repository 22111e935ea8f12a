//! The `oidc` auth-provider.
//!
//! An issuer may honour a refresh token only once. So, as kubectl does, we write new tokens to the kubeconfig, and take
//! up those that another program has written there. kube would keep its own in the memory of one client.

mod issuer;
mod saving;

use std::collections::HashMap;
use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jiff::{SignedDuration, Timestamp};
use tracing::warn;

use super::CredentialError;
use super::connector::blocking;
use super::error::ProviderProblem;
use super::files::Files;

const ID_TOKEN: &str = "id-token";
const REFRESH_TOKEN: &str = "refresh-token";
/// More than kubectl's ten seconds, so that the two do not reach for one refresh token at once.
const REFRESH_AHEAD: SignedDuration = SignedDuration::from_secs(30);

/// The provider's `config`.
type Settings = HashMap<String, String>;

/// New tokens that no file could take, by the refresh token that the kubeconfig still has.
#[derive(Default)]
pub(super) struct Unsaved(HashMap<String, Tokens>);

#[derive(Clone, PartialEq)]
struct Tokens {
    id: String,
    refresh: String,
}

impl Tokens {
    fn of(settings: &Settings) -> Self {
        let get = |key| settings.get(key).cloned().unwrap_or_default();
        Self { id: get(ID_TOKEN), refresh: get(REFRESH_TOKEN) }
    }

    fn expiry(&self) -> Option<Timestamp> {
        let claims = URL_SAFE_NO_PAD.decode(self.id.split('.').nth(1)?.trim_end_matches('=')).ok()?;
        let seconds = serde_json::from_slice::<serde_json::Value>(&claims).ok()?["exp"].as_f64()?;
        Timestamp::from_second((seconds as i64).clamp(0, Timestamp::MAX.as_second())).ok()
    }

    /// The ID token and the time to refresh it, if it is good for `least` from now.
    fn lasting(&self, least: SignedDuration) -> Option<(String, Timestamp)> {
        let expiry = self.expiry().filter(|expiry| expiry.duration_since(Timestamp::now()) > least)?;
        Some((self.id.clone(), expiry - REFRESH_AHEAD))
    }
}

/// An ID token for `user`, and when to ask again.
pub(super) async fn id_token(files: &Arc<Files>, user: &str) -> Result<(String, Timestamp), CredentialError> {
    let (files, user) = (Arc::clone(files), user.to_owned());
    // A token that the issuer has already replaced must be saved even if the caller gives up, or the process is told to
    // stop. A runtime that shuts down drops its tasks, but waits for its blocking work.
    blocking(move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        runtime.map_err(ProviderProblem::Start)?.block_on(refresh_if_due(files, user))
    })
    .await
}

async fn refresh_if_due(files: Arc<Files>, user: String) -> Result<(String, Timestamp), CredentialError> {
    let (settings, file) = read(&files, &user).await?;
    if let Some(token) = Tokens::of(&settings).lasting(REFRESH_AHEAD) {
        return Ok(token);
    }
    // One refresh at a time, among our clusters and among our processes. The last may have done the work.
    let mut unsaved = files.unsaved_tokens.lock().await;
    let _turn = blocking(|| Ok(file.and_then(|file| File::open(file).ok()).filter(|file| file.lock().is_ok()))).await?;
    let (settings, file) = read(&files, &user).await?;
    let written = Tokens::of(&settings);
    let current = unsaved.0.get(&written.refresh).unwrap_or(&written).clone();
    if let Some(token) = current.lasting(REFRESH_AHEAD) {
        return Ok(token);
    }
    let new = match issuer::refresh(&settings, &current).await {
        Ok(new) => new,
        Err(problem) => return current.lasting(SignedDuration::ZERO).ok_or(problem.into()),
    };

    let (spent, tokens) = (written.refresh.clone(), new.clone());
    let save = move || Ok(file.map(|file| saving::save(&file, &spent, &tokens).map_err(|cause| (file, cause))));
    match blocking(save).await? {
        Some(Ok(())) => _ = unsaved.0.remove(&written.refresh),
        failure => {
            if new.refresh != written.refresh && current.refresh == written.refresh {
                let cause = failure.and_then(Result::err).map(|(file, cause)| format!("{}: {cause}", file.display()));
                warn!(
                    "the user {user:?} has a new OIDC refresh token, which cannot be saved ({}); after a restart it may \
                     have to log in again",
                    cause.as_deref().unwrap_or("the kubeconfig is not a file")
                );
            }
            unsaved.0.insert(written.refresh, new.clone());
        }
    }
    // The issuer's clock may differ from ours, so the server is left to judge a token that it has only just made.
    let expiry = new.expiry().filter(|_| new.id != current.id).ok_or(ProviderProblem::NoIdToken)?;
    Ok((new.id, expiry - REFRESH_AHEAD))
}

async fn read(files: &Arc<Files>, user: &str) -> Result<(Settings, Option<PathBuf>), CredentialError> {
    let (files, user) = (Arc::clone(files), user.to_owned());
    blocking(move || {
        let entries = files.read()?;
        let settings = entries.users.get(&user)?.auth_provider.as_ref().map(|provider| provider.config.clone());
        Ok((settings.unwrap_or_default(), files.file_of_user(&entries, &user)))
    })
    .await
}
