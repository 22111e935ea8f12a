//! Conversions and defaults, against kubectl-convert and a real server.

use std::collections::BTreeSet;
use std::process::Command;

use portolan_scheme::{Converter, Kind, Scheme};
use portolan_testkit::{ControlPlane, Folder, tools};
use serde_json::{Value, json};

pub(crate) fn objects() -> Vec<Value> {
    let files = [include_str!("../data/versions/1.15.yaml"), include_str!("../data/versions/current.yaml")];
    files.into_iter().flat_map(|file| serde_saphyr::from_multiple::<Value>(file).unwrap()).collect()
}

pub(crate) fn api_version(object: &Value) -> &str {
    object["apiVersion"].as_str().unwrap()
}

pub(crate) fn kind_of(object: &Value) -> &'static Kind {
    Scheme::standard().by_kind(api_version(object), object["kind"].as_str().unwrap()).unwrap().0
}

/// As a search does it, from text to text.
pub(crate) fn convert(object: &Value, api_version: &str) -> Value {
    let converter = Converter::new(&kind_of(object).group_resource(), api_version).unwrap();
    let body = converter.convert(&object.to_string());
    assert!(body.starts_with(&format!(r#"{{"kind":{},"apiVersion":"{api_version}","metadata":"#, object["kind"])));
    serde_json::from_str(&body).unwrap()
}

/// Each scalar with its path. JSON in an annotation is opened, as the order of its keys means nothing.
pub(crate) fn facts(object: &Value) -> BTreeSet<String> {
    fn walk(value: &Value, path: &str, facts: &mut BTreeSet<String>) {
        match value {
            Value::Null => {}
            Value::Object(map) => map.iter().for_each(|(key, each)| walk(each, &format!("{path}.{key}"), facts)),
            Value::Array(list) => (0..).zip(list).for_each(|(at, each)| walk(each, &format!("{path}[{at}]"), facts)),
            Value::String(text) if path.starts_with(".metadata.annotations.") && text.starts_with(['[', '{']) => {
                walk(&serde_json::from_str(text).unwrap(), path, facts);
            }
            scalar => _ = facts.insert(format!("{path} = {scalar}")),
        }
    }
    let mut facts = BTreeSet::new();
    walk(object, "", &mut facts);
    facts
}

/// Our annotations keep what Kubernetes' conversion loses, and the store keeps no managed fields.
fn difference(what: &str, ours: &Value, real: &Value) -> Option<String> {
    let comparable = |object| {
        let mut facts = facts(object);
        facts.retain(|fact| !fact.contains("annotations.portolan.dev/") && !fact.contains(".managedFields"));
        facts
    };
    let (ours, real) = (comparable(ours), comparable(real));
    let [extra, missing] = [ours.difference(&real), real.difference(&ours)].map(Vec::from_iter);
    (ours != real).then(|| format!("{what}: extra {extra:#?}, missing {missing:#?}"))
}

fn describe(source: &Value, target: &str) -> String {
    format!("{} {} from {} to {target}", source["kind"], source["metadata"]["name"], api_version(source))
}

fn kubectl_convert(objects: &[Value], api_version: &str) -> Vec<Value> {
    let folder = Folder::create();
    let file = folder.write("objects.json", objects.iter().map(Value::to_string).collect::<String>());
    let output = Command::new(tools::program("kubectl-convert"))
        .args(["--local", "-o", "json", "--output-version", api_version, "-f"])
        .arg(&file)
        .env("KUBECONFIG", folder.join("none"))
        .env("HOME", folder.path())
        .output()
        .unwrap();
    assert!(output.status.success(), "{api_version}: {}", String::from_utf8_lossy(&output.stderr));
    let converted: Value = serde_json::from_slice(&output.stdout).unwrap();
    converted["items"].as_array().cloned().unwrap_or_else(|| vec![converted])
}

/// Kubernetes forgets which container a metric is about when it converts to or from `v2beta1`. We keep it.
fn without_container_name(autoscaler: &Value) -> Value {
    let text = autoscaler.to_string().replace(r#""container":"app""#, r#""container":"""#);
    serde_json::from_str(&text.replace(r#"\"container\":\"app\""#, r#"\"container\":\"\""#)).unwrap()
}

#[test]
#[ignore = "needs kubectl-convert: run `cargo xtask test`"]
fn every_pair_of_versions_converts_as_kubectl_convert_does() {
    const UNKNOWN_TO_IT: [&str; 6] = [
        "batch/v2alpha1",
        "admissionregistration.k8s.io/",
        "apiextensions.k8s.io/",
        "events.k8s.io/",
        "node.k8s.io/",
        "resource.k8s.io/",
    ];
    let is_known = |version: &&str| !UNKNOWN_TO_IT.iter().any(|unknown| version.starts_with(unknown));
    let versions_of =
        |object: &Value| kind_of(object).versions().iter().map(|each| each.api_version()).filter(is_known);
    let mut sources: Vec<_> =
        objects().iter().flat_map(|object| versions_of(object).map(|version| convert(object, version))).collect();
    // Without our annotations, both sides know the same.
    for annotations in sources.iter_mut().filter_map(|object| object["metadata"].get_mut("annotations")) {
        annotations.as_object_mut().unwrap().retain(|key, _| !key.starts_with("portolan.dev/"));
    }
    sources.extend(objects().into_iter().filter(|object| is_known(&api_version(object))));

    let (mut compared, mut differences) = (0, Vec::new());
    for target in sources.iter().flat_map(versions_of).collect::<BTreeSet<_>>() {
        let sources: Vec<_> = sources.iter().filter(|each| kind_of(each).version(target).is_some()).cloned().collect();
        // It applies defaults as it reads, so the second run adds those of the target.
        let real = kubectl_convert(&kubectl_convert(&sources, target), target);
        assert_eq!(real.len(), sources.len());
        for (source, real) in sources.iter().zip(&real).filter(|(source, _)| api_version(source) != target) {
            let mut ours = convert(source, target);
            if [api_version(source), target].contains(&"autoscaling/v2beta1") {
                ours = without_container_name(&ours);
            }
            differences.extend(difference(&describe(source, target), &ours, real));
            compared += 1;
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(compared > 150, "{compared}");
}

fn collection_path(object: &Value, api_version: &str) -> String {
    let resource = &kind_of(object).preferred().resource;
    let root = if api_version.contains('/') { "apis" } else { "api" };
    let scope = if kind_of(object).preferred().namespaced { "/namespaces/default" } else { "" };
    format!("/{root}/{api_version}{scope}/{resource}")
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn a_real_server_accepts_what_is_converted_and_converts_it_in_the_same_way() {
    let cluster = ControlPlane::builder().flag("--runtime-config=api/all=true").start();
    let (client, mut compared, mut differences) = (cluster.client(), 0, Vec::new());
    portolan_testkit::eventually("the default namespace", || client.check("/api/v1/namespaces/default"));
    for source in objects() {
        let preferred = kind_of(&source).versions()[0].api_version();
        let sent = convert(&source, preferred);
        let created = client.post(&format!("{}?fieldValidation=Strict", collection_path(&sent, preferred)), &sent);
        let created = created.ok().json();
        // The server finds no default left to add. It clears the topology that only `v1beta1` may write.
        let body = |object: &Value| {
            let mut body = object.clone();
            body.as_object_mut().unwrap().retain(|key, _| !["metadata", "status", "endpoints"].contains(&key.as_str()));
            body
        };
        differences.extend(difference(&describe(&source, "the server"), &body(&sent), &body(&created)));

        let path =
            |version| format!("{}/{}", collection_path(&sent, version), sent["metadata"]["name"].as_str().unwrap());
        if sent["kind"] == "HorizontalPodAutoscaler" {
            client.patch(&format!("{}/status", path(preferred)), &json!({"status": sent["status"]})).ok();
        }
        let answers = kind_of(&source).versions().iter().map(|version| client.get(&path(version.api_version())));
        let served: Vec<_> = answers.filter(|answer| answer.status == 200).map(|answer| answer.json()).collect();
        for real in served.iter().skip(1) {
            let ours = convert(&served[0], api_version(real));
            differences.extend(difference(&describe(&served[0], api_version(real)), &ours, real));
            // Kubernetes' own annotations do not hold the order of metrics, so ours are used on the way back.
            let back = convert(if sent["kind"] == "HorizontalPodAutoscaler" { &ours } else { real }, preferred);
            differences.extend(difference(&describe(real, preferred), &back, &served[0]));
            compared += 1;
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(compared >= 9, "{compared}");
}

#[test]
fn a_retired_version_is_worded_as_kube_apiserver_words_it() {
    let warning = |api_version, kind| Scheme::standard().by_kind(api_version, kind).unwrap().1.warning();
    assert_eq!(
        warning("extensions/v1beta1", "Ingress"),
        Some(
            "extensions/v1beta1 Ingress is deprecated in v1.14+, unavailable in v1.22+; use networking.k8s.io/v1 Ingress"
        )
    );
    assert_eq!(
        warning("policy/v1beta1", "PodSecurityPolicy"),
        Some("policy/v1beta1 PodSecurityPolicy is deprecated in v1.21+, unavailable in v1.25+")
    );
    assert_eq!(warning("autoscaling/v1", "HorizontalPodAutoscaler"), None);
}

#[test]
fn an_empty_budget_selector_keeps_its_meaning() {
    for budget in objects().iter().filter(|object| object["kind"] == "PodDisruptionBudget") {
        let (other, operator) = if api_version(budget) == "policy/v1" {
            ("policy/v1beta1", "DoesNotExist")
        } else {
            ("policy/v1", "Exists")
        };
        let converted = convert(budget, other);
        assert_eq!(converted["spec"]["selector"]["matchExpressions"][0]["operator"], operator);
        assert_eq!(convert(&converted, api_version(budget))["spec"]["selector"], json!({}));
    }
}

#[test]
fn nesting_as_deep_as_the_store_accepts_is_converted() {
    let data = format!("{}18446744073709551615,0.1{}", "[".repeat(510), "]".repeat(510));
    let body =
        |version| format!(r#"{{"kind":"ControllerRevision","apiVersion":"{version}","metadata":{{}},"data":{data}}}"#);
    let converter = Converter::new(&portolan_model::GroupResource::new("apps", "controllerrevisions"), "apps/v1");
    assert_eq!(converter.unwrap().convert(&body("apps/v1beta1")), body("apps/v1"));
}
