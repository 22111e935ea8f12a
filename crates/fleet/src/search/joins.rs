//! Reads what a request's joined fields need of other objects, with its scope and at its time.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use portolan_api::ApiError;
use portolan_auth::ReadVerb;
use portolan_model::{Condition, FieldPath, GroupResource, Revision};
use portolan_query::{
    CountResult, Field, FieldRequirement, Filter, Grouping, Internal, Join, Joined, Lookup, NameSet, Query, Search,
    SearchError, Target, split_link,
};

use super::{completeness, targets};
use crate::Context;

const MOST_JOINS: usize = 32;
/// These are followed even if they have no Pods.
const WORKLOAD_KINDS: [&str; 7] =
    ["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "CronJob", "ReplicationController"];

pub(crate) type Lookups = HashMap<Join, Arc<Lookup>>;

/// For the fields that the request's parameters name. It comes before they are parsed, as parsing does not wait.
pub(crate) async fn prepare(context: &Context<'_>) -> Result<(), ApiError> {
    read_all(context, Join::named_in(context.parameters).collect()).await
}

/// For the fields of a filter that comes from elsewhere, as a Collection's does.
pub(crate) async fn prepare_for(context: &Context<'_>, filter: &Filter) -> Result<(), ApiError> {
    read_all(context, selected(filter).map(|(_, field)| field.join.clone()).collect()).await
}

async fn read_all(context: &Context<'_>, mut joins: HashSet<Join>) -> Result<(), ApiError> {
    joins.retain(|join| !context.lookups.lock().contains_key(join));
    if joins.len() + context.lookups.lock().len() > MOST_JOINS {
        return Err(ApiError::bad_request(format!("a search may name {MOST_JOINS} labels of namespaces and nodes")));
    }
    for join in joins {
        let lookup = read(context, &*context.search, &join, &named_clusters(context)?).await?;
        context.lookups.lock().insert(join, Arc::new(lookup));
    }
    Ok(())
}

/// For a question about two times: what the request's own time does not know is looked up at the `other`.
pub(crate) async fn also_from(context: &Context<'_>, other: &dyn Search) -> Result<(), ApiError> {
    let known = context.lookups.lock().clone();
    for (join, preferred) in known {
        let mut lookup = match read(context, other, &join, &named_clusters(context)?).await {
            Err(SearchError::TooEarly(_)) => continue,
            lookup => lookup?,
        };
        lookup.preferred = Some(preferred);
        context.lookups.lock().insert(join, Arc::new(lookup));
    }
    Ok(())
}

/// The field `workload`, for objects in `clusters`. Its [values](Field::values) are an object's top owner.
pub(crate) async fn workload(context: &Context<'_>, clusters: &NameSet) -> Result<Field, ApiError> {
    let known = context.lookups.lock().get(&Join::Workload).cloned();
    let lookup = match known {
        Some(lookup) => lookup,
        None => Arc::new(read(context, &*context.search, &Join::Workload, clusters).await?),
    };
    Ok(Field::Joined(Joined { join: Join::Workload, lookup: Some(lookup) }))
}

/// Gives each joined field its lookup, and warns of the clusters whose labels that lacks.
pub(crate) fn attach<'f>(
    context: &Context<'_>,
    clusters: &NameSet,
    fields: impl Iterator<Item = &'f mut Field>,
) -> Result<(), ApiError> {
    let mut labelled = BTreeSet::new();
    for field in fields {
        let Field::Joined(Joined { join, lookup }) = field else { continue };
        let unread = || ApiError::bad_request(format!("{join} works only in a request's own parameters"));
        *lookup = Some(context.lookups.lock().get(join).cloned().ok_or_else(unread)?);
        labelled.extend(label_of(join).map(|(resource, _)| resource));
    }
    for resource in labelled {
        completeness::warn_of_unread(context, clusters, &resource, "their labels count as missing");
    }
    Ok(())
}

/// For `joins` that a watch would go on reading as they were at its start.
pub(crate) fn refuse_in_watch<'j>(mut joins: impl Iterator<Item = &'j Join>, way_out: &str) -> Result<(), ApiError> {
    joins.next().map_or(Ok(()), |join| {
        Err(ApiError::bad_request(format!(
            "{join} cannot be watched here, since it changes with other objects, and no event would tell of that; {way_out}"
        )))
    })
}

/// The filter's requirements on joined fields.
pub(crate) fn selected(filter: &Filter) -> impl Iterator<Item = (&FieldRequirement, &Joined)> {
    filter
        .fields
        .iter()
        .filter_map(|each| if let Field::Joined(field) = &each.field { Some((each, field)) } else { None })
}

