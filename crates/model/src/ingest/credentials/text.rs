//! Removes credentials from a string: Secrets in manifests, private keys, tokens, passwords, and base64 with those.

use std::ops::Range;

use memchr::memmem;

use super::markers::{self, PRIVATE};
use super::scan::{Scan, Walk};
use super::{encoded, passwords};
use crate::json;

/// Text in base64 in text, and so on. What has a marker below this many layers is taken for a credential.
const MOST_LAYERS: usize = 6;
/// Of JSON in a string. Anything deeper is read as plain text.
const MOST_NESTING: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct TextScrubber {
    pub(super) empties_secrets: bool,
    layer: usize,
    /// How many times its own size an archive may unpack to. Archives inside it share that.
    pub(super) growth: usize,
}

impl TextScrubber {
    pub(super) fn new(empties_secrets: bool) -> Self {
        Self { empties_secrets, layer: 0, growth: encoded::MOST_GROWTH }
    }

    /// What stays of `text`, or `None` if that is all of it.
    pub(super) fn clean(self, text: &str) -> Option<String> {
        let rest = self.once(text)?;
        // The ends of a cut may meet to make another credential, and a stored body must have none.
        Some(if rest.trim().is_empty() || (self.layer == 0 && self.once(&rest).is_some()) {
            String::new()
        } else {
            rest
        })
    }

    fn once(self, text: &str) -> Option<String> {
        let markers = markers::find(text);
        let has_password = self.empties_secrets && passwords::may_be_in(text);
        if !markers.credential && !has_password {
            return None;
        }
        if self.layer == MOST_LAYERS {
            return Some(String::new());
        }
        let inner = Self { layer: self.layer + 1, ..self };
        if text.trim_start().starts_with(['{', '['])
            && let Ok(json) = json::compact(text.as_bytes(), MOST_NESTING)
        {
            let mut scan = Scan::new(&json, inner);
            scan.walk(Walk::Document);
            return scan.finish().map(|cleaned| cleaned.json);
        }
        let mut cuts: Vec<_> = private_keys(text).into_iter().chain(tokens(text)).collect();
        if markers.secret && self.empties_secrets {
            cuts.extend(documents(text).filter(|document| is_secret(&text[document.clone()])));
        }
        if has_password {
            cuts.extend(passwords::in_text(text));
        }
        if markers.kubeconfig {
            cuts.extend(user_credentials(text));
        }
        if markers.encoded {
            cuts.extend(encoded::runs(text).filter(|run| encoded::holds_credential(&text[run.clone()], inner)));
        }
        cuts.sort_by_key(|cut| cut.start);
        let (mut rest, mut done) = (String::new(), 0);
        for cut in &cuts {
            rest.push_str(&text[done.min(cut.start)..cut.start]);
            done = done.max(cut.end);
        }
        (!cuts.is_empty()).then(|| rest + &text[done..])
    }
}

/// The stretches between YAML's `---` lines.
fn documents(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_separator = |at: &usize| text[at + 4..].chars().next().is_none_or(char::is_whitespace);
    let ends = memmem::find_iter(text.as_bytes(), "\n---").filter(is_separator).chain([text.len()]);
    ends.scan(0, |start, end| Some(std::mem::replace(start, end + 4).min(end)..end))
}

/// The text may be a template or a script, which no parser would take, and anchors can put a value anywhere in it.
/// So the whole document goes if it has both the kind and a member for values. A mere reference has no such member.
fn is_secret(document: &str) -> bool {
    let is_member = |at: usize, name: &str| {
        let (before, after) = (&document[..at], &document[at + name.len()..]);
        (!before.ends_with(|last: char| last.is_ascii_alphanumeric()) || before.ends_with("\\n"))
            && after.trim_start_matches(['"', '\'', '\\', ' ', '\t']).starts_with([':', '='])
    };
    let has = |name: &&str| memmem::find_iter(document.as_bytes(), name).any(|at| is_member(at, name));
    markers::find(document).secret && ["data", "stringData"].iter().any(has)
}

/// From the `BEGIN` line of each PEM, OpenSSH or PGP private key to its `END` line.
fn private_keys(text: &str) -> Vec<Range<usize>> {
    /// The shortest stretch of base64 that is taken for the start of a key, and not for a word.
    const KEY_DIGITS: usize = 24;
    let (mut keys, mut open) = (Vec::new(), None);
    for at in memmem::find_iter(text.as_bytes(), PRIVATE) {
        match armour(text, at) {
            Some((true, line)) => open = open.or(Some(line)),
            Some((false, line)) => keys.extend(open.take().map(|begin: Range<usize>| begin.start..line.end)),
            None => {}
        }
    }
    // A key that was cut short has no end, and nor has a sentence that only says how one begins.
    let has_digits = |begin: &Range<usize>| {
        let near = text.as_bytes()[begin.end..].iter().take(256).copied().collect::<Vec<_>>();
        near.split(|byte| !byte.is_ascii_alphanumeric() && !b"+/".contains(byte)).any(|run| run.len() >= KEY_DIGITS)
    };
    keys.extend(open.filter(has_digits).map(|begin| begin.start..text.len()));
    keys
}

/// The line around the word `PRIVATE` at `at`, and whether it begins a key. Its spaces may be escaped, as in a URL.
fn armour(text: &str, at: usize) -> Option<(bool, Range<usize>)> {
    const REACH: usize = 40;
    let bytes = text.as_bytes();
    let (from, to) = (at.saturating_sub(REACH), bytes.len().min(at + REACH));
    let key = at + memmem::find(&bytes[at..to], b"KEY")?;
    let end = key + memmem::find(&bytes[key..to], b"----")?;
    let word = from + memmem::rfind(&bytes[from..at], b"----")? + 4;
    let label = bytes[word..at].trim_ascii_start();
    let dashes = |side: &mut dyn Iterator<Item = &u8>| side.take(5).take_while(|byte| **byte == b'-').count();
    let line = word - dashes(&mut bytes[..word].iter().rev())..end + dashes(&mut bytes[end..].iter());
    (label.starts_with(b"BEGIN") || label.starts_with(b"END")).then(|| (label.starts_with(b"BEGIN"), line))
}

/// The values in a kubeconfig's YAML that sign a user in. A client's key is found as any other is.
fn user_credentials(text: &str) -> impl Iterator<Item = Range<usize>> {
    const MEMBERS: [&str; 5] = ["token:", "password:", "access-token:", "refresh-token:", "client-secret:"];
    let lines =
        text.split_inclusive('\n').scan(0, |start, line| Some((std::mem::replace(start, *start + line.len()), line)));
    lines.filter_map(|(start, line)| {
        let value = MEMBERS.iter().find_map(|member| line.trim().strip_prefix(member))?.trim_start();
        let end = start + line.trim_end().len();
        (!value.is_empty()).then_some(end - value.len()..end)
    })
}

/// Signed JSON Web Tokens, as service accounts have.
fn tokens(text: &str) -> Vec<Range<usize>> {
    let (mut tokens, mut done) = (Vec::new(), 0);
    while let Some(start) = memmem::find(&text.as_bytes()[done..], b"eyJ").map(|offset| done + offset) {
        let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
        done = start + text.as_bytes()[start..].iter().take_while(|byte| is_part(byte)).count();
        let mut parts = text[start..done].split('.').skip(1);
        if parts.next().is_some_and(|claims| claims.starts_with("ey")) && parts.next().is_some_and(|it| !it.is_empty())
        {
            tokens.push(start..done);
        }
    }
    tokens
}
