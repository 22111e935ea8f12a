//! The times in which a cluster, or some of its types, was not watched.

use std::collections::HashMap;
use std::fmt;

use jiff::{SignedDuration, Timestamp};
use portolan_model::{ClusterName, GroupResource};
use portolan_query::Scope;
use portolan_store::{GapKind, TypeGap};

/// Types whose gaps begin and end this close together share one.
const TOGETHER: SignedDuration = SignedDuration::from_mins(1);
const NAMED: usize = 4;

/// A time in which changes were not seen as they happened. Those that lasted are dated at its end.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Gap {
    pub cluster: ClusterName,
    /// In order. Empty for the whole cluster.
    pub resources: Vec<GroupResource>,
    pub from: Timestamp,
    /// `None` while it lasts.
    pub until: Option<Timestamp>,
    pub reason: String,
    /// Whether the objects were taken out of the copy. This is all that a timeline says of that.
    pub is_removal: bool,
}

impl Gap {
    pub(crate) fn of_cluster(cluster: ClusterName, from: Timestamp, until: Option<Timestamp>, reason: &str) -> Self {
        Self { cluster, resources: Vec::new(), from, until, reason: reason.to_owned(), is_removal: false }
    }

    /// `gaps` are oldest first, and all visible in `scope`.
    pub(crate) fn of_types<'a>(scope: &Scope, gaps: impl Iterator<Item = &'a TypeGap>) -> Vec<Self> {
        let (mut merged, mut latest) = (Vec::<Self>::new(), HashMap::new());
        for TypeGap { cluster, resource, from, until, kind, reason, .. } in gaps {
            let reason = match kind {
                GapKind::Removed => "taken out of the copy",
                GapKind::Detached => "detached",
                GapKind::Partial => reason,
                GapKind::Unwatched => scope.cause(reason),
            };
            // What follows a colon is about the one type.
            let cause = reason.split_once(": ").map_or(reason, |(cause, _)| cause);
            let is_near = |one: Timestamp, other: Timestamp| one.duration_since(other).abs() <= TOGETHER;
            let goes_with = |gap: &&mut Self| {
                is_near(gap.from, *from) && gap.until.zip(*until).is_none_or(|(one, other)| is_near(one, other))
            };
            let index = latest.entry((cluster, cause, until.is_none())).or_insert(merged.len());
            if let Some(gap) = merged.get_mut(*index).filter(goes_with) {
                if let Err(place) = gap.resources.binary_search(resource) {
                    gap.resources.insert(place, resource.clone());
                }
                if gap.reason != reason {
                    cause.clone_into(&mut gap.reason);
                }
                gap.until = gap.until.max(*until);
            } else {
                *index = merged.len();
                let (resources, is_removal) = (vec![resource.clone()], *kind == GapKind::Removed);
                merged.push(Self { resources, is_removal, ..Self::of_cluster(cluster.clone(), *from, *until, reason) });
            }
        }
        merged
    }
}

/// Leaves out the cluster.
impl fmt::Display for Gap {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { resources, from, until, reason, .. } = self;
        if !resources.is_empty() {
            write!(formatter, "{} ", name_some(resources.iter()))?;
        }
        match until {
            Some(until) => write!(formatter, "not watched from {from:.0} to {until:.0}: {reason}"),
            None => write!(formatter, "not watched since {from:.0}: {reason}"),
        }
    }
}

pub(crate) fn name_some<'a>(resources: impl ExactSizeIterator<Item = &'a GroupResource>) -> String {
    let more = if resources.len() > NAMED { " and more" } else { "" };
    resources.take(NAMED).map(ToString::to_string).collect::<Vec<_>>().join(", ") + more
}
