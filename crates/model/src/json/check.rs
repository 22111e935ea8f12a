//! Checks JSON from outside, and strips the white space between its tokens.

use std::borrow::Cow;

use super::next_special;

/// Never quotes the text, which may hold a secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{problem}")]
pub struct JsonError {
    /// In bytes, from the start of the text.
    pub offset: usize,
    problem: Problem,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
enum Problem {
    #[error("invalid JSON: expected {0}")]
    Expected(&'static str),
    #[error("the text is not UTF-8")]
    NotUtf8,
    #[error("values are nested more than {0} levels deep; raise --max-nesting to accept them")]
    TooDeep(usize),
}

/// Returns `bytes` as one valid JSON value with no white space outside its strings.
pub fn compact(bytes: &[u8], max_nesting: usize) -> Result<Cow<'_, str>, JsonError> {
    let text = std::str::from_utf8(bytes)
        .map_err(|error| JsonError { offset: error.valid_up_to(), problem: Problem::NotUtf8 })?;
    let mut checker = Checker { text, bytes, copied_to: 0, copy: String::new() };
    checker.document(max_nesting)?;
    if checker.copied_to == 0 {
        return Ok(Cow::Borrowed(text));
    }
    checker.copy.push_str(&text[checker.copied_to..]);
    Ok(Cow::Owned(checker.copy))
}

struct Checker<'a> {
    text: &'a str,
    bytes: &'a [u8],
    /// Nothing is copied until the first white space shows that a copy is needed.
    copied_to: usize,
    copy: String,
}

fn expected<T>(what: &'static str, offset: usize) -> Result<T, JsonError> {
    Err(JsonError { offset, problem: Problem::Expected(what) })
}

impl Checker<'_> {
    fn document(&mut self, max_nesting: usize) -> Result<(), JsonError> {
        let mut closers: Vec<u8> = Vec::with_capacity(16);
        let mut at = 0;
        loop {
            match self.token(&mut at) {
                Some(b'"') => at = self.string(at)?,
                Some(open @ (b'{' | b'[')) => {
                    if closers.len() >= max_nesting {
                        return Err(JsonError { offset: at, problem: Problem::TooDeep(max_nesting) });
                    }
                    let closer = if open == b'{' { b'}' } else { b']' };
                    at += 1;
                    if self.token(&mut at) != Some(closer) {
                        closers.push(closer);
                        if closer == b'}' {
                            at = self.key(at)?;
                        }
                        continue;
                    }
                    at += 1;
                }
                _ => at = self.literal(at)?,
            }
            loop {
                let next = self.token(&mut at);
                let Some(&closer) = closers.last() else {
                    return if next.is_none() { Ok(()) } else { expected("the end of the text", at) };
                };
                if next == Some(b',') {
                    at = if closer == b'}' { self.key(at + 1)? } else { at + 1 };
                    break;
                }
                if next != Some(closer) {
                    return expected(if closer == b'}' { "`,` or `}`" } else { "`,` or `]`" }, at);
                }
                closers.pop();
                at += 1;
            }
        }
    }

    /// Moves `at` to the next byte that is not white space, and returns that byte.
    #[inline(always)]
    fn token(&mut self, at: &mut usize) -> Option<u8> {
        let byte = *self.bytes.get(*at)?;
        if byte > b' ' {
            return Some(byte);
        }
        *at = self.drop_space(*at);
        self.bytes.get(*at).copied()
    }

    #[cold]
    fn drop_space(&mut self, at: usize) -> usize {
        let length = self.bytes[at..].iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n')).count();
        self.copy.push_str(&self.text[self.copied_to..at]);
        self.copied_to = at + length;
        self.copied_to
    }

    #[inline(always)]
    fn key(&mut self, mut at: usize) -> Result<usize, JsonError> {
        if self.token(&mut at) != Some(b'"') {
            return expected("a key in double quotes", at);
        }
        at = self.string(at)?;
        if self.token(&mut at) == Some(b':') { Ok(at + 1) } else { expected("`:`", at) }
    }

    #[inline(always)]
    fn string(&self, opening: usize) -> Result<usize, JsonError> {
        let mut at = opening + 1;
        loop {
            let Some(special) = next_special(self.bytes, at) else { return expected("a closing quote", opening) };
            at = match &self.bytes[special..] {
                [b'"', ..] => return Ok(special + 1),
                [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => special + 2,
                [b'\\', b'u', a, b, c, d, ..] if [a, b, c, d].iter().all(|digit| digit.is_ascii_hexdigit()) => {
                    special + 6
                }
                [b'\\', ..] => return expected("a valid escape", special),
                _ => return expected("a closing quote, or an escaped control character", special),
            };
        }
    }

    fn literal(&self, start: usize) -> Result<usize, JsonError> {
        let rest = &self.bytes[start..];
        if let Some(word) = [&b"true"[..], b"false", b"null"].into_iter().find(|word| rest.starts_with(word)) {
            return Ok(start + word.len());
        }
        let digits = |at: usize, what| match self.bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count() {
            0 => expected(what, at),
            count => Ok(at + count),
        };
        let mut at = start + usize::from(rest.first() == Some(&b'-'));
        at = if self.bytes.get(at) == Some(&b'0') { at + 1 } else { digits(at, "a value")? };
        if self.bytes.get(at) == Some(&b'.') {
            at = digits(at + 1, "a digit")?;
        }
        if matches!(self.bytes.get(at), Some(b'e' | b'E')) {
            at = digits(at + 1 + usize::from(matches!(self.bytes.get(at + 1), Some(b'+' | b'-'))), "a digit")?;
        }
        Ok(at)
    }
}
