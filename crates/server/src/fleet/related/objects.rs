//! `relatedobjects`: one object's neighbourhood, its impact, or its relatives of one type.

use std::collections::HashMap;

use portolan_graph::{ObjectRef, Related};
use portolan_model::GroupResource;
use portolan_scheme::kinds::resource_descriptor::{Dependent, Role};
use serde::Serialize;
use serde_json::{Map, Value};

use super::answer::{Identity, Reference, to_json};
use super::source::{self, Source};
use super::{Sight, absent};
use crate::Api;
use crate::error::ApiError;
use crate::reply::{ListMeta, Reply};
use crate::request::Call;
use crate::route::QUERY_API_VERSION;

const USUAL_DEPTH: u64 = 2;

enum Question {
    Neighbourhood { depth: usize, through_shared: bool },
    Path(GroupResource),
    Impact,
}

pub(crate) async fn related_objects(api: &Api, call: &Call) -> Result<Reply, ApiError> {
    let encoding = call.plain_read("related objects")?;
    let question = Question::of(call)?;
    let source = match question {
        Question::Impact => absent::requested_or_absent(api, call).await?,
        _ => Source::of(&source::requested(api, call).await?),
    };
    source.warn_of_gaps(api, call);
    if matches!(question, Question::Impact) {
        crate::fleet::unsynced::warn_of_no_workloads(call, &source.cluster);
    }
    if let Question::Path(to) = &question
        && call.search.catalog().types(Some(&source.cluster)).iter().all(|each| each.group_resource() != *to)
    {
        call.warnings.add(format!("cluster {}: {to} are not synced", source.cluster));
    }

    let cluster = source.cluster.clone();
    let answer = move |sight: Sight<'_>| {
        let Source { resource, key, .. } = &source;
        let (relation, related) = match &question {
            Question::Neighbourhood { depth, through_shared } => {
                ("Neighbourhood", sight.view.neighbourhood(resource, key, *depth, *through_shared))
            }
            Question::Path(to) => ("Path", sight.view.along_path(resource, key, to)),
            Question::Impact => ("Impact", sight.view.impact(resource, key)),
        };
        let related = related.ok_or_else(|| source.not_found())?;
        to_json(&Document::new(&source.cluster, relation, &related, &sight), sight.tab)
            .map(|json| (json, related.is_cut))
    };
    let (document, is_cut) = super::ask(api, call, &cluster, answer).await??;
    is_cut.then(|| super::warn_of_cut(api, call));
    Ok(Reply::document(encoding, document))
}

impl Question {
    fn of(call: &Call) -> Result<Self, ApiError> {
        let (depth, through_shared) = (call.number("depth")?, call.flag("throughShared"));
        match (call.parameters.get("to"), call.flag("impact"), depth.is_some() || through_shared) {
            (None, false, _) => {
                let depth = usize::try_from(depth.unwrap_or(USUAL_DEPTH)).unwrap_or(usize::MAX);
                Ok(Self::Neighbourhood { depth, through_shared })
            }
            (None, true, false) => Ok(Self::Impact),
            (Some(to), false, false) => match to.split('/').collect::<Vec<_>>()[..] {
                [group, resource] => Ok(Self::Path(GroupResource::new(group, resource))),
                _ => Err(ApiError::bad_request(format!(
                    "to: {to:?} is not GROUP/RESOURCE, such as apps/deployments or /pods"
                ))),
            },
            _ => Err(ApiError::bad_request("give only one of to, impact, and depth with throughShared")),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    kind: &'static str,
    api_version: &'static str,
    metadata: Map<String, Value>,
    cluster: &'a str,
    relation: &'static str,
    cut: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    absent: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<Vec<Identity<'a>>>,
    nodes: Vec<Node<'a>>,
    edges: Vec<Edge<'a>>,
    unresolved: Vec<Reference<'a, usize>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    possible_users: Vec<PossibleUser<'a>>,
}

#[derive(Serialize)]
struct PossibleUser<'a> {
    #[serde(flatten)]
    object: Identity<'a>,
    fields: &'a [&'a str],
    roles: Vec<Identity<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Node<'a> {
    #[serde(flatten)]
    object: Identity<'a>,
    depth: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    parent: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<Role>,
    #[serde(skip_serializing_if = "is_default")]
    result: bool,
    #[serde(skip_serializing_if = "is_default")]
    left_out: usize,
    #[serde(skip_serializing_if = "is_default")]
    shared_with: usize,
}

#[derive(Serialize)]
struct Edge<'a> {
    source: usize,
    target: usize,
    fields: &'a [&'a str],
    labels: &'a [&'a str],
    dependent: Dependent,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl<'a> Document<'a> {
    fn new(cluster: &'a str, relation: &'static str, related: &'a Related<'a>, sight: &Sight<'_>) -> Self {
        let nodes = related.nodes.iter().map(|node| Node {
            object: Identity::of(node.object),
            depth: node.depth,
            parent: node.parent,
            role: node.role,
            result: node.is_answer,
            left_out: node.left_out,
            shared_with: node.shared_with,
        });
        let edges = related.edges.iter().map(|edge| Edge {
            source: edge.source,
            target: edge.target,
            fields: &edge.fields,
            labels: &edge.labels,
            dependent: edge.dependent,
        });
        let key = |object: ObjectRef<'a>| (std::ptr::from_ref(object.resource_type), object.namespace, object.name);
        let indexes: HashMap<_, _> = related.nodes.iter().map(|node| key(node.object)).zip(0..).collect();
        let unresolved = related
            .unresolved
            .iter()
            .filter_map(|each| Some(Reference::new(*indexes.get(&key(each.source))?, each, sight.state(each))));
        let path = related.path.as_ref().map(|path| {
            path.steps.iter().map(|step| step.source).chain([path.target]).map(Identity::of_type).collect()
        });
        let possible_users = related.possible_users.iter().map(|user| PossibleUser {
            object: Identity::of(user.object),
            fields: &user.fields,
            roles: user.roles.iter().copied().map(Identity::of).collect(),
        });
        Self {
            kind: "RelatedObjects",
            api_version: QUERY_API_VERSION,
            metadata: ListMeta { revision: Some(sight.revision), ..ListMeta::default() }.to_json(),
            cluster,
            relation,
            cut: related.is_cut,
            absent: related.is_absent.then(|| absent::state(related.nodes[0].object, sight)),
            path,
            nodes: nodes.collect(),
            edges: edges.collect(),
            unresolved: unresolved.collect(),
            possible_users: possible_users.collect(),
        }
    }
}
