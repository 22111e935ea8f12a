//! Text search: words found in any string value of an object, ignoring case.

use std::fmt::Write;

use portolan_model::Json;
use portolan_model::json::JsonKind;
use regex::{Regex, RegexBuilder};

const MAX_WORDS: usize = 32;
const MAX_MATCHES: usize = 16;
/// In characters on each side of the word.
const EXCERPT: usize = 60;

/// An object matches when each word is part of some string value. Keys are not searched.
#[derive(Debug, Clone, Default)]
pub struct Words {
    patterns: Vec<Regex>,
}

/// A string value that holds one of the words.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct WordMatch {
    /// A field path, as selectors spell it.
    pub field: String,
    /// The value, or the part of a long one around the word.
    pub text: String,
}

impl Words {
    /// Spaces separate words, except within double quotes.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let mut words = Vec::new();
        for (index, part) in text.split('"').enumerate() {
            if index % 2 == 1 { words.push(part) } else { words.extend(part.split_whitespace()) }
        }
        words.retain(|word| !word.is_empty());
        if words.len() > MAX_WORDS {
            return Err(format!("there may be at most {MAX_WORDS} words"));
        }
        let pattern = |word| RegexBuilder::new(&regex::escape(word)).case_insensitive(true).size_limit(1 << 20).build();
        let patterns = words.into_iter().map(pattern).collect::<Result<_, _>>();
        Ok(Self { patterns: patterns.map_err(|_| "a word is too long")? })
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    pub fn matches(&self, body: &str) -> bool {
        self.patterns.iter().all(|pattern| {
            // Without escapes, a word that is in a value is also in the JSON text, which is far quicker to search.
            let possible = pattern.is_match(body) || memchr::memchr(b'\\', body.as_bytes()).is_some();
            possible && strings(body).any(|text| pattern.is_match(&text))
        })
    }

    /// The first few values in which a word occurs.
    pub fn locate(&self, object: Json<'_>) -> Vec<WordMatch> {
        let mut found = Vec::new();
        self.locate_in(object, &mut String::new(), &mut found);
        found
    }

    fn locate_in(&self, value: Json<'_>, path: &mut String, found: &mut Vec<WordMatch>) {
        let parent = path.len();
        match value.kind() {
            _ if found.len() == MAX_MATCHES => {}
            JsonKind::Object => value.members().for_each(|(key, member)| {
                portolan_model::FieldPath::push_member(path, &key);
                self.locate_in(member, path, found);
                path.truncate(parent);
            }),
            JsonKind::Array => value.elements().enumerate().for_each(|(index, element)| {
                _ = write!(path, "[{index}]");
                self.locate_in(element, path, found);
                path.truncate(parent);
            }),
            _ => {
                let text = value.str_or_empty();
                if let Some(word) = self.patterns.iter().find_map(|pattern| pattern.find(&text)) {
                    let start = text[..word.start()].char_indices().nth_back(EXCERPT).map(|(at, _)| at);
                    let end = text[word.end()..].char_indices().nth(EXCERPT).map(|(at, _)| word.end() + at);
                    let cut = |at: Option<usize>| if at.is_some() { "…" } else { "" };
                    let text =
                        format!("{}{}{}", cut(start), &text[start.unwrap_or(0)..end.unwrap_or(text.len())], cut(end));
                    found.push(WordMatch { field: path.trim_start_matches('.').to_owned(), text });
                }
            }
        }
    }
}

/// Every string value in compact JSON, where a string is a key exactly when a colon follows it.
fn strings(body: &str) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
    let mut rest = body;
    std::iter::from_fn(move || {
        loop {
            rest = &rest[rest.find('"')?..];
            let string = Json::new(rest);
            rest = &rest[string.raw().len()..];
            if !rest.starts_with(':') {
                return string.as_str();
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const BODY: &str =
        r#"{"metadata":{"labels":{"a.io/team":"Payments"}},"args":["--url=a\u003cb","Größe \"XL\""],"port":8080}"#;

    fn matches(text: &str) -> bool {
        Words::parse(text).unwrap().matches(BODY)
    }

    #[test]
    fn every_word_must_be_in_a_string_value_in_any_case() {
        assert!(matches("payments URL") && matches("a<b") && matches("GRÖßE") && matches(r#""größe ""#));
        assert!(!matches("payments absent") && !matches("labels") && !matches("8080") && !matches("u003c"));
    }

    #[test]
    fn matches_name_their_fields() {
        let found = Words::parse("pay xl").unwrap().locate(Json::new(BODY));
        let found: Vec<_> = found.iter().map(|each| (each.field.as_str(), each.text.as_str())).collect();
        assert_eq!(found, [("metadata.labels['a.io/team']", "Payments"), ("args[1]", "Größe \"XL\"")]);
    }

    #[test]
    fn a_long_value_is_cut_around_the_word() {
        let body = format!(r#"{{"a":"{0}needle{0}"}}"#, "é".repeat(500));
        let text = &Words::parse("needle").unwrap().locate(Json::new(&body))[0].text;
        assert!(
            text.starts_with("…é") && text.ends_with("é…") && text.contains("needle") && text.chars().count() < 140
        );
    }
}
