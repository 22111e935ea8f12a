//! How a question is put and its answer worded, so that the command line and MCP mean and say the same.
//!
//! Does no I/O. [`Filters`] become a [`Request`], and the other modules turn parts of answers into text.

pub mod changes;
pub mod clusters;
pub mod colours;
pub mod counts;
pub mod drift;
pub mod findings;
mod kinds;
pub mod logs;
mod printable;
pub mod related;
mod request;
mod selection;
pub mod width;

pub use kinds::{Kind, Types};
pub use printable::{printable, printable_json};
pub use request::{ANY_PATH, CLUSTERS_PATH, OnWarning, PATIENCE, QUERY_PATH, Request};
pub use selection::{Conditions, Filters, Owner, Selection, order_parameter, time};
