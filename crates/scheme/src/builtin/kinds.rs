//! The registration of each built-in kind.

use crate::{Kind, Version};

pub(crate) fn all() -> Vec<Kind> {
    vec![
        Kind::new("ComponentStatus", "componentstatuses").with_short_names(&["cs"]).with_version(Version::new("v1")),
        Kind::new("ConfigMap", "configmaps").namespaced().with_short_names(&["cm"]).with_version(Version::new("v1")),
        Kind::new("Endpoints", "endpoints").namespaced().with_short_names(&["ep"]).with_version(Version::new("v1")),
        Kind::new("Event", "events")
            .namespaced()
            .with_short_names(&["ev"])
            .with_version(Version::new("v1"))
            .with_version(Version::new("events.k8s.io/v1")),
        Kind::new("LimitRange", "limitranges")
            .namespaced()
            .with_short_names(&["limits"])
            .with_version(Version::new("v1")),
        Kind::new("Namespace", "namespaces").with_short_names(&["ns"]).with_version(Version::new("v1")),
        Kind::new("Node", "nodes").with_short_names(&["no"]).with_version(Version::new("v1")),
        Kind::new("PersistentVolume", "persistentvolumes").with_short_names(&["pv"]).with_version(Version::new("v1")),
        Kind::new("PersistentVolumeClaim", "persistentvolumeclaims")
            .namespaced()
            .with_short_names(&["pvc"])
            .with_version(Version::new("v1")),
        Kind::new("Pod", "pods")
            .namespaced()
            .with_short_names(&["po"])
            .with_category("all")
            .with_version(Version::new("v1")),
        Kind::new("PodTemplate", "podtemplates").namespaced().with_version(Version::new("v1")),
        Kind::new("ReplicationController", "replicationcontrollers")
            .namespaced()
            .with_short_names(&["rc"])
            .with_category("all")
            .with_version(Version::new("v1")),
        Kind::new("ResourceQuota", "resourcequotas")
            .namespaced()
            .with_short_names(&["quota"])
            .with_version(Version::new("v1")),
        Kind::new("Secret", "secrets").namespaced().with_version(Version::new("v1")),
        Kind::new("Service", "services")
            .namespaced()
            .with_short_names(&["svc"])
            .with_category("all")
            .with_version(Version::new("v1")),
        Kind::new("ServiceAccount", "serviceaccounts")
            .namespaced()
            .with_short_names(&["sa"])
            .with_version(Version::new("v1")),
        Kind::new("MutatingWebhookConfiguration", "mutatingwebhookconfigurations")
            .with_category("api-extensions")
            .with_version(Version::new("admissionregistration.k8s.io/v1")),
        Kind::new("ValidatingAdmissionPolicy", "validatingadmissionpolicies")
            .with_category("api-extensions")
            .with_version(Version::new("admissionregistration.k8s.io/v1")),
        Kind::new("ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings")
            .with_category("api-extensions")
            .with_version(Version::new("admissionregistration.k8s.io/v1")),
        Kind::new("ValidatingWebhookConfiguration", "validatingwebhookconfigurations")
            .with_category("api-extensions")
            .with_version(Version::new("admissionregistration.k8s.io/v1")),
        Kind::new("MutatingAdmissionPolicy", "mutatingadmissionpolicies")
            .with_category("api-extensions")
            .with_version(Version::new("admissionregistration.k8s.io/v1beta1")),
        Kind::new("MutatingAdmissionPolicyBinding", "mutatingadmissionpolicybindings")
            .with_category("api-extensions")
            .with_version(Version::new("admissionregistration.k8s.io/v1beta1")),
        Kind::new("CustomResourceDefinition", "customresourcedefinitions")
            .with_short_names(&["crd", "crds"])
            .with_category("api-extensions")
            .with_version(Version::new("apiextensions.k8s.io/v1")),
        Kind::new("APIService", "apiservices")
            .with_category("api-extensions")
            .with_version(Version::new("apiregistration.k8s.io/v1")),
        Kind::new("ControllerRevision", "controllerrevisions").namespaced().with_version(Version::new("apps/v1")),
        Kind::new("DaemonSet", "daemonsets")
            .namespaced()
            .with_short_names(&["ds"])
            .with_category("all")
            .with_version(Version::new("apps/v1"))
            .with_version(Version::new("extensions/v1beta1").deprecated("extensions/v1beta1 DaemonSet is retired")),
        Kind::new("Deployment", "deployments")
            .namespaced()
            .with_short_names(&["deploy"])
            .with_category("all")
            .with_version(Version::new("apps/v1"))
            .with_version(Version::new("extensions/v1beta1").deprecated("extensions/v1beta1 Deployment is retired")),
        Kind::new("ReplicaSet", "replicasets")
            .namespaced()
            .with_short_names(&["rs"])
            .with_category("all")
            .with_version(Version::new("apps/v1"))
            .with_version(Version::new("extensions/v1beta1").deprecated("extensions/v1beta1 ReplicaSet is retired")),
        Kind::new("StatefulSet", "statefulsets")
            .namespaced()
            .with_short_names(&["sts"])
            .with_category("all")
            .with_version(Version::new("apps/v1")),
        Kind::new("HorizontalPodAutoscaler", "horizontalpodautoscalers")
            .namespaced()
            .with_short_names(&["hpa"])
            .with_category("all")
            .with_version(Version::new("autoscaling/v2")),
        Kind::new("CronJob", "cronjobs")
            .namespaced()
            .with_short_names(&["cj"])
            .with_category("all")
            .with_version(Version::new("batch/v1")),
        Kind::new("Job", "jobs").namespaced().with_category("all").with_version(Version::new("batch/v1")),
        Kind::new("CertificateSigningRequest", "certificatesigningrequests")
            .with_short_names(&["csr"])
            .with_version(Version::new("certificates.k8s.io/v1")),
        Kind::new("PodCertificateRequest", "podcertificaterequests")
            .namespaced()
            .with_version(Version::new("certificates.k8s.io/v1alpha1")),
        Kind::new("ClusterTrustBundle", "clustertrustbundles")
            .with_version(Version::new("certificates.k8s.io/v1beta1")),
        Kind::new("Lease", "leases").namespaced().with_version(Version::new("coordination.k8s.io/v1")),
        Kind::new("LeaseCandidate", "leasecandidates")
            .namespaced()
            .with_version(Version::new("coordination.k8s.io/v1beta1")),
        Kind::new("EndpointSlice", "endpointslices").namespaced().with_version(Version::new("discovery.k8s.io/v1")),
        Kind::new("FlowSchema", "flowschemas").with_version(Version::new("flowcontrol.apiserver.k8s.io/v1")),
        Kind::new("PriorityLevelConfiguration", "prioritylevelconfigurations")
            .with_version(Version::new("flowcontrol.apiserver.k8s.io/v1")),
        Kind::new("StorageVersion", "storageversions").with_version(Version::new("internal.apiserver.k8s.io/v1alpha1")),
        Kind::new("IPAddress", "ipaddresses")
            .with_short_names(&["ip"])
            .with_version(Version::new("networking.k8s.io/v1")),
        Kind::new("Ingress", "ingresses")
            .namespaced()
            .with_short_names(&["ing"])
            .with_version(Version::new("networking.k8s.io/v1"))
            .with_version(Version::new("extensions/v1beta1").deprecated("extensions/v1beta1 Ingress is retired")),
        Kind::new("IngressClass", "ingressclasses").with_version(Version::new("networking.k8s.io/v1")),
        Kind::new("NetworkPolicy", "networkpolicies")
            .namespaced()
            .with_short_names(&["netpol"])
            .with_version(Version::new("networking.k8s.io/v1"))
            .with_version(Version::new("extensions/v1beta1").deprecated("extensions/v1beta1 NetworkPolicy is retired")),
        Kind::new("ServiceCIDR", "servicecidrs").with_version(Version::new("networking.k8s.io/v1")),
        Kind::new("RuntimeClass", "runtimeclasses").with_version(Version::new("node.k8s.io/v1")),
        Kind::new("PodDisruptionBudget", "poddisruptionbudgets")
            .namespaced()
            .with_short_names(&["pdb"])
            .with_version(Version::new("policy/v1")),
        Kind::new("ClusterRole", "clusterroles").with_version(Version::new("rbac.authorization.k8s.io/v1")),
        Kind::new("ClusterRoleBinding", "clusterrolebindings")
            .with_version(Version::new("rbac.authorization.k8s.io/v1")),
        Kind::new("Role", "roles").namespaced().with_version(Version::new("rbac.authorization.k8s.io/v1")),
        Kind::new("RoleBinding", "rolebindings")
            .namespaced()
            .with_version(Version::new("rbac.authorization.k8s.io/v1")),
        Kind::new("DeviceClass", "deviceclasses").with_version(Version::new("resource.k8s.io/v1")),
        Kind::new("ResourceClaim", "resourceclaims").namespaced().with_version(Version::new("resource.k8s.io/v1")),
        Kind::new("ResourceClaimTemplate", "resourceclaimtemplates")
            .namespaced()
            .with_version(Version::new("resource.k8s.io/v1")),
        Kind::new("ResourceSlice", "resourceslices").with_version(Version::new("resource.k8s.io/v1")),
        Kind::new("DeviceTaintRule", "devicetaintrules").with_version(Version::new("resource.k8s.io/v1alpha3")),
        Kind::new("PriorityClass", "priorityclasses")
            .with_short_names(&["pc"])
            .with_version(Version::new("scheduling.k8s.io/v1")),
        Kind::new("CSIDriver", "csidrivers").with_version(Version::new("storage.k8s.io/v1")),
        Kind::new("CSINode", "csinodes").with_version(Version::new("storage.k8s.io/v1")),
        Kind::new("CSIStorageCapacity", "csistoragecapacities")
            .namespaced()
            .with_version(Version::new("storage.k8s.io/v1")),
        Kind::new("StorageClass", "storageclasses")
            .with_short_names(&["sc"])
            .with_version(Version::new("storage.k8s.io/v1")),
        Kind::new("VolumeAttachment", "volumeattachments").with_version(Version::new("storage.k8s.io/v1")),
        Kind::new("VolumeAttributesClass", "volumeattributesclasses")
            .with_short_names(&["vac"])
            .with_version(Version::new("storage.k8s.io/v1")),
        Kind::new("StorageVersionMigration", "storageversionmigrations")
            .with_version(Version::new("storagemigration.k8s.io/v1alpha1")),
        Kind::new("AuditSink", "auditsinks").with_version(
            Version::new("auditregistration.k8s.io/v1alpha1")
                .deprecated("auditregistration.k8s.io/v1alpha1 AuditSink is retired"),
        ),
        Kind::new("PodSecurityPolicy", "podsecuritypolicies")
            .with_short_names(&["psp"])
            .with_version(
                Version::new("extensions/v1beta1").deprecated("extensions/v1beta1 PodSecurityPolicy is retired"),
            )
            .with_version(Version::new("policy/v1beta1").deprecated("policy/v1beta1 PodSecurityPolicy is retired")),
        Kind::new("ClusterCIDR", "clustercidrs").with_short_names(&["cc"]).with_version(
            Version::new("networking.k8s.io/v1alpha1").deprecated("networking.k8s.io/v1alpha1 ClusterCIDR is retired"),
        ),
        Kind::new("PodScheduling", "podschedulings").namespaced().with_version(
            Version::new("resource.k8s.io/v1alpha1").deprecated("resource.k8s.io/v1alpha1 PodScheduling is retired"),
        ),
        Kind::new("ResourceClaimParameters", "resourceclaimparameters").namespaced().with_version(
            Version::new("resource.k8s.io/v1alpha2")
                .deprecated("resource.k8s.io/v1alpha2 ResourceClaimParameters is retired"),
        ),
        Kind::new("ResourceClass", "resourceclasses").with_version(
            Version::new("resource.k8s.io/v1alpha2").deprecated("resource.k8s.io/v1alpha2 ResourceClass is retired"),
        ),
        Kind::new("ResourceClassParameters", "resourceclassparameters").namespaced().with_version(
            Version::new("resource.k8s.io/v1alpha2")
                .deprecated("resource.k8s.io/v1alpha2 ResourceClassParameters is retired"),
        ),
        Kind::new("PodSchedulingContext", "podschedulingcontexts").namespaced().with_version(
            Version::new("resource.k8s.io/v1alpha3")
                .deprecated("resource.k8s.io/v1alpha3 PodSchedulingContext is retired"),
        ),
        Kind::new("PodPreset", "podpresets").namespaced().with_version(
            Version::new("settings.k8s.io/v1alpha1").deprecated("settings.k8s.io/v1alpha1 PodPreset is retired"),
        ),
    ]
}
