//! The syntax that label and field selectors share. They differ only in what names a value.

use portolan_model::{Condition, ConditionSyntax, FieldPath, Scanner, SyntaxError, is_dns_subdomain, is_label_name};

use super::{FieldRequirement, LabelRequirement};
use crate::computed::eat_word;
use crate::options::is_search_label;
use crate::pattern::Compiler;
use crate::qualified::{self, Naming};
use crate::{Allowance, Computed, Field, Internal, Refusal, SearchLimits};

#[derive(Debug, Clone, thiserror::Error)]
pub enum SelectorError {
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("{0} is an option of a request, and not a label of objects")]
    SearchLabel(String),
}

pub fn parse_field_selector(
    text: &str,
    limits: SearchLimits,
    allowance: &Allowance,
) -> Result<Vec<FieldRequirement>, SelectorError> {
    let mut compiler = Compiler::new(limits, allowance);
    parse_list(text, limits, |scanner| {
        let negated = scanner.eat("!");
        let field = match Field::scan_prefixed(scanner.skip_space())? {
            Some(field) => field,
            None if eat_word(scanner, "node") => Field::Internal(Internal::Node),
            None => Field::Path(compiler.lend(|compile| FieldPath::scan(scanner, compile))?),
        };
        let syntax = if matches!(field, Field::Computed(Computed::Column(_))) {
            ConditionSyntax::Column
        } else {
            ConditionSyntax::Selector
        };
        let operator = *scanner.skip_space();
        let mut condition = compiler.lend(|compile| Condition::scan(scanner, negated, syntax, compile))?;
        if let Field::Computed(Computed::PodResource(..)) = field {
            let not_a_number =
                || operator.error(format!("{field} is a number, so compare it with one, such as 500m or 4Gi"));
            condition = condition.on_numbers().ok_or_else(not_a_number)?;
        }
        if let Field::Computed(Computed::Health(field)) = &field {
            field.check(&condition).map_err(|problem| operator.error(problem))?;
        }
        if let Field::Joined(field) = &field {
            field.join.check(&condition).map_err(|problem| operator.error(problem))?;
        }
        Ok(FieldRequirement::new(field, condition, allowance.clone()))
    })
}

pub(crate) fn parse_labels(
    text: &str,
    limits: SearchLimits,
    allowance: &Allowance,
) -> Result<Vec<LabelRequirement>, SelectorError> {
    parse_labels_with(Naming::Plain, text, limits, allowance)
}

pub(crate) fn parse_labels_with(
    naming: Naming,
    text: &str,
    limits: SearchLimits,
    allowance: &Allowance,
) -> Result<Vec<LabelRequirement>, SelectorError> {
    let mut compiler = Compiler::new(limits, allowance);
    parse_list(text, limits, |scanner| {
        let negated = scanner.eat("!");
        let start = *scanner.skip_space();
        let key = scanner.take_until(|character| character.is_whitespace() || "=!(),<>".contains(character));
        check_label_key(key).map_err(|problem| start.error(problem))?;
        let operator = *scanner.skip_space();
        let condition =
            compiler.lend(|compile| Condition::scan(scanner, negated, ConditionSyntax::Selector, compile))?;
        // Search labels may hold what no label can, such as a time or a field path.
        let mut values = condition.listed_values().filter(|_| !is_search_label(key)).into_iter().flatten();
        // With its cluster, a name may be longer than a label's value.
        let is_name = naming != Naming::Plain && qualified::NAMING_LABELS.contains(&key);
        let is_valid =
            |value: &str| is_label_name(qualified::split(value).filter(|_| is_name).map_or(value, |(name, _)| name));
        match values.find(|value| !value.is_empty() && !is_valid(value)) {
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
