//! The measures. Each adds its rows to the report, with their targets.

mod asking;
mod changes;
mod memory;
mod searches;
mod sync;

use anyhow::Result;

use super::Bench;

type Measure = fn(&mut Bench) -> Result<()>;

/// In the order that they run. The first starts the servers, and the last two stop them in turn.
pub(super) const ALL: &[(&str, Measure)] = &[
    ("first-sync", sync::first_sync),
    ("searches", searches::at_rest),
    ("memory", memory::at_rest),
    ("all-pods", memory::all_pods),
    ("new-field", searches::new_field),
    ("churn", searches::during_changes),
    ("restart", sync::restart),
    ("freshness", changes::freshness),
];
