//! The syntax that label and field selectors share. They differ only in what names a value.

use std::cmp::Ordering;
use std::sync::Arc;

use portolan_model::{FieldPath, Quantity, Scanner, SyntaxError, is_dns_subdomain, is_label_name};

use super::{Bound, Condition, FieldRequirement, LabelRequirement, Test};
use crate::budget::MOST_PATTERN_BYTES;
use crate::options::is_search_label;
use crate::pattern::{Pattern, PatternError};
use crate::{Allowance, Field, Refusal, SearchLimits};

#[derive(Debug, Clone, thiserror::Error)]
pub enum SelectorError {
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("{0} is an option of a request, and not a label of objects")]
    SearchLabel(String),
}

/// Compiles the regular expressions of one selector.
struct Compiler<'a> {
    limits: SearchLimits,
    allowance: &'a Allowance,
    compiled_bytes: usize,
}

pub(crate) fn parse_fields(
    text: &str,
    limits: SearchLimits,
    allowance: &Allowance,
) -> Result<Vec<FieldRequirement>, SelectorError> {
    let mut compiler = Compiler { limits, allowance, compiled_bytes: 0 };
    parse_list(text, limits, |scanner| {
        let negated = scanner.eat("!");
        let path = FieldPath::scan(scanner.skip_space())?;
        Ok(FieldRequirement::new(Field::Path(path), condition(scanner, negated, &mut compiler)?, allowance.clone()))
    })
}

pub(crate) fn parse_labels(
    text: &str,
    limits: SearchLimits,
    allowance: &Allowance,
) -> Result<Vec<LabelRequirement>, SelectorError> {
    let mut compiler = Compiler { limits, allowance, compiled_bytes: 0 };
    parse_list(text, limits, |scanner| {
        let negated = scanner.eat("!");
        let start = *scanner.skip_space();
        let key = scanner.take_until(|character| character.is_whitespace() || "=!(),<>".contains(character));
        check_label_key(key).map_err(|problem| start.error(problem))?;
        let operator = *scanner.skip_space();
        let condition = condition(scanner, negated, &mut compiler)?;
        // Search labels may hold what no label can, such as a time or a field path.
        let mut values = condition.listed_values().filter(|_| !is_search_label(key)).into_iter().flatten();
        match values.find(|value| !value.is_empty() && !is_label_name(value)) {
            Some(value) => {
                Err(operator.error(format!("{value:?} cannot be a label's value, {LABEL_NAME_RULE}")).into())
            }
            None => Ok(LabelRequirement { key: key.to_owned(), condition }),
        }
    })
}

const LABEL_NAME_RULE: &str =
    "which has at most 63 letters, digits, `-`, `_` and `.`, and a letter or digit at each end";

pub(crate) fn check_label_key(key: &str) -> Result<(), String> {
    let (prefix, name) = key.split_once('/').map_or((None, key), |(prefix, name)| (Some(prefix), name));

    match () {
        () if key.is_empty() => Err("expected a label key".into()),
        () if !prefix.is_none_or(is_dns_subdomain) => {
            Err(format!("the prefix of the label key {key:?} is not a DNS name"))
        }
        () if !is_label_name(name) => Err(format!("{name:?} cannot be a label's name, {LABEL_NAME_RULE}")),
        () => Ok(()),
    }
}

