//! A Module, and how overrides change its settings.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{EnvFromSource, EnvVar, LocalObjectReference, Probe, SecurityContext};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{OBJECT_NAME, Status};

/// Without it a template could say `128MB`, which only each of its users' Deployments would refuse.
const QUANTITY: &str = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$";

/// The container to run.
#[derive(CustomResource, Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[kube(group = "workloads.portolan.dev", version = "v1alpha1", kind = "Module", namespaced, status = "Status")]
#[kube(
    shortname = "pmod",
    category = "portolan",
    doc = "One container, run as a Deployment with a Service for its ports."
)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("required" = ["image"]))]
pub(crate) struct ModuleSpec {
    #[serde(flatten)]
    pub(crate) settings: Settings,
    /// Modules in this namespace that must be Ready before the Deployment is made. A Pipeline sets this from
    /// dependsOn, whatever the template says.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(inner(length(max = 253), pattern(OBJECT_NAME)))]
    pub(crate) start_after: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Settings {
    /// The container's image.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1))]
    pub(crate) image: Option<String>,
    /// When the image is pulled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) image_pull_policy: Option<PullPolicy>,
    /// Secrets with the credentials of registries.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) image_pull_secrets: Option<Vec<LocalObjectReference>>,
    /// Replaces the image's entry point.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) command: Option<Vec<String>>,
    /// The command's arguments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) args: Option<Vec<String>>,
    /// Environment variables, as in a container.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
    pub(crate) env: Option<Vec<EnvVar>>,
    /// Secrets and ConfigMaps whose keys all become variables.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) env_from: Option<Vec<EnvFromSource>>,
    /// With any, the Module has a Service. The first is the one in its address.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
    pub(crate) ports: Option<Vec<Port>>,
    /// Requests and limits, as in a container.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) resources: Option<Resources>,
    /// Says when a Pod may get traffic.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-kubernetes-map-type" = "atomic"))]
    pub(crate) readiness_probe: Option<Probe>,
    /// Says when the container must be restarted.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-kubernetes-map-type" = "atomic"))]
    pub(crate) liveness_probe: Option<Probe>,
    /// Holds back the other probes until it passes.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-kubernetes-map-type" = "atomic"))]
    pub(crate) startup_probe: Option<Probe>,
    /// The container's privileges.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-kubernetes-map-type" = "atomic"))]
    pub(crate) security_context: Option<SecurityContext>,
    /// The account that the Pods run as.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) service_account_name: Option<String>,
    /// The number of Pods, unless a HorizontalPodAutoscaler targets the Deployment. Without it there is one at
    /// first, and anyone may scale the Deployment.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0))]
    pub(crate) replicas: Option<i32>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub(crate) enum PullPolicy {
    Always,
    IfNotPresent,
    Never,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Port {
    /// Probes may use it in place of the number.
    #[schemars(length(max = 15), pattern("^[a-z][a-z0-9]*(-[a-z0-9]+)*$"))]
    pub(crate) name: String,
    /// The container listens at it, and the Service offers it.
    #[schemars(range(min = 1, max = 65535))]
    pub(crate) port: i32,
    #[serde(default)]
    pub(crate) protocol: Protocol,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Protocol {
    #[default]
    Tcp,
    Udp,
    Sctp,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Resources {
    /// What is set aside for each Pod.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("additionalProperties" = {"x-kubernetes-int-or-string": true, "pattern": QUANTITY}))]
    requests: BTreeMap<String, Quantity>,
    /// The most that each Pod may use.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("additionalProperties" = {"x-kubernetes-int-or-string": true, "pattern": QUANTITY}))]
    limits: BTreeMap<String, Quantity>,
}

impl Settings {
    pub(crate) fn overridden_by(self, over: Self) -> Self {
        Self {
            image: over.image.or(self.image),
            image_pull_policy: over.image_pull_policy.or(self.image_pull_policy),
            image_pull_secrets: over.image_pull_secrets.or(self.image_pull_secrets),
            command: over.command.or(self.command),
            args: over.args.or(self.args),
            env_from: over.env_from.or(self.env_from),
            ports: over.ports.or(self.ports),
            readiness_probe: over.readiness_probe.or(self.readiness_probe),
            liveness_probe: over.liveness_probe.or(self.liveness_probe),
            startup_probe: over.startup_probe.or(self.startup_probe),
            security_context: over.security_context.or(self.security_context),
            service_account_name: over.service_account_name.or(self.service_account_name),
            replicas: over.replicas.or(self.replicas),
            env: merged(self.env, over.env, |variables, over| {
                // A variable keeps its place, since `$(NAME)` sees only those before it.
                for variable in over {
                    match variables.iter_mut().find(|known| known.name == variable.name) {
                        Some(known) => *known = variable,
                        None => variables.push(variable),
                    }
                }
            }),
            resources: merged(self.resources, over.resources, |resources, over| {
                resources.requests.extend(over.requests);
                resources.limits.extend(over.limits);
            }),
        }
    }
}

fn merged<T>(base: Option<T>, over: Option<T>, merge: impl FnOnce(&mut T, T)) -> Option<T> {
    match (base, over) {
        (Some(mut base), Some(over)) => {
            merge(&mut base, over);
            Some(base)
        }
        (base, over) => over.or(base),
    }
}
