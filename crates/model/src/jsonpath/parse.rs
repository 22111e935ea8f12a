//! The syntax of JSONPath templates.
//!
//! Filters and unions do not nest, and ranges only to a fixed depth, which bounds every recursion.

use super::{JsonPath, Node, Operator, Step};
use crate::json::push_string;
use crate::{Scanner, SyntaxError};

const MAX_RANGE_DEPTH: usize = 32;

pub(super) fn template(text: &str) -> Result<JsonPath, SyntaxError> {
    Parser::new(text).finish()
}

pub(super) fn column(text: &str) -> Result<JsonPath, SyntaxError> {
    let mut parser = Parser::new(text);
    parser.last_brace_optional = !parser.scanner.eat("{");
    let start = parser.scanner;
    if matches!(start.rest(), "" | "}") {
        return Err(start.error("expected a path, such as `.metadata.name`"));
    }
    let bare_name = start.rest().starts_with(starts_word) && !start.rest().starts_with("range ");
    let first = bare_name.then(|| parser.member(Place::Braces));
    parser.action(first.into_iter().collect())?;
    parser.finish()
}

/// Where a path stands decides what ends it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Braces,
    BeforeOperator,
    AfterOperator,
}

impl Place {
    fn ends_path(self, character: char) -> bool {
        match self {
            Self::Braces => character == '}',
            Self::BeforeOperator => character == ')' || is_operator(character),
            Self::AfterOperator => character == ')',
        }
    }

    fn ends_word(self, character: char) -> bool {
        " \t\r\n.,[]$@{}".contains(character) || self.ends_path(character)
    }
}

fn is_operator(character: char) -> bool {
    "!<>=".contains(character)
}

fn starts_word(character: char) -> bool {
    character == '_' || character.is_alphanumeric()
}

