//! Ingress, EndpointSlice and the other networking kinds. Each hub has the shape of `v1`.

use serde_json::{Value, json};

use super::tree::Tree;
use crate::{Kind, Version};

const BACKENDS: [&str; 2] = ["spec.defaultBackend", "spec.rules[].http.paths[].backend"];
const ZONE: &str = "topology.kubernetes.io/zone";
const HOSTNAME: &str = "kubernetes.io/hostname";

pub(super) fn kinds() -> Vec<Kind> {
    let v1 = || Version::new("networking.k8s.io/v1");
    let v1beta1 = || Version::new("networking.k8s.io/v1beta1");
    let v1alpha1 = || Version::new("networking.k8s.io/v1alpha1");
    let extensions = || Version::new("extensions/v1beta1");
    let older_ingress = |version: Version| version.defaulted(path_types).reshaped(ingress_to_hub, ingress_from_hub);
    vec![
        Kind::new("Ingress", "ingresses")
            .namespaced()
            .with_short_names(&["ing"])
            .with_version(v1())
            .with_version(older_ingress(v1beta1().retired(19, 22)))
            .with_version(older_ingress(extensions().retired(14, 22))),
        Kind::new("IngressClass", "ingressclasses")
            .with_version(v1().defaulted(|class| class.each("spec.parameters", |each| each.fill("scope", "Cluster"))))
            .with_version(v1beta1().retired(19, 22)),
        Kind::new("NetworkPolicy", "networkpolicies")
            .namespaced()
            .with_short_names(&["netpol"])
            .with_version(v1().defaulted(network_policy))
            .with_version(extensions().retired(9, 16).defaulted(network_policy)),
        Kind::new("IPAddress", "ipaddresses")
            .with_short_names(&["ip"])
            .with_version(v1())
            .with_version(v1beta1().retired(34, 37))
            .with_version(v1alpha1().retired(30, 33)),
        Kind::new("ServiceCIDR", "servicecidrs")
            .with_version(v1())
            .with_version(v1beta1().retired(34, 37))
            .with_version(v1alpha1().retired(30, 33)),
        Kind::new("ClusterCIDR", "clustercidrs").with_short_names(&["cc"]).with_version(v1alpha1().removed(29)),
        Kind::new("EndpointSlice", "endpointslices")
            .namespaced()
            .with_version(Version::new("discovery.k8s.io/v1").defaulted(slice_ports))
            .with_version(Version::new("discovery.k8s.io/v1beta1").retired(21, 25).defaulted(slice_ports).reshaped(
                |slice| slice.each("endpoints[]", endpoint_to_hub),
                |slice| slice.each("endpoints[]", endpoint_from_hub),
            )),
    ]
}

fn path_types(ingress: &mut Value) {
    ingress.each("spec.rules[].http.paths[]", |path| path.fill("pathType", "ImplementationSpecific"));
}

fn ingress_to_hub(ingress: &mut Value) {
    ingress.shift("spec.backend", "spec.defaultBackend");
    for backends in BACKENDS {
        ingress.each(backends, |backend| {
            match &backend["servicePort"] {
                port if port == 0 && backend["serviceName"].is_null() => _ = backend.cut("servicePort"),
                Value::String(_) => backend.shift("servicePort", "service.port.name"),
                _ => backend.shift("servicePort", "service.port.number"),
            }
            backend.shift("serviceName", "service.name");
        });
    }
}

fn ingress_from_hub(ingress: &mut Value) {
    for backends in BACKENDS {
        ingress.each(backends, |backend| {
            backend.shift("service.name", "serviceName");
            backend.shift("service.port.name", "servicePort");
            backend.shift("service.port.number", "servicePort");
            // Kubernetes writes this for a backend that is not a Service.
            backend.fill("servicePort", 0);
        });
    }
    ingress.shift("spec.defaultBackend", "spec.backend");
}

fn network_policy(policy: &mut Value) {
    let has_egress = policy.at("spec.egress").as_array().is_some_and(|rules| !rules.is_empty());
    policy.fill("spec.policyTypes", if has_egress { json!(["Ingress", "Egress"]) } else { json!(["Ingress"]) });
    for ports in ["spec.ingress[].ports[]", "spec.egress[].ports[]"] {
        policy.each(ports, |port| port.fill("protocol", "TCP"));
    }
}

fn slice_ports(slice: &mut Value) {
    slice.each("ports[]", |port| {
        port.fill("name", "");
        port.fill("protocol", "TCP");
    });
}

fn endpoint_to_hub(endpoint: &mut Value) {
    let node = endpoint["nodeName"].clone();
    if let Some(Value::Object(topology)) = endpoint.get_mut("topology") {
        if topology.get(HOSTNAME) == Some(&node) {
            topology.remove(HOSTNAME);
        }
        let zone = topology.remove(ZONE);
        if topology.is_empty() {
            endpoint.cut("topology");
        }
        zone.into_iter().for_each(|zone| endpoint.put("zone", zone));
    }
    endpoint.shift("topology", "deprecatedTopology");
}

fn endpoint_from_hub(endpoint: &mut Value) {
    endpoint.shift("deprecatedTopology", "topology");
    for (field, key) in [("zone", ZONE), ("nodeName", HOSTNAME)] {
        let value = endpoint[field].clone();
        if !value.is_null() && endpoint["topology"].get(key).is_none() {
            endpoint.fill("topology", json!({}));
            endpoint.each("topology", |topology| topology[key] = value.clone());
        }
    }
    if endpoint["topology"].get(ZONE) == endpoint.get("zone") {
        endpoint.cut("zone");
    }
}
