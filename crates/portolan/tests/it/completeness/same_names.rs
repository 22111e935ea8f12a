//! Which type a bare name means, where several groups have it.

use portolan_testkit::{Client, Kubectl};

use super::*;

const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

#[test]
#[ignore = "needs kubectl: run `cargo xtask test`"]
fn kubectl_gives_a_name_to_kubernetes_then_to_aggregated_apis_and_then_to_crds() {
    let (folder, case) = (Folder::create(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/same-plural.yaml"));
    let openshift = [
        object("config.openshift.io/v1", "Project", "cluster", json!({})),
        object("project.openshift.io/v1", "Project", "shop", json!({})),
        object("authorization.openshift.io/v1", "Role", "legacy", json!({})),
        object("rbac.authorization.k8s.io/v1", "Role", "reader", json!({})),
    ];
    let flags =
        [snapshot_flag("case", case.as_ref()), snapshot_flag("openshift", &folder.write("dump", lines(&openshift)))];
    let server = Portolan::builder(PROGRAM).args(flags).start();
    for (cluster, name, expected) in [
        ("case", "networkpolicies", "networkpolicy.networking.k8s.io/deny-all"),
        ("case", "ingress", "ingress.networking.k8s.io/web"),
        ("case", "networkpolicies.crd.projectcalico.org", "networkpolicy.crd.projectcalico.org/calico-own"),
        ("openshift", "projects", "project.project.openshift.io/shop"),
        ("openshift", "roles", "role.rbac.authorization.k8s.io/reader"),
    ] {
        for context in ["fleet", cluster] {
            assert_eq!(server.kubectl().context(context).run(&["get", name, "-A", "-o=name"]).trim(), expected);
        }
    }
}

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn groups_come_in_the_real_servers_order_with_the_operators_after_argo_cd_and_tekton() {
    let Fleet { plane, server, .. } = fleet();
    let groups = |client: &Client| {
        let list = client.request("GET", "/apis").header("accept", AGGREGATED).send().ok().json();
        Vec::from_iter(each(&list["items"], "/metadata/name").into_iter().map(String::from))
    };
    let copy = server.fleet().under("/clusters/new");
    let (mut real, mut ours) = (groups(plane.client()), groups(&copy));
    assert_eq!(each(&copy.get("/apis").ok().json()["groups"], "/name"), ours);
    real.retain(|group| ours.contains(group));
    ours.retain(|group| real.contains(group));
    assert!(real.len() > 20, "{real:?}");
    assert_eq!(ours, real);

    for kubectl in [Kubectl::new(&plane.kubeconfig_path()), server.kubectl()] {
        for (name, group) in
            [("application", "argoproj.io"), ("pipelines", "tekton.dev"), ("papp", "workloads.portolan.dev")]
        {
            let refusal = kubectl.try_run(&["get", name, "absent"]).unwrap_err();
            assert_has(&refusal, &[&format!("s.{group} \"absent\" not found")]);
        }
    }
}
