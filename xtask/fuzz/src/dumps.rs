//! Both passes over a dump agree, and its objects are the same however it is saved, or when it is dumped again.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use portolan_model::json::{Json, compact, push_yaml};
use serde_json::{Value, json};

use crate::sample::{PODS, RULES, tree};
use crate::seeds::{self, Seeds};

pub(crate) fn seeds() -> Seeds {
    let objects = seeds::real_objects();
    let seeds = Seeds::from_literals(&["snapshot/src"]);
    let values = seeds.inputs.iter().filter(|text| text.starts_with(b"[") || text.starts_with(b"\n"));
    let widget = &b"apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\nspec: "[..];
    let widgets = Vec::from_iter(values.map(|value| [widget, value].concat()));
    let lists = Vec::from_iter(objects.iter().map(|item| format!(r#"{{"kind":"List","items":[{item}]}}"#)));
    let archives = [tar_of(widget), gzip(widget), utf16(&String::from_utf8_lossy(widget))];
    seeds.with(seeds::dumps()).with(widgets).with(lists.iter().map(|list| yaml(list))).with(lists).with(archives)
}

/// The bodies that would be stored.
pub(crate) fn load(dump: &[u8]) -> Vec<String> {
    let objects = portolan_snapshot::objects_in(dump, &PODS.cluster, &RULES).expect("the first pass accepted it");
    objects.iter().map(|object| object.body().to_owned()).collect()
}

pub(crate) fn check(input: &[u8]) {
    let bodies = load(input);
    if bodies.is_empty() {
        return;
    }
    bodies.iter().for_each(|body| assert_eq!(compact(body.as_bytes(), usize::MAX).as_deref(), Ok(&**body)));
    let text = str::from_utf8(input).ok().filter(|text| !text.contains('\0'));
    // One form for each input keeps it fast.
    match (input.len() % 8, text) {
        (0, Some(_)) => assert_eq!(load(&gzip(input)), bodies, "gzipped"),
        (1, Some(text)) => assert_eq!(load(&utf16(text)), bodies, "in UTF-16"),
        (2, Some(text)) => assert_eq!(load(format!("\u{feff}{text}").as_bytes()), bodies, "with a byte order mark"),
        (3, Some(text)) if !text.contains('\r') => {
            assert_eq!(load(text.replace('\n', "\r\n").as_bytes()), bodies, "with CRLF");
        }
        (form, _) => {
            let Some(objects) = trees(&bodies) else { return };
            let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
            let dump = if form % 2 == 0 { format!("{list:#}") } else { yaml(&list.to_string()) };
            let again = trees(&load(dump.as_bytes())).map(|again| with_floats(again.into()));
            assert_eq!(again, Some(with_floats(objects.into())), "{dump}");
        }
    }
}

fn trees(bodies: &[String]) -> Option<Vec<Value>> {
    bodies.iter().map(|body| tree(body)).collect()
}

/// YAML and Go spell some numbers in another way, and serde_json reads the last digits of a long one loosely.
pub(crate) fn with_floats(value: Value) -> Value {
    match value {
        Value::Number(number) => json!([format!("{:.9e}", number.as_f64().unwrap_or_default() + 0.0)]),
        Value::Array(elements) => elements.into_iter().map(with_floats).collect(),
        Value::Object(members) => members.into_iter().map(|(key, value)| (key, with_floats(value))).collect(),
        other => other,
    }
}

fn yaml(json: &str) -> String {
    let mut yaml = String::new();
    push_yaml(&mut yaml, Json::new(json));
    yaml
}

fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::none());
    encoder.write_all(content).and_then(|()| encoder.finish()).expect("memory can be written")
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn tar_of(content: &[u8]) -> Vec<u8> {
    let (mut archive, mut header) = (tar::Builder::new(Vec::new()), tar::Header::new_gnu());
    header.set_size(content.len() as u64);
    archive
        .append_data(&mut header, "a.yaml", content)
        .and_then(|()| archive.into_inner())
        .expect("memory can be written")
}
