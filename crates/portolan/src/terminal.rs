//! Keeps text from clusters, files and servers from steering the terminal.

use std::io::Write;

/// Control characters, and those that reorder text, are shown as escapes.
pub(crate) fn printable(text: &str) -> std::borrow::Cow<'_, str> {
    let hidden = |character: char| {
        character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(hidden) {
        return text.into();
    }
    text.chars().map(|each| if hidden(each) { each.escape_default().to_string() } else { each.to_string() }).collect()
}

pub(crate) fn report(error: &anyhow::Error) {
    _ = writeln!(std::io::stderr(), "error: {}", printable(&format!("{error:#}")));
}
