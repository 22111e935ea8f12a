//! Says when an answer may not be whole, and why.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use portolan_api::UNKNOWN_CLUSTER;
use portolan_auth::{KnownTypes, type_status_within};
use portolan_history::Past;
use portolan_model::{
    ClusterName, ClusterState, ClusterStatus, GroupResource, Partition, TypeState, TypeStatus, split_api_version,
};
use portolan_query::{NameSet, OtherVersion, Patterns, Scope};

use crate::Context;

/// In one warning.
const MOST_NAMES: usize = 8;

/// The message for a cluster that does not exist, or is hidden.
pub(crate) fn unknown_cluster(context: &Context<'_>, name: &str) -> Option<String> {
    let visible = context.caller.rights.visible();
    if context.past.as_ref().is_some_and(|past| past.coverage().knows(visible, name)) {
        return None;
    }
    context.fleet.status.read(|clusters| {
        if clusters.contains_key(name) && visible.allows_cluster(name) {
            return None;
        }
        let mut near: Vec<_> = clusters
            .keys()
            .filter(|known| visible.allows_cluster(known))
            .map(|known| (strsim::jaro_winkler(&name[..name.floor_char_boundary(256)], known), known))
            .collect();
        near.sort_by(|(left, _), (right, _)| right.total_cmp(left));
        let near: Vec<&str> = near.iter().take(3).map(|(_, known)| &***known).collect();
        let hint = if near.is_empty() {
            if visible.allows_all() { "there are none yet" } else { "you may not see any" }.into()
        } else {
            format!("the nearest names are {}", near.join(", "))
        };
        Some(format!("{UNKNOWN_CLUSTER}{name:?}; {hint}"))
    })
}

/// As many as are checked for being known.
pub(crate) fn named(clusters: &NameSet) -> impl Iterator<Item = &String> {
    clusters.only.iter().flatten().chain(&clusters.except).take(64)
}

/// `resources` is sorted.
pub(crate) fn warn_of_gaps(context: &Context<'_>, clusters: &NameSet, resources: &[&GroupResource]) {
    warn_of_gaps_at(context, context.past.as_deref(), clusters, resources);
}

/// For another time than the request's own.
pub(crate) fn warn_of_gaps_at(
    context: &Context<'_>,
    past: Option<&Past>,
    clusters: &NameSet,
    resources: &[&GroupResource],
) {
    for name in named(clusters) {
        unknown_cluster(context, name).into_iter().for_each(|message| context.warnings.add(message));
    }
    warn_of_unmatched(context, past, clusters);
    if let Some(cause) = context.fleet.sync.readiness().store_failure {
        let cause = context.scope.cause(&cause);
        context.warnings.add(format!("sync is paused, so this may be out of date: {cause}"));
    }
    let mut caveats = past.map_or_else(Vec::new, |past| past.caveats(&context.scope, clusters, resources));
    let known = context.caller.rights.known_types();
    context.fleet.status.read(|all| {
        // A cluster that is down today may have been in order then.
        let counts = |status: &ClusterStatus| past.is_none() || status.state == ClusterState::Ready;
        let is_searched = |name: &str| clusters.contains(name) && context.scope.allows_cluster(name);
        for (name, status) in all.iter().filter(|(name, status)| is_searched(name) && counts(status)) {
            let gaps = gaps(&context.scope, &known, name, status, resources, past.is_some());
            caveats.extend(gaps.into_iter().map(|gap| (name.clone(), gap)));
        }
    });
    warn_of_clusters(context, caveats);
}

/// A mistyped glob would pass for empty clusters, as a mistyped name would.
fn warn_of_unmatched(context: &Context<'_>, past: Option<&Past>, clusters: &NameSet) {
    let visible = context.caller.rights.visible();
    for spelling in clusters.sought().take(64) {
        let pattern = Patterns::new([&spelling]);
        let fits = |name: &ClusterName| pattern.matches(name) && visible.allows_cluster(name);
        let then = past.and_then(|past| past.coverage().reaching(visible, clusters, past.time()).ok());
        if !context.fleet.status.read(|all| all.keys().any(fits)) && !then.iter().flatten().any(fits) {
            context.warnings.add(format!("{UNKNOWN_CLUSTER}like {spelling:?}"));
        }
    }
}

/// For a cluster-scoped type that is read beside the searched ones. `outcome` is what follows where it cannot be.
pub(crate) fn warn_of_unread(context: &Context<'_>, clusters: &NameSet, resource: &GroupResource, outcome: &str) {
    let (catalog, mut caveats) = (context.search.catalog(), Vec::new());
    context.fleet.status.read(|all| {
        for (name, status) in
            all.iter().filter(|(name, _)| clusters.contains(name) && context.scope.allows_cluster(name))
        {
            let problem = match () {
                () if !context.scope.allows_some(name, resource, Some("")) => "you may not read its",
                () if status.state == ClusterState::Ready && catalog.find_any(Some(name), resource).is_none() => {
                    "its copy has no"
                }
                () => continue,
            };
            caveats.push((name.clone(), format!("{problem} {resource}, so {outcome}")));
        }
    });
    warn_of_clusters(context, caveats);
    warn_of_gaps(context, clusters, &[resource]);
}

