//! Pods in states drawn at random, since the rules of the Status column meet in more ways than can be listed.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::fixtures::{Fixture, resolve_times};

pub(crate) fn pods(count: usize) -> Vec<Fixture> {
    let mut random = Rng::with_seed(34);
    (0..count).map(|number| Fixture { resource: "pods".to_owned(), object: pod(number, &mut random) }).collect()
}

fn pod(number: usize, random: &mut Rng) -> Value {
    let init_containers: Vec<_> = (0..random.usize(0..4))
        .map(|index| json!({"name": format!("init-{index}"), "image": "i", "restartPolicy": random.bool().then_some("Always")}))
        .collect();
    let containers: Vec<_> =
        (0..random.usize(1..4)).map(|index| json!({"name": format!("main-{index}"), "image": "i"})).collect();
    let conditions = ["Initialized", "Ready"]
        .map(|name| json!({"type": name, "status": random.choice(["True", "True", "False", "Unknown"])}));
    let mut statuses = |containers: &[Value]| containers.iter().map(|each| status(each, random)).collect::<Value>();
    let (init_statuses, statuses) = (statuses(&init_containers), statuses(&containers));
    let mut pod = json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": format!("random-{number}"), "namespace": "default"},
        "spec": {"initContainers": init_containers, "containers": containers},
        "status": {
            "phase": random.choice(["Pending", "Running", "Running", "Succeeded", "Failed", "Unknown"]),
            "reason": random.choice(["", "", "", "", "Evicted", "NodeLost", "Completed"]),
            "conditions": conditions,
            "initContainerStatuses": init_statuses,
            "containerStatuses": statuses,
        },
    });
    if random.u8(..8) == 0 {
        pod["metadata"]["finalizers"] = json!(["example.com/hold"]);
    }
    resolve_times(&mut pod);
    pod
}

fn status(container: &Value, random: &mut Rng) -> Value {
    let state = match random.u8(..10) {
        0 => json!({}),
        1 => json!({"waiting": {"reason": random.choice(["", "PodInitializing", "CrashLoopBackOff", "ErrImagePull"])}}),
        2..5 => json!({"terminated": {"reason": "Completed", "exitCode": 0}}),
        5 | 6 => json!({"terminated": {
            "reason": random.choice(["", "Error", "OOMKilled"]),
            "exitCode": random.choice([0, 1, 137]),
            "signal": random.choice([0, 9]),
        }}),
        _ => json!({"running": {}}),
    };
    let finished = random.bool().then(|| format!("{}s ago", 1 << random.u8(..29)));
    json!({
        "name": container["name"],
        "image": "i",
        "imageID": "",
        "state": state,
        "lastState": {"terminated": finished.map(|time| json!({"exitCode": 1, "finishedAt": time}))},
        "ready": random.u8(..4) > 0,
        "started": random.bool(),
        "restartCount": random.choice([0, 0, 1, 7]),
    })
}
