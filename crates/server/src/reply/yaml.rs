//! The size of YAML, which indents each line by its depth, and so can be hundreds of times that of its JSON.

use portolan_model::json::{Json, push_yaml};

pub(super) fn of(json: &str) -> String {
    let mut yaml = String::new();
    push_yaml(&mut yaml, Json::new(json));
    yaml
}

/// An upper bound.
pub(super) fn most_bytes(json: &str) -> usize {
    let (mut bytes, mut depth, mut lines) = (json.bytes(), 0_usize, 0_usize);
    let (mut in_string, mut indents) = (false, 0);
    while let Some(byte) = bytes.next() {
        let starts_line = match (byte, in_string) {
            (b'"', _) => {
                in_string = !in_string;
                false
            }
            (b'\\', true) => matches!(bytes.next(), Some(b'n' | b'u')),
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
        for json in [nested(&list), nested(&text), format!(r#"{{"a":"{}"}}"#, "\u{7f}".repeat(1000))] {
            let (length, bound) = (of(&json).len(), most_bytes(&json));
            assert!((length..3 * length).contains(&bound), "{length} {bound}");
        }
    }
}
