//! Why a request to a cluster failed, in words that are safe to log.

use std::error::Error;
use std::time::Duration;

use http::StatusCode;
use portolan_model::Json;
use portolan_store::WriterStopped;

use crate::kubeconfig::CredentialError;

pub(super) const RAISE_FILE_LIMIT: &str =
    "raise the limit on open files (`ulimit -n`, or LimitNOFILE in systemd), or sync fewer types with --exclude";

#[derive(Debug, thiserror::Error)]
pub(super) enum SyncError {
    #[error(transparent)]
    Credentials(#[from] CredentialError),
    #[error("{0}")]
    Connection(String),
    #[error("no answer came for {0:?}; check the network and the server")]
    Silent(Duration),
    #[error("the server ended the watch early")]
    EndedEarly,
    #[error("the watch sent a line that does not say what changed")]
    IllegibleEvent,
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(
        "{0}; it refuses everything, as a gateway does when its token has expired: log in again, or renew the credentials"
    )]
    AllRefused(Refusal),
    #[error("the answer is not {0}; check that the address is that of a Kubernetes API server")]
    Malformed(&'static str),
    #[error(transparent)]
    Store(#[from] WriterStopped),
}

impl SyncError {
    pub(super) fn code(&self) -> Option<u16> {
        match self {
            Self::Refused(refusal) | Self::AllRefused(refusal) => Some(refusal.code),
            _ => None,
        }
    }

    pub(super) fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::Refused(refusal) => refusal.retry_after,
            _ => None,
        }
    }

    /// For a request that every account may make.
    pub(super) fn of_everything(self) -> Self {
        match self {
            Self::Refused(refusal) if refusal.code == 403 => Self::AllRefused(refusal),
            other => other,
        }
    }

    /// A server also answers 429 for a type whose cache is still filling, which says nothing of our rate.
    pub(super) fn is_rate_limit(&self) -> bool {
        matches!(self, Self::Refused(refusal) if refusal.code == 429 && !refusal.message.contains("initializing"))
    }

    /// With which a list can go on after its token has expired.
    pub(super) fn offered_token(&self) -> Option<&str> {
        match self {
            Self::Refused(Refusal { code: 410, token, .. }) if !token.is_empty() => Some(token),
            _ => None,
        }
    }

    /// Whether a watch that ended so cannot be resumed. An account that may list but not watch thus gets a fresh
    /// list each time that its rights are reviewed.
    pub(super) fn calls_for_list(&self) -> bool {
        matches!(self.code(), Some(403 | 410)) || self.is_future_version() || matches!(self, Self::IllegibleEvent)
    }

    pub(super) fn is_future_version(&self) -> bool {
        matches!(self, Self::Refused(refusal) if refusal.message.contains("Too large resource version"))
    }
}

impl From<kube::Error> for SyncError {
    fn from(error: kube::Error) -> Self {
        let mut cause: &dyn Error = &error;
        while let Some(deeper) = cause.source() {
            cause = deeper;
        }
        let cause = printable(&cause.to_string());
        Self::Connection(format!("the connection failed: {cause}; {}", way_out(&cause)))
    }
}

/// The layers below give most of these causes as text only.
fn way_out(cause: &str) -> &'static str {
    if cause.contains("Too many open files") {
        RAISE_FILE_LIMIT
    } else if cause.contains("not valid for name") {
        "set tls-server-name in the kubeconfig to a name that the certificate has"
    } else if cause.contains("invalid peer certificate") {
        "certificate-authority in the kubeconfig, or caData in a PediaCluster, must be the CA that signed the server's certificate"
    } else {
        "check the address, the network and any proxy"
    }
}

/// An answer other than success, as an HTTP status or inside a watch.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.describe())]
pub(super) struct Refusal {
    code: u16,
    message: String,
    retry_after: Option<Duration>,
    token: String,
}

impl Refusal {
    /// Only a Kubernetes `Status` is quoted: a proxy's error page may repeat our credentials.
    pub(super) fn new(code: u16, status: Json<'_>, retry_after_seconds: Option<u64>) -> Self {
        const LONGEST_WAIT_SECONDS: u64 = 600;
        let [kind, message, details] = status.pick(["kind", "message", "details"]);
        let message = if kind.str_or_empty() == "Status" { printable(&message.str_or_empty()) } else { String::new() };
        let seconds = retry_after_seconds.or_else(|| details.get("retryAfterSeconds").as_i64()?.try_into().ok());
        Self {
            code,
            message,
            token: status.get("metadata").get("continue").str_or_empty().into_owned(),
            retry_after: seconds.map(|seconds| Duration::from_secs(seconds.min(LONGEST_WAIT_SECONDS))),
        }
    }

    fn describe(&self) -> String {
        let Self { code, message, .. } = self;
        let name = StatusCode::from_u16(*code).ok().and_then(|status| status.canonical_reason()).unwrap_or("Error");
        match code {
            401 => "the server rejected the credentials (401); log in again, or renew them in the kubeconfig".into(),
            _ if message.is_empty() => format!("the server answered {code} {name}"),
            _ => format!("the server answered {code} {name}: {message}"),
        }
    }
}

/// One short line, with nothing that a terminal would obey.
pub(super) fn printable(text: &str) -> String {
    text.chars().take(400).map(|character| if character.is_control() { ' ' } else { character }).collect()
}
