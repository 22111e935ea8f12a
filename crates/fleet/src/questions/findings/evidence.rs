//! Reads each cluster's evidence.
//!
//! Each observer is a field of the search, so the index keeps which objects have anything to say, as changes come.
//! Only those are read here. The past and the caller's scope then need nothing of their own.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::mem::take;
use std::pin::pin;
use std::sync::Arc;

use futures_util::stream::BoxStream;
use futures_util::{Stream, TryStreamExt};
use portolan_api::ApiError;
use portolan_checks::{Backend, CodedCheck, Evidence, ObjectId, Observation, Observed, Observer, is_over, minor_of};
use portolan_flowcontrol::on_own_thread;
use portolan_model::{ClusterName, FieldPath, GroupResource, Json, ObjectKey, Partition, Revision};
use portolan_query::{Field, FieldRequirement, Filter, Found, Grouping, KeySet, NameSet, Query, SearchError, Target};

use super::{Options, clusters, unjudged};
use crate::questions::related::surroundings::{self, Surroundings};
use crate::search::targets;
use crate::{Context, cores};

/// With its texts, and the chain of its controllers.
const OBSERVATION_BYTES: usize = 1 << 10;
const SERVICE_LABEL: &str = "kubernetes.io/service-name";

type Sighting = (ClusterName, Revision, ObjectId, Observation);
type ByCluster = BTreeMap<ClusterName, Evidence>;

/// All but what needs a graph.
pub(super) async fn gather(context: &Context<'_>, options: &Options) -> Result<ByCluster, ApiError> {
    let mut all = clusters::blank_evidence(context, options).await?;
    let in_clusters = Filter { clusters: options.query.filter.clusters.clone(), ..Filter::default() };
    // A log that does not reach back so far has nothing that is known to have been still.
    let point = context.fleet.store.point_at(context.time() - Evidence::PATIENCE).await;
    let still_since = point.map_or(Revision(0), |point| point.revision);
    let snapshots = clusters::snapshots(context);
    for observer in &options.checks.observers {
        let mut batches = pin!(observations(context, observer, &in_clusters).await?);
        while let Some(batch) = batches.try_next().await? {
            for (cluster, revision, object, observation) in batch {
                context.hold(OBSERVATION_BYTES)?;
                let is_still = revision <= still_since || snapshots.contains(&cluster);
                if let Some(evidence) = all.get_mut(&cluster) {
                    evidence.observed.push(Observed { object, is_still, observation });
                }
            }
        }
    }
    // Engines give objects in an order of their own.
    all.values_mut().for_each(|evidence| evidence.observed.sort_by(|left, right| left.object.cmp(&right.object)));
    add_backends(context, &in_clusters, &mut all).await?;
    if options.checks.has(CodedCheck::VersionSkew.name()) {
        add_kubelets(context, &in_clusters, &mut all).await?;
    }
    if options.checks.has_coded() && context.past.is_none() {
        let names = Vec::from_iter(all.keys().cloned());
        context.fleet.graphs.prepare(&context.fleet.descriptors.get(), &names).await;
    }
    Ok(all)
}

/// What the objects that have anything to say do say, read on all cores.
async fn observations(
    context: &Context<'_>,
    observer: &Observer,
    in_clusters: &Filter,
) -> Result<impl Stream<Item = Result<Vec<Sighting>, ApiError>> + use<>, ApiError> {
    const BATCH: usize = 64;
    let (observer, allowance) = (observer.clone(), context.allowance.clone());
    let fields = vec![FieldRequirement::passing(observer.predicate(), allowance.clone())];
    let targets = targets::matching(&*context.search, |resource| observer.reads(resource));
    let batches = list(context, targets, Filter { fields, ..in_clusters.clone() }).await?.try_chunks(BATCH);
    let observe = move |batch: Vec<Found>| {
        let (observer, held) = (observer.clone(), allowance.reserve(batch.iter().map(|each| each.body.len()).sum()));
        let work = move || {
            let (_held, mut all) = (held?, Vec::new());
            for Found { partition, revision, body } in &batch {
                let object = ObjectId::of(&partition.resource, Json::new(body));
                let sighting = |observation| (partition.cluster.clone(), *revision, object.clone(), observation);
                all.extend(observer.observe(partition, Json::new(body)).into_iter().map(sighting));
            }
            Ok(all)
        };
        on_own_thread(async move { work() })
    };
    Ok(batches.map_err(|failure| ApiError::from(failure.1)).map_ok(observe).try_buffered(cores()))
}