fn parse_list<T>(
    text: &str,
    limits: SearchLimits,
    mut requirement: impl FnMut(&mut Scanner<'_>) -> Result<T, SelectorError>,
) -> Result<Vec<T>, SelectorError> {
    let mut scanner = Scanner::new(text);
    let mut requirements = Vec::new();
    while !scanner.skip_space().rest().is_empty() {
        if !requirements.is_empty() && !scanner.eat(",") {
            return Err(scanner.error("expected `,` (put a value that has spaces in quotes)").into());
        }
        if requirements.len() == limits.max_requirements {
            let limit = limits.max_requirements;
            return Err(scanner
                .error(format!("a selector may have {limit} requirements (see --max-requirements)"))
                .into());
        }
        requirements.push(requirement(scanner.skip_space())?);
    }
    Ok(requirements)
}

/// Reads what follows a key or path. `bare_negation` says that a `!` came before it.
fn condition(
    scanner: &mut Scanner<'_>,
    bare_negation: bool,
    compiler: &mut Compiler<'_>,
) -> Result<Condition, SelectorError> {
    const OPERATORS: [&str; 11] = ["=~", "!~", "==", "!=", "<=", ">=", "=", "<", ">", "in", "notin"];
    let start = *scanner.skip_space();
    if start.rest().is_empty() || start.rest().starts_with(',') {
        return Ok(Condition { negated: bare_negation, test: Test::Exists });
    }
    if bare_negation {
        return Err(start.error("expected `,`: a requirement that starts with `!` has no operator").into());
    }
    let Some(operator) = OPERATORS.into_iter().find(|operator| scanner.eat(operator)) else {
        return Err(start
            .error("expected one of `=`, `!=`, `in`, `notin`, `<`, `<=`, `>`, `>=`, `=~` and `!~`")
            .into());
    };
    let test = match operator {
        "=~" | "!~" => compiler.pattern(scanner.skip_space())?,
        "=" | "==" | "!=" => Test::one_of(vec![value(scanner, ",")?]),
        "in" | "notin" => Test::one_of(value_list(scanner)?),
        _ => Test::Compare {
            bound: bound(scanner.skip_space())?,
            side: if operator.starts_with('<') { Ordering::Less } else { Ordering::Greater },
            or_equal: operator.ends_with('='),
        },
    };
    Ok(Condition { negated: operator.starts_with(['!', 'n']), test })
}

fn value(scanner: &mut Scanner<'_>, enders: &str) -> Result<String, SyntaxError> {
    if let Some(quoted) = scanner.skip_space().quoted()? {
        return Ok(quoted);
    }
    let mut value = String::new();
    loop {
        value.push_str(scanner.take_until(|each| each.is_whitespace() || each == '\\' || enders.contains(each)));
        if !scanner.eat("\\") {
            return Ok(value);
        }
        // client-go escapes these three. Any other backslash is itself.
        value.push_str([",", "=", "\\"].into_iter().find(|escaped| scanner.eat(escaped)).unwrap_or("\\"));
    }
}

fn value_list(scanner: &mut Scanner<'_>) -> Result<Vec<String>, SyntaxError> {
    scanner.expect("(")?;
    let mut values = vec![value(scanner, ",()")?];
    while scanner.skip_space().eat(",") {
        values.push(value(scanner, ",()")?);
    }
    scanner.expect(")")?;
    Ok(values)
}

fn bound(scanner: &mut Scanner<'_>) -> Result<Bound, SyntaxError> {
    let start = *scanner;
    let text = value(scanner, ",")?;
    let time = || crate::parse_time(&text).map(Bound::Time);
    let bound = Quantity::parse(&text).map(Bound::Quantity).or_else(time);
    bound
        .ok_or_else(|| start.error("expected a number, a quantity such as 4Gi, or a time such as 2026-01-15T00:00:00Z"))
}

impl Compiler<'_> {
    fn pattern(&mut self, scanner: &mut Scanner<'_>) -> Result<Test, SelectorError> {
        let (start, limit) = (*scanner, self.limits.max_regex_bytes);
        let text = scanner.quoted()?.unwrap_or_else(|| bare_pattern(scanner).to_owned());
        if text.len() > limit {
            let problem = format!("a regular expression may have {limit} bytes (see --max-regex-size)");
            return Err(start.error(problem).into());
        }
        let pattern = Pattern::new(&text, self.allowance).map_err(|error| match error {
            PatternError::Invalid(cause) => start.error(format!("invalid regular expression ({cause})")).into(),
            PatternError::Refused(refusal) => SelectorError::Refused(refusal),
        })?;
        self.compiled_bytes += pattern.compiled_bytes();
        if self.compiled_bytes > MOST_PATTERN_BYTES {
            return Err(Refusal::PatternsTooLarge.into());
        }
        Ok(Test::Matches(Arc::new(pattern)))
    }
}

/// Runs to the first comma or space outside brackets, so that `a{1,3}` needs no quotes.
fn bare_pattern<'a>(scanner: &mut Scanner<'a>) -> &'a str {
    let (mut depth, mut escaped) = (0_usize, false);
    scanner.take_until(|character| {
        match character {
            _ if std::mem::take(&mut escaped) => {}
            '\\' => escaped = true,
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => return depth == 0 && (character == ',' || character.is_whitespace()),
        }
        false
    })
}
