//! Which table each built-in type has.

use portolan_model::GroupResource;

use super::column::{NAME, column};
use super::row::UNKNOWN;
use super::{
    Layout, access, api_server, autoscaling, cluster, config, devices, event, network, openshift, pod, storage,
    workloads,
};

/// By group, then resource. In these groups a resource that is not listed has the plain table, as Roles,
/// LimitRanges, CSIStorageCapacities and CustomResourceDefinitions do.
pub(super) static GROUPS: &[(&str, &[(&str, &Layout)])] = &[
    (
        "",
        &[
            ("pods", &pod::PODS),
            ("configmaps", &config::CONFIG_MAPS),
            ("endpoints", &network::ENDPOINTS),
            ("events", &event::EVENTS),
            ("namespaces", &cluster::NAMESPACES),
            ("nodes", &cluster::NODES),
            ("persistentvolumeclaims", &storage::CLAIMS),
            ("persistentvolumes", &storage::VOLUMES),
            ("podtemplates", &workloads::POD_TEMPLATES),
            ("replicationcontrollers", &workloads::REPLICATION_CONTROLLERS),
            ("resourcequotas", &config::QUOTAS),
            ("secrets", &config::SECRETS),
            ("serviceaccounts", &access::SERVICE_ACCOUNTS),
            ("services", &network::SERVICES),
        ],
    ),
    (
        "admissionregistration.k8s.io",
        &[
            ("mutatingadmissionpolicies", &api_server::MUTATING_POLICIES),
            ("mutatingadmissionpolicybindings", &api_server::POLICY_BINDINGS),
            ("mutatingwebhookconfigurations", &api_server::WEBHOOK_CONFIGURATIONS),
            ("validatingadmissionpolicies", &api_server::VALIDATING_POLICIES),
            ("validatingadmissionpolicybindings", &api_server::POLICY_BINDINGS),
            ("validatingwebhookconfigurations", &api_server::WEBHOOK_CONFIGURATIONS),
        ],
    ),
    ("apiextensions.k8s.io", &[]),
    ("apiregistration.k8s.io", &[("apiservices", &api_server::API_SERVICES)]),
    (
        "apps",
        &[
            ("controllerrevisions", &workloads::CONTROLLER_REVISIONS),
            ("daemonsets", &workloads::DAEMON_SETS),
            ("deployments", &workloads::DEPLOYMENTS),
            ("replicasets", &workloads::REPLICA_SETS),
            ("statefulsets", &workloads::STATEFUL_SETS),
        ],
    ),
    ("autoscaling", &[("horizontalpodautoscalers", &autoscaling::AUTOSCALERS), ("scale", &autoscaling::SCALES)]),
    ("batch", &[("cronjobs", &workloads::CRON_JOBS), ("jobs", &workloads::JOBS)]),
    (
        "certificates.k8s.io",
        &[("certificatesigningrequests", &access::SIGNING_REQUESTS), ("clustertrustbundles", &access::TRUST_BUNDLES)],
    ),
    ("coordination.k8s.io", &[("leasecandidates", &cluster::LEASE_CANDIDATES), ("leases", &cluster::LEASES)]),
    ("discovery.k8s.io", &[("endpointslices", &network::ENDPOINT_SLICES)]),
    (
        "flowcontrol.apiserver.k8s.io",
        &[("flowschemas", &api_server::FLOW_SCHEMAS), ("prioritylevelconfigurations", &api_server::PRIORITY_LEVELS)],
    ),
    ("internal.apiserver.k8s.io", &[("storageversions", &api_server::STORAGE_VERSIONS)]),
    (
        "networking.k8s.io",
        &[
            ("ingressclasses", &network::INGRESS_CLASSES),
            ("ingresses", &network::INGRESSES),
            ("ipaddresses", &network::IP_ADDRESSES),
            ("networkpolicies", &network::NETWORK_POLICIES),
            ("servicecidrs", &network::SERVICE_CIDRS),
        ],
    ),
    ("node.k8s.io", &[("runtimeclasses", &cluster::RUNTIME_CLASSES)]),
    ("policy", &[("poddisruptionbudgets", &workloads::DISRUPTION_BUDGETS)]),
    (
        "rbac.authorization.k8s.io",
        &[("clusterrolebindings", &access::ROLE_BINDINGS), ("rolebindings", &access::ROLE_BINDINGS)],
    ),
    (
        "resource.k8s.io",
        &[
            ("deviceclasses", &devices::NAME_AND_AGE),
            ("devicetaintrules", &devices::TAINT_RULES),
            ("resourceclaims", &devices::CLAIMS),
            ("resourceclaimtemplates", &devices::NAME_AND_AGE),
            ("resourceslices", &devices::SLICES),
        ],
    ),
    ("scheduling.k8s.io", &[("priorityclasses", &cluster::PRIORITY_CLASSES)]),
    (
        "storage.k8s.io",
        &[
            ("csidrivers", &storage::CSI_DRIVERS),
            ("csinodes", &storage::CSI_NODES),
            ("storageclasses", &storage::STORAGE_CLASSES),
            ("volumeattachments", &storage::ATTACHMENTS),
            ("volumeattributesclasses", &storage::ATTRIBUTES_CLASSES),
        ],
    ),
];

static PLAIN: Layout = Layout {
    columns: &[NAME, column("Created At", "date", "", "When the object was created.")],
    cells: |object, row| {
        row.field(object.name);
        match object.created {
            Some(created) => row.json(format_args!("\"{created:.0}\"")),
            None => row.text(UNKNOWN),
        };
    },
};

/// Nothing for a group that Kubernetes itself does not serve, but for OpenShift's kinds that have no CRD.
pub(super) fn layout(wanted: &GroupResource) -> Option<&'static Layout> {
    if let Some(layout) = openshift::layout(wanted) {
        return Some(layout);
    }
    let (_, resources) = GROUPS.iter().find(|(group, _)| *group == wanted.group())?;
    Some(resources.iter().find(|(resource, _)| *resource == wanted.resource()).map_or(&PLAIN, |(_, layout)| layout))
}
