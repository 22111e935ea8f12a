//! `portolan operator`, under its own service account, against a real API server and its controllers.

mod command;
mod outages;
mod safety;
mod trees;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use portolan_testkit::{ControlPlane, Operator, eventually};
use serde_json::{Value, json};

use crate::fixtures::{PROGRAM, elements, text};

const TEMPLATES: &str = include_str!("../../../../../examples/applications/templates.yaml");
const APPLICATION: &str = include_str!("../../../../../examples/applications/application.yaml");
const REPOSITORY: &str = "ecida-repository";
const TREE: [&str; 5] = ["applications", "pipelines", "modules", "deployments", "services"];

fn control_plane() -> ControlPlane {
    ControlPlane::builder()
        .controllers()
        .flag("--enable-admission-plugins=OwnerReferencesPermissionEnforcement")
        .start()
}

/// One cluster with an operator and the example's templates. Each test keeps to a namespace, and templates, of its own.
fn shared() -> &'static (ControlPlane, Operator) {
    static SHARED: LazyLock<(ControlPlane, Operator)> = LazyLock::new(|| {
        let plane = control_plane();
        let operator = Operator::start(PROGRAM, &plane.install_operator(), None, &["--lease-duration=3m"]);
        plane.apply(TEMPLATES);
        (plane, operator)
    });
    &SHARED
}

/// One namespace of a cluster.
#[derive(Clone, Copy)]
struct Space<'a> {
    plane: &'a ControlPlane,
    name: &'a str,
}

impl<'a> Space<'a> {
    fn new(plane: &'a ControlPlane, name: &'a str) -> Self {
        plane.client().post("/api/v1/namespaces", &json!({"metadata": {"name": name}}));
        Self { plane, name }
    }

    fn shared(name: &'a str) -> Self {
        Self::new(&shared().0, name)
    }

    fn with_example(self) -> Self {
        self.plane.apply(&APPLICATION.replace("analytics", self.name));
        self
    }

    /// The words of `arguments` are split at spaces.
    #[track_caller]
    fn kubectl(&self, arguments: &str) -> String {
        self.plane.kubectl(&Vec::from_iter(["--namespace", self.name].into_iter().chain(arguments.split(' '))))
    }

    fn path(&self, resource: &str) -> String {
        let root = match resource {
            "deployments" | "replicasets" => "apis/apps/v1",
            "services" | "pods" | "events" => "api/v1",
            _ => "apis/workloads.portolan.dev/v1alpha1",
        };
        format!("/{root}/namespaces/{}/{resource}", self.name)
    }

    /// Creates or replaces one of our kinds, and gives the server's answer.
    fn try_put(&self, kind: &str, name: &str, spec: &str) -> portolan_testkit::Response {
        let body = format!(
            "{{apiVersion: workloads.portolan.dev/v1alpha1, kind: {kind}, metadata: {{name: {name}}}, spec: {spec}}}"
        );
        let path = format!("{}s/{name}?fieldManager=test&force=true", self.path(&kind.to_lowercase()));
        self.plane.client().request("PATCH", &path).body("application/apply-patch+yaml", body).send()
    }

    #[track_caller]
    fn put(&self, kind: &str, name: &str, spec: &str) {
        self.try_put(kind, name, spec).ok();
    }

    #[track_caller]
    fn patch(&self, resource: &str, name: &str, patch: Value) {
        self.plane.client().patch(&format!("{}/{name}", self.path(resource)), &patch).ok();
    }

    fn list(&self, resource: &str) -> Vec<Value> {
        elements(&self.plane.client().get(&self.path(resource)).ok().json()["items"]).to_vec()
    }

    /// Waits for the object with this name or this reference's name to pass `test`.
    #[track_caller]
    fn wait_for(&self, resource: &str, wanted: &str, test: impl Fn(&Value) -> bool) -> Value {
        eventually(&format!("{resource} {wanted} is as expected"), || {
            let found = self.list(resource).into_iter().find(|each| component(each) == wanted || name(each) == wanted);
            found.clone().filter(&test).ok_or_else(|| format!("{:#}", found.unwrap_or_default()))
        })
    }

    #[track_caller]
    fn find(&self, resource: &str, wanted: &str) -> Value {
        self.wait_for(resource, wanted, |_| true)
    }

    /// Waits until the references' names of these objects are exactly `expected`, in order.
    #[track_caller]
    fn wait_for_all(&self, resource: &str, expected: &str) {
        eventually(&format!("the {resource} are {expected:?}"), || {
            let mut found = Vec::from_iter(self.list(resource).iter().map(|each| component(each).to_owned()));
            found.sort();
            if found.join(" ") == expected { Ok(()) } else { Err(found.join(" ")) }
        });
    }

    /// Gives the condition's message.
    #[track_caller]
    fn wait_for_reason(&self, resource: &str, wanted: &str, reason: &str) -> String {
        let found = self.wait_for(resource, wanted, |object| ready(object)["reason"] == reason);
        text(&ready(&found)["message"]).to_owned()
    }

    /// Runs the Pods, and tells whether all is Ready.
    fn is_settled(&self) -> Result<(), String> {
        self.plane.run_pods(self.name);
        let objects = Vec::from_iter(TREE[..3].iter().flat_map(|resource| self.list(resource)));
        match objects.iter().find(|object| ready(object)["status"] != "True") {
            Some(unready) => Err(format!("{}: {}", name(unready), unready["status"])),
            None => Ok(()),
        }
    }

    #[track_caller]
    fn settle(&self) {
        eventually("all is Ready", || self.is_settled());
    }

    fn uids(&self) -> BTreeSet<String> {
        TREE.iter()
            .flat_map(|resource| self.list(resource))
            .map(|object| object["metadata"]["uid"].to_string())
            .collect()
    }
}

fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

fn component(object: &Value) -> &str {
    object["metadata"]["labels"]["app.kubernetes.io/component"].as_str().unwrap_or(name(object))
}

/// Null unless it is about the object's present spec.
fn ready(object: &Value) -> &Value {
    let condition = &object["status"]["conditions"][0];
    if condition["observedGeneration"] == object["metadata"]["generation"] { condition } else { &Value::Null }
}

fn container(deployment: &Value) -> &Value {
    &deployment["spec"]["template"]["spec"]["containers"][0]
}
