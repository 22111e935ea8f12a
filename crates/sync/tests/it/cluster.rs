//! The shared control plane, and a custom type for each test to fill.

use std::sync::LazyLock;

use portolan_testkit::{Client, ControlPlane, Seen, eventually};
use serde_json::{Value, json};

pub(crate) const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

pub(crate) fn plane() -> &'static ControlPlane {
    static PLANE: LazyLock<ControlPlane> = LazyLock::new(ControlPlane::start);
    &PLANE
}

pub(crate) fn create_namespace(name: &str) {
    plane().client().post("/api/v1/namespaces", &json!({"metadata": {"name": name}})).ok();
}

pub(crate) fn version(name: &str, storage: bool) -> Value {
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    json!({"name": name, "served": true, "storage": storage, "schema": schema})
}

/// The type `widgets.NAME.test`, in the shared control plane.
pub(crate) struct Widgets {
    pub(crate) group: String,
    pub(crate) name: String,
    client: &'static Client,
}

impl Widgets {
    pub(crate) fn define(name: &str) -> Self {
        let group = format!("{name}.test");
        let widgets = Self { name: format!("widgets.{group}"), group, client: plane().client() };
        let spec = json!({
            "group": widgets.group,
            "scope": "Namespaced",
            "names": {"plural": "widgets", "kind": "Widget", "shortNames": ["wd"]},
            "versions": [version("v1", true)],
        });
        widgets.client.post(CRDS, &json!({"metadata": {"name": widgets.name}, "spec": spec})).ok();
        eventually("the type is served and listed", || {
            widgets.client.check(&widgets.path()).is_ok() && widgets.client.get("/apis").text().contains(&widgets.group)
        });
        widgets
    }

    /// With `w0`, `w1` and so on in the namespace `default`.
    pub(crate) fn with(name: &str, count: usize) -> Self {
        let widgets = Self::define(name);
        (0..count).for_each(|index| widgets.create(&format!("w{index}")));
        widgets
    }

    pub(crate) fn path(&self) -> String {
        format!("/apis/{}/v1/widgets", self.group)
    }

    fn path_in(&self, namespace: &str) -> String {
        format!("/apis/{}/v1/namespaces/{namespace}/widgets", self.group)
    }

    pub(crate) fn create(&self, name: &str) {
        self.create_in("default", name, json!({}));
    }

    pub(crate) fn create_in(&self, namespace: &str, name: &str, spec: Value) {
        let api_version = format!("{}/v1", self.group);
        let object = json!({"apiVersion": api_version, "kind": "Widget", "metadata": {"name": name}, "spec": spec});
        self.client.post(&self.path_in(namespace), &object).ok();
    }

    pub(crate) fn patch(&self, name: &str, patch: Value) {
        self.client.patch(&format!("{}/{name}", self.path_in("default")), &patch).ok();
    }

    pub(crate) fn delete(&self, name: &str) {
        self.client.delete(&format!("{}/{name}", self.path_in("default"))).ok();
    }

    pub(crate) fn set_versions(&self, versions: &[Value]) {
        self.client.patch(&format!("{CRDS}/{}", self.name), &json!({"spec": {"versions": versions}})).ok();
    }

    pub(crate) fn undefine(&self) {
        self.client.delete(&format!("{CRDS}/{}", self.name)).ok();
    }
}

pub(crate) fn is_list(request: &Seen) -> bool {
    request.is_list_of("widgets")
}

pub(crate) fn is_first_page(request: &Seen) -> bool {
    is_list(request) && request.parameter("continue").is_none()
}

pub(crate) fn is_later_page(request: &Seen) -> bool {
    is_list(request) && !is_first_page(request)
}

pub(crate) fn is_probe(request: &Seen) -> bool {
    request.is_probe() && request.path.ends_with("/widgets")
}

pub(crate) fn is_watch(request: &Seen) -> bool {
    request.is_watch_of("widgets")
}
