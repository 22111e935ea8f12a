//! Label and field selectors: what their requirements mean.

mod parse;

use std::cmp::Ordering;
use std::sync::Arc;

use jiff::Timestamp;
use portolan_model::{FieldPath, Quantity};

use crate::pattern::Pattern;
use crate::{Allowance, Field, Subject, Value};
pub use parse::SelectorError;
pub(crate) use parse::{check_label_key, parse_fields, parse_labels};

/// A test on the values at one label or path.
#[derive(Debug, Clone)]
pub struct Condition {
    pub(crate) negated: bool,
    pub(crate) test: Test,
}

#[derive(Debug, Clone)]
pub(crate) enum Test {
    Exists,
    OneOf { given: Vec<String>, sorted: Vec<String> },
    Compare { bound: Bound, side: Ordering, or_equal: bool },
    Matches(Arc<Pattern>),
}

impl Test {
    fn one_of(given: Vec<String>) -> Self {
        let mut sorted = given.clone();
        sorted.sort_unstable();
        Self::OneOf { given, sorted }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Bound {
    Quantity(Quantity),
    Time(Timestamp),
}

impl Condition {
    /// A negated condition holds when no value passes, and so also when there is none.
    pub fn is_negated(&self) -> bool {
        self.negated
    }

    /// Whether any value at all passes.
    pub fn tests_presence(&self) -> bool {
        matches!(self.test, Test::Exists)
    }

    /// The only texts that pass, when they are listed.
    pub fn listed_values(&self) -> Option<&[String]> {
        if let Test::OneOf { given, .. } = &self.test { Some(given) } else { None }
    }

    /// The texts of which one must be present, when there is such a list.
    pub fn required_values(&self) -> Option<&[String]> {
        self.listed_values().filter(|_| !self.negated)
    }

    /// The most steps that [`Condition::passes`] takes for a text of this length.
    pub fn effort(&self, length: usize) -> usize {
        if let Test::Matches(pattern) = &self.test { pattern.effort(length) } else { length }
    }

    /// Whether one value passes the test, before any negation.
    pub fn passes(&self, text: &str) -> bool {
        match &self.test {
            Test::Exists => true,
            Test::OneOf { sorted, .. } => sorted.binary_search_by(|value| value.as_str().cmp(text)).is_ok(),
            Test::Matches(pattern) => pattern.is_match(text),
            Test::Compare { bound, side, or_equal } => {
                let ordering = match bound {
                    Bound::Quantity(bound) => Quantity::parse(text).map(|value| value.cmp(bound)),
                    Bound::Time(bound) => text.parse::<Timestamp>().ok().map(|value| value.cmp(bound)),
                };
                ordering.is_some_and(|ordering| ordering == *side || (*or_equal && ordering.is_eq()))
            }
        }
    }
}

#[derive(Debug, Clone)]
pub struct LabelRequirement {
    pub key: String,
    pub condition: Condition,
}

impl LabelRequirement {
    pub(crate) fn matches(&self, subject: &Subject<'_>) -> bool {
        subject.labels().iter().any(|(key, value)| *key == self.key && self.condition.passes(value))
            != self.condition.negated
    }
}

#[derive(Debug, Clone)]
pub struct FieldRequirement {
    pub field: Field,
    condition: Condition,
    /// What a missing value counts as.
    default: Option<&'static str>,
    allowance: Allowance,
}

/// Kubernetes has selectors of its own for these, which read a missing field as Go's zero value.
/// `kubectl describe` depends on that.
const NATIVE_DEFAULTS: [(&str, &str); 11] = [
    (".metadata.namespace", ""),
    (".spec.nodeName", ""),
    (".spec.hostNetwork", "false"),
    (".spec.unschedulable", "false"),
    (".status.podIP", ""),
    (".status.nominatedNodeName", ""),
    (".involvedObject.namespace", ""),
    (".involvedObject.uid", ""),
    (".involvedObject.apiVersion", ""),
    (".involvedObject.resourceVersion", ""),
    (".involvedObject.fieldPath", ""),
];

impl FieldRequirement {
    fn new(field: Field, condition: Condition, allowance: Allowance) -> Self {
        let spelling = field.to_string();
        let native = NATIVE_DEFAULTS.iter().find(|(path, _)| *path == spelling && condition.listed_values().is_some());
        Self { field, condition, default: native.map(|(_, default)| *default), allowance }
    }

    pub fn one_of(path: FieldPath, values: Vec<String>) -> Self {
        Self::new(Field::Path(path), Condition { negated: false, test: Test::one_of(values) }, Allowance::default())
    }

    pub(crate) fn matches(&self, subject: &Subject<'_>) -> bool {
        // Each path of a selector may read the whole object, many times over.
        !self.allowance.is_stopped() && subject.test_field(&self.field, |values| self.holds(values))
    }

    /// For an object that has the field. [`FieldRequirement::holds`] tells about one that has not.
    pub fn condition(&self) -> &Condition {
        &self.condition
    }

    /// As [`Condition::required_values`], for an object that has the field.
    pub fn required_values(&self) -> Option<&[String]> {
        self.condition.required_values()
    }

    /// The most steps that [`FieldRequirement::holds`] takes.
    pub fn effort(&self, values: &[Value]) -> usize {
        self.condition.effort(values.iter().map(|value| 1 + value.text().map_or(0, str::len)).sum())
    }

    /// `values` are all that an object has at [`FieldRequirement::field`].
    pub fn holds(&self, values: &[Value]) -> bool {
        let passes = |value: &Value| match value {
            Value::Text(text) => self.condition.passes(text),
            Value::Nested => matches!(self.condition.test, Test::Exists),
        };
        let passed = match self.default {
            Some(default) if values.is_empty() => self.condition.passes(default),
            _ => values.iter().any(passes),
        };
        passed != self.condition.negated
    }
}

#[cfg(test)]
mod tests;
