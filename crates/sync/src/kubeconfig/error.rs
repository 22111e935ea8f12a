//! What can be wrong with a kubeconfig, and with the credentials that it names.

use std::io;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::Duration;

use portolan_model::InvalidClusterName;

#[derive(Debug, thiserror::Error)]
pub enum KubeconfigError {
    #[error("cannot read the kubeconfig {path}: {cause}")]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error(
        "{path} is not a valid kubeconfig{}; `kubectl config view --kubeconfig {path}` says more",
        line.map(|line| format!(" (line {line})")).unwrap_or_default()
    )]
    Invalid { path: PathBuf, line: Option<u64> },

    #[error("found no context in {files}; name a kubeconfig with --kubeconfig, or try --demo or --snapshot")]
    NoContexts { files: String },
    #[error("the kubeconfig has no current context; use --all-contexts, or --context with one of: {contexts}")]
    NoCurrentContext { contexts: String },
    #[error("no context matches {pattern:?}; use --context with one of: {contexts}")]
    NoMatch { pattern: String, contexts: String },
    #[error(transparent)]
    Name(#[from] InvalidClusterName),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum CredentialError {
    #[error(transparent)]
    Kubeconfig(#[from] KubeconfigError),
    #[error("the kubeconfig has no {what} called {name:?}; add it, or stop syncing this context")]
    Missing { what: &'static str, name: String },
    #[error("cannot read {path}, which the kubeconfig names as {field}: {cause}")]
    File { field: &'static str, path: String, cause: io::Error },
    #[error("{field} is not {expected}; correct it")]
    Field { field: &'static str, expected: &'static str },
    #[error("the client certificate is X.509 version 1, which is not supported; have it issued again, or use a token")]
    OldCertificate,
    #[error("the {0:?} auth-provider has left kubectl too; replace it by an exec plugin")]
    RetiredProvider(String),
    #[error("the oidc auth-provider gave no token; log in again")]
    Provider,
    #[error("the credential plugin {command:?} {problem}")]
    Plugin { command: String, problem: PluginProblem },
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum PluginProblem {
    #[error("cannot be run: {cause}; {hint}")]
    Start { cause: io::Error, hint: String },
    #[error("needs a terminal (interactiveMode is Always); use credentials that need none")]
    Interactive,
    #[error("was stopped after {0:?}; if it waits for a login, run kubectl with this context once")]
    TimedOut(Duration),
    #[error("failed ({0}); run kubectl with this context to see its messages, and log in if need be")]
    Failed(ExitStatus),
    #[error("did not print an ExecCredential with a token or a certificate; run kubectl with this context to see why")]
    Output,
}
