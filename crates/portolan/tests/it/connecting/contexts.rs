//! Contexts that come and go while Portolan runs.

use portolan_testkit::{DatabaseServer, Engine, Folder, Kubectl, Pooler, eventually, kubeconfig};
use serde_json::json;

use super::{SYSTEM_NAMESPACE, lab, serve, wait_for_copy};
use crate::fixtures::{CLUSTERS, QUERY, each, wait_for_state};

fn contexts_are_followed(name: &str, flags: &[&str]) {
    let (plane, folder) = (&lab().plane, Folder::create());
    let file = folder.write("config", kubeconfig(&[plane.context("prod-1")]));
    let (server, kubectl) =
        (serve(&file, &[flags, &["--cluster-labels=prod-1=tier=gold"]].concat()), Kubectl::new(&file));
    let add =
        |context, cluster| kubectl.run(&["config", "set-context", context, "--cluster", cluster, "--user=prod-1"]);
    wait_for_copy(&server, "prod-1", SYSTEM_NAMESPACE);

    add("staging", "prod-1");
    add("prod-2", "prod-1");
    add("prod-3", "not-yet");
    kubectl.run(&["config", "delete-context", "prod-1"]);
    wait_for_copy(&server, "prod-2", SYSTEM_NAMESPACE);
    wait_for_state(&server, "prod-1", "Detached");
    server.fleet().get(&format!("/clusters/prod-1{SYSTEM_NAMESPACE}")).ok();
    eventually("the log says what is missing", || server.log().contains(r#"no cluster called "not-yet""#));
    let clusters = server.client().get(CLUSTERS).ok().json();
    let expected =
        if flags.contains(&"--all-contexts") { &["prod-1", "prod-2", "staging"][..] } else { &["prod-1", "prod-2"] };
    assert_eq!(each(&clusters["items"], "/metadata/name"), expected);

    let path = format!("/api/v1/namespaces/{name}");
    plane.client().post("/api/v1/namespaces", &json!({"metadata": {"name": name}})).ok();
    wait_for_copy(&server, "prod-2", &path);
    assert_eq!(server.fleet().get(&format!("/clusters/prod-1{path}")).status, 404);

    add("prod-1", "prod-1");
    wait_for_copy(&server, "prod-1", &path);
    let cluster = server.client().get(&format!("{CLUSTERS}/prod-1")).ok().json();
    assert_eq!(cluster["metadata"]["labels"]["tier"], "gold");
    let changes = server.client().get(&format!("{QUERY}/changes?clusters=prod-1")).ok().text().to_lowercase();
    assert!(changes.contains(name) && !changes.contains("deleted"), "{changes}");
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn a_new_context_is_synced_and_one_that_goes_is_only_detached() {
    contexts_are_followed("on-sqlite", &["--all-contexts"]);
}

#[test]
#[ignore = "needs a control plane and a database server"]
fn a_pattern_is_followed_on_a_shared_database_behind_a_pooler() {
    let url = Pooler::shared().url(&DatabaseServer::shared(Engine::Postgres).create_database());
    contexts_are_followed("on-postgres", &["--context=prod-*", "--storage", &url, "--search-engine=sql"]);
}
