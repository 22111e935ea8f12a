//! What keeps a script from taking a mistake or a gap for an empty answer.

use super::*;

#[test]
fn a_name_that_nothing_has_is_an_error_in_every_command() {
    for command in ["search", "count", "changes", "search --limit 1", "count --by cluster -o json"] {
        demo(&format!("{command} deploy/wbe")).says(1, r#"deployments.apps "wbe" not found"#);
        demo(&format!("{command} deploy/web svc/web -n nowhere")).says(1, r#"and services "web" not found"#);
        demo(&format!("{command} deploy/web")).says(0, "");
    }
    for command in ["search", "search -w", "count", "changes", "changes -w", "related --broken", "diff --from 0s"] {
        let code = if command.starts_with("diff") { 2 } else { 1 };
        let failed = demo(&format!("{command} pods --cluster sample-eu,sample-ue"));
        assert_eq!(failed.says(code, r#"there is no cluster "sample-ue"; the nearest names are"#).stdout, "");
    }
}

#[test]
fn changes_knows_an_object_that_is_quiet_or_deleted_and_a_cluster_that_is_forgotten() {
    let folder = Folder::create();
    let [quiet, deleted] = ["quiet", "deleted"].map(|name| config_map(name, json!({})));
    let both = [quiet.clone(), deleted];
    let mut server = serving(&[snapshot(&folder, "east", &both), snapshot(&folder, "gone", &both)]).start();
    server.restart_with([snapshot(&folder, "east", &[quiet])]);
    run(&server, "clusters forget gone").says(0, "");
    run(&server, "changes cm/quiet --cluster east").says(0, "No changes found");
    assert!(run(&server, "changes cm/deleted --cluster east").text().contains("deleted"));
    run(&server, "changes cm/deleted --cluster east --since 0s -l no=such").says(0, "No changes found");
    assert!(run(&server, "changes --cluster gone").says(0, "").stdout.contains("gone"));
    run(&server, "count --cluster gone").says(1, "there is no cluster");
}

#[test]
fn warnings_are_in_documents_and_strict_fails_on_a_gap() {
    let folder = Folder::create();
    let job = json!({"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": "backup", "namespace": "shop"}});
    let objects = [config_map("settings", json!({})), job];
    let mut server = serving(&[snapshot(&folder, "east", &objects), snapshot(&folder, "left", &objects)]).start();
    server.restart_with([snapshot(&folder, "east", &objects)]);
    for command in ["search cm", "search cm -l no=such", "count cm", "changes cm", "related --broken", "diff --from 0s"]
    {
        let outcome = |flags: &str| run(&server, &format!("{command} {flags}"));
        let json: Value = serde_json::from_str(&outcome("-o json").says(0, "detached").stdout).unwrap();
        assert!(json["warnings"][0].as_str().unwrap().starts_with("cluster left: detached"), "{command}: {json}");
        let yaml: Value = serde_saphyr::from_str(&outcome("-o yaml --strict").says(3, "--strict").stdout).unwrap();
        assert_eq!([&yaml["warnings"], &yaml["kind"]], [&json["warnings"], &json["kind"]]);
        assert_eq!(outcome("-o json --strict --cluster east").json().get("warnings"), None);
    }
    run(&server, "search cm -w --strict").says(3, "detached");
    run(&server, "search cronjobs.v1beta1.batch --cluster east --strict").says(0, "is deprecated");
    run(&server, "search cm,secrets --cluster east --strict").says(3, "no cluster's copy has the type secrets");
}

#[test]
fn an_impact_with_no_workloads_and_a_reference_that_cannot_be_judged_are_gaps() {
    let folder = portolan_testkit::Folder::create();
    let volumes = json!([{"name": "key", "secret": {"secretName": "key"}}]);
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "namespace": "shop"}, "spec": {"volumes": volumes}});
    let flags = [snapshot(&folder, "east", &[config_map("a", json!({}))]), snapshot(&folder, "west", &[pod])];
    let server = serving(&flags).start();
    run(&server, "related cm/a --cluster east --impact --strict").says(3, "no pods or deployments");
    run(&server, "related --broken --cluster west --strict").says(3, "not synced");
    run(&server, "related pod/web --cluster west --strict").says(3, "--strict");
}
