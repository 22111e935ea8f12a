use serde_json::{Value, json};

use super::*;

fn ingest(group: &str, resource: &str, rules: &IngestRules) -> Ingest {
    let resource_type = ResourceType {
        group: group.into(),
        version: "v1".into(),
        resource: resource.into(),
        kind: "Thing".into(),
        namespaced: resource != "pediaclusters",
        ..ResourceType::default()
    };
    Ingest::new(&ClusterName::new("east").unwrap(), &resource_type, rules)
}

fn stored(group: &str, resource: &str, source: &Value) -> Value {
    let ingest = ingest(group, resource, &IngestRules::new([7; 32]));
    let object = ingest.object(serde_json::to_string_pretty(source).unwrap().as_bytes()).unwrap();
    assert_eq!(ingest.object(object.body().as_bytes()).unwrap().body(), object.body(), "a second pass changed it");
    serde_json::from_str(object.body()).unwrap()
}

#[test]
fn prunes_and_labels_an_object_and_keeps_unknown_fields() {
    let source = json!({
        "future": {"text": "\0 🚢"},
        "metadata": {"name": "web", "managedFields": [{}], "annotations": {LAST_APPLIED_ANNOTATION: "{}", "a": "b"}},
    });
    let expected = json!({
        "kind": "Thing", "apiVersion": "demo.example/v1", "future": {"text": "\0 🚢"},
        "metadata": {"name": "web", "namespace": "default", "annotations": {"a": "b", CLUSTER_ANNOTATION: "east"}},
    });
    assert_eq!(stored("demo.example", "things", &source), expected);
}

#[test]
fn of_two_namespaces_the_first_counts() {
    let source = r#"{"metadata":{"name":"web","namespace":"first","namespace":"second"}}"#;
    let ingest = ingest("", "pods", &IngestRules::new([7; 32]));
    let key = ingest.object(source.as_bytes()).unwrap().key;
    assert_eq!((&*key.namespace, &key), ("first", &ingest.key(Json::new(source))));
}

