//! A control plane's users, controllers and life cycle.

use portolan_testkit::{ControlPlane, Folder, Kubectl, eventually, kubeconfig};
use serde_json::json;

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn users_have_their_identities_and_controllers_make_pods() {
    let plane = ControlPlane::builder().controllers().start();
    assert_eq!(plane.client().with_token("alice").get("/api/v1/pods").status, 403);
    assert_eq!(plane.client().with_token("nobody").get("/api/v1/pods").status, 401);

    let carol = plane.context("carol").with_identity(&plane.client_identity("carol", &["red", "blue"]));
    let folder = Folder::create();
    let kubectl = Kubectl::new(&folder.write("config", kubeconfig(&[plane.context("admin"), carol])));
    let user = &kubectl.context("carol").json(&["auth", "whoami"])["status"]["userInfo"];
    assert_eq!(user["username"], "carol");
    assert_eq!(user["groups"], json!(["red", "blue", "system:authenticated"]));

    kubectl.run(&["create", "deployment", "web", "--image=web", "--replicas=2"]);
    eventually("there are two Pods", || plane.client().get("/api/v1/pods").json()["items"][1].is_object());
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn a_restore_goes_back_to_the_backup_and_a_rebuild_to_nothing() {
    let mut plane = ControlPlane::start();
    let backup = Folder::create();
    let client = plane.client().under("/api/v1/namespaces");
    let uid = || client.get("/kube-system").ok().json()["metadata"]["uid"].clone();
    let has = |name: &str| client.get(&format!("/default/configmaps/{name}")).status == 200;
    let first_uid = uid();

    plane.apply("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: early}");
    plane.back_up(backup.path());
    plane.kubectl(&["create", "configmap", "late"]);
    assert!(has("early") && has("late"));

    plane.stop();
    assert!(client.check("").is_err());

    plane.restore(backup.path());
    assert!(has("early") && !has("late"));
    assert_eq!(uid(), first_uid);

    plane.rebuild();
    assert!(!has("early"));
    assert_ne!(uid(), first_uid);
}
