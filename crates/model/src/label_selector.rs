//! Kubernetes' LabelSelector, as objects hold it. It is tested in place, as JSON.

use std::borrow::Cow;

use crate::{Json, label_text};

#[derive(Clone, Copy)]
pub struct LabelSelector<'a> {
    /// A map, or null.
    pub equalities: Json<'a>,
    /// A list of `{key, operator, values}`, or null.
    pub expressions: Json<'a>,
}

impl<'a> LabelSelector<'a> {
    #[inline]
    pub fn new(selector: Json<'a>) -> Self {
        let [equalities, expressions] = selector.pick(["matchLabels", "matchExpressions"]);
        Self { equalities, expressions }
    }

    pub fn is_empty(self) -> bool {
        self.equalities.members().next().is_none() && self.expressions.elements().next().is_none()
    }

    /// `labels` is a map. An operator that is not known matches nothing.
    pub fn matches(self, labels: Json<'_>) -> bool {
        let value_of = |key: &str| labels.member(key).map(label_text);
        let holds = |expression: Json<'_>| {
            let [key, operator, values] = expression.pick(["key", "operator", "values"]);
            let value = value_of(&key.text());
            let is_listed = value.as_ref().is_some_and(|value| values.elements().any(|each| each.text() == *value));
            match &*operator.text() {
                "In" => is_listed,
                "NotIn" => !is_listed,
                "Exists" => value.is_some(),
                "DoesNotExist" => value.is_none(),
                _ => false,
            }
        };
        self.equalities.members().all(|(key, wanted)| value_of(&key) == Some(wanted.text()))
            && self.expressions.elements().all(holds)
    }

    /// As `-l` takes it, in the order of its keys. Nothing if an operator is not known.
    pub fn spelling(self) -> Option<String> {
        let equality = |(key, value): (Cow<'a, str>, Json<'a>)| (format!("{key}={}", value.text()), key);
        let mut by_key: Vec<_> = self.equalities.members().map(equality).collect();
        for expression in self.expressions.elements() {
            let [key, operator, values] = expression.pick(["key", "operator", "values"]);
            let (key, mut values) = (key.str_or_empty(), values.elements().map(Json::text).collect::<Vec<_>>());
            values.sort();
            let requirement = match &*operator.str_or_empty() {
                "In" => format!("{key} in ({})", values.join(",")),
                "NotIn" => format!("{key} notin ({})", values.join(",")),
                "Exists" => key.to_string(),
                "DoesNotExist" => format!("!{key}"),
                _ => return None,
            };
            by_key.push((requirement, key));
        }
        by_key.sort_by(|left, right| left.1.cmp(&right.1));
        Some(by_key.into_iter().map(|(requirement, _)| requirement).collect::<Vec<_>>().join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expression(key: &str, operator: &str, values: &str) -> String {
        format!(r#"{{"matchExpressions":[{{"key":"{key}","operator":"{operator}","values":{values}}}]}}"#)
    }

    #[test]
    fn each_operator_matches_and_is_spelled_as_in_kubernetes() {
        let labels = Json::new(r#"{"app":"web","blank":null}"#);
        let cases = [
            ("{}".to_owned(), true, Some("")),
            (r#"{"matchLabels":{"blank":"","app":"web"}}"#.to_owned(), true, Some("app=web,blank=")),
            (r#"{"matchLabels":{"tier":""}}"#.to_owned(), false, Some("tier=")),
            (expression("app", "In", r#"["web","api"]"#), true, Some("app in (api,web)")),
            (expression("tier", "In", r#"[""]"#), false, Some("tier in ()")),
            (expression("app", "NotIn", r#"["web"]"#), false, Some("app notin (web)")),
            (expression("tier", "NotIn", r#"["web"]"#), true, Some("tier notin (web)")),
            (expression("blank", "Exists", "null"), true, Some("blank")),
            (expression("app", "DoesNotExist", "null"), false, Some("!app")),
            (expression("tier", "Absent", "null"), false, None),
        ];
        for (text, matches, spelling) in cases {
            let selector = LabelSelector::new(Json::new(&text));
            assert_eq!((selector.matches(labels), selector.spelling().as_deref()), (matches, spelling), "{text}");
        }
    }
}
