//! What needs only Helm.

use serde_json::{Value, json};

use super::helm;
use crate::fixtures::assert_has;

fn render(mut values: Value) -> Result<Vec<Value>, String> {
    if values["image"].is_null() {
        values["image"] = json!({"repository": "portolan"});
    }
    helm(None, &["template"], &values).map(|text| serde_saphyr::from_multiple(&text).unwrap())
}

fn first<'a>(objects: &'a [Value], kind: &str) -> Option<&'a Value> {
    objects.iter().find(|object| object["kind"] == kind)
}

#[test]
#[ignore = "needs Helm: run `cargo xtask test`"]
fn bad_values_are_refused_with_the_way_out() {
    for (values, expected) in [
        (json!({"image": {}}), "set image.repository"),
        (json!({"replicas": 2}), "SQLite serves one process"),
        (json!({"replica": 2}), "'replica' not allowed"),
        (json!({"observeOnly": "yes"}), "observeOnly"),
        (json!({"shards": [{"name": "eu"}]}), "remove shards"),
        (json!({"database": {"secretName": "db"}, "persistence": {"existingClaim": "old"}}), "no volume is used"),
        (json!({"tls": {"secretName": "own"}}), "tls.caBundle=ca.crt"),
        (json!({"tls": {"secretName": "own", "issuerRef": {"name": "ca"}}}), "not both"),
        (json!({"tls": {"caBundle": "text"}}), "goes with tls.secretName"),
        (json!({"monitoring": {"alerts": true}}), "monitoring.serviceMonitor"),
        (json!({"config": {"observe_only": true}}), "use the value observeOnly"),
    ] {
        assert_has(&render(values).unwrap_err(), &[expected]);
    }
}

#[test]
#[ignore = "needs Helm: run `cargo xtask test`"]
fn an_audit_policy_becomes_a_file_that_the_server_takes() {
    let objects =
        render(json!({"auditPolicy": {"rules": [{"level": "None"}]}, "config": {"audit-log-path": "-"}})).unwrap();
    let policy = &first(&objects, "ConfigMap").unwrap()["data"]["audit-policy.yaml"];
    portolan_server::AuditPolicy::parse(policy.as_str().unwrap()).unwrap();
    assert_has(
        &first(&objects, "Deployment").unwrap().to_string(),
        &["--audit-policy-file=/etc/portolan/config/audit-policy.yaml"],
    );
}

#[test]
#[ignore = "needs Helm: run `cargo xtask test`"]
fn the_state_metrics_are_scraped_once_through_the_service() {
    let objects = render(json!({"stateMetrics": {"enabled": true}, "monitoring": {"serviceMonitor": true}})).unwrap();
    assert_has(&first(&objects, "Deployment").unwrap().to_string(), &["--enable-kube-state-metrics"]);
    let endpoints = &first(&objects, "ServiceMonitor").unwrap()["spec"]["endpoints"];
    assert_eq!([&endpoints[0]["path"], &endpoints[1]["path"]], [&Value::Null, &json!("/metrics/state")]);
    assert_eq!(endpoints[1]["tlsConfig"]["serverName"], "atlas.fleet.svc");
    assert_eq!(endpoints[1]["relabelings"][0]["replacement"], "atlas.fleet.svc:443");
}

#[test]
#[ignore = "needs Helm: run `cargo xtask test`"]
fn a_certificate_may_come_from_elsewhere() {
    let issued = render(json!({"tls": {"issuerRef": {"name": "ca"}}})).unwrap();
    assert_eq!(first(&issued, "Certificate").unwrap()["spec"]["dnsNames"][0], "atlas.fleet.svc");
    let api_service = first(&issued, "APIService").unwrap();
    assert_eq!(api_service["metadata"]["annotations"]["cert-manager.io/inject-ca-from"], "fleet/atlas");
    assert!(api_service["spec"]["caBundle"].is_null() && first(&issued, "Secret").is_none());

    let pem = "-----BEGIN CERTIFICATE-----";
    let own = render(json!({"tls": {"secretName": "own", "caBundle": pem}})).unwrap();
    assert_eq!(first(&own, "APIService").unwrap()["spec"]["caBundle"], crate::pedia_clusters::base64(pem));
    assert!(first(&own, "Secret").is_none());
    let pod = first(&own, "Deployment").unwrap()["spec"]["template"]["spec"].to_string();
    assert_has(&pod, &[r#""secretName":"own""#, concat!(r#""portolan:"#, env!("CARGO_PKG_VERSION"), '"')]);
}

#[test]
#[ignore = "needs Helm: run `cargo xtask test`"]
fn openshift_chooses_the_ids_that_the_values_do_not() {
    let values =
        json!({"image": {"repository": "a"}, "operator": {"enabled": true}, "podSecurityContext": {"fsGroup": 7}});
    let rendered = helm(None, &["template", "--api-versions=security.openshift.io/v1"], &values).unwrap();
    assert_has(&rendered, &[r#"{"fsGroup":7,"#, r#""runAsNonRoot":true"#, "runAsNonRoot: true"]);
    assert!(!rendered.contains("65532"));
}
