//! Accounts that may read only some types or namespaces.

use std::time::Duration;

use portolan_model::TypeState;
use portolan_testkit::{Context, Fault, FaultProxy, eventually, kubeconfig};
use serde_json::{Value, json};

use crate::cluster::{Widgets, create_namespace, is_list, plane};
use crate::rig::{MAIN, Rig, sources_in};

const RBAC: &str = "/apis/rbac.authorization.k8s.io/v1";

/// A user with no rights, by impersonation.
struct Account(&'static str);

impl Account {
    fn context(&self, proxy: &FaultProxy) -> Context {
        Context { user: json!({"token": "admin", "as": self.0}), ..proxy.context(MAIN) }
    }

    /// In one namespace, or (`""`) in all. Returns the binding's path.
    fn grant(&self, namespace: &str, verbs: &[&str], group: &str, resource: &str) -> String {
        let (client, name) = (plane().client(), format!("{}-{namespace}-{resource}-{}", self.0, verbs.concat()));
        let rule = json!({"verbs": verbs, "apiGroups": [group], "resources": [resource]});
        client.post(&format!("{RBAC}/clusterroles"), &json!({"metadata": {"name": name}, "rules": [rule]})).ok();
        let bindings = match namespace {
            "" => format!("{RBAC}/clusterrolebindings"),
            _ => format!("{RBAC}/namespaces/{namespace}/rolebindings"),
        };
        let binding = json!({
            "metadata": {"name": name},
            "roleRef": {"kind": "ClusterRole", "name": name},
            "subjects": [{"kind": "User", "name": self.0}],
        });
        client.post(&bindings, &binding).ok();
        let attributes = json!({"namespace": namespace, "verb": verbs[0], "group": group, "resource": resource});
        let review = json!({"spec": {"user": self.0, "resourceAttributes": attributes}});
        eventually("the right is in force", || {
            client.post("/apis/authorization.k8s.io/v1/subjectaccessreviews", &review).json()["status"]["allowed"]
                == true
        });
        format!("{bindings}/{name}")
    }

    fn grant_widgets(&self, namespace: &str, widgets: &Widgets) -> String {
        self.grant(namespace, &["list", "watch"], &widgets.group, "widgets")
    }
}

fn fill(widgets: &Widgets, namespaces: &[&str]) {
    for namespace in namespaces {
        create_namespace(namespace);
        widgets.create_in(namespace, "w", json!({}));
    }
}

fn within(namespaces: &[&str]) -> TypeState {
    TypeState::Partial { namespaces: namespaces.iter().map(|&each| each.to_owned()).collect() }
}

fn is_forbidden(state: &TypeState) -> bool {
    matches!(state, TypeState::Forbidden { reason } if reason.contains("grant list and watch"))
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn an_account_gets_the_types_and_namespaces_that_it_may_read_and_the_rest_is_named() {
    let (widgets, proxy, account) = (Widgets::define("limited"), FaultProxy::start(plane()), Account("limited"));
    fill(&widgets, &["limited-a", "limited-b", "limited-c"]);
    account.grant("", &["list", "watch"], "", "namespaces");
    account.grant_widgets("limited-a", &widgets);
    account.grant_widgets("limited-b", &widgets);
    let mut rig = Rig::ready("*.limited.test,namespaces,secrets,nodes", account.context(&proxy));

    let state = |rig: &Rig, name: &str| rig.type_status(name).unwrap().state;
    assert_eq!(state(&rig, &widgets.name), within(&["limited-a", "limited-b"]));
    assert_eq!(state(&rig, "namespaces"), TypeState::Synced);
    assert!(is_forbidden(&state(&rig, "secrets")) && is_forbidden(&state(&rig, "nodes")));
    assert!(rig.log().contains("2 forbidden (nodes, secrets)"), "{}", rig.log());
    assert!(rig.history().iter().filter(|change| change.contains(" w ")).eq(["created w (Baseline)"; 2].iter()));
    let checks = |proxy: &FaultProxy| proxy.count(|request| request.path == "/version");
    let earlier = checks(&proxy);
    eventually("time passes", || checks(&proxy) > earlier + 12);
    // The pauses between tries start at the time between checks, and double.
    let tries = ["/secrets", "/nodes"].map(|path| proxy.count(|request| request.path.ends_with(path)));
    assert!(tries.iter().all(|&count| count as u32 <= 3 + checks(&proxy).ilog2()), "{tries:?}");

    rig.stop();
    widgets.create_in("limited-b", "late", json!({}));
    proxy.forget_requests();
    rig.start(&[account.context(&proxy)]);
    eventually("each namespace resumes", || rig.keys(&widgets) == ["limited-a/w", "limited-b/late", "limited-b/w"]);
    rig.wait_until_ready(MAIN);
    assert_eq!(proxy.count(|request| is_list(request) && request.path.contains("/namespaces/")), 0);
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn rights_that_grow_are_picked_up_and_rights_that_shrink_delete_nothing() {
    let (widgets, proxy, account) = (Widgets::define("changing"), FaultProxy::start(plane()), Account("changing"));
    fill(&widgets, &["changing-a", "changing-b"]);
    account.grant("", &["list"], "", "namespaces");
    let mut rig = Rig::new(&widgets.name);
    rig.context.limits.rights_interval = Duration::from_secs(1);
    rig.start(&[account.context(&proxy)]);
    rig.wait_for_type(&widgets.name, is_forbidden);

    let narrow = account.grant_widgets("changing-a", &widgets);
    rig.wait_for_type(&widgets.name, |state| *state == within(&["changing-a"]));
    assert_eq!(rig.keys(&widgets), ["changing-a/w"]);
    let wide = account.grant_widgets("", &widgets);
    rig.wait_for_type(&widgets.name, |state| *state == TypeState::Synced);
    rig.wait_until_equal(&widgets);
    assert!(rig.stored()[0].types[0].checkpoints.keys().eq([""].iter()));

    // Rights are checked only when a watch begins.
    for (binding, left) in [(wide, Some(within(&["changing-a"]))), (narrow, None)] {
        plane().client().delete(&binding).ok();
        eventually("the loss shows", || {
            proxy.inject(|request| request.is_watch_of("widgets"), r#"{"type":"ERROR","object":{"code":500}}"#);
            let state = rig.type_status(&widgets.name).unwrap().state;
            left.as_ref().map_or(is_forbidden(&state), |left| state == *left)
        });
        assert_eq!(rig.keys(&widgets), ["changing-a/w", "changing-b/w"]);
    }
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn with_no_list_of_namespaces_and_no_review_the_contexts_namespace_is_tried() {
    let (widgets, proxy, account) = (Widgets::define("tenant"), FaultProxy::start(plane()), Account("tenant"));
    fill(&widgets, &["tenant-a", "tenant-b"]);
    account.grant_widgets("tenant-a", &widgets);
    proxy.always(|request| request.method == "POST", Fault::status(403, "Forbidden"));
    let mut config: Value = serde_json::from_str(&kubeconfig(&[account.context(&proxy)])).unwrap();
    config["contexts"][0]["context"]["namespace"] = json!("tenant-a");
    let mut rig = Rig::new("*.tenant.test,pods");
    rig.try_start(sources_in(&rig.folder.write("kubeconfig", config.to_string()))).unwrap();
    rig.wait_until_ready(MAIN);
    assert_eq!(rig.type_status(&widgets.name).unwrap().state, within(&["tenant-a"]));
    assert!(is_forbidden(&rig.type_status("pods").unwrap().state));
    assert_eq!(rig.keys(&widgets), ["tenant-a/w"]);
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn an_account_that_may_list_but_not_watch_is_refreshed_slowly_and_says_so() {
    let (widgets, proxy, account) = (Widgets::with("lister", 1), FaultProxy::start(plane()), Account("lister"));
    account.grant("", &["list"], &widgets.group, "widgets");
    let mut rig = Rig::new(&widgets.name);
    rig.context.limits.rights_interval = Duration::from_secs(1);
    rig.start(&[account.context(&proxy)]);
    rig.wait_for_type(
        &widgets.name,
        |state| matches!(state, TypeState::Forbidden { reason } if reason.contains("cannot watch")),
    );
    widgets.create("late");
    rig.wait_until_equal(&widgets);
    assert_eq!(rig.history(), ["created w0 (Baseline)", "created late (Relist)"]);
}
