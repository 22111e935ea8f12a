//! Creates, changes and deletes objects in one cluster. Names come back, with new uids.
//!
//! Findings open and close with them: Pods crash and recover, and what Pods and Deployments refer to comes and goes.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use fastrand::Rng;
use portolan_testkit::Client;
use serde_json::{Value, json};

use super::contents::{TYPES, root};

const NAMES: usize = 16;
/// Every so many writes, the next object in turn is deleted. So none is left to be Progressing for ten minutes, which
/// is a finding that only a server that has watched for so long can have.
const SWEEP_EVERY: usize = 8;

pub(super) struct Churn {
    cluster: Client,
    /// Held during a write, and for a pause.
    rng: Mutex<Rng>,
    writes: AtomicUsize,
}

impl Churn {
    /// Makes the first objects.
    pub(super) fn start(cluster: &Client, mut rng: Rng) -> Self {
        (0..2 * NAMES).for_each(|_| _ = write(cluster, &mut rng));
        Self { cluster: cluster.clone(), rng: Mutex::new(rng), writes: AtomicUsize::new(0) }
    }

    pub(super) fn run(&self, is_over: &AtomicBool) {
        for turn in (0..).take_while(|_| !is_over.load(Ordering::Relaxed)) {
            let Ok(mut rng) = self.rng.lock() else { return };
            if turn % SWEEP_EVERY == 0 {
                let next = turn / SWEEP_EVERY;
                let path = path_of(TYPES[next % TYPES.len()], &format!("object-{}", next / TYPES.len() % NAMES));
                _ = self.cluster.request("DELETE", &path).try_send();
            }
            self.writes.fetch_add(usize::from(write(&self.cluster, &mut rng)), Ordering::Relaxed);
            drop(rng);
            std::thread::sleep(Duration::from_millis(80));
        }
    }

    pub(super) fn pause(&self) -> MutexGuard<'_, Rng> {
        self.rng.lock().unwrap()
    }

    pub(super) fn writes(&self) -> usize {
        self.writes.load(Ordering::Relaxed)
    }
}

fn path_of([group_version, _, plural]: [&str; 3], name: &str) -> String {
    format!("{}/namespaces/default/{plural}/{name}", root(group_version))
}

/// It fails while the API server is down.
fn write(cluster: &Client, rng: &mut Rng) -> bool {
    let chosen @ [group_version, kind, _] = TYPES[rng.usize(..TYPES.len())];
    // Some names are rare, so that a lost change of theirs is not soon covered by the next.
    let (name, value) = (format!("object-{}", rng.usize(..NAMES).min(rng.usize(..NAMES))), rng.u32(..));
    let path = path_of(chosen, &name);
    let request = match rng.u8(..4) {
        0 => cluster.request("DELETE", &path),
        1 | 2 if kind == "Pod" => {
            let patch = cluster.request("PATCH", &format!("{path}/status"));
            patch.body("application/merge-patch+json", json!({"status": pod_status(value)}).to_string())
        }
        _ => {
            let mut object = content(kind, &name, value);
            (object["apiVersion"], object["kind"]) = (group_version.into(), kind.into());
            object["metadata"] = json!({"name": name, "labels": {"value": value.to_string()}});
            let apply = cluster.request("PATCH", &path).query("fieldManager", "churn");
            apply.body("application/apply-patch+yaml", object.to_string())
        }
    };
    request.try_send().is_ok_and(|answer| answer.status < 300)
}

fn content(kind: &str, name: &str, value: u32) -> Value {
    let pod_spec = |source: &str| {
        let sources = json!([{"secretRef": {"name": source}}, {"configMapRef": {"name": name}}]);
        json!({"containers": [{"name": "main", "image": "web:1", "envFrom": sources}]})
    };
    match kind {
        "Pod" => json!({"spec": pod_spec(name)}),
        "Deployment" => {
            let (labels, source) = (json!({"app": name}), format!("object-{}", value as usize % NAMES));
            let template = json!({"metadata": {"labels": labels}, "spec": pod_spec(&source)});
            json!({"spec": {"replicas": value % 3, "selector": {"matchLabels": labels}, "template": template}})
        }
        _ => json!({}),
    }
}

fn pod_status(value: u32) -> Value {
    let waiting = |reason: &str| json!({"waiting": {"reason": reason}});
    let states = [json!({"running": {}}), waiting("CrashLoopBackOff"), waiting("CreateContainerConfigError")];
    let (state, is_ready) = (&states[value as usize % 3], value.is_multiple_of(3));
    let container = json!({"name": "main", "ready": is_ready, "restartCount": value % 100, "state": state});
    let ready = json!({"type": "Ready", "status": if is_ready { "True" } else { "False" }});
    json!({"phase": "Running", "conditions": [ready], "containerStatuses": [container]})
}
