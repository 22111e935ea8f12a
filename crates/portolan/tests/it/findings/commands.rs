//! `portolan findings` on the sample fleet, and users' own checks and exemptions.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use portolan_testkit::Folder;

use super::*;

const PLANTED: [&str; 10] = [
    "critical sample-us node/sample-us-worker-8 unhealthy",
    "critical sample-eu payments deployment/payment-gateway unhealthy",
    "critical sample-staging shop secret/mailer-smtp broken-reference",
    "critical sample-us data persistentvolumeclaim/data-postgres-2 unhealthy",
    "critical sample-us shop deployment/recommender unhealthy",
    "warning sample-eu payments cronjob/reconcile unhealthy",
    "warning sample-staging shop deployment/cart unhealthy",
    "warning sample-eu shop service/product-search broken-reference",
    "warning sample-eu shop secret/web-tls certificate-expiry",
    "warning sample-us monitoring secret/sh.helm.release.v1.prometheus.v2 removed-api",
];

#[test]
fn the_demo_has_each_planted_failure_once_in_every_format() {
    let server = Portolan::builder(PROGRAM).args(["--demo"]).start();
    let (table, errors, code) = run(&server, &["findings", "--no-headers"]);
    let row = |line: &str| {
        line.split_whitespace()
            .take_while(|word| !word.starts_with(char::is_numeric) && *word != "<none>")
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(Vec::from_iter(table.lines().map(row)), PLANTED, "{errors}");
    assert!(code == 0 && errors.starts_with("Findings: ") && errors.lines().count() == 1, "{errors}");
    let count = table.lines().count();
    assert_has(&run(&server, &["findings"]).0, &["affects: deployment/mailer", "changed: deployment/cart", "remedy: "]);
    let deployer = "deployed by: application argocd/payment-gateway-eu in sample-hub, from https://git.example/shop/";
    assert_has(&run(&server, &["findings", "deploy/payment-gateway"]).0, &[deployer]);
    assert_has(&run(&server, &["findings", "--cluster", "sample-hub"]).0, &["application/payment-gateway-eu"]);

    let csv = run(&server, &["findings", "-o", "csv"]).0;
    assert!(
        csv.starts_with("SEVERITY,CLUSTER,NAMESPACE,OBJECT,CHECK,SINCE,MESSAGE,") && csv.lines().count() == count + 1,
        "{csv}"
    );
    assert_has(&run(&server, &["findings", "-o", "name"]).0, &["deployment.apps/cart\n", "secret/mailer-smtp\n"]);
    let sarif: Value = serde_json::from_str(&run(&server, &["findings", "-o", "sarif"]).0).unwrap();
    let (results, rules) = (&sarif["runs"][0]["results"], each(&sarif["runs"][0]["tool"]["driver"]["rules"], "/id"));
    assert!(
        elements(results).len() == count && each(results, "/ruleId").iter().all(|id| rules.contains(id)),
        "{sarif}"
    );
    assert_eq!((&sarif["version"], &results[0]["level"]), (&json!("2.1.0"), &json!("error")));

    let code = |arguments: &str| run(&server, &Vec::from_iter(["findings"].into_iter().chain(arguments.split(' ')))).2;
    assert_eq!(code("--fail-on critical --limit 1"), 1);
    assert_eq!(code("--fail-on critical --check certificate-expiry"), 0);
    assert_eq!(code("--fail-on warning --check certificate-expiry"), 1);
    assert_eq!(code("--fail-on warning --severity critical"), 2);
    assert_eq!(code("deploy/nonesuch"), 2);

    // Each group counts all pages, and has the findings that its value picks.
    let (client, sum) =
        (server.client(), |summary: &Value| summary["critical"].as_u64().zip(summary["warning"].as_u64()));
    for (by, option, start) in [
        ("check", "check", ""),
        ("cluster", "clusters", ""),
        ("label:app", "labelSelector", "app="),
        ("namespace-label:team", "fieldSelector", "namespace-label:team="),
    ] {
        let list = findings(client, &[("by", by), ("limit", "1")]);
        let groups = elements(&list["groups"]);
        assert!(groups.len() > 1 && list["items"][0]["groups"][0] == groups[0]["value"], "{list}");
        for group in groups.iter().filter(|group| group["value"] != "") {
            let value = format!("{start}{}", group["value"].as_str().unwrap());
            // A hub's Application is a finding of its own wherever its workload's is left out.
            let members = if by == "cluster" { ("limit", "1") } else { ("clusters", "!sample-hub") };
            assert_eq!(
                sum(&findings(client, &[(option, &value), members])["summary"]),
                sum(&group["summary"]),
                "{value}"
            );
        }
    }
    assert_refused(&client.get("/apis/query.portolan.dev/v1alpha1/findings?by=cluster,name"), 400, &["by one field"]);

    let metrics = eventually("the findings are counted", || {
        Some(server.client().get("/metrics").text()).filter(|text| text.contains("portolan_findings{"))
    });
    let series = metrics.lines().filter(|line| line.starts_with("portolan_findings{"));
    assert_eq!(series.map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap()).sum::<f64>(), count as f64);

    let opinions = run(
        &server,
        &[
            "findings",
            "--profile=best-practice,pod-security",
            "deploy/search",
            "--cluster=sample-staging",
            "--no-headers",
        ],
    );
    assert_has(&opinions.0, &["single-replica", "pod-security-restricted"]);
    assert!(!opinions.1.contains("warning:"), "{}", opinions.1);
}

