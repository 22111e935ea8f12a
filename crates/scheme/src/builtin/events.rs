//! Event, which two groups serve under different field names. The hub has the shape of the core group's.

use serde_json::Value;

use super::tree::{Moves, Tree};
use crate::{Kind, Version};

const RENAMED: &Moves = &[
    ("regarding", "involvedObject"),
    ("note", "message"),
    ("reportingController", "reportingComponent"),
    ("deprecatedSource", "source"),
    ("deprecatedFirstTimestamp", "firstTimestamp"),
    ("deprecatedLastTimestamp", "lastTimestamp"),
    ("deprecatedCount", "count"),
];
/// Only the core group writes these when they are empty.
const ALWAYS_IN_CORE: [&str; 2] = ["reportingComponent", "reportingInstance"];

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("Event", "events")
            .namespaced()
            .with_short_names(&["ev"])
            .with_version(Version::new("v1"))
            .with_version(Version::new("events.k8s.io/v1").reshaped(to_hub, from_hub))
            .with_version(Version::new("events.k8s.io/v1beta1").retired(22, 25).reshaped(to_hub, from_hub)),
    ]
}

fn to_hub(event: &mut Value) {
    event.shift_to_hub(RENAMED);
    ALWAYS_IN_CORE.into_iter().for_each(|field| event.fill(field, ""));
}

fn from_hub(event: &mut Value) {
    for field in ALWAYS_IN_CORE {
        if event[field] == "" {
            event.cut(field);
        }
    }
    event.shift_from_hub(RENAMED);
}