/// The revision up to which all of the filter's lookups are known to be current, if it has any.
pub(crate) fn read_at(filter: &Filter) -> Option<Revision> {
    selected(filter).filter_map(|(_, field)| Some(field.lookup.as_ref()?.read_at)).min()
}

/// No others can be searched.
fn named_clusters(context: &Context<'_>) -> Result<NameSet, ApiError> {
    Ok(match (context.cluster, context.parameters.peek("clusters")) {
        (Some(cluster), _) => NameSet::only([cluster]),
        (None, "") => NameSet::default(),
        (None, list) => NameSet::parse("clusters", list)?,
    })
}

pub(crate) fn label_of(join: &Join) -> Option<(GroupResource, &str)> {
    match join {
        Join::NamespaceLabel(key) => Some((GroupResource::new("", "namespaces"), key)),
        Join::NodeLabel(key) => Some((GroupResource::new("", "nodes"), key)),
        Join::Workload => None,
    }
}

async fn read(
    context: &Context<'_>,
    search: &dyn Search,
    join: &Join,
    clusters: &NameSet,
) -> Result<Lookup, SearchError> {
    let (reader, mut lookup) =
        (Reader { context, search, clusters }, Lookup::new(search.revision(), &context.allowance));
    let Some((resource, key)) = label_of(join) else { return reader.links().await };
    let label = Field::Path(FieldPath::below(["metadata", "labels", key].into_iter(), None));
    let found =
        reader.values(vec![Target { resource, api_version: None }], &[Field::Cluster, Field::Name], label).await?;
    for group in &found.groups {
        if let [Some(cluster), Some(name), Some(value)] = &group.keys[..] {
            lookup.insert(cluster, "", name, value)?;
        }
    }
    Ok(lookup)
}

struct Reader<'a> {
    context: &'a Context<'a>,
    search: &'a dyn Search,
    clusters: &'a NameSet,
}

impl Reader<'_> {
    /// Each distinct value of `field`, after those of `places`. A count asks the engine's columns, and no bodies.
    async fn values(&self, targets: Vec<Target>, places: &[Field], field: Field) -> Result<CountResult, SearchError> {
        let fields = vec![FieldRequirement::on(field.clone(), Condition::exists())];
        let filter = Filter { clusters: self.clusters.clone(), fields, ..Filter::default() };
        let query = Query { targets, filter, allowance: self.context.allowance.clone(), ..Query::default() };
        let grouping = Grouping::default().and_by(places.iter().cloned().chain([field]));
        // Also for a get, as these are not asked for by name.
        self.search.count(self.context.caller.rights.scope(ReadVerb::List), query.into(), grouping.into()).await
    }

    /// Those of the kinds that control Pods, of the kinds that control these, and so on.
    async fn links(&self) -> Result<Lookup, SearchError> {
        let (pods, catalog, read_at) = (GroupResource::new("", "pods"), self.search.catalog(), self.search.revision());
        let kind = FieldPath::parse("metadata.ownerReferences[?(@.controller==true)].kind");
        let kind = Field::Path(kind.map_err(|error| SearchError::Failed(error.to_string()))?);
        let of_pods = self.values(vec![Target { resource: pods.clone(), api_version: None }], &[], kind).await?;
        let of_pods = of_pods.groups.into_iter().flat_map(|group| group.keys).flatten().map(String::from);
        let mut kinds = BTreeSet::from_iter(of_pods.chain(WORKLOAD_KINDS.map(String::from)));
        let (mut done, mut lookup) = (BTreeSet::from([pods]), Lookup::new(read_at, &self.context.allowance));
        loop {
            let types = catalog.types(None).into_iter().filter(|each| kinds.contains(&each.kind));
            let next = BTreeSet::from_iter(types.map(|each| each.group_resource()).filter(|it| !done.contains(it)));
            if next.is_empty() {
                return Ok(lookup);
            }
            let targets = targets::matching(self.search, |resource| next.contains(resource));
            let found =
                self.values(targets, &[Field::Cluster, Field::Namespace], Field::Internal(Internal::Link)).await?;
            for group in &found.groups {
                if let [Some(cluster), Some(namespace), Some(link)] = &group.keys[..]
                    && let Some((own, above, kind)) = split_link(link)
                {
                    lookup.insert(cluster, namespace, own, above)?;
                    kinds.insert(kind.to_owned());
                }
            }
            done.extend(next);
        }
    }
}
