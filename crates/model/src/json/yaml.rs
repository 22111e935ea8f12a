//! Writes JSON as block YAML.
//!
//! A serde serialiser would need a tree, or would round numbers. This keeps them as they are written, and quotes
//! whatever a YAML 1.1 reader such as kubectl's could take for something other than a string.

use std::fmt::Write;

use super::{Json, JsonKind};

/// YAML allows a key without `? ` only up to 1024 characters, escapes included.
const LONGEST_SIMPLE_KEY: usize = 1000;

/// Appends `value` as whole lines with no indentation, so that lists and maps can be written in pieces.
pub fn push_yaml(out: &mut String, value: Json<'_>) {
    push_node(out, value, 0);
}

fn has_children(value: Json<'_>) -> bool {
    value.members().next().is_some() || value.elements().next().is_some()
}

fn push_indent(out: &mut String, indent: usize) {
    out.extend(std::iter::repeat_n(' ', indent));
}

/// The first line is already indented.
fn push_node(out: &mut String, value: Json<'_>, indent: usize) {
    if !has_children(value) {
        return push_scalar(out, value, indent.max(2));
    }
    for (index, element) in value.elements().enumerate() {
        push_indent(out, if index == 0 { 0 } else { indent });
        out.push_str("- ");
        push_node(out, element, indent + 2);
    }
    for (index, (key, member)) in value.members().enumerate() {
        push_indent(out, if index == 0 { 0 } else { indent });
        let start = out.len();
        push_line_of_text(out, &key);
        if out.len() - start > LONGEST_SIMPLE_KEY {
            out.insert_str(start, "? ");
            out.push('\n');
            push_indent(out, indent);
        }
        if has_children(member) {
            // As kubectl writes it, a list is not indented under its key.
            let inner = if member.kind() == JsonKind::Array { indent } else { indent + 2 };
            out.push_str(":\n");
            push_indent(out, inner);
            push_node(out, member, inner);
        } else {
            out.push_str(": ");
            push_scalar(out, member, indent + 2);
        }
    }
}

fn push_scalar(out: &mut String, value: Json<'_>, indent: usize) {
    match value.as_str() {
        Some(text) if fits_a_block(&text) => {
            out.push_str(if text.ends_with('\n') { "|" } else { "|-" });
            for line in text.lines() {
                out.push('\n');
                push_indent(out, if line.is_empty() { 0 } else { indent });
                out.push_str(line);
            }
        }
        Some(text) => push_line_of_text(out, &text),
        None => out.push_str(value.raw()),
    }
    out.push('\n');
}

/// What YAML cannot hold as it is, and what would reorder the text around it on a screen.
fn needs_escape(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn fits_a_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with(char::is_whitespace)
        && !text.ends_with("\n\n")
        && !text.lines().any(|line| line.ends_with(' '))
        && !text.contains(|character| character != '\n' && needs_escape(character))
}

fn is_plain(text: &str) -> bool {
    const WORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    // Numbers, dates and times are made of these, in every base and spelling.
    let numeric = |character: char| character.is_ascii_hexdigit() || "+-._: xXoOtTzZ".contains(character);
    let starts_well = match text.chars().next() {
        Some(first) if first.is_ascii_digit() => !text.chars().all(numeric),
        Some(first) => first.is_ascii_alphabetic() || first == '/',
        None => false,
    };
    starts_well
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && text.chars().all(|character| character.is_ascii_alphanumeric() || " -_./:@=+()".contains(character))
        && !WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn push_line_of_text(out: &mut String, text: &str) {
    if is_plain(text) {
        return out.push_str(text);
    }
    out.push('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            '\n' => out.push_str("\\n"),
            _ if needs_escape(character) => _ = write!(out, "\\u{:04x}", u32::from(character)),
            _ => out.push(character),
        }
    }
    out.push('"');
}

/// An upper bound. YAML indents each line by its depth, and so can be hundreds of times the size of its JSON.
pub fn most_yaml_bytes(json: &str) -> usize {
    let (mut bytes, mut depth, mut lines) = (json.bytes(), 0_usize, 0_usize);
    let (mut in_string, mut indents) = (false, 0);
    while let Some(byte) = bytes.next() {
        let starts_line = match (byte, in_string) {
            (b'"', _) => {
                in_string = !in_string;
                false
            }
            (b'\\', true) => {
                let escape = bytes.next();
                // These are written as `\u0009` and the like.
                lines += usize::from(matches!(escape, Some(b'b' | b'f' | b'r' | b't')));
                matches!(escape, Some(b'n' | b'u'))
            }
            (b'{' | b'[', false) => {
                depth += 1;
                true
            }
            (b'}' | b']', false) => {
                depth = depth.saturating_sub(1);
                false
            }
            // What YAML must escape and JSON need not.
            (0x7f | 0xc2 | 0xe2 | 0xef, true) => {
                lines += 1;
                false
            }
            _ => byte == b',' && !in_string,
        };
        if starts_line {
            (lines, indents) = (lines + 1, indents + depth + 1);
        }
    }
    json.len() + json.len() / 100 + 8 * (lines + 1) + 2 * indents
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bound_holds_and_is_near_for_what_grows_most() {
        let nested = |inner: &str| format!("{}{inner}{}", r#"{"a":"#.repeat(200), "}".repeat(200));
        let (list, text) = (format!("[{}1]", "1,".repeat(999)), format!(r#""{}""#, r"a\n".repeat(1000)));
        let escaped = ["\u{7f}", r"\t"].map(|each| format!(r#"{{"a":"{}"}}"#, each.repeat(1000)));
        for json in [nested(&list), nested(&text)].into_iter().chain(escaped) {
            let mut yaml = String::new();
            push_yaml(&mut yaml, Json::new(&json));
            let (length, bound) = (yaml.len(), most_yaml_bytes(&json));
            assert!((length..3 * length).contains(&bound), "{length} {bound}");
        }
    }
}
