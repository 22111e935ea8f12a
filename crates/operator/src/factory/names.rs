//! The names of children. Changing any of these would replace every running workload.

use data_encoding::HEXLOWER;
use ring::digest::{SHA256, digest};

const MAX_LENGTH: usize = 63;
const HASH_LENGTH: usize = 10;

/// `PARENT-REFERENCE-HASH`. The hash tells `a-b` with `c` from `a` with `b-c`, and long names that are cut alike.
pub(crate) fn child_name(parent: &str, reference: &str) -> String {
    let is_hash = |text: &str| text.len() == HASH_LENGTH && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let stem = parent.rsplit_once('-').filter(|(_, last)| is_hash(last)).map_or(parent, |(stem, _)| stem);
    with_hash(&format!("{stem}-{reference}"), &format!("{parent}/{reference}"))
}

/// An object's name in a form that a Service and a label can take. Most names have that form already.
pub(crate) fn short_name(name: &str) -> String {
    let fits = name.len() <= MAX_LENGTH && starts_with_letter(name) && !name.contains('.');
    if fits { name.to_owned() } else { with_hash(name, name) }
}

pub(super) fn hash(text: &str) -> String {
    HEXLOWER.encode(&digest(&SHA256, text.as_bytes()).as_ref()[..HASH_LENGTH / 2])
}

fn with_hash(readable: &str, identity: &str) -> String {
    let start = if starts_with_letter(readable) { "" } else { "x" };
    let letters = start.chars().chain(readable.chars()).map(|each| if each == '.' { '-' } else { each });
    let stem: String = letters.take(MAX_LENGTH - HASH_LENGTH - 1).collect();
    format!("{}-{}", stem.trim_end_matches('-'), hash(identity))
}

fn starts_with_letter(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn names_never_change() {
        assert_eq!(child_name("shop", "clicks"), "shop-clicks-a0ed744fb3");
        assert_eq!(child_name("shop-clicks-a0ed744fb3", "queue"), "shop-clicks-queue-c49e40c4cd");
        assert_eq!(short_name("queue"), "queue");
        assert_eq!(short_name("3.queue"), "x3-queue-891bb2ea92");
    }

    #[test]
    fn names_are_valid_at_any_length_and_differ_between_parents() {
        let mut random = fastrand::Rng::with_seed(6);
        // Few letters and a long common start make near misses common.
        let mut word = |first: &[&str], longest: usize| {
            let start = first[random.usize(..first.len())].to_owned() + &"a".repeat(random.usize(..2) * longest);
            let parts = (0..random.usize(..4)).map(|_| ["a", "-a", "-b", ".a", "-0123456789"][random.usize(..5)]);
            start + &parts.collect::<String>()
        };
        let mut sources = BTreeMap::new();
        for _ in 0..5000 {
            let (parent, reference) = (word(&["a", "7"], 200), word(&["a", "b"], 25).replace('.', "-"));
            let child = (child_name(&parent, &reference), format!("{parent}/{reference}"));
            for (name, source) in [child, (short_name(&parent), parent)] {
                let is_plain = name.chars().all(|each| matches!(each, 'a'..='z' | '0'..='9' | '-'));
                assert!(name.len() <= 63 && starts_with_letter(&name) && !name.ends_with('-') && is_plain, "{name}");
                assert_eq!(*sources.entry(name).or_insert_with(|| source.clone()), source);
            }
        }
    }
}
