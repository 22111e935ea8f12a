//! The words that give a credential away, as they are and as they look in base64. One SIMD search finds them all.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;

use super::HASH_ANNOTATION;

const SECRET: &str = "Secret";
/// Of a PEM label. The space after it may be escaped or folded.
pub(super) const PRIVATE: &str = "PRIVATE";
/// Where a JSON Web Token's claims start, whatever its header has.
const TOKEN: &str = ".eyJ";
/// kubectl writes it into every kubeconfig.
const KUBECONFIG: &str = "current-context";
/// One that a script wrote may have only these, with `clusters` for the second.
const USERS: &str = "users";
const CONTEXTS: &str = "contexts";
/// How gzip and zip start, in base64.
pub(super) const PACKED: [&str; 2] = ["H4sI", "UEsDB"];

/// Those before the encoded ones, in the order of their numbers.
const PLAIN: [&str; 6] = [SECRET, HASH_ANNOTATION, KUBECONFIG, USERS, PRIVATE, TOKEN];

static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let once = [SECRET, KUBECONFIG, CONTEXTS, PRIVATE, TOKEN].into_iter().flat_map(in_base64);
    // A kubeconfig holds its key in base64, and is often in base64 itself.
    let twice = in_base64(PRIVATE).into_iter().flat_map(|once| in_base64(&once));
    let all = PLAIN.into_iter().chain(PACKED).map(String::from).chain(once).chain(twice);
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(all).expect("the markers are few and short")
});

/// The digits that depend on `word` alone, for each place that it can have in a group of three bytes.
fn in_base64(word: &str) -> [String; 3] {
    [0, 1, 2].map(|before| {
        let digits = BASE64_STANDARD_NO_PAD.encode(" ".repeat(before) + word);
        digits[(before * 8).div_ceil(6)..(before + word.len()) * 8 / 6].to_owned()
    })
}

#[derive(Default)]
pub(super) struct Markers {
    /// Any marker of a credential.
    pub(super) credential: bool,
    /// One in base64.
    pub(super) encoded: bool,
    /// `kind: Secret`, in any spelling.
    pub(super) secret: bool,
    pub(super) kubeconfig: bool,
    /// Our own annotation, which says that something has been emptied.
    pub(super) hash: bool,
}

pub(super) fn find(text: &str) -> Markers {
    let (mut markers, mut has_users) = (Markers::default(), false);
    for found in FINDER.find_iter(text) {
        match PLAIN.get(found.pattern().as_usize()) {
            Some(&SECRET) => markers.secret |= is_a_kind(&text[..found.start()], &text[found.end()..]),
            Some(&HASH_ANNOTATION) => markers.hash = true,
            Some(&KUBECONFIG) => markers.kubeconfig = true,
            Some(&USERS) => has_users |= text[found.end()..].trim_start_matches(['\\', '"', '\'']).starts_with(':'),
            Some(_) => markers.credential = true,
            None => markers.encoded = true,
        }
    }
    markers.kubeconfig |= has_users && (text.contains(CONTEXTS) || text.contains("clusters"));
    markers.credential |= markers.encoded || markers.secret || markers.kubeconfig;
    markers
}

/// Most Pods have the word, as in `imagePullSecrets`. It counts after `kind`, under any layers of quotes and escapes.
fn is_a_kind(before: &str, after: &str) -> bool {
    let after = after.strip_prefix("List").unwrap_or(after);
    if after.starts_with(|next: char| next.is_ascii_alphanumeric()) {
        return false;
    }
    let mut before = before.as_bytes();
    loop {
        before = match before {
            [rest @ .., b'\\', b'n' | b'r' | b't'] => rest,
            [rest @ .., b' ' | b'\t' | b'\r' | b'\n' | b'"' | b'\'' | b'\\' | b':' | b'='] => rest,
            _ => return before.ends_with(b"kind"),
        }
    }
}
