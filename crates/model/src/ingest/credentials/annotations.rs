//! Which annotations stay on an object that had credentials.

use std::sync::LazyLock;

use jiff::{SignedDuration, Timestamp};

use super::super::copies::has_member;
use super::{entries, markers};

pub(super) const HARMLESS: &str = include_str!("annotations.txt");

/// A Secret's annotation may be a part of a value, a former one, or either in any encoding. No search finds all those,
/// so it stays only if its name is known and it looks like what that name holds, or if it has no room for a copy.
pub(super) fn may_stay_on_a_secret(name: &str, text: &str) -> bool {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| entries(HARMLESS).collect());
    let is_called = |known: &&str| known.strip_suffix('*').map_or(name == *known, |prefix| name.starts_with(prefix));
    let is_plain = || !text.contains(['"', '\n', '{']) && !is_encoded_copy(text);
    has_no_room(text) || (NAMES.iter().any(is_called) && is_plain())
}

/// A flag, a number too short for a PIN, a time or a duration.
fn has_no_room(text: &str) -> bool {
    const WORDS: [&str; 9] = ["", "true", "false", "yes", "no", "on", "off", "enabled", "disabled"];
    let digits = text.strip_prefix('-').unwrap_or(text);
    WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
        || (digits.len() <= 3 && digits.bytes().all(|byte| byte.is_ascii_digit()))
        // A time may end in remarks of any length, in brackets.
        || (!text.contains('[') && text.parse::<Timestamp>().is_ok())
        || (text.len() <= 12 && text.parse::<SignedDuration>().is_ok())
}

/// Whether it may be a copy of the whole object, which would have its former values.
pub(super) fn is_copy(text: &str) -> bool {
    is_encoded_copy(text) || has_member(text, &["metadata"])
}

/// In base64: an archive, `{"`, `{` on its own line, `apiVersion` or `---`.
fn is_encoded_copy(text: &str) -> bool {
    markers::PACKED.iter().chain(&["eyJ", "ewo", "YXBpVmVyc2lvb", "LS0t"]).any(|start| text.starts_with(start))
}
