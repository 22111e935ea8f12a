//! Spells values as Go does, which is how kubectl and printer columns show them.

use std::borrow::Cow;
use std::ops::Range;

use crate::json::{Json, JsonKind};

/// The decimal exponents that Go writes out in full: in plain text, and in JSON.
const PLAIN_IN_TEXT: Range<i32> = -4..6;
const PLAIN_IN_JSON: Range<i32> = -6..21;

pub(super) fn text(value: Json<'_>) -> Cow<'_, str> {
    match value.kind() {
        JsonKind::Object | JsonKind::Array => Cow::Owned(json(value)),
        JsonKind::Number => number(value, PLAIN_IN_TEXT, 2),
        JsonKind::String | JsonKind::Bool | JsonKind::Null => value.text(),
    }
}

fn number(value: Json<'_>, plain: Range<i32>, exponent_digits: usize) -> Cow<'_, str> {
    if let Some(whole) = value.as_i64() {
        return whole.to_string().into();
    }
    let Some(number) = value.raw().parse::<f64>().ok().filter(|number| number.is_finite()) else {
        return value.raw().into();
    };
    let scientific = format!("{number:e}");
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse().ok()?))) {
        Some((digits, exponent)) if !plain.contains(&exponent) => {
            format!("{digits}e{exponent:+0width$}", width = exponent_digits + 1).into()
        }
        _ => number.to_string().into(),
    }
}

enum Piece<'a> {
    Value(Json<'a>),
    Key(Cow<'a, str>),
    Mark(char),
}

/// Keeps its own stack, because the limit on an object's nesting can be raised.
fn json(top: Json<'_>) -> String {
    let mut out = String::new();
    let mut pending = vec![Piece::Value(top)];
    while let Some(piece) = pending.pop() {
        if !matches!(piece, Piece::Mark(_)) && !out.is_empty() && !out.ends_with(['{', '[', ':']) {
            out.push(',');
        }
        match piece {
            Piece::Mark(mark) => out.push(mark),
            Piece::Key(key) => {
                push_string(&mut out, &key);
                out.push(':');
            }
            Piece::Value(value) => match value.kind() {
                JsonKind::Object => {
                    let mut members: Vec<_> = value.members().collect();
                    members.sort_by(|left, right| right.0.cmp(&left.0));
                    out.push('{');
                    pending.push(Piece::Mark('}'));
                    pending.extend(members.into_iter().flat_map(|(key, value)| [Piece::Value(value), Piece::Key(key)]));
                }
                JsonKind::Array => {
                    let elements: Vec<_> = value.elements().collect();
                    out.push('[');
                    pending.push(Piece::Mark(']'));
                    pending.extend(elements.into_iter().rev().map(Piece::Value));
                }
                JsonKind::String => push_string(&mut out, &value.str_or_empty()),
                JsonKind::Number => out.push_str(&number(value, PLAIN_IN_JSON, 1)),
                JsonKind::Bool | JsonKind::Null => out.push_str(value.raw()),
            },
        }
    }
    out
}

/// Go also escapes what could be mistaken for HTML or for a line's end.
fn push_string(out: &mut String, text: &str) {
    out.push('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            '\u{8}' => out.push_str("\\b"),
            '\u{c}' => out.push_str("\\f"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            '\0'..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                out.push_str(&format!("\\u{:04x}", u32::from(character)));
            }
            _ => out.push(character),
        }
    }
    out.push('"');
}
