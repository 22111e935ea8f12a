//! Text search: words found in any string value of an object, ignoring case.

use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use compact_str::{CompactString, format_compact};
use portolan_api::WordMatch;
use portolan_model::Json;
use portolan_model::json::JsonKind;
use regex_automata::Input;
use regex_automata::meta::{Cache, Regex};
use regex_automata::util::syntax;

use crate::pattern::UNINTERRUPTED;
use crate::pattern::caches::{CACHE_BYTES, Caches};
use crate::{Allowance, OptionError, Reservation};

const MAX_WORDS: usize = 32;
const MAX_MATCHES: usize = 16;
/// In characters on each side of the word.
const EXCERPT: usize = 60;

/// An object matches when each word is part of some string value. Keys are not searched.
#[derive(Debug, Clone, Default)]
pub struct Words {
    words: Vec<Arc<Word>>,
}

struct Word {
    text: String,
    regex: Regex,
    characters: usize,
    caches: Caches<Cache>,
    reservation: Reservation,
}

impl Word {
    fn new(text: &str, allowance: &Allowance) -> Result<Self, OptionError> {
        /// What the library leaves out of a regex's size.
        const FIXED_BYTES: usize = 8 << 10;
        let escaped: String = text.chars().map(|character| format!("\\u{{{:x}}}", u32::from(character))).collect();
        let regex = Regex::builder()
            .syntax(syntax::Config::new().case_insensitive(true))
            .configure(Regex::config().nfa_size_limit(Some(1 << 20)).hybrid_cache_capacity(CACHE_BYTES))
            .build(&escaped)
            .map_err(|_| OptionError::new("text", "a word is too long"))?;
        let reservation = allowance.reserve(regex.memory_usage() + FIXED_BYTES);
        let reservation = reservation.map_err(|refusal| OptionError::refused("text", refusal))?;
        Ok(Self {
            text: text.into(),
            regex,
            characters: text.chars().count(),
            caches: Caches::new(Cache::memory_usage),
            reservation,
        })
    }

    fn with_cache<T>(&self, work: impl FnOnce(&mut Cache) -> T) -> T {
        self.caches.with(self.reservation.allowance(), || self.regex.create_cache(), work)
    }

    /// The stretches to search a long text in, until the request stops. Any match is whole in one of them.
    fn windows<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Input<'a>> {
        let longest = self.characters * char::MAX.len_utf8();
        let step = longest.max(UNINTERRUPTED / self.characters);
        let starts = (0..text.len()).step_by(step).take_while(|_| !self.reservation.allowance().is_stopped());
        starts.map(move |start| Input::new(text).range(start..text.len().min(start + step + longest)))
    }

    fn is_in(&self, cache: &mut Cache, text: &str) -> bool {
        self.windows(text).any(|window| self.regex.is_match_with(cache, &window))
    }

    fn find(&self, text: &str) -> Option<Range<usize>> {
        let found =
            self.with_cache(|cache| self.windows(text).find_map(|window| self.regex.search_with(cache, &window)));
        Some(found?.range())
    }
}

impl fmt::Debug for Word {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Word({} characters)", self.characters)
    }
}

impl PartialEq for Words {
    fn eq(&self, other: &Self) -> bool {
        self.texts().eq(other.texts())
    }
}

impl Eq for Words {}

impl Hash for Words {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.texts().for_each(|text| text.hash(state));
    }
}

impl Words {
    /// Spaces separate words, except within double quotes.
    pub(crate) fn parse(text: &str, allowance: &Allowance) -> Result<Self, OptionError> {
        let mut words = Vec::new();
        for (index, part) in text.split('"').enumerate() {
            if index % 2 == 1 { words.push(part) } else { words.extend(part.split_whitespace()) }
        }
        words.retain(|word| !word.is_empty());
        if words.len() > MAX_WORDS {
            return Err(OptionError::new("text", format!("there may be at most {MAX_WORDS} words")));
        }
        let words = words.into_iter().map(|word| Word::new(word, allowance).map(Arc::new));
        Ok(Self { words: words.collect::<Result<_, _>>()? })
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(|word| word.text.as_str())
    }

    /// The most steps that each byte of a body can take.
    pub(crate) fn effort(&self) -> usize {
        self.words.iter().map(|word| word.characters).sum()
    }

