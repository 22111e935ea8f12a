//! A real cluster that is being written to, and its own faults.

use std::sync::Arc;
use std::thread::sleep;
use std::time::Duration;

use fastrand::Rng;
use portolan_testkit::{ControlPlane, Folder, eventually};
use serde_json::json;

use super::churn::Churn;
use super::contents;
use super::deck::ClusterFault;

/// The kept stores of the released format have an `east` and a `west`.
pub(super) const NAMES: [&str; 2] = ["north", "south"];

pub(super) struct Cluster {
    pub(super) name: &'static str,
    pub(super) churn: Arc<Churn>,
    pub(super) plane: ControlPlane,
}

impl Cluster {
    pub(super) fn start(name: &'static str, rng: Rng) -> Self {
        // So that a slow list's continue token expires, and so does a position that a restart has left behind.
        let plane = ControlPlane::builder().flag("--etcd-compaction-interval=2s").start();
        let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
        let spec = json!({
            "group": "example.com", "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        });
        let definition = json!({"metadata": {"name": "widgets.example.com"}, "spec": spec});
        plane.client().post("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", &definition).ok();
        eventually("every type is served", || contents::read(plane.client(), Some(name)));
        Self { name, churn: Arc::new(Churn::start(plane.client(), rng)), plane }
    }

    /// Returns when the cluster is back, with whether the fault was met.
    pub(super) fn suffer(&mut self, fault: ClusterFault, rng: &mut Rng) -> bool {
        let pause = Duration::from_millis(rng.u64(1000..4000));
        if fault == ClusterFault::RestartApiServer {
            sleep(pause);
            self.plane.restart();
            return true;
        }
        // So little is lost that the cluster soon issues the same versions again, which is the hardest to notice.
        let backup = Folder::create();
        self.plane.back_up_running(backup.path());
        let writes = self.churn.writes();
        sleep(pause);
        let has_lost_writes = self.churn.writes() > writes + 1;
        self.plane.restore(backup.path());
        has_lost_writes
    }
}
