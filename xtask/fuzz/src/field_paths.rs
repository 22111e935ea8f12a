//! A field path prints as itself, and reaches what a walk of serde_json's tree does.

use std::sync::LazyLock;

use portolan_model::{FieldPath, Json, PathSet};
use regex::Regex;
use serde_json::Value;

use crate::sample::{POD, text_and_document, tree};
use crate::seeds::Seeds;

pub(crate) fn seeds() -> Seeds {
    Seeds::from_literals(&["model/src/field_path", "model/src/condition"]).also_followed_by(&format!("\0{POD}"))
}

pub(crate) fn check(input: &[u8]) {
    let Some((text, document)) = text_and_document(input) else { return };
    let path = match FieldPath::parse(text) {
        Ok(path) => path,
        Err(error) => return assert!((1..=text.chars().count() + 1).contains(&error.column), "{error}"),
    };
    let printed = path.to_string();
    let again = FieldPath::parse(&printed).unwrap_or_else(|error| panic!("{printed}: {error}"));
    assert_eq!(again, path, "{printed}");
    let found = reached(&path, &document);
    assert_eq!(reached(&again, &document), found, "{printed}");

    let (set, mut together) = (PathSet::from_iter([path.clone(), again]), [Vec::new(), Vec::new()]);
    set.visit(Json::new(&document), &mut |place, value| together[place].push(value.raw()));
    assert!(together.iter().all(|each| *each == found), "{printed}: {together:?}");

    // The tree has lost repeated keys and the order of members, so both read its own text.
    if let Some(root) = tree(&document)
        && let Some(expected) = reached_in_tree(&printed, &root)
    {
        assert_eq!(reached(&path, &root.to_string()), Vec::from_iter(expected.iter().map(ToString::to_string)));
    }
}

fn reached<'a>(path: &FieldPath, document: &'a str) -> Vec<&'a str> {
    let mut found = Vec::new();
    path.visit(Json::new(document), &mut |value| found.push(value.raw()));
    found
}

/// `None` for a path with a filter or a quoted key.
pub(crate) fn reached_in_tree<'a>(mut path: &str, root: &'a Value) -> Option<Vec<&'a Value>> {
    static STEP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(?:\.\.?[0-9A-Za-z_-]+|\[(?:-?[0-9]+|\*)\])").expect("it is valid"));
    let mut values = vec![root];
    while !path.is_empty() {
        let step;
        (step, path) = path.split_at(STEP.find(path)?.end());
        let name = step.trim_matches(['.', '[', ']']);
        let next = |value: &'a Value| match step {
            "[*]" => children(value),
            _ if step.starts_with("..") => descendants(value).iter().filter_map(|each| each.get(name)).collect(),
            _ if step.starts_with('.') => Vec::from_iter(value.get(name)),
            _ => Vec::from_iter(element(value, name)),
        };
        values = values.into_iter().flat_map(next).collect();
    }
    values.retain(|value| !value.is_null());
    Some(values)
}

fn element<'a>(list: &'a Value, index: &str) -> Option<&'a Value> {
    let (list, index) = (list.as_array()?, index.parse::<isize>().ok()?);
    list.get(if index < 0 { list.len().checked_add_signed(index)? } else { index.unsigned_abs() })
}

fn children(value: &Value) -> Vec<&Value> {
    value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|map| map.values())).collect()
}

fn descendants(value: &Value) -> Vec<&Value> {
    [value].into_iter().chain(children(value).into_iter().flat_map(descendants)).collect()
}
