//! `resourcegraphs` and `resourcequeries`, in the shapes that AppsCode published.
//!
//! Those know nothing of clusters, so one is chosen as for any search: by the path, by a parameter, or as the only
//! one that has the object.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use http::StatusCode;
use portolan_graph::{ObjectRef, Related};
use portolan_model::{GroupResource, ResourceType};
use portolan_query::{LabelRequirement, NameSet, PathScope, SearchOptions, Target};
use portolan_scheme::kinds::resource_descriptor::{GROUP, VERSION};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::source::{self, Source};
use super::{Sight, query};
use crate::Api;
use crate::control::Document;
use crate::error::ApiError;
use crate::fleet::searching;
use crate::reply::{Reply, with_member};
use crate::request::Call;

/// What one connection takes as a tree of JSON values, and then as text.
const CONNECTION_BYTES: usize = 3 << 10;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Published {
    ResourceGraph,
    ResourceQuery,
}

/// A type, for which the kind or the plural name is enough.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TypeName {
    group: String,
    version: String,
    name: String,
    kind: String,
}

#[derive(Deserialize)]
struct GraphRequest {
    source: GraphSource,
}

#[derive(Deserialize)]
struct GraphSource {
    resource: TypeName,
    #[serde(rename = "ref")]
    object: ObjectName,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ObjectName {
    pub(super) namespace: String,
    pub(super) name: String,
}

/// The reply is the request with a `response`. Nothing is stored.
pub(crate) async fn published(
    api: &Api,
    call: &Call,
    cluster: Option<&str>,
    asked: Published,
) -> Result<Reply, ApiError> {
    let kind = format!("{asked:?}");
    let body = Document::question(call, &kind)?;
    let encoding = call.encoding()?;
    let request = &body["request"];
    let response = match asked {
        Published::ResourceGraph => graph(api, call, cluster, parse(request)?).await?,
        Published::ResourceQuery => query::answer(api, call, cluster, parse(request)?).await?,
    };
    let head = json!({"kind": kind, "apiVersion": format!("{GROUP}/{VERSION}"), "request": request});
    Ok(Reply::document(encoding, with_member(&head, "response", &response)).with_code(StatusCode::CREATED))
}

fn parse<T: DeserializeOwned>(request: &Value) -> Result<T, ApiError> {
    if !request.is_object() {
        return Err(ApiError::bad_request("the body needs a request, with a source in it"));
    }
    serde_path_to_error::deserialize(request).map_err(|error| ApiError::bad_request(format!("request: {error}")))
}

impl TypeName {
    /// In the version that it names, or else in the preferred one.
    fn find(&self, call: &Call, cluster: Option<&str>) -> Option<Arc<ResourceType>> {
        let Self { group, version, name, kind } = self;
        let fits = |each: &&Arc<ResourceType>| {
            let is_called = if name.is_empty() { each.kind.eq_ignore_ascii_case(kind) } else { each.resource == *name };
            is_called && each.group == *group && (version.is_empty() || each.version == *version)
        };
        call.search.catalog().types(cluster).into_iter().find(fits).cloned()
    }

    pub(super) fn require(&self, call: &Call, cluster: Option<&str>) -> Result<Arc<ResourceType>, ApiError> {
        let Self { group, version, name, kind } = self;
        let called = if name.is_empty() { kind } else { name };
        if called.is_empty() {
            return Err(ApiError::bad_request("request: a type needs its kind or its plural name"));
        }
        let version = if version.is_empty() { String::new() } else { format!(" and the version {version:?}") };
        let unknown =
            || ApiError::not_found(format!("no synced type is called {called:?} in the group {group:?}{version}"));
        self.find(call, cluster).ok_or_else(unknown)
    }
}

/// A search for the sources of a request. An empty namespace or name allows any.
pub(super) fn search(
    api: &Api,
    call: &Call,
    cluster: Option<&str>,
    target: Target,
    ObjectName { namespace, name }: &ObjectName,
    labels: Vec<LabelRequirement>,
) -> Result<SearchOptions, ApiError> {
    let path = PathScope { cluster, namespace: Some(namespace.as_str()).filter(|namespace| !namespace.is_empty()) };
    searching::narrowed_options(api, call, path, vec![target], |filter| {
        filter.labels.extend(labels);
        if !name.is_empty() {
            filter.names = NameSet::only([name]);
        }
    })
}

pub(super) async fn find_source(
    api: &Api,
    call: &Call,
    cluster: Option<&str>,
    resource: GroupResource,
    object: &ObjectName,
) -> Result<Source, ApiError> {
    let options = search(api, call, cluster, Target { resource, api_version: None }, object, Vec::new())?;
    let source = Source::of(&source::find_one(call, options).await?);
    source.warn_of_gaps(api, call);
    Ok(source)
}

async fn graph(api: &Api, call: &Call, cluster: Option<&str>, request: GraphRequest) -> Result<String, ApiError> {
    let resource = request.source.resource.require(call, cluster)?.group_resource();
    let source = find_source(api, call, cluster, resource, &request.source.object).await?;
    let cluster = source.cluster.clone();
    let answer = move |sight: Sight<'_>| {
        let related = sight.view.resource_graph(&source.resource, &source.key).ok_or_else(|| source.not_found())?;
        sight.tab.add(related.edges.len() * CONNECTION_BYTES);
        sight.tab.check()?;
        Ok::<_, ApiError>((graph_response(&related).to_string(), related.is_cut))
    };
    let (response, is_cut) = super::ask(api, call, &cluster, answer).await??;
    is_cut.then(|| super::warn_of_cut(api, call));
    Ok(response)
}

/// Its connections have no direction, so two objects that name each other have one.
fn graph_response<'a>(related: &Related<'a>) -> Value {
    let mut types: Vec<_> = related.nodes.iter().map(|node| node.object.resource_type).collect();
    types.sort_by_key(|each| (&each.group, &each.kind));
    types.dedup();
    let end = |index: usize| {
        let ObjectRef::<'a> { resource_type, namespace, name } = related.nodes[index].object;
        (types.iter().position(|each| std::ptr::eq(*each, resource_type)), namespace, name)
    };
    let mut connections = BTreeMap::<_, BTreeSet<&str>>::new();
    for edge in &related.edges {
        let mut ends = [end(edge.source), end(edge.target)];
        ends.sort_unstable();
        connections.entry(ends).or_default().extend(&edge.labels);
    }
    let resources = types.iter().map(|each| {
        let scope = if each.namespaced { "Namespaced" } else { "Cluster" };
        json!({"group": each.group, "version": each.version, "name": each.resource, "kind": each.kind, "scope": scope})
    });
    let connections = connections.into_iter().map(|(ends, labels)| {
        let [source, target] =
            ends.map(|(id, namespace, name)| json!({"resourceID": id, "namespace": namespace, "name": name}));
        json!({"source": source, "target": target, "labels": labels})
    });
    json!({"resources": resources.collect::<Value>(), "connections": connections.collect::<Value>()})
}
