//! The rest of the core group, storage, and what describes a cluster. Each hub has the shape of the preferred version.

use serde_json::{Value, json};

use super::tree::{Moves, Tree};
use crate::{Kind, Version};

const RUNTIME_CLASS_V1ALPHA1: &Moves =
    &[("spec.runtimeHandler", "handler"), ("spec.overhead", "overhead"), ("spec.scheduling", "scheduling")];

pub(super) fn kinds() -> Vec<Kind> {
    [core(), storage(), others()].into_iter().flatten().collect()
}

fn core() -> Vec<Kind> {
    let kind = |name, plural, short_names: &[&str]| {
        Kind::new(name, plural).with_short_names(short_names).with_version(Version::new("v1"))
    };
    vec![
        kind("ComponentStatus", "componentstatuses", &["cs"]),
        kind("ConfigMap", "configmaps", &["cm"]).namespaced(),
        kind("Endpoints", "endpoints", &["ep"]).namespaced(),
        kind("LimitRange", "limitranges", &["limits"]).namespaced(),
        kind("Namespace", "namespaces", &["ns"]),
        kind("Node", "nodes", &["no"]),
        kind("PersistentVolume", "persistentvolumes", &["pv"]),
        kind("PersistentVolumeClaim", "persistentvolumeclaims", &["pvc"]).namespaced(),
        kind("Pod", "pods", &["po"]).namespaced().with_category("all"),
        kind("PodTemplate", "podtemplates", &[]).namespaced(),
        kind("ResourceQuota", "resourcequotas", &["quota"]).namespaced(),
        kind("Secret", "secrets", &[]).namespaced(),
        kind("Service", "services", &["svc"]).namespaced().with_category("all"),
        kind("ServiceAccount", "serviceaccounts", &["sa"]).namespaced(),
    ]
}

fn storage() -> Vec<Kind> {
    let v1 = || Version::new("storage.k8s.io/v1");
    let v1beta1 = || Version::new("storage.k8s.io/v1beta1");
    let v1alpha1 = || Version::new("storage.k8s.io/v1alpha1");
    vec![
        Kind::new("CSIDriver", "csidrivers")
            .with_version(v1().defaulted(csi_driver))
            .with_version(v1beta1().retired(19, 22).defaulted(csi_driver)),
        Kind::new("CSINode", "csinodes").with_version(v1()).with_version(v1beta1().retired(17, 22)),
        Kind::new("CSIStorageCapacity", "csistoragecapacities")
            .namespaced()
            .with_version(v1())
            .with_version(v1beta1().retired(24, 27))
            .with_version(v1alpha1().retired(21, 24)),
        Kind::new("StorageClass", "storageclasses")
            .with_short_names(&["sc"])
            .with_version(v1().defaulted(storage_class))
            .with_version(v1beta1().retired(19, 22).defaulted(storage_class)),
        Kind::new("VolumeAttachment", "volumeattachments")
            .with_version(v1())
            .with_version(v1beta1().retired(19, 22))
            .with_version(v1alpha1().retired(21, 24)),
        Kind::new("VolumeAttributesClass", "volumeattributesclasses")
            .with_short_names(&["vac"])
            .with_version(v1())
            .with_version(v1beta1().retired(34, 37))
            .with_version(v1alpha1().retired(32, 35)),
    ]
}

fn others() -> Vec<Kind> {
    vec![
        Kind::new("Lease", "leases")
            .namespaced()
            .with_version(Version::new("coordination.k8s.io/v1"))
            .with_version(Version::new("coordination.k8s.io/v1beta1").retired(19, 22)),
        Kind::new("LeaseCandidate", "leasecandidates")
            .namespaced()
            .with_version(Version::new("coordination.k8s.io/v1beta1"))
            .with_version(Version::new("coordination.k8s.io/v1alpha2")),
        Kind::new("PriorityClass", "priorityclasses")
            .with_short_names(&["pc"])
            .with_version(Version::new("scheduling.k8s.io/v1").defaulted(priority_class))
            .with_version(Version::new("scheduling.k8s.io/v1beta1").retired(14, 22).defaulted(priority_class))
            .with_version(Version::new("scheduling.k8s.io/v1alpha1").removed(23).defaulted(priority_class)),
        Kind::new("RuntimeClass", "runtimeclasses")
            .with_version(Version::new("node.k8s.io/v1"))
            .with_version(Version::new("node.k8s.io/v1beta1").retired(22, 25))
            .with_version(Version::new("node.k8s.io/v1alpha1").removed(24).reshaped(
                |class| class.shift_to_hub(RUNTIME_CLASS_V1ALPHA1),
                |class| class.shift_from_hub(RUNTIME_CLASS_V1ALPHA1),
            )),
        Kind::new("StorageVersion", "storageversions").with_version(Version::new("internal.apiserver.k8s.io/v1alpha1")),
        Kind::new("StorageVersionMigration", "storageversionmigrations")
            .with_version(Version::new("storagemigration.k8s.io/v1alpha1")),
        Kind::new("AuditSink", "auditsinks")
            .with_version(Version::new("auditregistration.k8s.io/v1alpha1").removed(19)),
        Kind::new("PodPreset", "podpresets")
            .namespaced()
            .with_version(Version::new("settings.k8s.io/v1alpha1").removed(20)),
    ]
}

fn csi_driver(driver: &mut Value) {
    driver.fill("spec.attachRequired", true);
    driver.fill("spec.fsGroupPolicy", "ReadWriteOnceWithFSType");
    driver.fill("spec.volumeLifecycleModes", json!(["Persistent"]));
    for flag in ["spec.podInfoOnMount", "spec.storageCapacity", "spec.requiresRepublish", "spec.seLinuxMount"] {
        driver.fill(flag, false);
    }
}

fn storage_class(class: &mut Value) {
    class.fill("reclaimPolicy", "Delete");
    class.fill("volumeBindingMode", "Immediate");
}

fn priority_class(class: &mut Value) {
    class.fill("preemptionPolicy", "PreemptLowerPriority");
}
