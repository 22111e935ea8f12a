//! Reads kubeconfigs as kubectl does, and turns a context into a client.
//!
//! No error from here quotes a kubeconfig, a credential file or a plugin's output.

mod connector;
mod download;
mod error;
mod files;
mod names;
mod plugin;
mod profile;
mod proxy;
mod submitted;
mod transport;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use wildmatch::WildMatch;

pub(crate) use self::connector::{Connector, Renewal};
pub use self::download::{download, post_form};
pub(crate) use self::error::CredentialError;
pub use self::error::KubeconfigError;
use self::files::Files;
pub use self::submitted::{Access, Connection, Trust};
use crate::Source;

/// With no patterns and without `all`, the current context.
#[derive(Debug, Clone, Default)]
pub struct ContextChoice {
    /// Otherwise the files in `KUBECONFIG`, or else `~/.kube/config`.
    pub kubeconfig: Option<PathBuf>,
    /// Names, in which `*` and `?` are wildcards.
    pub patterns: Vec<String>,
    pub all: bool,
}

/// Reads files only. A context that cannot be used is still a source, whose cluster is then down with the reason.
pub fn kubeconfig_sources(choice: &ContextChoice) -> Result<Vec<Source>, KubeconfigError> {
    let files = Arc::new(Files::locate(choice.kubeconfig.as_deref()));
    let config = files.read()?;
    let contexts: BTreeSet<_> = config.contexts.iter().map(|named| named.name.as_str()).collect();
    if contexts.is_empty() {
        return Err(KubeconfigError::NoContexts { files: files.to_string() });
    }
    let known = || contexts.iter().map(|name| name.escape_debug().to_string()).collect::<Vec<_>>().join(", ");
    let unmatched = |pattern: &str| KubeconfigError::NoMatch { pattern: pattern.to_owned(), contexts: known() };

    let mut chosen = if choice.all { contexts.clone() } else { BTreeSet::new() };
    for pattern in &choice.patterns {
        let glob = WildMatch::new(pattern);
        let mut matching = contexts.iter().filter(|name| glob.matches(name)).peekable();
        matching.peek().ok_or_else(|| unmatched(pattern))?;
        chosen.extend(matching);
    }
    if chosen.is_empty() {
        let current = config.current_context.as_deref();
        let current = current.ok_or_else(|| KubeconfigError::NoCurrentContext { contexts: known() })?;
        chosen.insert(contexts.get(current).ok_or_else(|| unmatched(current))?);
    }
    let source = |context: &str| {
        let connector = Connector::new(Arc::clone(&files), &config, context);
        Ok(Source::live(names::cluster_name(context)?, connector))
    };
    chosen.into_iter().map(source).collect()
}

#[cfg(test)]
mod tests;
