//! Copies clusters and dumps into the store.

mod context;
#[allow(dead_code)]
mod dump;
mod selection;

pub use context::{ClusterLimits, SyncContext};
pub use selection::{InvalidTypeName, TypeSelection};
