//! With `--store-secret-values`, every call is answered as it is by a server that never stored them.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use jiff::Timestamp;
use regex::Regex;

use super::*;

const VALUE: &str = "sesame";
const FAILING: &str = "object.metadata.name == 'a' && int(object.stringData.plain) > 0";

fn fleet(round: u32) -> Vec<Value> {
    let secret = |name: &str, rank: u32| {
        let value = format!("{VALUE}-{rank}-{round}");
        let metadata = json!({"annotations": {"copy": value}, "labels": {"rank": rank.to_string()}});
        let data = json!({"password": BASE64_STANDARD.encode(&value)});
        object(
            "v1",
            "Secret",
            name,
            json!({"metadata": metadata, "data": data, "stringData": {"plain": value, "pin": rank.to_string()}}),
        )
    };
    let inside = json!({"apiVersion": "v1", "kind": "Secret", "stringData": {"password": format!("{VALUE}-{round}")}});
    let release =
        json!({"metadata": {"labels": {"owner": "helm"}}, "data": {"release": format!("H4sI{VALUE}{round}")}});
    vec![
        secret("a", 3),
        secret("b", 1),
        secret("c", 2),
        config_map("manifest", &inside.to_string()),
        object("v1", "ConfigMap", "release", release),
        object("example.com/v1", "Bundle", "wrapper", json!({"spec": {"objects": [inside]}})),
        config_map("plain", &format!("in the open {round}")),
    ]
}

fn calls(start: &str) -> Vec<(&'static str, Value)> {
    let mut calls = Vec::new();
    for kinds in ["secret/a", "cm/manifest", "cm/release", "bundle/wrapper"] {
        calls.push(("get", json!({"kinds": kinds, "namespace": "shop"})));
        calls.push(("get", json!({"kinds": kinds, "at": start})));
    }
    for at in ["", start] {
        for fields in ["data.*", "stringData.*", "..password", "metadata.annotations.copy", "label:rank"] {
            calls.push(("count", json!({"by": fields, "at": at})));
            calls.push(("search", json!({"columns": fields, "sort_by": fields, "at": at})));
            calls.push((
                "search",
                json!({"kinds": "secrets", "sort_by": format!("-{fields}"), "limit": 1, "offset": 1, "at": at}),
            ));
        }
        calls.push(("count", json!({"sum": "stringData.pin", "max": "stringData.pin", "at": at})));
        calls.push(("search", json!({"kinds": "secrets", "sort_by": "data.password", "offset": 9, "at": at})));
    }
    let tests = [
        json!({"text": VALUE}),
        json!({"text": "c2VzYW1l"}),
        json!({"text": "open"}),
        json!({"selector": format!("search.portolan.dev/text={VALUE}")}),
        json!({"field_selector": "stringData.plain=~^ses"}),
        json!({"field_selector": "stringData.pin>1"}),
        json!({"field_selector": "..password!~^(ses|c2Vz)"}),
        json!({"field_selector": "spec.objects[?(@.stringData.password=~ses)]"}),
        json!({"where": "has(object.stringData) && object.stringData.plain.startsWith('ses')"}),
        json!({"where": FAILING}),
        json!({}),
    ];
    for test in tests {
        let mut diff = test.clone();
        diff["from"] = start.into();
        calls.extend(["search", "count", "changes", "findings"].map(|tool| (tool, test.clone())));
        calls.push(("diff", diff));
    }
    calls.push(("diff", json!({"from_cluster": "east", "to_cluster": "west", "status": true})));
    for field in ["", "stringData.plain", "spec.objects[?(@.stringData.password=~ses)]"] {
        calls.push(("diff", json!({"across": true, "ignore_field": field})));
        calls.push(("diff", json!({"from": start, "ignore_field": field})));
    }
    calls.push(("related", json!({"kinds": "secrets", "impact": true})));
    calls
}

#[test]
fn no_tool_gives_a_secrets_value_or_lets_one_be_guessed() {
    let varying = Regex::new(r#""?[0-9a-f]{24}"?|\d{4}-\d\d-\d\dT[\d:.]+Z|\d{13,}"#).unwrap();
    let answers = |flags: &[&str]| {
        let west = Vec::from_iter(fleet(3).into_iter().map(|mut each| {
            each["metadata"]["name"] =
                format!("{}-west", text(&each["metadata"]["name"])).replace("b-west", "b").into();
            each
        }));
        let snapshots =
            Snapshots::start_with(Portolan::builder(PROGRAM).args(flags), &[("east", &fleet(1)), ("west", &west)]);
        let start = Timestamp::now().to_string();
        snapshots.replace("east", &fleet(2));
        let stored = snapshots.server.client().get(&format!("{QUERY}/counts?text={VALUE}&clusters=east")).ok().json();
        assert_eq!(stored["total"], if flags.is_empty() { 0 } else { 6 });
        let answer = |(tool, arguments): (&str, Value)| {
            // An expression's failure may quote what it failed on.
            let answer = call(snapshots.server.client(), tool, arguments.clone());
            let answer = if arguments["where"] == FAILING { answer.unwrap_or_else(|it| it) } else { answer.unwrap() };
            assert!(!answer.contains(VALUE) && !answer.contains("c2VzYW1l"), "{tool} {arguments}: {answer}");
            varying.replace_all(&format!("{tool} {arguments}: {answer}"), "…").into_owned()
        };
        Vec::from_iter(calls(&start).into_iter().map(answer))
    };
    let never_stored = answers(&[]);
    assert_has(&never_stored.concat(), &["password: \"\"", "~ data: (not shown)", "in the open 2"]);
    for engine in ["--search-engine=index", "--search-engine=sql"] {
        for (withheld, expected) in answers(&["--store-secret-values", engine]).iter().zip(&never_stored) {
            assert_eq!(withheld, expected);
        }
    }
}
