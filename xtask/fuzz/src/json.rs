//! The scanner against serde_json, and what `Ingest` promises of whatever the scanner accepts.

use std::sync::{Arc, LazyLock};

use portolan_model::json::{Json, JsonKind, Nesting, compact, most_yaml_bytes, push_string, push_yaml};
use portolan_model::{
    CLUSTER_ANNOTATION, FieldPath, Ingest, IngestRules, LAST_APPLIED_ANNOTATION, RedactedPath, ResourceType,
    guess_plural, split_api_version,
};
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::sample::{PODS, RULES, tree};
use crate::seeds::{self, Seeds};

static REDACTED: LazyLock<FieldPath> = LazyLock::new(|| FieldPath::parse("spec..value").expect("it is valid"));
static REDACTING: LazyLock<IngestRules> = LazyLock::new(|| IngestRules {
    redacted_paths: vec![RedactedPath { applies_to: Arc::new(|_| true), path: REDACTED.clone() }],
    ..RULES.clone()
});

pub(crate) fn seeds() -> Seeds {
    let stored = seeds::dumps().into_iter().flat_map(|dump| crate::dumps::load(&dump));
    Seeds::from_literals(&["model/src/json", "model/src/ingest", "model/src/facts"])
        .with(seeds::real_objects())
        // So that there is something to remove again.
        .with(stored.map(|body| body.replace(r#":"""#, r#":"aHVudGVyMi1odW50ZXIy""#)))
}

pub(crate) fn check(input: &[u8]) {
    let is_valid = str::from_utf8(input).is_ok_and(|text| serde_json::from_str::<IgnoredAny>(text).is_ok());
    let checked = compact(input, usize::MAX);
    assert_eq!(checked.is_ok(), is_valid, "{checked:?}");
    let Ok(text) = checked else {
        // Nonsense, but no panic.
        return drop(rebuild(Json::new(&String::from_utf8_lossy(input))));
    };
    let json = Json::new(&text);
    assert_eq!(json.raw(), text);
    assert_eq!(compact(text.as_bytes(), usize::MAX).as_ref(), Ok(&text));
    if let Some(expected) = tree(&String::from_utf8_lossy(input)) {
        assert_eq!(rebuild(json), expected);
    }
    if matches!(json.kind(), JsonKind::Object | JsonKind::Array) {
        check_pieces(&text, 1 + input.len() % 131);
    }
    let mut yaml = String::new();
    push_yaml(&mut yaml, json);
    assert!(yaml.len() <= most_yaml_bytes(&text), "{yaml}");
    check_ingest(json, input.len().is_multiple_of(2));
}

fn rebuild(json: Json<'_>) -> Value {
    match json.kind() {
        JsonKind::Object => {
            json.raw_members().zip(json.members()).map(|((key, _), (_, value))| (key, rebuild(value))).collect()
        }
        JsonKind::Array => json.elements().map(rebuild).collect(),
        JsonKind::String => {
            let mut written = String::new();
            push_string(&mut written, &json.str_or_empty());
            serde_json::from_str(&written).expect("what was written is a string")
        }
        _ => serde_json::from_str(json.raw()).unwrap_or_default(),
    }
}

fn check_pieces(text: &str, size: usize) {
    let (stream, mut nesting) = (format!("{text},{text}"), Nesting::default());
    let mut pieces = stream.as_bytes().chunks(size).enumerate();
    assert_eq!(pieces.find_map(|(index, piece)| Some(index * size + nesting.find_end(piece)?)), Some(text.len()));
}

fn check_ingest(source: Json<'_>, redacts: bool) {
    let [api_version, kind] = source.pick(["apiVersion", "kind"]).map(Json::str_or_empty);
    let (group, version) = split_api_version(&api_version);
    let resource_type = ResourceType {
        group: group.into(),
        version: version.into(),
        resource: guess_plural(&kind.to_lowercase()),
        kind: kind.to_string(),
        namespaced: !kind.contains("Cluster"),
        ..ResourceType::default()
    };
    let ingest = Ingest::new(&PODS.cluster, &resource_type, if redacts { &REDACTING } else { &RULES });
    let (listed, watched) = (ingest.object(source.raw().as_bytes()), ingest.changed_object(source));
    assert_eq!(listed.as_ref().map(|it| it.body()).ok(), watched.as_ref().map(|it| it.body()).ok());
    let Ok(object) = listed else { return };
    let (body, json) = (object.body(), object.json());
    assert_eq!(compact(body.as_bytes(), usize::MAX).as_deref(), Ok(body), "{body}");
    assert_eq!(object.key, ingest.key(source), "{body}");

    let annotations = json.get("metadata").get("annotations");
    assert_eq!(annotations.get(CLUSTER_ANNOTATION).str_or_empty(), *PODS.cluster, "{body}");
    assert!(annotations.member(LAST_APPLIED_ANNOTATION).is_none(), "{body}");
    assert!(json.get("metadata").member("managedFields").is_none(), "{body}");
    if (group, &*resource_type.resource) == ("", "secrets") {
        let mut secrets = json.members().filter(|(key, _)| key == "data" || key == "stringData");
        assert!(secrets.all(|(_, values)| is_emptied(values)), "{body}");
    }
    if redacts {
        REDACTED.visit(json, &mut |value| assert!(is_emptied(value), "{body}"));
    }
    // Otherwise each scrub of the store would look like a change of the object.
    let again = ingest.stored_again(body).expect("a stored body can be pruned again");
    assert_eq!(rebuild(again.json()), rebuild(json));
}

fn is_emptied(value: Json<'_>) -> bool {
    match value.kind() {
        JsonKind::Object => value.members().all(|(_, member)| is_emptied(member)),
        JsonKind::Array => value.elements().all(is_emptied),
        _ => value.is_null() || value.raw() == "\"\"",
    }
}
