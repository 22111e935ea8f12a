//! Discovery documents, plain and aggregated, of the root and of the fleet.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use portolan_api::{ApiError, is_aggregated};
use portolan_control::Control;
use portolan_fleet::Fleet;
use portolan_fleet::questions::{ListTypes, ServedType};
use portolan_model::{ResourceType, compare_versions, split_api_version};
use portolan_scheme::kinds::resource_descriptor;
use portolan_scheme::{Scheme, Subresource, is_builtin_group};
use serde_json::{Value, json};

use crate::reply::{self, Encoding, Reply};
use crate::request::Request;
use crate::request_info::RequestInfo;
use crate::route::{At, Path, Route};

const AGGREGATED: &str = "APIGroupDiscoveryList";
/// By the priorities that kube-apiserver gives its own groups, which all come before any other.
const KUBERNETES_ORDER: [&str; 22] = [
    "apiregistration.k8s.io",
    "apps",
    "events.k8s.io",
    "authentication.k8s.io",
    "authorization.k8s.io",
    "autoscaling",
    "batch",
    "certificates.k8s.io",
    "networking.k8s.io",
    "policy",
    "rbac.authorization.k8s.io",
    "storage.k8s.io",
    "admissionregistration.k8s.io",
    "apiextensions.k8s.io",
    "scheduling.k8s.io",
    "coordination.k8s.io",
    "node.k8s.io",
    "discovery.k8s.io",
    "resource.k8s.io",
    "flowcontrol.apiserver.k8s.io",
    "internal.apiserver.k8s.io",
    "storagemigration.k8s.io",
];
const CONTROL_VERBS: [&str; 8] = ["delete", "deletecollection", "get", "list", "patch", "create", "update", "watch"];

pub(crate) fn is_asked(info: &RequestInfo) -> bool {
    matches!(info.segments()[..], ["api"] | ["api", _] | ["apis"] | ["apis", _] | ["apis", _, _])
}

struct Served {
    resource_type: Arc<ResourceType>,
    verbs: &'static [&'static str],
    subresources: Vec<Subresource>,
    /// Another version of the type lists more of the fleet, so clients should not prefer this one.
    is_partial: bool,
}

impl Served {
    fn of_route(route: &Route) -> Option<Self> {
        let Path::Kind { api_version, resource, kind } = route.path else { return None };
        let (group, version) = split_api_version(api_version);
        let [group, version, resource, singular, kind] =
            [group, version, resource, &kind.to_lowercase(), kind].map(String::from);
        let resource_type =
            Arc::new(ResourceType { group, version, resource, singular, kind, ..ResourceType::default() });
        let served = Self { resource_type, verbs: route.listed_verbs, subresources: Vec::new(), is_partial: false };
        (!route.listed_verbs.is_empty()).then_some(served)
    }

    /// With the subresources that `scheme` gives its kind.
    fn registered(scheme: &Scheme, resource_type: &Arc<ResourceType>, verbs: &'static [&'static str]) -> Self {
        let subresources = scheme.kind(&resource_type.group_resource()).map_or(&[][..], |kind| kind.subresources());
        // A view can only be read, and `status` is only there to be written.
        let offered = subresources.iter().filter(|each| each.view.is_some() || verbs.contains(&"update"));
        let subresources = offered.copied().collect();
        Self { resource_type: Arc::clone(resource_type), verbs, subresources, is_partial: false }
    }

    /// The name, the group, version and kind, and the verbs of each.
    fn subresources(&self) -> impl Iterator<Item = (&str, [&str; 3], &[&str])> {
        let ResourceType { group, version, kind, .. } = &*self.resource_type;
        self.subresources.iter().map(move |each| match each.view {
            Some(view) => (each.name, [view.group, view.version, view.kind], &["get"][..]),
            None => (each.name, [group, version, kind].map(String::as_str), &["get", "patch", "update"][..]),
        })
    }
}

/// A group's versions, preferred first, with the resources of each.
type Versions<'a> = Vec<(&'a str, Vec<&'a Served>)>;