pub(super) async fn with_graph(
    context: &Context<'_>,
    options: &Options,
    cluster: ClusterName,
    mut evidence: Evidence,
) -> Result<(ClusterName, Evidence, Surroundings), ApiError> {
    let objects = BTreeSet::from_iter(evidence.observed.iter().map(|each| each.object.clone()));
    let mut surroundings = surroundings::read(context, &cluster, objects, &options.checks).await?;
    let Surroundings { broken, overlaps, controllers, .. } = &mut surroundings;
    (evidence.broken, evidence.overlaps, evidence.controllers) = (take(broken), take(overlaps), take(controllers));
    context.hold((evidence.broken.len() + evidence.overlaps.len()) * OBSERVATION_BYTES)?;

    let sources = evidence.broken.iter().map(|each| &each.source).chain(evidence.overlaps.iter().map(|each| &each.pod));
    let sources = Vec::from_iter(sources.map(|each| (&cluster, each)));
    let mut over = HashSet::new();
    for_each_of(context, sources.into_iter(), Filter::default(), |found| {
        let (resource, json) = (&found.partition.resource, Json::new(&found.body));
        over.extend(is_over(resource, json).then(|| ObjectId::of(resource, json)));
        Ok(())
    })
    .await?;
    evidence.broken.retain(|each| !over.contains(&each.source));
    evidence.overlaps.retain(|each| !over.contains(&each.pod));
    Ok((cluster, evidence, surroundings))
}

async fn list(
    context: &Context<'_>,
    targets: Vec<Target>,
    filter: Filter,
) -> Result<BoxStream<'static, Result<Found, SearchError>>, ApiError> {
    let query = Query { targets, filter, allowance: context.allowance.clone(), ..Query::default() };
    Ok(context.search.list(&context.scope, Arc::new(query)).await?.objects)
}

async fn for_each(
    context: &Context<'_>,
    targets: Vec<Target>,
    filter: Filter,
    mut take: impl FnMut(Found) -> Result<(), ApiError>,
) -> Result<(), ApiError> {
    let mut objects = list(context, targets, filter).await?;
    while let Some(found) = objects.try_next().await? {
        take(found)?;
        tokio::task::consume_budget().await;
    }
    Ok(())
}

/// Those of `objects` that exist and pass `filter`.
pub(super) async fn for_each_of<'a>(
    context: &Context<'_>,
    objects: impl Iterator<Item = (&'a ClusterName, &'a ObjectId)>,
    mut filter: Filter,
    take: impl FnMut(Found) -> Result<(), ApiError>,
) -> Result<(), ApiError> {
    let (targets, only) = exactly(context, objects)?;
    if targets.is_empty() {
        return Ok(());
    }
    filter.clusters.intersect(&only.clusters);
    filter.names.intersect(&only.names);
    for_each(context, targets, Filter { keys: only.keys, ..filter }, take).await
}

/// A search for these objects. Their names let an engine find them without a scan.
pub(super) fn exactly<'a>(
    context: &Context<'_>,
    objects: impl Iterator<Item = (&'a ClusterName, &'a ObjectId)>,
) -> Result<(Vec<Target>, Filter), ApiError> {
    let (mut keys, mut resources) = (KeySet::default(), BTreeSet::new());
    let (mut clusters, mut names) = (BTreeSet::new(), BTreeSet::new());
    for (cluster, ObjectId { resource, key, .. }) in objects {
        keys.insert(partition(cluster, resource), key.clone());
        resources.insert(resource);
        clusters.insert(&**cluster);
        names.insert(key.name.as_str());
    }
    let keys = Some(Arc::new(keys.within(&context.allowance)?));
    let filter = Filter { clusters: NameSet::only(clusters), names: NameSet::only(names), keys, ..Filter::default() };
    Ok((resources.into_iter().flat_map(only).collect(), filter))
}

fn partition(cluster: &ClusterName, resource: &GroupResource) -> Partition {
    Partition { cluster: cluster.clone(), resource: resource.clone(), extra_version: None }
}

fn only(resource: &GroupResource) -> Vec<Target> {
    vec![Target { resource: resource.clone(), api_version: None }]
}

fn path(text: &str) -> Result<FieldPath, ApiError> {
    FieldPath::parse(text).map_err(|error| ApiError::internal(error.to_string()))
}

