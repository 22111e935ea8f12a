//! Keeps text from clusters, files and servers from steering the terminal.

use std::io::{IsTerminal, Write};

pub use portolan_wording::{printable, printable_json};

pub fn takes_colour(stream: &impl IsTerminal) -> bool {
    stream.is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").is_none_or(|value| value != "dumb")
}

/// That of standard output, in columns, if it is a terminal.
pub fn width() -> Option<usize> {
    terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| width.0.into())
}

/// One line on standard error.
pub fn say(text: &str) {
    _ = writeln!(std::io::stderr(), "{}", printable(text));
}

pub fn report(error: &anyhow::Error) {
    say(&format!("error: {error:#}"));
}
