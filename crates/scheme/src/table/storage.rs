//! Tables for volumes, claims, their classes and the CSI kinds.

use portolan_model::Json;

use super::Layout;
use super::column::{AGE, Column, NAME, boolean, column, integer, string};
use super::read::{each, flag, has_elements, is, or, quantity, strings, texts};
use super::row::{NONE, Parts, Row, UNSET};
use super::spell::join;

const CAPACITY: Column = string("Capacity", "The size of the volume.");
const ACCESS_MODES: Column = string("Access Modes", "The ways in which the volume can be mounted.");
const PHASE: Column = string("Status", "Its phase, or Terminating.");
const STORAGE_CLASS: Column = string("StorageClass", "The StorageClass that it belongs to.");
const ATTRIBUTES_CLASS: Column = string("VolumeAttributesClass", "The VolumeAttributesClass that it uses.");
const VOLUME_MODE: Column = string("VolumeMode", "Whether it is a file system or a block device.").wide();

fn access_modes(modes: Json<'_>) -> String {
    const SHORT: [(&str, &str); 4] =
        [("ReadWriteOnce", "RWO"), ("ReadOnlyMany", "ROX"), ("ReadWriteMany", "RWX"), ("ReadWriteOncePod", "RWOP")];
    join(SHORT.iter().filter(|(mode, _)| strings(modes).any(|each| each == *mode)).map(|(_, short)| short), ",")
}

fn phase(object: &Parts<'_>, row: &mut Row<'_>) {
    row.text(&if object.deleting { "Terminating".into() } else { object.status.get("phase").str_or_empty() });
}

/// Writes the StorageClass and VolumeAttributesClass cells.
fn classes(object: &Parts<'_>, row: &mut Row<'_>) {
    let [storage, attributes] = object.spec.pick(["storageClassName", "volumeAttributesClassName"]);
    row.field(or(object.annotation("volume.beta.kubernetes.io/storage-class"), storage)).optional(attributes, UNSET);
}

pub(super) static VOLUMES: Layout = Layout {
    columns: &[
        NAME,
        CAPACITY,
        ACCESS_MODES,
        string("Reclaim Policy", "What becomes of it when its claim goes."),
        PHASE,
        string("Claim", "The claim that it is bound to."),
        STORAGE_CLASS,
        ATTRIBUTES_CLASS,
        string("Reason", "Why it failed, if it did."),
        AGE,
        VOLUME_MODE,
    ],
    cells: |object, row| {
        let [capacity, modes, policy, claim, mode] =
            object.spec.pick(["capacity", "accessModes", "persistentVolumeReclaimPolicy", "claimRef", "volumeMode"]);
        row.field(object.name).text(&quantity(capacity.get("storage"))).text(&access_modes(modes));
        phase(object, row.field_or(policy, "Retain"));
        row.text(&if claim.is_null() { String::new() } else { texts(claim, ["namespace", "name"]).join("/") });
        classes(object, row);
        row.field(object.status.get("reason")).age(object.created).optional(mode, UNSET);
    },
};

pub(super) static CLAIMS: Layout = Layout {
    columns: &[
        NAME,
        PHASE,
        string("Volume", "The volume that it is bound to."),
        CAPACITY,
        ACCESS_MODES,
        STORAGE_CLASS,
        ATTRIBUTES_CLASS,
        AGE,
        VOLUME_MODE,
    ],
    cells: |object, row| {
        let [volume, mode] = object.spec.pick(["volumeName", "volumeMode"]);
        let [capacity, modes] = object.status.pick(["capacity", "accessModes"]);
        phase(object, row.field(object.name));
        match &*volume.str_or_empty() {
            "" => row.text("").text("").text(""),
            volume => row.text(volume).text(&quantity(capacity.get("storage"))).text(&access_modes(modes)),
        };
        classes(object, row);
        row.age(object.created).optional(mode, UNSET);
    },
};

pub(super) static STORAGE_CLASSES: Layout = Layout {
    columns: &[
        NAME,
        string("Provisioner", "The driver that makes its volumes."),
        string("ReclaimPolicy", "What becomes of a volume when its claim goes."),
        string("VolumeBindingMode", "When a claim gets its volume."),
        string("AllowVolumeExpansion", "Whether its volumes can grow."),
        AGE,
    ],
    cells: |object, row| {
        let [provisioner, policy, binding, expansion] =
            object.root.pick(["provisioner", "reclaimPolicy", "volumeBindingMode", "allowVolumeExpansion"]);
        let marks = ["storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"];
        let is_default = marks.iter().any(|key| is(object.annotation(key), "true"));
        row.text(&format!("{}{}", object.name.str_or_empty(), if is_default { " (default)" } else { "" }));
        row.field(provisioner).optional(policy, "Delete").optional(binding, "Immediate");
        row.json(flag(expansion)).age(object.created);
    },
};

pub(super) static ATTRIBUTES_CLASSES: Layout = Layout {
    columns: &[NAME, string("DriverName", "The driver that understands its attributes."), AGE],
    cells: |object, row| {
        row.field(object.name).field(object.root.get("driverName")).age(object.created);
    },
};

pub(super) static ATTACHMENTS: Layout = Layout {
    columns: &[
        NAME,
        column("Attacher", "string", "name", "The driver that attaches the volume."),
        string("PV", "The volume to attach."),
        string("Node", "The Node to attach it to."),
        boolean("Attached", "Whether it is attached."),
        AGE,
    ],
    cells: |object, row| {
        let [attacher, source, node] = object.spec.pick(["attacher", "source", "nodeName"]);
        row.field(object.name).field(attacher).field(source.get("persistentVolumeName")).field(node);
        row.json(flag(object.status.get("attached"))).age(object.created);
    },
};

pub(super) static CSI_DRIVERS: Layout = Layout {
    columns: &[
        NAME,
        boolean("AttachRequired", "Whether volumes are attached before they are mounted."),
        boolean("PodInfoOnMount", "Whether the driver is told which Pod mounts a volume."),
        boolean("StorageCapacity", "Whether the scheduler heeds the capacity that it reports."),
        string("TokenRequests", "The audiences of the tokens that it is given."),
        boolean("RequiresRepublish", "Whether mounted volumes are published again from time to time."),
        string("Modes", "The lifetimes that its volumes may have."),
        AGE,
    ],
    cells: |object, row| {
        let [attach, pod_info, capacity, tokens, republish, modes] = object.spec.pick([
            "attachRequired",
            "podInfoOnMount",
            "storageCapacity",
            "tokenRequests",
            "requiresRepublish",
            "volumeLifecycleModes",
        ]);
        row.field(object.name).json(attach.as_bool().unwrap_or(true)).json(flag(pod_info)).json(flag(capacity));
        row.text(&if has_elements(tokens) { join(each(tokens, "audience"), ",") } else { UNSET.to_owned() });
        row.json(flag(republish)).text_or(&join(strings(modes), ","), NONE).age(object.created);
    },
};

pub(super) static CSI_NODES: Layout = Layout {
    columns: &[NAME, integer("Drivers", "Drivers that run on the Node."), AGE],
    cells: |object, row| {
        row.field(object.name).length(object.spec.get("drivers")).age(object.created);
    },
};
