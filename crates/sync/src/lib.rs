//! Copies clusters and dumps into the store.

mod context;
mod selection;

pub use context::{ClusterLimits, SyncContext};
pub use selection::{InvalidTypeName, TypeSelection};
