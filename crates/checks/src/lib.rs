//! Checks, and the findings that they give. Does no I/O.
//!
//! An [`Observer`] reads one object at a time, with no clock, so an engine can keep which objects have anything to
//! say. Those few are a cluster's [`Evidence`], with what its graph knows of them. [`judge`] makes findings of that.

mod backends;
mod budgets;
mod catalogue;
mod causes;
mod certificates;
mod check;
mod draft;
mod evidence;
mod exemption;
mod judgement;
mod observer;
mod references;
mod releases;
mod unhealthy;
mod upgrades;

pub use backends::Backend;
pub use budgets::{DRAIN_BLOCKED, Overlap};
pub use catalogue::{Catalogue, CodedCheck, Selected, UPGRADE_PROFILE};
pub use check::Check;
pub use draft::{Draft, Judgement};
pub use evidence::{Cluster, Controller, Evidence, ObjectId, Observed};
pub use exemption::Exemption;
pub use judgement::judge;
pub use observer::{Observation, Observer};
pub use references::Broken;
pub use unhealthy::is_over;
pub use upgrades::minor_of;
