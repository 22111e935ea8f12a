//! Spells the values that several kinds show: lists, labels and selectors.

use std::borrow::Cow;

use portolan_model::{Json, LabelSelector};

use super::row::NONE;

pub(super) fn join(items: impl IntoIterator<Item = impl AsRef<str>>, separator: &str) -> String {
    let mut joined = String::new();
    for (index, item) in items.into_iter().enumerate() {
        joined.push_str(if index == 0 { "" } else { separator });
        joined.push_str(item.as_ref());
    }
    joined
}

/// The first `shown` items, and how many of `total` that leaves out.
pub(super) fn abridged(
    items: impl Iterator<Item = impl AsRef<str>>,
    total: usize,
    shown: usize,
    separator: &str,
) -> String {
    let first = join(items.take(shown), separator);
    match total.saturating_sub(shown) {
        0 => first,
        more => format!("{first} + {more} more..."),
    }
}

/// `name.group`, or the name alone in the core group.
pub(super) fn in_group(name: &str, group: &str) -> String {
    if group.is_empty() { name.to_owned() } else { format!("{name}.{group}") }
}

pub(super) fn sorted_members(map: Json<'_>) -> Vec<(Cow<'_, str>, Json<'_>)> {
    let mut members: Vec<_> = map.members().collect();
    members.sort_by(|left, right| left.0.cmp(&right.0));
    members
}

/// `a=1,b=2`, or `<none>`.
pub(super) fn labels(map: Json<'_>) -> String {
    // Kubernetes sorts the finished pairs, which puts `a.b=1` before `a=1`.
    let mut pairs: Vec<_> = map.members().map(|(key, value)| format!("{key}={}", value.text())).collect();
    pairs.sort();
    if pairs.is_empty() { NONE.to_owned() } else { pairs.join(",") }
}

/// A LabelSelector, with a word for an empty one and for a broken one.
pub(super) fn selector(selector: Json<'_>) -> String {
    match LabelSelector::new(selector).spelling() {
        Some(text) if text.is_empty() => NONE.to_owned(),
        Some(text) => text,
        None => "<error>".to_owned(),
    }
}
