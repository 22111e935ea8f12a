//! A JSONPath finds valid JSON, prints it without loss, and agrees with a walk of serde_json's tree.

use portolan_model::json::{JsonKind, compact};
use portolan_model::{Json, JsonPath};
use serde_json::Value;

use crate::dumps::with_floats;
use crate::field_paths::reached_in_tree;
use crate::sample::{POD, text_and_document, tree};
use crate::seeds::Seeds;

pub(crate) fn seeds() -> Seeds {
    Seeds::from_literals(&["model/src/jsonpath"]).also_followed_by(&format!("\0{POD}"))
}

pub(crate) fn check(input: &[u8]) {
    let Some((text, document)) = text_and_document(input) else { return };
    for parsed in [JsonPath::parse(text), JsonPath::parse_column(text)] {
        match parsed {
            Ok(path) => check_values(&path, Json::new(&document)),
            Err(error) => assert!((1..=text.chars().count() + 1).contains(&error.column), "{error}"),
        }
    }
    // Here `..` has another order, and a misplaced index is an error, not nothing.
    if text.starts_with('.')
        && !text.contains("..")
        && let Some(root) = tree(&document)
        && let Some(expected) = reached_in_tree(text, &root)
        && let (Ok(path), document) = (JsonPath::parse_column(text), root.to_string())
        && let Ok(found) = path.values(Json::new(&document))
    {
        let found = Vec::from_iter(found.iter().filter(|value| !value.is_null()).map(|value| value.raw()));
        assert_eq!(found, Vec::from_iter(expected.into_iter().map(Value::to_string)));
    }
}

fn check_values(path: &JsonPath, root: Json<'_>) {
    let values = path.values(root);
    assert_eq!(values.as_ref().err(), path.render(root).err().as_ref());
    for value in values.unwrap_or_default().into_iter().take(8) {
        assert_eq!(compact(value.raw().as_bytes(), usize::MAX).as_deref(), Ok(value.raw()));
        if matches!(value.kind(), JsonKind::Object | JsonKind::Array)
            && let Some(sorted) = tree(value.raw())
        {
            let printed = JsonPath::text_of(Json::new(&sorted.to_string())).into_owned();
            assert_eq!(tree(&printed).map(with_floats), Some(with_floats(sorted)), "{printed}");
        }
    }
}
