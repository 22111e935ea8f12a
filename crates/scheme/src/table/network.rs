//! Tables for Services, their endpoints, Ingresses and the other networking kinds.

use std::borrow::Cow;
use std::collections::BTreeSet;

use portolan_model::Json;

use super::Layout;
use super::column::{AGE, NAME, string};
use super::read::{each, has_elements, int, scalar, strings, texts};
use super::row::{NONE, UNKNOWN, UNSET};
use super::spell::{abridged, in_group, join, labels, selector};

/// How many addresses, ports or hosts a cell names.
const SHOWN: usize = 3;

pub(super) static SERVICES: Layout = Layout {
    columns: &[
        NAME,
        string("Type", "How it is exposed."),
        string("Cluster-IP", "Its first address inside the cluster."),
        string("External-IP", "Its addresses or name outside the cluster."),
        string("Port(s)", "Each port, with its node port and protocol."),
        AGE,
        string("Selector", "The labels of the Pods behind it.").wide(),
    ],
    cells: |object, row| {
        let [service_type, address, addresses, external_addresses, external_name, ports, selector] =
            object.spec.pick(["type", "clusterIP", "clusterIPs", "externalIPs", "externalName", "ports", "selector"]);
        let service_type = service_type.as_str().unwrap_or(Cow::Borrowed("ClusterIP"));
        row.field(object.name).text(&service_type).field_or(addresses.elements().next().unwrap_or(address), NONE);
        let external = strings(external_addresses);
        match &*service_type {
            "ClusterIP" | "NodePort" => row.text_or(&join(external, ","), NONE),
            "LoadBalancer" => row.text_or(&join(balancer_addresses(object.status).chain(external), ","), "<pending>"),
            "ExternalName" => row.field(external_name),
            _ => row.text(UNKNOWN),
        };
        row.text_or(&join(ports.elements().map(service_port), ","), NONE).age(object.created).text(&labels(selector));
    },
};

fn service_port(entry: Json<'_>) -> String {
    let [port, node_port, protocol] = entry.pick(["port", "nodePort", "protocol"]);
    let protocol = protocol.as_str().unwrap_or(Cow::Borrowed("TCP"));
    match int(node_port) {
        node_port @ 1.. => format!("{}:{node_port}/{protocol}", int(port)),
        _ => format!("{}/{protocol}", int(port)),
    }
}

