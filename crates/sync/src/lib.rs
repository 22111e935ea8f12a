//! Copies clusters and dumps into the store.
//!
//! A [`Fleet`] runs one task for each [`Source`], writes through the store's `Writer`, and says how each
//! cluster stands in a `FleetStatus`. It knows nothing of queries or serving.

mod context;
mod demo;
mod dump;
mod fleet;
mod kubeconfig;
mod live;
mod selection;
mod source;

pub use context::{ClusterLimits, SyncContext};
pub use fleet::{Fleet, FleetError, Membership, Registration, SyncPlan};
pub use kubeconfig::{
    Access, Connection, ContextChoice, Contexts, KubeconfigError, Trust, crypto_provider, download, post_form,
};
pub use live::{Chunks, ClusterClient, ConnectionError, ServerConnection};
pub use selection::{InvalidTypeName, TypeSelection};
pub use source::Source;
