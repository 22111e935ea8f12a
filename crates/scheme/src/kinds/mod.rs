//! Our own kinds, one file for each.

use crate::Kind;

/// A kind listed here is in [`Scheme::standard`](crate::Scheme::standard), and so is served by the control API.
pub(crate) fn all() -> Vec<Kind> {
    vec![]
}