const CHECK: &str = "
apiVersion: config.portolan.dev/v1alpha1
kind: Check
metadata: {name: debug-logging}
spec:
  resources: [configmaps]
  expression: object.data.value == 'debug'
  severity: warning
  message: it logs at the level debug
  remedy: set it to info
";

#[test]
#[ignore = "needs kubectl"]
fn a_users_check_gives_findings_with_no_restart_until_they_are_exempt() {
    let maps =
        |first| [config_map("a", first), config_map("b", "debug"), object("v1", "ConfigMap", "empty", json!({}))];
    let fleet = Snapshots::start(&[("east", &maps("debug"))]);
    let (server, client) = (&fleet.server, fleet.server.client());
    let mut watch = server.command();
    watch.env("PORTOLAN_DATA_DIR", server.data_dir()).args(["findings", "-w", "-o", "name"]);
    let mut watch = watch.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut events = BufReader::new(watch.stdout.take().unwrap()).lines().map(Result::unwrap);

    let kubectl = server.kubectl().context("portolan");
    kubectl.apply(CHECK);
    assert_eq!(Vec::from_iter(events.by_ref().take(2)), ["opened configmap/a", "opened configmap/b"]);
    let (_, errors, code) = run(server, &["findings", "--check=debug-logging", "--fail-on=critical"]);
    assert!(
        code == 3
            && errors.contains("not judged in east: debug-logging: on ConfigMap shop/empty, there is no field data"),
        "{errors}"
    );

    // What cannot be judged is not called closed, so the check is mended first.
    kubectl.apply(&CHECK.replace("object.data.value ==", "object.?data.?value.orValue('') =="));
    fleet.replace("east", &maps("info"));
    assert_eq!(events.next().unwrap(), "closed configmap/a");
    let exempt = |name, expires| {
        let spec =
            json!({"checks": ["debug-*"], "namespaces": ["shop"], "names": ["b"], "reason": name, "expires": expires});
        client.post(&format!("{CONFIG}/exemptions"), &own("Exemption", name, spec))
    };
    assert_refused(&exempt("vague", "soon"), 422, &["spec.expires", "such as 2027-01-15"]);
    exempt("ended", "2020-01-01").ok();
    exempt("hunting", "2099-01-01").ok();
    assert_eq!(events.next().unwrap(), "closed configmap/b");
    let list = findings(client, &[("withExempt", "true")]);
    assert_eq!((&list["items"][0]["exemption"]["reason"], &list["summary"]["exempt"]), (&json!("hunting"), &json!(1)));
    watch.kill().and_then(|()| watch.wait()).unwrap();

    let folder = Folder::create();
    let check = |yaml: &str| run(server, &["check", folder.write("check.yaml", yaml).to_str().unwrap()]);
    assert_eq!(check(CHECK).2, 0);
    for (right, wrong, expected) in [
        ("object.data", "data", "spec.expression"),
        ("debug-logging", "unhealthy", "built-in check"),
        ("  severity", "  for: 5m\n  severity", "spec.sinceExpression"),
        ("warning", "high", "critical"),
    ] {
        let yaml = CHECK.replace(right, wrong);
        assert_has(&check(&yaml).0, &[expected]);
        assert_has(
            &kubectl.try_run(&["apply", "-f", folder.join("check.yaml").to_str().unwrap()]).unwrap_err(),
            &[expected],
        );
    }
}
