use serde_json::{Value, json};

use super::*;

fn random_text(rng: &mut fastrand::Rng) -> String {
    let pieces =
        ["a", "key", "\"", "\\", "{", "]", "\n", "\0", "é", "🚢", ",", " ", "a long run of plain text to fill a block"];
    (0..rng.usize(..6)).map(|_| pieces[rng.usize(..pieces.len())]).collect()
}

fn random_value(rng: &mut fastrand::Rng, depth: usize) -> Value {
    match rng.u8(..if depth == 0 { 5 } else { 9 }) {
        0 => Value::Null,
        1 => json!(rng.bool()),
        2 => json!(rng.i64(..)),
        3 => json!(f64::from(rng.i16(..)) / 8.0),
        4 => json!(random_text(rng)),
        5 | 6 => (0..rng.usize(..5)).map(|_| random_value(rng, depth - 1)).collect(),
        _ => Value::Object((0..rng.usize(..5)).map(|_| (random_text(rng), random_value(rng, depth - 1))).collect()),
    }
}

fn rebuild(json: Json) -> Value {
    match json.kind() {
        JsonKind::Object => Value::Object(json.members().map(|(key, value)| (key.into(), rebuild(value))).collect()),
        JsonKind::Array => json.elements().map(rebuild).collect(),
        JsonKind::String => json!(json.str_or_empty()),
        _ => serde_json::from_str(json.raw()).unwrap_or_default(),
    }
}

#[test]
fn reads_what_serde_json_writes() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..1000 {
        let value = random_value(&mut rng, 4);
        let pretty = serde_json::to_string_pretty(&value).unwrap() + "\r\n";
        let text = compact(pretty.as_bytes(), 512).unwrap();
        assert_eq!(text, value.to_string());
        assert_eq!(rebuild(Json::new(&text)), value);
    }
}

#[test]
fn accepts_damaged_text_exactly_when_serde_json_does_and_never_panics() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..5000 {
        let mut bytes = random_value(&mut rng, 3).to_string().into_bytes();
        let at = rng.usize(..bytes.len());
        match rng.u8(..3) {
            0 => bytes.truncate(at),
            1 => drop(bytes.remove(at)),
            _ => bytes[at] = *rng.choice(b"\"\\{}[],:0-.eu \x01\xff").unwrap(),
        }
        let text = std::str::from_utf8(&bytes);
        let valid = text.is_ok_and(|text| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok());
        assert_eq!(compact(&bytes, 512).is_ok(), valid, "{}", String::from_utf8_lossy(&bytes));
        rebuild(Json::new(&String::from_utf8_lossy(&bytes)));
    }
}

#[test]
fn finds_the_end_of_a_value_that_arrives_in_pieces() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..1000 {
        let value = json!([random_value(&mut rng, 4), random_value(&mut rng, 4)]).to_string();
        let stream = format!("{value},{value}");
        let (mut nesting, size) = (Nesting::default(), rng.usize(1..200));
        let end =
            stream.as_bytes().chunks(size).enumerate().find_map(|(n, piece)| Some(n * size + nesting.find_end(piece)?));
        assert_eq!(end, Some(value.len()));
    }
}

#[test]
fn nesting_is_limited() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert!(compact(nested(512).as_bytes(), 512).is_ok());
    assert!(compact(nested(513).as_bytes(), 512).unwrap_err().to_string().contains("--max-nesting"));
}

#[test]
fn escapes_are_decoded_and_written() {
    assert_eq!(Json::new(r#""\ud83d\udea2 \ud83d \u0000\/""#).str_or_empty(), "🚢 \u{fffd} \0/");
    let mut written = String::new();
    push_string(&mut written, "a\"\\\n\u{1b}é");
    assert_eq!(serde_json::from_str::<String>(&written).unwrap(), "a\"\\\n\u{1b}é");
}

#[test]
fn yaml_reads_back_as_the_same_value() {
    let mut rng = fastrand::Rng::with_seed(4);
    let tricky = json!({"y": ["on", "1e3", "0x1F", "12:30", "2026-01-02", "~", "a: b", "a #b", "-", "a\nb\n", "a\n\n b"], "k".repeat(2000): [1]});
    for value in (0..1000).map(|_| random_value(&mut rng, 4)).chain([tricky]) {
        let mut yaml = String::new();
        push_yaml(&mut yaml, Json::new(&value.to_string()));
        assert_eq!(serde_saphyr::from_str::<Value>(&yaml).unwrap(), value, "{yaml}");
    }
}
