//! Tables for Nodes, Namespaces, Leases, and the classes that decide how a Pod is run.

use std::borrow::Cow;
use std::collections::BTreeSet;

use portolan_model::Json;

use super::Layout;
use super::column::{AGE, NAME, boolean, integer, string};
use super::read::{flag, is, of_type};
use super::row::{NONE, UNKNOWN};
use super::spell::join;

pub(super) static NODES: Layout = Layout {
    columns: &[
        NAME,
        string("Status", "Whether it is ready, and whether it takes new Pods."),
        string("Roles", "The roles that its labels give it."),
        AGE,
        string("Version", "The kubelet's version."),
        string("Internal-IP", "Its first address inside the cluster.").wide(),
        string("External-IP", "Its first address outside the cluster.").wide(),
        string("OS-Image", "Its operating system.").wide(),
        string("Kernel-Version", "Its kernel's version.").wide(),
        string("Container-Runtime", "Its container runtime, with the version.").wide(),
    ],
    cells: |node, row| {
        let [conditions, addresses, info] = node.status.pick(["conditions", "addresses", "nodeInfo"]);
        let [kubelet, system, kernel, runtime] =
            info.pick(["kubeletVersion", "osImage", "kernelVersion", "containerRuntimeVersion"]);
        let readiness = match conditions.elements().filter(|condition| is(condition.get("type"), "Ready")).last() {
            Some(condition) if is(condition.get("status"), "True") => "Ready",
            Some(_) => "NotReady",
            None => "Unknown",
        };
        let cordon = if flag(node.spec.get("unschedulable")) { ",SchedulingDisabled" } else { "" };
        row.field(node.name).text(&format!("{readiness}{cordon}"));
        row.text_or(&join(roles(node.metadata.get("labels")), ","), NONE).age(node.created).field(kubelet);
        for address_type in ["InternalIP", "ExternalIP"] {
            row.optional(of_type(addresses, address_type).get("address"), NONE);
        }
        row.field_or(system, UNKNOWN).field_or(kernel, UNKNOWN).field_or(runtime, UNKNOWN);
    },
};

fn roles(labels: Json<'_>) -> BTreeSet<Cow<'_, str>> {
    let roles = labels.members().filter_map(|(key, value)| match key.strip_prefix("node-role.kubernetes.io/") {
        Some(role) => Some(Cow::Owned(role.to_owned())),
        None => (key == "kubernetes.io/role").then(|| value.str_or_empty()),
    });
    roles.filter(|role| !role.is_empty()).collect()
}

pub(super) static NAMESPACES: Layout = Layout {
    columns: &[NAME, string("Status", "Whether it is active or being deleted."), AGE],
    cells: |object, row| {
        row.field(object.name).field_or(object.status.get("phase"), "Active").age(object.created);
    },
};

pub(super) static LEASES: Layout = Layout {
    columns: &[NAME, string("Holder", "Who holds it."), AGE],
    cells: |object, row| {
        row.field(object.name).field(object.spec.get("holderIdentity")).age(object.created);
    },
};

pub(super) static LEASE_CANDIDATES: Layout = Layout {
    columns: &[
        NAME,
        string("LeaseName", "The Lease that it competes for."),
        string("BinaryVersion", "The candidate's own version."),
        string("EmulationVersion", "The version that it behaves as."),
        AGE,
    ],
    cells: |object, row| {
        let [lease, binary, emulation] = object.spec.pick(["leaseName", "binaryVersion", "emulationVersion"]);
        row.field(object.name).field(lease).field(binary).field(emulation).age(object.created);
    },
};

pub(super) static PRIORITY_CLASSES: Layout = Layout {
    columns: &[
        NAME,
        integer("Value", "The priority of its Pods."),
        boolean("Global-Default", "Whether it applies to Pods that name no class."),
        AGE,
        string("PreemptionPolicy", "Whether its Pods may evict those of lower priority."),
    ],
    cells: |object, row| {
        let [value, is_default, policy] = object.root.pick(["value", "globalDefault", "preemptionPolicy"]);
        row.field(object.name).number(value).json(flag(is_default)).age(object.created);
        row.optional(policy, "PreemptLowerPriority");
    },
};

pub(super) static RUNTIME_CLASSES: Layout = Layout {
    columns: &[NAME, string("Handler", "The runtime configuration that its Pods get."), AGE],
    cells: |object, row| {
        row.field(object.name).field(object.root.get("handler")).age(object.created);
    },
};
