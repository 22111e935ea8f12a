//! One text as a label selector and as a field selector. Each prints as itself, and has a second opinion on what it
//! matches: Kubernetes' grammar for labels, and the selector of settings for fields.

use std::sync::LazyLock;

use portolan_model::{Condition, Object, PathSelector};
use portolan_query::{
    Allowance, Field, FieldRequirement, Filter, LabelRequirement, OwnerSet, SearchLimits, Subject, is_search_label,
    parse_field_selector, parse_label_selector,
};
use regex::Regex;

use crate::sample::{POD, PODS};
use crate::seeds::Seeds;

static OBJECT: LazyLock<Object> = LazyLock::new(|| Object::from_stored(POD.to_owned()));

pub(crate) fn seeds() -> Seeds {
    let in_query = ["selector", "computed.rs", "joined.rs", "fact.rs", "health.rs"].map(|it| format!("query/src/{it}"));
    let in_model = ["model/src/condition", "model/src/field_path/tests.rs"];
    Seeds::from_literals(&Vec::from_iter(in_query.iter().map(String::as_str).chain(in_model)))
}

pub(crate) fn check(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    check_labels(text);
    check_fields(text);
}

fn matches(filter: &Filter) -> bool {
    filter.matches(&Subject::new(&PODS, &OBJECT), &OwnerSet::new())
}

fn spell(name: &str, condition: &Condition) -> String {
    let negation = if condition.tests_presence() && condition.is_negated() { "!" } else { "" };
    format!("{negation}{name}{condition}")
}

fn check_labels(text: &str) {
    let parse = |text: &str| parse_label_selector(text, SearchLimits::default());
    let holds = |labels: &[LabelRequirement]| matches(&Filter { labels: labels.to_vec(), ..Filter::default() });
    let parsed = parse(text);
    if let Some(expected) = as_in_kubernetes(text) {
        assert_eq!(parsed.as_deref().map(holds), Ok(expected));
    }
    for requirement in parsed.unwrap_or_default() {
        let printed = spell(&requirement.key, &requirement.condition);
        let again = parse(&printed).unwrap_or_else(|error| panic!("{printed}: {error}"));
        assert!(matches!(&again[..], [one] if one.key == requirement.key && one.condition == requirement.condition));
        let opposite = LabelRequirement { condition: requirement.condition.negated(), ..requirement };
        assert_ne!(holds(&again), holds(&[opposite]), "{printed}");
    }
}

/// Whether the sample matches, if `text` is plainly within Kubernetes' own grammar.
fn as_in_kubernetes(mut text: &str) -> Option<bool> {
    static REQUIREMENT: LazyLock<Regex> = LazyLock::new(|| {
        let name = "[0-9A-Za-z](?:[0-9A-Za-z_.-]{0,9}[0-9A-Za-z])?";
        let (key, value) = (format!(r"(?:[a-z]{{1,9}}(?:\.[a-z]{{1,9}}){{0,2}}/)?{name}"), format!("(?:{name})?"));
        let set = format!(r" +(?<set>in|notin) *\((?<values> *{value} *(?:, *{value} *)*)\)");
        let test = format!(" *(?<sign>==|=|!=) *(?<value>{value})|{set}");
        Regex::new(&format!("^ *(?:! *(?<absent>{key})|(?<key>{key})(?:{test})?) *(?:,|$)")).expect("it is valid")
    });
    if text.len() > 256 || text.trim_end().ends_with(',') {
        return None;
    }
    let mut all_hold = true;
    while !text.is_empty() {
        let found = REQUIREMENT.captures(text)?;
        let part = |name, other| found.name(name).or(found.name(other)).map(|part| part.as_str());
        let key = part("key", "absent").filter(|key| !is_search_label(key))?;
        let label = OBJECT.labels().find(|(name, _)| name == key).map(|(_, value)| value);
        let is_listed = |values: &str| values.split(',').any(|value| Some(value.trim()) == label.as_deref());
        let is_negated = found.name("absent").is_some() || matches!(part("sign", "set"), Some("!=" | "notin"));
        all_hold &= part("value", "values").map_or(label.is_some(), is_listed) != is_negated;
        text = &text[found[0].len()..];
    }
    Some(all_hold)
}

fn check_fields(text: &str) {
    let parse = |text: &str| parse_field_selector(text, SearchLimits::default(), &Allowance::default());
    let holds = |one: &FieldRequirement| matches(&Filter { fields: vec![one.clone()], ..Filter::default() });
    // A joined field has no values until a search has read the objects that it needs.
    for requirement in parse(text).unwrap_or_default().iter().filter(|each| !matches!(each.field, Field::Joined(_))) {
        let verdict = holds(requirement);
        let Field::Path(path) = &requirement.field else { continue };
        let printed = spell(&path.to_string(), requirement.condition());
        let again = parse(&printed).unwrap_or_else(|error| panic!("{printed}: {error}"));
        let [again] = &again[..] else { panic!("{printed} is not one requirement") };
        assert_eq!((&again.field, again.condition()), (&requirement.field, requirement.condition()));
        assert_eq!(holds(again), verdict, "{printed}");
        // Its limits on regular expressions are others.
        match PathSelector::parse(&printed) {
            Ok(other) => assert_eq!(other.matches(OBJECT.json()), verdict, "{printed}"),
            Err(error) => assert!(printed.contains('~'), "{error}"),
        }
    }
}
