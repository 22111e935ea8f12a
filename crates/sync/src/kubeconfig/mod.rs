//! Reads kubeconfigs as kubectl does, and turns a context into a client.
//!
//! No error from here quotes a kubeconfig, a credential file or a plugin's output.

mod connector;
mod contexts;
mod document;
mod download;
mod entries;
mod error;
mod files;
mod names;
mod oidc;
mod plugin;
mod profile;
mod proxy;
mod submitted;
mod tls;
mod transport;

pub(crate) use self::connector::{Connector, Renewal};
pub use self::contexts::{ContextChoice, Contexts};
pub use self::download::{download, post_form};
pub(crate) use self::error::CredentialError;
pub use self::error::KubeconfigError;
pub use self::submitted::{Access, Connection, Trust};
pub use self::tls::crypto_provider;

#[cfg(test)]
mod tests;
