//! An empty answer means that there is nothing: a name leads to the right type, and whatever is left out is named.

mod custom_versions;
mod helm;
mod resource_versions;
mod same_names;
mod unsynced;

use std::sync::LazyLock;

use portolan_testkit::{ControlPlane, Folder, Portolan, eventually};
use serde_json::{Value, json};

use crate::fixtures::*;

/// With one version, or several of which the last is stored.
fn definition(group: &str, kind: &str, versions: &[&str], strategy: &str) -> Value {
    let plural = format!("{}s", kind.to_lowercase());
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let version =
        |name: &&str| json!({"name": name, "served": true, "storage": Some(name) == versions.last(), "schema": schema});
    let mut spec = json!({
        "group": group, "scope": "Namespaced", "names": {"plural": plural, "kind": kind},
        "versions": versions.iter().map(version).collect::<Value>(), "conversion": {"strategy": strategy},
    });
    if strategy == "Webhook" {
        // Nothing is stored, so the server has no cause to call it.
        let service = json!({"service": {"namespace": "default", "name": "converter"}});
        spec["conversion"]["webhook"] = json!({"conversionReviewVersions": ["v1"], "clientConfig": service});
    }
    let metadata = json!({"name": format!("{plural}.{group}")});
    json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": metadata, "spec": spec})
}

/// A live cluster `new`, whose Secrets and Gizmos are not synced, and a PediaCluster `other` that is the same cluster
/// with those alone. The dump `old` has earlier versions of the custom types.
struct Fleet {
    plane: ControlPlane,
    server: Portolan,
    _folder: Folder,
}

fn fleet() -> &'static Fleet {
    static FLEET: LazyLock<Fleet> = LazyLock::new(|| {
        let (plane, folder) = (ControlPlane::start(), Folder::create());
        plane.install_operator();
        let definitions = [
            definition("argoproj.io", "Application", &["v1alpha1"], "None"),
            definition("tekton.dev", "Pipeline", &["v1"], "None"),
            definition("a.example", "Gizmo", &["v1"], "None"),
            definition("a.example", "Widget", &["v1beta1", "v1"], "None"),
            definition("hooked.example", "Gadget", &["v1beta1", "v1"], "Webhook"),
        ];
        plane.apply(&lines(&definitions));
        plane.kubectl(&["wait", "--for=condition=Established", "--timeout=180s", "crds", "--all"]);
        let widget = json!({"apiVersion": "a.example/v1", "kind": "Widget", "metadata": {"name": "fresh"}});
        eventually("Widgets are served", || {
            plane.client().post("/apis/a.example/v1/namespaces/default/widgets", &widget).status == 201
        });
        let old = [
            definition("a.example", "Widget", &["v1beta1"], "None"),
            definition("hooked.example", "Gadget", &["v1beta1"], "None"),
            object("a.example/v1beta1", "Widget", "aged", json!({})),
            object("hooked.example/v1beta1", "Gadget", "aged", json!({})),
            object("only.example/v1", "Rarity", "rare", json!({})),
        ];
        let flags = [snapshot_flag("old", &folder.write("old", lines(&old))), "--exclude=secrets,gizmos".into()];
        let server = Portolan::builder(PROGRAM).contexts(&[plane.context("new")]).args(flags).start();
        let encoded = crate::pedia_clusters::base64;
        let spec = json!({
            "apiserver": plane.url(), "caData": encoded(&plane.ca_pem()), "tokenData": encoded("admin"),
            "syncResources": [{"group": "", "resources": ["secrets"]}, {"group": "a.example", "resources": ["gizmos"]}],
        });
        server.client().post(CLUSTERS, &crate::pedia_clusters::pedia_cluster("other", spec)).ok();
        ["new", "other"].iter().for_each(|cluster| wait_for_state(&server, cluster, "Ready"));
        Fleet { plane, server, _folder: folder }
    });
    &FLEET
}
