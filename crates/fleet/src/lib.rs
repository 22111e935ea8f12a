//! Every question that can be asked of the fleet, as a typed function. Knows nothing of HTTP.
//!
//! [`Fleet::ask`] takes a caller, a search and a [`Question`], and gives an [`Answer`] with its warnings. `questions`
//! has one file for each, and `search` the steps that they share.

mod answer;
mod batches;
mod checks;
mod collections;
mod columns;
mod context;
mod descriptors;
mod fleet;
mod graphs;
mod hub;
mod printer;
mod qualified;
mod question;
pub mod questions;
mod remote;
mod replica;
mod search;
mod splice;
pub mod watch;
mod where_sql;
mod withheld;

pub use answer::{Answer, Warnings};
pub use checks::CurrentChecks;
pub use collections::{Collections, Definition};
pub use context::Context;
pub use descriptors::{CurrentDescriptors, Listed};
pub use fleet::{Backend, Fleet, FleetLimits, Readiness, Settings, SyncControl};
pub use printer::{Layout, ObjectList, Printer};
pub use question::{Question, Request};
pub use search::targets::all_targets;
pub use where_sql::WhereSql;

fn cores() -> usize {
    static CORES: std::sync::LazyLock<usize> =
        std::sync::LazyLock::new(|| std::thread::available_parallelism().map_or(1, std::num::NonZeroUsize::get));
    *CORES
}