/// A caller learns that a Service is missing, or has no endpoint, only if they could see one.
async fn add_backends(context: &Context<'_>, in_clusters: &Filter, all: &mut ByCluster) -> Result<(), ApiError> {
    let (services, slices) =
        (GroupResource::new("", "services"), GroupResource::new("discovery.k8s.io", "endpointslices"));
    let called = BTreeSet::from_iter(all.values().flat_map(Evidence::called_services));
    if called.is_empty() {
        return Ok(());
    }
    let names = Vec::from_iter(BTreeSet::from_iter(called.iter().map(|key| key.name.to_string())));
    let filter =
        Filter { namespaces: NameSet::only(called.iter().map(|key| key.namespace.as_str())), ..in_clusters.clone() };
    let (mut present, mut ready) = (HashSet::new(), HashSet::new());
    for_each(context, only(&services), Filter { names: NameSet::only(&names), ..filter.clone() }, |found| {
        let json = Json::new(&found.body);
        let service = (found.partition.cluster.clone(), ObjectId::of(&services, json).key);
        ready.extend((json.get("spec").get("type").str_or_empty() == "ExternalName").then(|| service.clone()));
        present.insert(service);
        Ok(())
    })
    .await?;
    let fields = vec![FieldRequirement::one_of(path(&format!("metadata.labels['{SERVICE_LABEL}']"))?, names)];
    for_each(context, only(&slices), Filter { fields, ..filter }, |found| {
        let [metadata, endpoints] = Json::new(&found.body).pick(["metadata", "endpoints"]);
        let [namespace, name] = [metadata.get("namespace"), metadata.get("labels").get(SERVICE_LABEL)];
        if endpoints.elements().any(|each| each.get("conditions").get("ready").as_bool() != Some(false)) {
            let key = ObjectKey { namespace: namespace.str_or_empty().into(), name: name.str_or_empty().into() };
            ready.insert((found.partition.cluster.clone(), key));
        }
        Ok(())
    })
    .await?;
    for (cluster, evidence) in all {
        for key in evidence.called_services() {
            let service = (cluster.clone(), key.clone());
            let (lacking, verdict) = if present.contains(&service) {
                (&slices, Backend::NoEndpoints)
            } else {
                (&services, Backend::Missing)
            };
            let backend = match ready.contains(&service) {
                true => Backend::Ready,
                false if !context.scope.covers(&partition(cluster, lacking), &key.namespace) => continue,
                false if unjudged::has_all(context, cluster, lacking, &key.namespace) => verdict,
                false => Backend::NotSynced,
            };
            evidence.backends.insert(key, backend);
        }
    }
    Ok(())
}

/// Nodes are large, so their versions are counted, and only the ones at fault are read.
async fn add_kubelets(context: &Context<'_>, in_clusters: &Filter, all: &mut ByCluster) -> Result<(), ApiError> {
    let (nodes, field) = (GroupResource::new("", "nodes"), path("status.nodeInfo.kubeletVersion")?);
    let query = Query {
        targets: only(&nodes),
        filter: in_clusters.clone(),
        allowance: context.allowance.clone(),
        ..Query::default()
    };
    let by = [Field::Cluster, Field::Path(field.clone())].map(|field| (String::new(), field)).into();
    let counts =
        context.search.count(&context.scope, Arc::new(query), Arc::new(Grouping { by, measures: Vec::new() })).await?;
    let versions = Vec::from_iter(counts.groups.iter().filter_map(|group| match &group.keys[..] {
        [Some(cluster), Some(version)] => Some((cluster.as_str(), version.as_str(), minor_of(version)?)),
        _ => None,
    }));
    for (cluster, _, minor) in &versions {
        all.get_mut(*cluster).into_iter().for_each(|evidence| _ = evidence.kubelets.entry(*minor).or_default());
    }
    let skewed =
        versions.iter().filter(|(cluster, _, minor)| all.get(*cluster).is_some_and(|each| each.is_skewed(*minor)));
    let (clusters, versions): (BTreeSet<_>, BTreeSet<_>) =
        skewed.map(|(cluster, version, _)| (*cluster, version.to_string())).unzip();
    if clusters.is_empty() {
        return Ok(());
    }
    let fields = vec![FieldRequirement::one_of(field, Vec::from_iter(versions))];
    for_each(
        context,
        only(&nodes),
        Filter { clusters: NameSet::only(clusters), fields, ..Filter::default() },
        |found| {
            let json = Json::new(&found.body);
            let minor = minor_of(&json.get("status").get("nodeInfo").get("kubeletVersion").str_or_empty());
            if let Some((evidence, minor)) = all.get_mut(&found.partition.cluster).zip(minor) {
                evidence.kubelets.entry(minor).or_default().push(ObjectId::of(&nodes, json));
            }
            Ok(context.hold(OBSERVATION_BYTES)?)
        },
    )
    .await
}
