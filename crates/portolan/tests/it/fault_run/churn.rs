//! Creates, changes and deletes objects in one cluster. Names come back, with new uids.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use fastrand::Rng;
use portolan_testkit::Client;
use serde_json::json;

use super::contents::{TYPES, root};

const NAMES: usize = 30;

pub(super) struct Churn {
    cluster: Client,
    /// Held during a write, and for a pause.
    rng: Mutex<Rng>,
    writes: AtomicUsize,
}

impl Churn {
    pub(super) fn new(cluster: &Client, rng: Rng) -> Self {
        Self { cluster: cluster.clone(), rng: Mutex::new(rng), writes: AtomicUsize::new(0) }
    }

    pub(super) fn run(&self, is_over: &AtomicBool) {
        while !is_over.load(Ordering::Relaxed) {
            let Ok(mut rng) = self.rng.lock() else { return };
            self.writes.fetch_add(usize::from(self.write(&mut rng)), Ordering::Relaxed);
            drop(rng);
            std::thread::sleep(Duration::from_millis(40));
        }
    }

    pub(super) fn pause(&self) -> MutexGuard<'_, Rng> {
        self.rng.lock().unwrap()
    }

    pub(super) fn writes(&self) -> usize {
        self.writes.load(Ordering::Relaxed)
    }

    /// It fails while the API server is down.
    fn write(&self, rng: &mut Rng) -> bool {
        let [group_version, kind, plural] = TYPES[rng.usize(..TYPES.len())];
        let (name, value) = (format!("object-{}", rng.usize(..NAMES)), rng.u32(..).to_string());
        let path = format!("{}/namespaces/default/{plural}/{name}", root(group_version));
        let request = if rng.u8(..4) == 0 {
            self.cluster.request("DELETE", &path)
        } else {
            let metadata = json!({"name": name, "labels": {"value": value}});
            let object = json!({"apiVersion": group_version, "kind": kind, "metadata": metadata});
            let apply = self.cluster.request("PATCH", &path).query("fieldManager", "churn");
            apply.body("application/apply-patch+yaml", object.to_string())
        };
        request.try_send().is_ok_and(|answer| answer.status < 300)
    }
}