/// Says each thing once, for all the clusters that it is true of.
pub(crate) fn warn_of_clusters(context: &Context<'_>, caveats: Vec<(ClusterName, String)>) {
    let mut by_gap: BTreeMap<String, Vec<ClusterName>> = BTreeMap::new();
    caveats.into_iter().for_each(|(cluster, gap)| by_gap.entry(gap).or_default().push(cluster));
    for (gap, clusters) in by_gap {
        context.warnings.add(format!("{}: {gap}", name_clusters(&clusters)));
    }
}

pub(crate) fn warn_of_other_versions(context: &Context<'_>, left_out: &BTreeSet<OtherVersion>) {
    let left_out: Vec<_> = left_out.iter().collect();
    for same in
        left_out.chunk_by(|left, right| (&left.resource, &left.api_version) == (&right.resource, &right.api_version))
    {
        let OtherVersion { resource, api_version, .. } = same[0];
        let clusters = name_clusters(&same.iter().map(|other| other.cluster.clone()).collect::<Vec<_>>());
        // A snapshot serves a custom type in one version, whichever others it holds.
        let (catalog, (group, version)) = (context.search.catalog(), split_api_version(api_version));
        let is_served = catalog.find(None, group, version, resource.resource()).is_some();
        let way_out = if is_served { "ask for that version, or use a collection" } else { "use a collection" };
        context.warnings.add(format!(
            "{clusters}: {resource} stored as {api_version} cannot be converted, and are left out; {way_out}"
        ));
    }
}

pub(crate) fn name_some(names: &[impl AsRef<str>]) -> String {
    let shown = names.iter().take(MOST_NAMES).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if names.len() > MOST_NAMES { format!("{shown} and {} more", names.len() - MOST_NAMES) } else { shown }
}

fn name_clusters(clusters: &[ClusterName]) -> String {
    let names: Vec<&str> = clusters.iter().map(|name| &**name).collect();
    format!("{} {}", if names.len() == 1 { "cluster" } else { "clusters" }, name_some(&names))
}

fn gaps(
    scope: &Scope,
    known: &KnownTypes,
    name: &ClusterName,
    status: &ClusterStatus,
    resources: &[&GroupResource],
    is_past: bool,
) -> Vec<String> {
    let as_of = || status.current_at.map_or_else(String::new, |time| format!("; the copy is from {time:.0}"));
    match &status.state {
        ClusterState::Down { reason } => return vec![format!("down{}: {}", as_of(), scope.cause(reason))],
        ClusterState::Paused => return vec![format!("paused{}", as_of())],
        ClusterState::Detached => return vec![format!("detached, and no longer synced{}", as_of())],
        ClusterState::Ready if status.is_silent && !is_past => return vec![format!("not answering{}", as_of())],
        ClusterState::Loading | ClusterState::Ready => {}
    }
    let types: Vec<(&Arc<Partition>, &TypeStatus)> = match resources {
        [only] => {
            let partition = Partition { cluster: name.clone(), resource: (*only).clone(), extra_version: None };
            status.types.get_key_value(&partition).into_iter().collect()
        }
        _ => status.types.iter().filter(|(each, _)| resources.binary_search(&&each.resource).is_ok()).collect(),
    };
    // A snapshot's types are replaced together, so none of them is done before the cluster is.
    let is_listed = status.origin.is_live() && matches!(types[..], [(_, only)] if only.state != TypeState::Listing);
    if status.state == ClusterState::Loading && !is_listed {
        return vec!["still loading".into()];
    }
    let mut by_problem: BTreeMap<String, Vec<String>> = BTreeMap::new();
    let troubled = types.into_iter().filter(|(_, each)| each.state != TypeState::Synced || !each.skipped.is_empty());
    let troubled = troubled.filter(|(partition, _)| known.admits(name, &partition.resource));
    for each in troubled.filter_map(|(partition, each)| type_status_within(scope, partition, each)) {
        let [state, skipped] = problems(&each, resources.len() == 1);
        // History has its own record of the times when a type was not watched, but not for a part of a snapshot.
        for problem in state.filter(|_| !is_past || known.is_partial(name)).into_iter().chain(skipped) {
            by_problem.entry(problem).or_default().push(each.resource_type.group_resource().to_string());
        }
    }
    let unread = (status.snapshot.unreadable_files > 0 && !is_past)
        .then(|| "not every file of its snapshot could be read, so objects may be missing or stale".to_owned());
    by_problem.into_iter().map(|(problem, types)| format!("{} {problem}", name_some(&types))).chain(unread).collect()
}

/// Reasons differ from type to type, so they are given only when one type was asked for.
fn problems(status: &TypeStatus, with_reason: bool) -> [Option<String>; 2] {
    let because =
        |problem: &str, reason: &str| if with_reason { format!("{problem}: {reason}") } else { problem.to_owned() };
    let state = match &status.state {
        TypeState::Synced => None,
        TypeState::Detached => Some("are detached, and no longer synced".into()),
        TypeState::Listing => Some("are being listed".into()),
        TypeState::Partial { namespaces } if namespaces.is_empty() => Some("are not synced in your namespaces".into()),
        TypeState::Partial { namespaces } => {
            Some(format!("are synced only in the namespaces {}", name_some(namespaces)))
        }
        TypeState::Forbidden { reason } => Some(because("may not be read", reason)),
        TypeState::Failing { reason } => Some(because("are failing to sync", reason)),
    };
    let skipped = status
        .skipped
        .first_key_value()
        .map(|(key, reason)| because("have objects that could not be stored", &format!("{key}: {reason}")));
    [state, skipped]
}