#[test]
fn kept_managed_fields_quote_nothing_that_was_emptied() {
    let owned = json!({"f:spec": {
        "f:pins": {r#"v:"sesame""#: {}},
        "f:logins": {r#"k:{"name":"a","code":"sesame"}"#: {}},
        "f:ports": {r#"k:{"port":80}"#: {".": {}}},
    }});
    let source = json!({
        "metadata": {"name": "web", "managedFields": [{"manager": "helm", "fieldsV1": owned}]},
        "spec": {"pins": ["sesame"], "logins": [{"name": "a", "code": "sesame"}], "ports": [{"port": 80}]},
    });
    let mut rules = IngestRules { keep_managed_fields: true, ..IngestRules::new([7; 32]) };
    let whole = ingest("", "pods", &rules).object(source.to_string().as_bytes()).unwrap();
    let entries = |body: &str| serde_json::from_str::<Value>(body).unwrap()["metadata"]["managedFields"].take();
    assert_eq!(entries(whole.body()), source["metadata"]["managedFields"]);

    for path in ["spec.pins", "..code"] {
        rules
            .redacted_paths
            .push(RedactedPath { applies_to: Arc::new(|_| true), path: FieldPath::parse(path).unwrap() });
    }
    let ingest = ingest("", "pods", &rules);
    let redacted = ingest.object(source.to_string().as_bytes()).unwrap();
    let left = json!({"f:spec": {"f:pins": {}, "f:logins": {}, "f:ports": owned["f:spec"]["f:ports"]}});
    assert_eq!(entries(redacted.body()), json!([{"manager": "helm", "fieldsV1": left}]));
    for stored in [&whole, &redacted] {
        assert_eq!(ingest.stored_again(stored.body()).unwrap().body(), redacted.body());
    }
}

#[test]
fn picks_out_the_controller_and_the_latest_manager() {
    let source = json!({"metadata": {
        "name": "web", "namespace": "shop", "creationTimestamp": "2026-01-02T03:04:05Z",
        "ownerReferences": [{"uid": "other"}, {"uid": "boss", "controller": true}],
        "managedFields": [{"manager": "helm", "time": "2026-02-01T00:00:00Z"}, {"manager": "kubelet", "time": "2026-01-01T00:00:00Z"}],
    }});
    let object = ingest("", "pods", &IngestRules::new([7; 32])).object(source.to_string().as_bytes()).unwrap();
    assert_eq!((object.key.to_string().as_str(), object.owner_uid.as_str()), ("shop/web", "boss"));
    assert_eq!(object.manager.as_deref(), Some("helm"));
    assert_eq!(object.created_at.unwrap().to_string(), "2026-01-02T03:04:05Z");
}

#[test]
fn secret_values_are_gone_from_data_and_annotations() {
    let secret = |password: &str| {
        json!({"data": {"password": password}, "stringData": {"pin": 1234}, "metadata": {"name": "db", "annotations": {
            "encoded": "is aHVudGVyMjI=", "decoded": "postgres://app:hunter22@db", "pin": "1234", "owner": "shop",
            "earlier": r#"{"data":{"password":"b2xk"}}"#, "packed": "H4sIAAAA",
        }}})
    };
    let first = stored("", "secrets", &secret("aHVudGVyMjI="));
    assert_eq!((&first["data"], &first["stringData"]), (&json!({"password": ""}), &json!({"pin": ""})));
    let annotations = &first["metadata"]["annotations"];
    for emptied in ["encoded", "decoded", "pin", "earlier", "packed"] {
        assert_eq!(annotations[emptied], "", "{emptied}");
    }
    assert_eq!(annotations["owner"], "shop");
    let second = stored("", "secrets", &secret("b3RoZXI="));
    assert_ne!(annotations[HASH_ANNOTATION], second["metadata"]["annotations"][HASH_ANNOTATION]);
}

#[test]
fn a_hash_tells_nothing_of_an_object_with_another_name() {
    let hash = |namespace: &str, name: &str| {
        let source = json!({"metadata": {"namespace": namespace, "name": name}, "data": {"pin": "MTIzNA=="}});
        stored("", "secrets", &source)["metadata"]["annotations"][HASH_ANNOTATION].take()
    };
    let own = hash("shop", "db");
    assert!(own != hash("shop", "guess") && own != hash("mine", "db") && own != hash("shopd", "b"));

    // Release 8a6bbf1 hashed the values alone. Its body must come to today's, or history would show a change.
    let earlier = json!({"kind": "Thing", "apiVersion": "v1", "data": {"pin": ""}, "metadata": {
        "namespace": "shop", "name": "db", "annotations": {HASH_ANNOTATION: "ee596c2d4ecc769e2bb3321c62fa4d02"},
    }});
    let scrubbed = ingest("", "secrets", &IngestRules::new([7; 32])).stored_again(&earlier.to_string()).unwrap();
    assert_eq!(hash_in(scrubbed.body()).unwrap().raw(), own.to_string());
}

#[test]
fn a_name_that_looks_like_a_credential_is_still_the_key() {
    let text = "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n-----END PRIVATE KEY-----";
    let object = stored("", "configmaps", &json!({"metadata": {"name": text}, "data": {"key": text}}));
    assert!(object["metadata"]["name"] == text && object["data"]["key"] != text, "{object}");
}

#[test]
fn secret_values_can_be_kept_but_cluster_credentials_cannot() {
    let rules = IngestRules { store_secret_values: true, ..IngestRules::new([7; 32]) };
    let source =
        br#"{"metadata":{"name":"a"},"data":{"k":"dg=="},"spec":{"apiserver":"https://a","tokenData":"dG9r"}}"#;
    let keeping = ingest("", "secrets", &rules);
    assert!(keeping.object(source).unwrap().body().contains("dg=="));
    assert!(ingest("", "secrets", &IngestRules::new([7; 32])).pruning().is_stricter_than(keeping.pruning()));
    let cluster = ingest("cluster.clusterpedia.io", "pediaclusters", &rules).object(source).unwrap();
    assert_eq!(cluster.json().get("spec").raw(), r#"{"apiserver":"https://a","tokenData":""}"#);
}

#[test]
fn what_cannot_be_stored_is_refused_with_its_cause() {
    let ingest = ingest("", "pods", &IngestRules { max_object_bytes: 300, ..IngestRules::new([7; 32]) });
    let cause = |source: &str| ingest.object(source.as_bytes()).unwrap_err().to_string();
    assert!(cause("[]").contains("metadata.name"));
    assert!(cause(r#"{"metadata":{"name":"a"}"#).contains("invalid JSON"));
    assert!(cause(&json!({"metadata": {"name": "a"}, "x": "y".repeat(300)}).to_string()).contains("--max-object-size"));
}

fn redacting(paths: &[&str]) -> IngestRules {
    let redacted = |path: &&str| RedactedPath {
        applies_to: std::sync::Arc::new(|resource| resource.resource() == "things"),
        path: FieldPath::parse(path).unwrap(),
    };
    IngestRules { redacted_paths: paths.iter().map(redacted).collect(), ..IngestRules::new([7; 32]) }
}

#[test]
fn named_paths_are_emptied_with_their_copies_and_a_hash_shows_a_change() {
    let ingest =
        ingest("", "things", &redacting(&["..env[].value", "data", "data.pin", "..uid", "metadata.annotations.a"]));
    let stored = |password: &str| {
        let annotations =
            json!({"a": "b", "copy": format!("db:{password}"), "whole": r#"{"metadata":{}}"#, "flag": "true"});
        let source = json!({
            "metadata": {"name": "web", "uid": "1", "annotations": annotations},
            "spec": {"env": [{"name": "PASSWORD", "value": password}, {"name": "DEBUG", "value": "true"}]},
            "data": {"pin": 1234, "nested": {"list": ["x", null]}},
        });
        let object = ingest.object(source.to_string().as_bytes()).unwrap();
        assert_eq!(ingest.stored_again(object.body()).unwrap().body(), object.body(), "a second pass changed it");
        let mut object: Value = serde_json::from_str(object.body()).unwrap();
        let hash = object["metadata"]["annotations"].as_object_mut().unwrap().remove(HASH_ANNOTATION).unwrap();
        (object, hash)
    };
    let ((object, hash), (other, other_hash)) = (stored("sesame-1"), stored("sesame-2"));
    let annotations = json!({"a": "", "copy": "", "whole": "", "flag": "true", CLUSTER_ANNOTATION: "east"});
    let expected = json!({
        "kind": "Thing", "apiVersion": "v1",
        "metadata": {"name": "web", "namespace": "default", "uid": "1", "annotations": annotations},
        "spec": {"env": [{"name": "PASSWORD", "value": ""}, {"name": "DEBUG", "value": ""}]},
        "data": {"pin": null, "nested": {"list": ["", null]}},
    });
    assert_eq!([&object, &other], [&expected; 2]);
    assert_ne!(hash, other_hash);
    let older = ingest.stored_again(r#"{"kind":"Thing","apiVersion":"v0","metadata":{"name":"web"}}"#).unwrap();
    assert_eq!(older.api_version, "v0");
}

#[test]
fn only_a_further_path_for_the_same_type_is_stricter() {
    let pruning = |resource, paths: &[&str]| Pruning::new(&GroupResource::new("", resource), &redacting(paths));
    let before_paths = pruning("things", &[]);
    assert_eq!(pruning("pods", &["data"]), before_paths);
    assert_eq!(pruning("things", &["a", "data['x,y']"]), pruning("things", &["data['x,y']", ".a", "a"]));
    assert!(pruning("things", &["a"]).is_stricter_than(&before_paths));
    assert!(pruning("things", &["a", "b"]).is_stricter_than(&pruning("things", &["a"])));
    assert!(!pruning("things", &["a"]).is_stricter_than(&pruning("things", &["a", "b"])));
}

#[test]
fn other_built_in_rules_are_stricter_and_never_looser() {
    let today = Pruning::new(&GroupResource::new("", "pods"), &IngestRules::new([7; 32]));
    for earlier in ["managed-fields,last-applied", "managed-fields,last-applied,credentials:0,embedded-secrets"] {
        let earlier = Pruning::from_fingerprint(format!("{earlier},facts:{}", facts::EDITION));
        assert!(today.is_stricter_than(&earlier) && !today.is_looser_than(&earlier));
    }
    assert!(today.is_looser_than(&Pruning::from_fingerprint("secret-values".into())));
}

#[test]
fn a_store_without_facts_needs_a_list_and_no_scrub() {
    let today = Pruning::new(&GroupResource::new("", "pods"), &IngestRules::new([7; 32]));
    let earlier = Pruning::from_fingerprint(today.fingerprint().replace(&format!(",facts:{}", facts::EDITION), ""));
    assert!(today.is_looser_than(&earlier) && !today.is_stricter_than(&earlier));
}

#[test]
fn a_stored_body_and_its_source_agree_as_paths_are_added() {
    let source = |pin: &str| {
        let env = json!([{"name": "LOGIN", "value": "sesame"}, {"name": "URL", "value": "redis://:known@cache"}]);
        json!({"metadata": {"name": "web"}, "data": {"a": "1", "pin": pin}, "spec": {"env": env, "key": "k"}})
            .to_string()
    };
    let as_stored = |ingest: &Ingest| Arc::new([(GroupResource::new("", "things"), ingest.pruning().clone())].into());
    let unredacted = ingest("", "things", &redacting(&[]));
    let (mut paths, mut stored_prunings) = (Vec::new(), as_stored(&unredacted));
    let mut bodies = ["1", "2"].map(|pin| unredacted.object(source(pin).as_bytes()).unwrap().into_body());
    for path in ["data.pin", "..env[].name", "data", "spec.key"] {
        paths.insert(0, path);
        let ingest = ingest("", "things", &IngestRules { stored_prunings, ..redacting(&paths) });
        bodies = bodies.map(|body| ingest.stored_again(&body).unwrap().into_body());
        assert_eq!(bodies, ["1", "2"].map(|pin| ingest.object(source(pin).as_bytes()).unwrap().into_body()), "{path}");
        assert_ne!(bodies[0], bodies[1], "{path} erased an earlier change");
        stored_prunings = as_stored(&ingest);
    }
    paths.push("..env[?(@.name=='LOGIN')].value");
    let ingest = ingest("", "things", &IngestRules { stored_prunings, ..redacting(&paths) });
    assert!(!ingest.object(source("1").as_bytes()).unwrap().body().contains("sesame"));
}