/// Sorted, and each once.
fn balancer_addresses(status: Json<'_>) -> impl Iterator<Item = Cow<'_, str>> {
    let entries = status.get("loadBalancer").get("ingress").elements();
    let addresses = entries.filter_map(|entry| texts(entry, ["ip", "hostname"]).into_iter().find(|it| !it.is_empty()));
    addresses.collect::<BTreeSet<_>>().into_iter()
}

pub(super) static ENDPOINTS: Layout = Layout {
    columns: &[NAME, string("Endpoints", "The addresses and ports that are ready."), AGE],
    cells: |object, row| {
        let subsets = object.root.get("subsets");
        let (mut first, mut total) = (Vec::new(), 0_usize);
        for subset in subsets.elements() {
            let [addresses, ports] = subset.pick(["addresses", "ports"]);
            // Every address is paired with every port, so the pairs are counted without being made.
            let pairs = addresses.elements().count().saturating_mul(ports.elements().count().max(1));
            total = total.saturating_add(pairs);
            let ports = ports
                .elements()
                .map(|entry| Some(int(entry.get("port"))))
                .chain((!has_elements(ports)).then_some(None));
            let endpoints = ports.flat_map(|port| each(addresses, "ip").map(move |address| endpoint(&address, port)));
            first.extend(endpoints.take(SHOWN - first.len()));
        }
        let endpoints = if has_elements(subsets) { &abridged(first.iter(), total, SHOWN, ",") } else { NONE };
        row.field(object.name).text(endpoints).age(object.created);
    },
};

fn endpoint(address: &str, port: Option<i64>) -> String {
    match port {
        Some(port) if address.contains(':') => format!("[{address}]:{port}"),
        Some(port) => format!("{address}:{port}"),
        None => address.to_owned(),
    }
}

pub(super) static ENDPOINT_SLICES: Layout = Layout {
    columns: &[
        NAME,
        string("AddressType", "The family of its addresses."),
        string("Ports", "The ports of every endpoint."),
        string("Endpoints", "The endpoints' addresses."),
        AGE,
    ],
    cells: |object, row| {
        let [family, ports, endpoints] = object.root.pick(["addressType", "ports", "endpoints"]);
        let ports: Vec<_> = ports
            .elements()
            .map(|entry| entry.pick(["port", "name"]).into_iter().find_map(scalar).unwrap_or(Cow::Borrowed("*")))
            .collect();
        let addresses: Vec<_> = endpoints.elements().flat_map(|endpoint| strings(endpoint.get("addresses"))).collect();
        row.field(object.name).field(family);
        for list in [ports, addresses] {
            row.text_or(&abridged(list.iter(), list.len(), SHOWN, ","), UNSET);
        }
        row.age(object.created);
    },
};

pub(super) static INGRESSES: Layout = Layout {
    columns: &[
        NAME,
        string("Class", "The IngressClass that serves it."),
        string("Hosts", "The host names that its rules match."),
        string("Address", "Where its load balancer is reached."),
        string("Ports", "The ports that it answers on."),
        AGE,
    ],
    cells: |object, row| {
        let [class, rules, tls] = object.spec.pick(["ingressClassName", "rules", "tls"]);
        row.field(object.name).optional(class, NONE).text_or(&hosts(rules), "*");
        row.text(&join(balancer_addresses(object.status), ","));
        row.text(if has_elements(tls) { "80, 443" } else { "80" }).age(object.created);
    },
};

/// When any rule follows the last host shown, Kubernetes counts the rules with no host among the "more".
fn hosts(rules: Json<'_>) -> String {
    let mut remaining = each(rules, "host");
    let first: Vec<_> = remaining.by_ref().filter(|host| !host.is_empty()).take(SHOWN).collect();
    let total = if remaining.next().is_some() { rules.elements().count() } else { first.len() };
    abridged(first.iter(), total, SHOWN, ",")
}

pub(super) static INGRESS_CLASSES: Layout = Layout {
    columns: &[
        NAME,
        string("Controller", "The controller that serves this class."),
        string("Parameters", "The object that configures it."),
        AGE,
    ],
    cells: |object, row| {
        let [controller, parameters] = object.spec.pick(["controller", "parameters"]);
        let [group, kind, name] = texts(parameters, ["apiGroup", "kind", "name"]);
        let parameters = if parameters.is_null() { NONE } else { &format!("{}/{name}", in_group(&kind, &group)) };
        row.field(object.name).field(controller).text(parameters).age(object.created);
    },
};

pub(super) static NETWORK_POLICIES: Layout = Layout {
    columns: &[NAME, string("Pod-Selector", "The labels of the Pods that it applies to."), AGE],
    cells: |object, row| {
        row.field(object.name).text(&selector(object.spec.get("podSelector"))).age(object.created);
    },
};

pub(super) static SERVICE_CIDRS: Layout = Layout {
    columns: &[NAME, string("CIDRs", "The ranges that Services get addresses from."), AGE],
    cells: |object, row| {
        row.field(object.name).text(&join(strings(object.spec.get("cidrs")), ",")).age(object.created);
    },
};

/// Kubernetes sends an age after these cells, but no column for it, so no client shows it.
pub(super) static IP_ADDRESSES: Layout = Layout {
    columns: &[NAME, string("ParentRef", "The object that holds the address.")],
    cells: |object, row| {
        let [group, resource, namespace, name] =
            texts(object.spec.get("parentRef"), ["group", "resource", "namespace", "name"]);
        let parts = [in_group(&resource, &group).to_lowercase().into(), namespace, name];
        row.field(object.name).text_or(&join(parts.iter().filter(|part| !part.is_empty()), "/"), NONE);
    },
};
