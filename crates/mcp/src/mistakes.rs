//! Errors from which a caller can correct itself.

use portolan_api::ApiError;

pub(crate) fn mistake(error: anyhow::Error) -> ApiError {
    ApiError::bad_request(format!("{error:#}"))
}

/// A remark with the few names that are most like `mistaken`, or nothing.
pub(crate) fn nearest<'a>(mistaken: &str, names: impl Iterator<Item = &'a str>) -> String {
    let mistaken = mistaken[..mistaken.floor_char_boundary(256)].to_lowercase();
    let scored = names.map(|name| (strsim::jaro_winkler(&mistaken, name), name));
    let mut near = Vec::from_iter(scored.filter(|(likeness, _)| *likeness >= 0.8));
    near.sort_by(|(left, _), (right, _)| right.total_cmp(left));
    let near = Vec::from_iter(near.iter().take(3).map(|(_, name)| *name)).join(" or ");
    if near.is_empty() { near } else { format!(" (did you mean {near}?)") }
}