    pub fn matches(&self, body: &str) -> bool {
        self.words.iter().all(|word| {
            word.with_cache(|cache| {
                // Without escapes, a word that is in a value is also in the JSON text, which is far quicker to search.
                let possible = word.is_in(cache, body) || memchr::memchr(b'\\', body.as_bytes()).is_some();
                possible && string_values(body).any(|text| word.is_in(cache, &text))
            })
        })
    }

    /// The first few values in which a word occurs.
    pub fn locate(&self, object: Json<'_>) -> Vec<WordMatch> {
        let mut found = Vec::new();
        self.locate_in(object, &mut String::new(), &mut found);
        found
    }

    /// As `KEY: TEXT`, with the last word of its field for a key, so that like matches sort together.
    pub(crate) fn first_match(&self, object: Json<'_>) -> Option<CompactString> {
        let WordMatch { field, text } = self.locate(object).into_iter().next()?;
        let mut words = field.rsplit(|it: char| !it.is_alphanumeric() && !"_-".contains(it));
        Some(format_compact!("{}: {text}", words.find(|word| word.contains(char::is_alphabetic)).unwrap_or(&field)))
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
                if let Some(word) = self.words.iter().find_map(|word| word.find(&text)) {
                    let start = text[..word.start].char_indices().nth_back(EXCERPT).map(|(at, _)| at);
                    let end = text[word.end..].char_indices().nth(EXCERPT).map(|(at, _)| word.end + at);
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
pub fn string_values(body: &str) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
    let (mut rest, may_have_escapes) = (body, memchr::memchr(b'\\', body.as_bytes()).is_some());
    std::iter::from_fn(move || {
        loop {
            // The next one is seldom more than a few bytes away.
            rest = &rest[rest.bytes().position(|byte| byte == b'"')?..];
            let string = Json::new(rest);
            let raw = string.raw();
            rest = &rest[raw.len()..];
            if !rest.starts_with(':') {
                return if may_have_escapes { string.as_str() } else { raw.get(1..raw.len() - 1).map(Into::into) };
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const BODY: &str =
        r#"{"metadata":{"labels":{"a.io/team":"Payments"}},"args":["--url=a\u003cb","Größe \"XL\""],"port":8080}"#;

    fn words(text: &str) -> Words {
        Words::parse(text, &Allowance::default()).unwrap()
    }

    fn matches(text: &str) -> bool {
        words(text).matches(BODY)
    }

    #[test]
    fn every_word_must_be_in_a_string_value_in_any_case() {
        assert!(matches("payments URL") && matches("a<b") && matches("GRÖßE") && matches(r#""größe ""#));
        assert!(!matches("payments absent") && !matches("labels") && !matches("8080") && !matches("u003c"));
    }

    #[test]
    fn matches_name_their_fields() {
        let found = words("pay xl").locate(Json::new(BODY));
        let found: Vec<_> = found.iter().map(|each| (each.field.as_str(), each.text.as_str())).collect();
        assert_eq!(found, [("metadata.labels['a.io/team']", "Payments"), ("args[1]", "Größe \"XL\"")]);
        let first = |text| words(text).first_match(Json::new(BODY)).unwrap();
        assert_eq!([first("xl pay"), first("url")], ["team: Payments", "args: --url=a<b"]);
    }

    #[test]
    fn a_word_is_found_wherever_it_lies_in_a_long_value() {
        let word = format!("{}z", "é.".repeat(200));
        let (words, step) = (words(&word), UNINTERRUPTED / 401);
        for before in [step - 700, step - 300, step - 1, step, 2 * step - 1] {
            let body = format!(r#"{{"a":"{}{}"}}"#, "x".repeat(before), word.to_uppercase());
            assert!(words.matches(&body) && words.locate(Json::new(&body)).len() == 1, "{before}");
        }
    }

    #[test]
    fn a_long_value_is_cut_around_the_word() {
        let body = format!(r#"{{"a":"{0}needle{0}"}}"#, "é".repeat(500));
        let text = &words("needle").locate(Json::new(&body))[0].text;
        assert!(
            text.starts_with("…é") && text.ends_with("é…") && text.contains("needle") && text.chars().count() < 140
        );
    }
}