struct Parser<'a> {
    scanner: Scanner<'a>,
    /// The nodes of the innermost open range, or of the template.
    nodes: Vec<Node>,
    /// Each open range's path, and the nodes that came before it.
    open_ranges: Vec<(Vec<Step>, Vec<Node>)>,
    flaw: Option<SyntaxError>,
    last_brace_optional: bool,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        let scanner = Scanner::new(text);
        Self { scanner, nodes: Vec::new(), open_ranges: Vec::new(), flaw: None, last_brace_optional: false }
    }

    fn finish(mut self) -> Result<JsonPath, SyntaxError> {
        loop {
            let text = self.scanner.take_until(|character| character == '{');
            self.nodes.extend((!text.is_empty()).then(|| Node::Text(text.to_owned())));
            if !self.scanner.eat("{") {
                while self.close_range(false) {}
                return Ok(JsonPath { nodes: self.nodes, flaw: self.flaw });
            }
            self.action(Vec::new())?;
        }
    }

    /// Reads what follows `{`, up to and with its `}`.
    fn action(&mut self, steps: Vec<Step>) -> Result<(), SyntaxError> {
        let start = *self.skip_spaces();
        let mut after_word = start;
        let keyword = if steps.is_empty() { after_word.take_until(|next| Place::Braces.ends_word(next)) } else { "" };
        if matches!(keyword, "range" | "end") {
            self.scanner = after_word;
        }
        let steps = self.path(steps, Place::Braces)?;
        if !(self.scanner.eat("}") || self.last_brace_optional) {
            return Err(self.scanner.error("expected `}`"));
        }
        match keyword {
            "range" if self.open_ranges.len() == MAX_RANGE_DEPTH => {
                return Err(start.error(format!("ranges may be nested at most {MAX_RANGE_DEPTH} deep")));
            }
            "range" => self.open_ranges.push((steps, std::mem::take(&mut self.nodes))),
            "end" if self.close_range(true) => {}
            "end" => self.note_flaw(start, "this `end` has no `range`"),
            _ => self.nodes.push(Node::Expression(steps)),
        }
        Ok(())
    }

    fn close_range(&mut self, ended: bool) -> bool {
        let Some((over, before)) = self.open_ranges.pop() else { return false };
        let body = std::mem::replace(&mut self.nodes, before);
        self.nodes.push(Node::Range { over, body, ended });
        true
    }

    fn note_flaw(&mut self, at: Scanner<'_>, problem: &str) {
        self.flaw.get_or_insert_with(|| at.error(problem));
    }

    /// kubectl allows no other white space inside braces.
    fn skip_spaces(&mut self) -> &Scanner<'a> {
        self.scanner.take_until(|character| character != ' ');
        &self.scanner
    }

    /// Reads steps, and stops before what ends them or at the end of the text.
    fn path(&mut self, mut steps: Vec<Step>, place: Place) -> Result<Vec<Step>, SyntaxError> {
        loop {
            // `$` is the current value too, even inside a range or a filter.
            self.scanner.take_until(|character| !" @$".contains(character));
            let start = self.scanner;
            let Some(next) = start.rest().chars().next().filter(|next| !place.ends_path(*next)) else {
                return Ok(steps);
            };
            if self.scanner.eat("..") {
                if matches!(steps.last(), Some(Step::Descendants)) {
                    return Err(start.error("`..` cannot follow `..`"));
                }
                steps.push(Step::Descendants);
                if self.scanner.rest().starts_with(starts_word) {
                    steps.push(self.member(place));
                }
            } else if self.scanner.eat(".") {
                steps.push(self.member(place));
            } else if self.scanner.eat("[?(") {
                if place != Place::Braces {
                    return Err(start.error("a filter cannot hold another"));
                }
                steps.push(self.filter()?);
            } else if self.scanner.eat("[") {
                steps.extend(self.subscripts()?);
            } else {
                steps.extend(self.literal(next, place)?);
            }
        }
    }

    fn member(&mut self, place: Place) -> Step {
        let mut escaped = false;
        member_named(self.scanner.take_until(|character| {
            let ends = !escaped && place.ends_word(character);
            escaped = !escaped && character == '\\';
            ends
        }))
    }

    /// Reads what follows `[?(`.
    fn filter(&mut self) -> Result<Step, SyntaxError> {
        let start = self.scanner;
        let left = self.path(Vec::new(), Place::BeforeOperator)?;
        let at_operator = self.scanner;
        let operator = match self.scanner.take_until(|character| !is_operator(character)) {
            "" => None,
            _ if at_operator.rest().len() == start.rest().len() => return Err(start.error("expected `@` and a path")),
            _ if self.scanner.rest().starts_with(')') => return Err(self.scanner.error("expected a value to compare")),
            "==" => Some(Operator::Equal),
            "!=" => Some(Operator::NotEqual),
            "<" => Some(Operator::Less),
            "<=" => Some(Operator::LessOrEqual),
            ">" => Some(Operator::Greater),
            ">=" => Some(Operator::GreaterOrEqual),
            _ => {
                self.note_flaw(at_operator, "expected `==`, `!=`, `<`, `<=`, `>` or `>=`");
                None
            }
        };
        let right = self.path(Vec::new(), Place::AfterOperator)?;
        if !self.scanner.eat(")]") {
            return Err(self.scanner.error("expected `)]`"));
        }
        Ok(Step::Filter { left, comparison: operator.map(|operator| (operator, right)) })
    }

    /// Reads what follows `[`: one subscript, or a union of several.
    fn subscripts(&mut self) -> Result<Vec<Step>, SyntaxError> {
        let mut branches = Vec::new();
        loop {
            self.skip_spaces();
            branches.push(self.subscript()?);
            self.skip_spaces();
            if self.scanner.eat("]") {
                return Ok(if branches.len() == 1 { branches.concat() } else { vec![Step::Union(branches)] });
            }
            if !self.scanner.eat(",") {
                return Err(self.scanner.error("expected an index, a slice, `*` or a key in single quotes, then `]`"));
            }
        }
    }

    fn subscript(&mut self) -> Result<Vec<Step>, SyntaxError> {
        let start = self.scanner;
        if self.scanner.eat("'") {
            let keys = self.scanner.take_until(|character| character == '\'');
            if !self.scanner.eat("'") {
                return Err(start.error("this quote is never closed"));
            }
            let mut escaped = false;
            let is_separator = |character| {
                let separates = !escaped && character == '.';
                escaped = !escaped && character == '\\';
                separates
            };
            return Ok(keys.split(is_separator).map(member_named).collect());
        }
        if self.scanner.eat("*") {
            return Ok(vec![Step::Slice { start: None, end: None, step: None }]);
        }
        let start = self.bound()?;
        if !self.scanner.eat(":") {
            return Ok(vec![Step::Index(start.unwrap_or(0))]);
        }
        let end = self.bound()?;
        let step = if self.scanner.eat(":") { self.bound()? } else { None };
        Ok(vec![Step::Slice { start, end, step }])
    }

    fn bound(&mut self) -> Result<Option<i64>, SyntaxError> {
        let start = self.scanner;
        match self.scanner.take_until(|character| character != '-' && !character.is_ascii_digit()) {
            "" => Ok(None),
            digits => digits.parse().map(Some).map_err(|_| start.error("expected a whole number")),
        }
    }

    /// Reads a string, a number or a word, which starts with `first`.
    fn literal(&mut self, first: char, place: Place) -> Result<Option<Step>, SyntaxError> {
        let start = self.scanner;
        match first {
            '"' | '\'' => {
                let mut json = String::new();
                push_string(&mut json, &self.quoted(first)?);
                Ok(Some(Step::Quoted(json)))
            }
            '+' | '-' | '0'..='9' => {
                let sign = if self.scanner.eat("+") || !self.scanner.eat("-") { "" } else { "-" };
                let digits = self.scanner.take_until(|character| character != '.' && !character.is_ascii_digit());
                let number = format!("{sign}{digits}");
                let fraction = || number.parse::<f64>().ok().filter(|it| it.is_finite()).map(|it| format!("{it:?}"));
                let json = number.parse::<i64>().ok().map(|whole| whole.to_string()).or_else(fraction);
                json.map(|json| Some(Step::Constant(json))).ok_or_else(|| start.error("expected a number"))
            }
            _ if starts_word(first) => match self.scanner.take_until(|character| place.ends_word(character)) {
                word @ ("true" | "false") => Ok(Some(Step::Constant(word.to_owned()))),
                _ => {
                    self.note_flaw(start, "unknown word; a field needs a `.` before it, and text needs quotes");
                    Ok(None)
                }
            },
            _ if place == Place::Braces => Err(start.error("expected a path, a quoted string or `}`")),
            _ => Err(start.error("expected a path, a value or `)]`; a filter holds one comparison")),
        }
    }

    /// Reads a string with Go's escapes.
    fn quoted(&mut self, quote: char) -> Result<String, SyntaxError> {
        let start = self.scanner;
        let mut bytes = Vec::new();
        self.take_characters(1);
        loop {
            bytes.extend(self.scanner.take_until(|character| [quote, '\\', '\n'].contains(&character)).bytes());
            let at_escape = self.scanner;
            match self.take_characters(1) {
                "\\" => self.escape(quote, &mut bytes).ok_or_else(|| at_escape.error("unknown escape"))?,
                "" | "\n" => return Err(start.error("this quote is never closed")),
                _ => return Ok(String::from_utf8_lossy(&bytes).into_owned()),
            }
        }
    }

    /// Reads what follows a backslash. `\x` and octal escapes give single bytes, not characters.
    fn escape(&mut self, quote: char, bytes: &mut Vec<u8>) -> Option<()> {
        let letter = self.scanner.rest().chars().next()?;
        if !letter.is_digit(8) {
            self.take_characters(1);
        }
        match letter {
            'a' => bytes.push(0x07),
            'b' => bytes.push(0x08),
            'f' => bytes.push(0x0c),
            'n' => bytes.push(b'\n'),
            'r' => bytes.push(b'\r'),
            't' => bytes.push(b'\t'),
            'v' => bytes.push(0x0b),
            'x' => bytes.push(self.code(2, 16)?.try_into().ok()?),
            '0'..='7' => bytes.push(self.code(3, 8)?.try_into().ok()?),
            'u' | 'U' => {
                let character = char::from_u32(self.code(if letter == 'u' { 4 } else { 8 }, 16)?)?;
                bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
            }
            _ if letter == quote || letter == '\\' => bytes.push(letter.try_into().ok()?),
            _ => return None,
        }
        Some(())
    }

    fn code(&mut self, length: usize, radix: u32) -> Option<u32> {
        let digits = self.take_characters(length);
        let complete = digits.len() == length && digits.chars().all(|digit| digit.is_digit(radix));
        u32::from_str_radix(digits, radix).ok().filter(|_| complete)
    }

    fn take_characters(&mut self, count: usize) -> &'a str {
        let mut left = 0..count;
        self.scanner.take_until(|_| left.next().is_none())
    }
}

fn member_named(written: &str) -> Step {
    if written == "*" { Step::Children } else { Step::Member(written.replace('\\', "")) }
}
