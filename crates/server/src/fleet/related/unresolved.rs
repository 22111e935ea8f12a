//! `unresolvedreferences`: the references that point at nothing, from the objects that a search finds.

use std::collections::{BTreeSet, HashSet};
use std::num::NonZeroUsize;
use std::sync::Arc;

use futures_util::TryStreamExt;
use portolan_graph::ObjectRef;
use portolan_model::{ClusterName, GroupResource, ObjectKey};
use portolan_query::{Field, Filter, Grouping, NameSet, Page, PathScope, Query, Reservation, Start};
use serde_json::json;

use super::Sight;
use super::answer::{Identity, Reference, STATES, to_json};
use super::source::{self, Source};
use crate::Api;
use crate::error::ApiError;
use crate::fleet::{searching, targets};
use crate::reply::{ListMeta, Reply, with_member};
use crate::request::Call;
use crate::route::QUERY_API_VERSION;

/// The references in one state.
#[derive(Default)]
struct Shelf {
    count: usize,
    room: usize,
    /// As JSON.
    kept: Vec<String>,
}

pub(crate) async fn unresolved_references(api: &Api, call: &Call) -> Result<Reply, ApiError> {
    let encoding = call.plain_read("unresolved references")?;
    let is_wanted = states(call)?;
    let targets = targets::requested_or_all(call)?;
    let mut query = searching::options(api, call, PathScope::default(), targets)?.query;
    let Page { start, limit, .. } = std::mem::take(&mut query.page);
    if !query.order.keys().is_empty() || !matches!(start, Start::Offset(0)) {
        return Err(ApiError::bad_request(
            "references come gravest first, in one page; leave out orderby and continue",
        ));
    }
    let most = api.limits.max_related_objects;
    let limit = limit.map_or(most, NonZeroUsize::get).min(most);
    source::warn_of_gaps(api, call, &query.filter.clusters);

    // This leaves out the clusters that have nothing to look at, whose graphs need not be built.
    let by_cluster = Grouping { by: vec![(String::new(), Field::Cluster)], measures: Vec::new() };
    let counts = call.search.count(&call.scope, Arc::new(query.clone()), Arc::new(by_cluster)).await?;
    let mut shelves = is_wanted.map(|is_wanted| Shelf { room: if is_wanted { limit } else { 0 }, ..Shelf::default() });
    let mut reservation = call.allowance.empty();
    for cluster in counts.groups.iter().filter_map(|group| ClusterName::new(group.keys.first()?.as_ref()?).ok()) {
        let (sources, name) = (Sources::of(call, &query, &cluster).await?, cluster.clone());
        shelves = super::ask(api, call, &cluster, move |sight| gather(shelves, &name, &sources, &sight)).await??;
        // With their copies in the answer.
        reservation.resize(3 * shelves.iter().flat_map(|shelf| &shelf.kept).map(String::len).sum::<usize>())?;
    }

    let total: usize = shelves.iter().filter(|shelf| shelf.room > 0).map(|shelf| shelf.count).sum();
    let items: Vec<_> = shelves.iter().flat_map(|shelf| &shelf.kept).take(limit).map(String::as_str).collect();
    let remaining = (total > items.len()).then(|| (total - items.len()) as i64);
    (remaining.is_some() && limit == most).then(|| super::warn_of_cut(api, call));
    let [broken, optional, not_synced] = shelves.each_ref().map(|shelf| shelf.count);
    let head = json!({
        "kind": "UnresolvedReferenceList",
        "apiVersion": QUERY_API_VERSION,
        "metadata": ListMeta { revision: Some(counts.revision), continue_token: None, remaining }.to_json(),
        "counts": {"broken": broken, "optional": optional, "notSynced": not_synced},
    });
    Ok(Reply::document(encoding, with_member(&head, "items", &format!("[{}]", items.join(",")))))
}

/// Whether each of [`STATES`] is asked for.
fn states(call: &Call) -> Result<[bool; 3], ApiError> {
    let Some(list) = call.parameters.get("states") else { return Ok([true; 3]) };
    if let Some(unknown) = list.split(',').find(|state| !STATES.contains(state)) {
        return Err(ApiError::bad_request(format!("states: {unknown:?} is not one of {}", STATES.join(", "))));
    }
    Ok(STATES.map(|state| list.split(',').any(|each| each == state)))
}

fn gather(
    mut shelves: [Shelf; 3],
    cluster: &str,
    sources: &Sources,
    sight: &Sight<'_>,
) -> Result<[Shelf; 3], ApiError> {
    for reference in sight.view.unresolved(|object| sources.contains(object)) {
        let state = sight.state(&reference);
        let shelf = &mut shelves[state as usize];
        shelf.count += 1;
        if shelf.kept.len() < shelf.room {
            let source = Identity::of(reference.source).in_cluster(cluster);
            shelf.kept.push(to_json(&Reference::new(source, &reference, state), sight.tab)?);
        }
    }
    Ok(shelves)
}

/// The objects of one cluster that a search finds.
enum Sources {
    /// The search needs nothing that the graph lacks, so no object has to be read.
    Named(BTreeSet<GroupResource>, Box<Filter>),
    Found {
        keys: HashSet<(GroupResource, ObjectKey)>,
        _reservation: Reservation,
    },
}

impl Sources {
    async fn of(call: &Call, query: &Query, cluster: &ClusterName) -> Result<Self, ApiError> {
        let Filter { labels, fields, words, owner, since, before, .. } = &query.filter;
        let is_by_name = labels.is_empty()
            && fields.is_empty()
            && words.is_empty()
            && owner.is_none()
            && since.or(*before).is_none();
        if is_by_name {
            let resources = query.targets.iter().map(|target| target.resource.clone()).collect();
            return Ok(Self::Named(resources, Box::new(query.filter.clone())));
        }
        let mut query = query.clone();
        query.filter.clusters = NameSet::only([&**cluster]);
        let mut objects = call.search.list(&call.scope, Arc::new(query)).await?.objects;
        let (mut keys, mut reservation) = (HashSet::new(), call.allowance.empty());
        while let Some(found) = objects.try_next().await? {
            let Source { resource, key, .. } = Source::of(&found);
            reservation.grow(2 * size_of::<(GroupResource, ObjectKey)>() + key.name.len())?;
            keys.insert((resource, key));
            tokio::task::consume_budget().await;
        }
        Ok(Self::Found { keys, _reservation: reservation })
    }

    fn contains(&self, ObjectRef { resource_type, namespace, name }: ObjectRef<'_>) -> bool {
        let resource = resource_type.group_resource();
        match self {
            Self::Named(resources, filter) => {
                filter.namespaces.contains(namespace) && filter.matches_name(name) && resources.contains(&resource)
            }
            Self::Found { keys, .. } => {
                keys.contains(&(resource, ObjectKey { namespace: namespace.into(), name: name.into() }))
            }
        }
    }
}
