//! Finds emptied values in an object's annotations, in time that grows with the sum of the two and not their product.

use std::collections::HashSet;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;

/// Shorter values, such as `true` or a port, turn up inside unrelated annotations by chance.
pub(super) const SHORTEST_SOUGHT_INSIDE: usize = 6;

/// `value` as it is written, and as it decodes and encodes.
pub(super) fn spellings(value: &str) -> impl Iterator<Item = String> + use<> {
    let decoded = BASE64_STANDARD.decode(value).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    let decoded = decoded.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
    decoded.into_iter().chain([value.to_owned(), BASE64_STANDARD.encode(value)])
}

/// For each of `texts`, whether it is one of `values` or has one inside it.
pub(super) fn held_in(texts: &[impl AsRef<str>], values: &[String]) -> Vec<bool> {
    let texts = || texts.iter().map(AsRef::as_ref);
    let values: HashSet<&str> = values.iter().map(String::as_str).collect();
    let longest = texts().map(str::len).max().unwrap_or(0);
    let mut sought: Vec<_> = values.iter().map(|value| value.as_bytes()).collect();
    sought.retain(|value| (SHORTEST_SOUGHT_INSIDE..longest).contains(&value.len()));
    if !sought.is_empty() {
        // An automaton is dear to build, and this mostly leaves nothing to build it from.
        let pieces: HashSet<_> = texts().flat_map(|text| text.as_bytes().windows(SHORTEST_SOUGHT_INSIDE)).collect();
        sought.retain(|value| pieces.contains(&value[..SHORTEST_SOUGHT_INSIDE]));
    }
    // The other kinds take more than linear time or room to build.
    let finder = (!sought.is_empty()).then(|| {
        let mut builder = AhoCorasick::builder();
        builder.kind(Some(AhoCorasickKind::NoncontiguousNFA)).match_kind(MatchKind::LeftmostFirst).prefilter(false);
        builder.build(sought)
    });
    let has_inside = |text| finder.as_ref().is_some_and(|finder| finder.as_ref().map_or(true, |it| it.is_match(text)));
    texts().map(|text| values.contains(text) || has_inside(text)).collect()
}

/// Whether `text` is JSON or YAML with one of these members, and so may be a copy of the object with former values.
pub(super) fn has_member(text: &str, members: &[&str]) -> bool {
    members.iter().any(|key| text.contains(&format!("\"{key}\":")) || text.contains(&format!("\n{key}:")))
}