pub(crate) async fn fleet(fleet: &Arc<Fleet>, request: &Request, routes: &[Route]) -> Result<Reply, ApiError> {
    let synced =
        request.ask(fleet, ListTypes).await?.into_iter().map(|ServedType { resource_type, is_partial, is_relayed }| {
            let verbs: &[_] = if is_relayed { &["get", "list"] } else { &["get", "list", "watch"] };
            Served { is_partial, ..Served::registered(Scheme::standard(), &resource_type, verbs) }
        });
    let own = routes.iter().filter(|route| route.at == At::Fleet).filter_map(Served::of_route);
    serve(request, by_group(&Vec::from_iter(synced.chain(own))))
}

pub(crate) async fn root(control: &Control, request: &Request, routes: &[Route]) -> Result<Reply, ApiError> {
    let scheme = &control.settings.scheme;
    let versions = scheme.typed_kinds().flat_map(|kind| kind.versions());
    let stored = versions.map(|version| Served::registered(scheme, version.resource_type(), &CONTROL_VERBS));
    let all = routes.iter().filter(|route| route.at != At::Fleet).filter_map(Served::of_route).chain(stored);
    let all: Vec<_> = all.filter(|each| !request.is_proxied || is_aggregated(&each.resource_type.group)).collect();
    let mut groups = by_group(&all);
    // Without the core group's `v1`, kubectl does not know `kind: List`.
    groups.entry("").or_insert_with(|| vec![("v1", Vec::new())]);
    serve(request, groups)
}

fn serve(request: &Request, mut groups: BTreeMap<&str, Versions<'_>>) -> Result<Reply, ApiError> {
    let segments = request.info.segments();
    let accepted =
        reply::negotiate(&request.headers, Encoding::ALL, if segments.len() == 1 { &[AGGREGATED] } else { &[] })?;
    groups.retain(|group, _| group.is_empty() == segments.starts_with(&["api"]));
    if let Some(conversion) = &accepted.conversion {
        let items: Vec<_> = by_priority(&groups).map(|(group, versions)| aggregated_group(group, versions)).collect();
        let list = json!({"kind": AGGREGATED, "apiVersion": conversion.api_version(), "metadata": {}, "items": items});
        let reply = Reply::document(accepted.encoding, list.to_string());
        return Ok(reply.with_media_parameters(&conversion.media_parameters()));
    }
    let resources = |group: &str, version: &str| {
        let found = groups.get(group).and_then(|versions| versions.iter().find(|(each, _)| *each == version));
        found.map(|(_, resources)| plain_resources(resources)).ok_or_else(ApiError::no_such_path)
    };
    let document = match segments[..] {
        ["api"] => {
            let versions: Vec<_> = groups.values().flatten().map(|(version, _)| version).collect();
            json!({"kind": "APIVersions", "versions": versions, "serverAddressByClientCIDRs": []})
        }
        ["apis"] => {
            let groups: Vec<_> = by_priority(&groups).map(|(group, versions)| plain_group(group, versions)).collect();
            json!({"kind": "APIGroupList", "apiVersion": "v1", "groups": groups})
        }
        ["apis", group] => plain_group(group, groups.get(group).ok_or_else(ApiError::no_such_path)?),
        ["api", version] => resources("", version)?,
        ["apis", group, version] => resources(group, version)?,
        _ => return Err(ApiError::no_such_path()),
    };
    Ok(Reply::document(accepted.encoding, document.to_string()))
}

fn by_group(resources: &[Served]) -> BTreeMap<&str, Versions<'_>> {
    let mut groups: BTreeMap<&str, Versions<'_>> = BTreeMap::new();
    for served in resources {
        let ResourceType { group, version, .. } = &*served.resource_type;
        let versions = groups.entry(group).or_default();
        match versions.binary_search_by(|(each, _)| compare_versions(each, version)) {
            Ok(index) => versions[index].1.push(served),
            Err(index) => versions.insert(index, (version, vec![served])),
        }
    }
    for versions in groups.values_mut() {
        versions.sort_by_key(|(_, resources)| resources.iter().any(|each| each.is_partial));
    }
    groups
}

