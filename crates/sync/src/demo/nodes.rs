//! The sample's Nodes.

use serde_json::{Value, json};

use super::builder::{Builder, DAY, merged};

/// How long the Node that is down has been so.
pub(super) const OUTAGE: i64 = 47;

impl Builder<'_> {
    pub(super) fn ready_nodes(&self) -> usize {
        self.cluster.kubelets.len() - usize::from(self.cluster.last_node_is_down)
    }

    pub(super) fn node_name(&self, node: usize) -> String {
        format!("{}-worker-{}", self.cluster.name, node + 1)
    }

    pub(super) fn node_address(node: usize) -> String {
        format!("10.0.0.{}", node + 11)
    }

    /// Nodes are replaced in order, so the last are the oldest and have the oldest kubelets.
    pub(super) fn node_age(node: usize) -> i64 {
        (40 + 3 * node as i64) * DAY
    }

    pub(super) fn add_nodes(&mut self) {
        for (index, kubelet) in self.cluster.kubelets.iter().enumerate() {
            let (node, age) = (self.node(index, kubelet), Self::node_age(index));
            if index < self.ready_nodes() {
                self.add(age, node);
                continue;
            }
            let unknown = ["MemoryPressure", "DiskPressure", "PIDPressure", "Ready"].map(|kind| {
                let silence = json!({"status": "Unknown", "message": "Kubelet stopped posting node status."});
                merged(self.condition(kind, false, "NodeStatusUnknown", OUTAGE), silence)
            });
            let taint = json!({"key": "node.kubernetes.io/unreachable", "timeAdded": self.ago(OUTAGE)});
            let taints = ["NoSchedule", "NoExecute"].map(|effect| merged(taint.clone(), json!({"effect": effect})));
            let node =
                self.add(age, merged(node, json!({"spec": {"taints": taints}, "status": {"conditions": unknown}})));
            let message = format!("Node {} status is now: NodeNotReady", self.node_name(index));
            self.notice(&node, "node-controller", "NodeNotReady", &message, OUTAGE);
        }
    }

    fn node(&self, index: usize, kubelet: &str) -> Value {
        let (name, age, region) = (self.node_name(index), Self::node_age(index), &self.cluster.region);
        json!({
            "apiVersion": "v1", "kind": "Node",
            "metadata": {"name": name, "labels": {
                "kubernetes.io/hostname": name, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64",
                "node-role.kubernetes.io/worker": "", "node.kubernetes.io/instance-type": "standard-8",
                "topology.kubernetes.io/region": region,
                "topology.kubernetes.io/zone": format!("{region}-{}", index % 3 + 1),
            }},
            "spec": {"podCIDR": format!("10.244.{index}.0/24")},
            "status": {
                "capacity": {"cpu": "8", "memory": "32Gi", "pods": "110"},
                "allocatable": {"cpu": "7800m", "memory": "30Gi", "pods": "110"},
                "addresses": [
                    {"type": "InternalIP", "address": Self::node_address(index)},
                    {"type": "Hostname", "address": name},
                ],
                "conditions": [
                    self.condition("MemoryPressure", false, "KubeletHasSufficientMemory", age),
                    self.condition("DiskPressure", false, "KubeletHasNoDiskPressure", age),
                    self.condition("PIDPressure", false, "KubeletHasSufficientPID", age),
                    self.condition("Ready", true, "KubeletReady", age),
                ],
                "nodeInfo": {
                    "kubeletVersion": kubelet, "operatingSystem": "linux", "architecture": "amd64",
                    "osImage": "Sample Linux 12", "kernelVersion": "6.12.41",
                    "containerRuntimeVersion": "containerd://2.1.4",
                },
            },
        })
    }
}
