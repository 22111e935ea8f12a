//! Finds the passwords that only their place gives away: after a name such as `DB_PASSWORD`, or in a URL.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use memchr::memmem::Finder;

/// How a password's name ends. A `token`, `secret` or `key` in small letters is more often a reference.
const ENDINGS: [&str; 17] = [
    "assword",
    "ASSWORD",
    "asswd",
    "ASSWD",
    "assphrase",
    "ASSPHRASE",
    "_PASS",
    "_PWD",
    "_TOKEN",
    "_SECRET",
    "API_KEY",
    "APIKEY",
    "ACCESS_KEY",
    "SECRET_KEY",
    "client_secret",
    "client-secret",
    "--token",
];
/// These name a Secret or an address, or take no value.
const OTHER_ENDINGS: [&str; 7] =
    ["TLS_SECRET", "CERT_SECRET", "CA_SECRET", "PULL_SECRET", "EXISTING_SECRET", "PROXY_PASS", "no-password"];
/// How far a name may go on after the ending that was found, as `_PASS` does in `_PASSPHRASE`.
const LONGEST_REST: usize = 8;
const QUOTES: [char; 2] = ['"', '\''];
const BLANKS: [char; 2] = [' ', '\t'];

pub(super) fn is_name(name: &str) -> bool {
    let ends_in = |ending: &&str| name.ends_with(ending);
    ENDINGS.iter().any(ends_in) && !OTHER_ENDINGS.iter().any(ends_in)
}

/// False for a reference to a password, one that Sealed Secrets or SOPS encrypted, a switch, or nothing.
pub(super) fn is_value(value: &str) -> bool {
    const WORDS: [&str; 7] = ["", "true", "false", "yes", "no", "null", "{}"];
    const SHORTEST_SEALED: usize = 680;
    let is_variable = |name: &str| name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    !(WORDS.iter().any(|word| word.eq_ignore_ascii_case(value))
        || ["$(", "${", "{{", "ENC["].iter().any(|start| value.starts_with(start))
        || value.strip_prefix('$').is_some_and(is_variable)
        || (value.starts_with("Ag") && value.len() >= SHORTEST_SEALED))
}

/// Holds under any layers of quotes and escapes. It is false for a Pod that takes its passwords from Secrets.
pub(super) fn may_be_in(text: &str) -> bool {
    let has_value = |name: Range<usize>| {
        let after = &text[name.end..];
        after.trim_start_matches(['"', '\'', '\\', ' ', '\t']).starts_with([':', '='])
            || text[name.start..].starts_with("--")
            || (follows_name_key(&text[..name.start]) && !after.starts_with(r#"","valueFrom""#))
    };
    names(text).any(has_value) || in_urls(text).next().is_some()
}

/// In a URL, a command line, a script or a configuration file.
pub(super) fn in_text(text: &str) -> Vec<Range<usize>> {
    let (mut values, mut done) = (Vec::from_iter(in_urls(text)), 0);
    for name in names(text) {
        if let Some(value) = (name.start >= done).then(|| value_after(text, name)).flatten() {
            done = value.end;
            values.extend(is_value(&text[value.clone()]).then_some(value));
        }
    }
    values
}

fn names(text: &str) -> impl Iterator<Item = Range<usize>> {
    static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
        AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(ENDINGS).expect("they are few and short")
    });
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
    let bytes = text.as_bytes();
    FINDER.find_iter(text).filter_map(move |found| {
        let end = found.end() + bytes[found.end()..].iter().take(LONGEST_REST).take_while(|it| is_in_name(it)).count();
        let is_whole = !bytes.get(end).is_some_and(is_in_name) && is_name(&text[..end]);
        is_whole.then(|| end - bytes[..end].iter().rev().take_while(|it| is_in_name(it)).count()..end)
    })
}

/// As the name of a container's variable does.
fn follows_name_key(before: &str) -> bool {
    before.trim_end_matches(['"', '\'', '\\', ' ', ':']).ends_with("name")
}

fn value_after(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let (before, after) = (&text[..name.start], &text[name.end..]);
    let (is_quoted, after) = after.strip_prefix(QUOTES).map_or((false, after), |after| (true, after));
    let sign = after.trim_start_matches(BLANKS);
    let lead = before.trim_end_matches([' ', '\t', '"', '\'', '-', '#']);
    // A text of one line that starts so is more often a message.
    let starts_line = lead.ends_with('\n') || (lead.is_empty() && text.contains('\n'));
    let (value, ends): (&str, &[char]) = match sign.split_at_checked(1) {
        Some(("=", rest)) if rest.starts_with('=') => return None,
        Some(("=", rest)) if sign.len() == after.len() && starts_line => (rest, &[' ', '\t']),
        Some(("=", rest)) if sign.len() == after.len() => (rest, &[' ', '\t', '&', ';', '"', '\'']),
        Some(("=", rest)) if starts_line => (rest.trim_start_matches(BLANKS), &[]),
        Some((":", rest)) if starts_line && rest.starts_with(BLANKS) => (rest.trim_start_matches(BLANKS), &[]),
        Some((sign @ ("=" | ":"), rest)) if is_quoted || sign == "=" => {
            (Some(rest.trim_start_matches(BLANKS)).filter(|value| value.starts_with(QUOTES))?, &[])
        }
        _ if text[name.start..].starts_with("--") => {
            (after.strip_prefix(' ').filter(|value| !value.starts_with('-'))?, &[' ', '\t', ';', '"', '\''])
        }
        _ if follows_name_key(before) => (after.trim_start().strip_prefix("value:")?.trim_start_matches(BLANKS), &[]),
        _ => return None,
    };
    let quote = value.chars().next().filter(|first| QUOTES.contains(first));
    let (value, ends) = if quote.is_some() { (&value[1..], quote.as_slice()) } else { (value, ends) };
    let length = value.find(|next| ends.contains(&next) || matches!(next, '\r' | '\n')).unwrap_or(value.len());
    let start = text.len() - value.len();
    let is_block = ends.is_empty() && ["|", "|-", "|+", ">", ">-", ">+"].contains(&value[..length].trim_end());
    Some(start..if is_block { block_end(text, start + length) } else { start + length })
}

/// Of the YAML block scalar whose header ends at `at`. Its first line says how far all are indented.
fn block_end(text: &str, at: usize) -> usize {
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let header = indent(text[..at].rsplit('\n').next().unwrap_or_default());
    let (mut end, mut next, mut first) = (at, at, None);
    for line in text[at..].split_inclusive('\n') {
        if !line.trim().is_empty() {
            if indent(line) <= header || indent(line) < *first.get_or_insert(indent(line)) {
                break;
            }
            end = next + line.trim_end().len();
        }
        next += line.len();
    }
    end
}

/// Between the user and the host.
fn in_urls(text: &str) -> impl Iterator<Item = Range<usize>> {
    static SCHEME_END: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("://"));
    SCHEME_END.find_iter(text.as_bytes()).filter_map(|at| {
        let start = at + "://".len();
        // Backslashes are passed over, as Go writes `&` with one in JSON.
        let authority = text[start..].split(|next: char| matches!(next, '/' | '"') || next.is_whitespace()).next()?;
        let (credentials, host) = authority.rsplit_once('@')?;
        let (user, password) = credentials.split_once(':')?;
        // A runtime names an image as in `docker://nginx:1.27@sha256:…`.
        (is_value(password) && !host.starts_with("sha256:")).then(|| start + user.len() + 1..start + credentials.len())
    })
}