/// kubectl takes a bare resource name to mean the first group that has it.
fn by_priority<'a>(groups: &'a BTreeMap<&str, Versions<'_>>) -> impl Iterator<Item = (&'a &'a str, &'a Versions<'a>)> {
    // Their kinds are all in a present group too.
    const RETIRED: [&str; 2] = ["extensions", resource_descriptor::FORMER_GROUP];
    let mut ordered: Vec<_> = groups.iter().collect();
    ordered.sort_by_cached_key(|(group, versions)| {
        let resources = versions.iter().flat_map(|(_, resources)| resources);
        let priority = resources.map(|each| each.resource_type.group_priority).max();
        let place = |list: &[&str]| list.iter().position(|each| each == *group);
        (place(&RETIRED), !is_builtin_group(group), place(&KUBERNETES_ORDER).unwrap_or(usize::MAX), Reverse(priority))
    });
    ordered.into_iter()
}

fn plain_group(group: &str, versions: &Versions<'_>) -> Value {
    let versions: Vec<_> = versions
        .iter()
        .map(|(version, _)| json!({"groupVersion": format!("{group}/{version}"), "version": version}))
        .collect();
    json!({"kind": "APIGroup", "apiVersion": "v1", "name": group, "preferredVersion": versions.first(), "versions": versions})
}

fn plain_resources(resources: &[&Served]) -> Value {
    let describe = |Served { resource_type: each, verbs, .. }: &&Served| {
        json!({
            "name": each.resource,
            "singularName": each.singular,
            "namespaced": each.namespaced,
            "kind": each.kind,
            "verbs": verbs,
            "shortNames": each.short_names,
            "categories": each.categories,
        })
    };
    let with_subresources = |served: &&Served| {
        let ResourceType { resource, namespaced, .. } = &*served.resource_type;
        let subresource = |(name, [group, version, kind], verbs): (&str, [&str; 3], &[&str])| {
            json!({
                "name": format!("{resource}/{name}"),
                "singularName": "",
                "namespaced": namespaced,
                "group": group,
                "version": version,
                "kind": kind,
                "verbs": verbs,
            })
        };
        std::iter::once(describe(served)).chain(served.subresources().map(subresource)).collect::<Vec<_>>()
    };
    json!({
        "kind": "APIResourceList",
        "apiVersion": "v1",
        "groupVersion": resources.first().map_or("v1".into(), |served| served.resource_type.api_version()),
        "resources": resources.iter().flat_map(with_subresources).collect::<Value>(),
    })
}

fn aggregated_group(group: &str, versions: &Versions<'_>) -> Value {
    let subresource = |(name, [group, version, kind], verbs): (&str, [&str; 3], &[&str])| {
        let kind = json!({"group": group, "version": version, "kind": kind});
        json!({"subresource": name, "responseKind": kind, "verbs": verbs})
    };
    let describe = |served @ Served { resource_type: each, verbs, .. }: &&Served| {
        let mut described = json!({
            "subresources": served.subresources().map(subresource).collect::<Value>(),
            "resource": each.resource,
            "responseKind": {"group": each.group, "version": each.version, "kind": each.kind},
            "scope": if each.namespaced { "Namespaced" } else { "Cluster" },
            "singularResource": each.singular,
            "verbs": verbs,
            "shortNames": each.short_names,
            "categories": each.categories,
        });
        // Ours alone. Kubernetes does not say which types only repeat those of another group.
        if each.is_in_second_group() {
            described["primaryGroup"] = each.group_resource().group().into();
        }
        described
    };
    let version = |(version, resources): &(&str, Vec<&Served>)| json!({"version": version, "resources": resources.iter().map(describe).collect::<Value>(), "freshness": "Current"});
    json!({"metadata": {"name": group}, "versions": versions.iter().map(version).collect::<Value>()})
}
