//! The object of an impact that is not there. No search finds it, so the graphs are asked who refers to it.

use portolan_graph::{ObjectRef, Sought, Unresolved, UnresolvedState};
use portolan_model::{ClusterName, ObjectKey};
use portolan_query::Query;

use super::Sight;
use super::source::{self, Source};
use crate::Api;
use crate::error::ApiError;
use crate::request::Call;

pub(super) async fn requested_or_absent(api: &Api, call: &Call) -> Result<Source, ApiError> {
    let mut options = source::requested_search(api, call)?;
    if let Some(found) = source::find_at_most_one(call, &mut options).await? {
        return Ok(Source::of(&found));
    }
    let mut absent = referred_to(api, call, &options.query).await?;
    if absent.len() > 1 {
        return Err(source::several_found("no such object is there, and references lead to", &absent));
    }
    absent.pop().ok_or_else(|| source::none_found(&options.query))
}

/// Nothing unless the query has one type and one name.
async fn referred_to(api: &Api, call: &Call, Query { targets, filter, .. }: &Query) -> Result<Vec<Source>, ApiError> {
    let names = Vec::from_iter(filter.names.only.iter().flatten());
    let ([target], [name]) = (&targets[..], &names[..]) else { return Ok(Vec::new()) };
    let is_chosen = |cluster: &&ClusterName| {
        filter.clusters.contains(cluster) && call.scope.allows_some(cluster, &target.resource, None)
    };
    let clusters: Vec<_> = api.status.read(|all| all.keys().filter(is_chosen).cloned().collect());
    let mut sources = Vec::new();
    for cluster in clusters {
        let (resource, name) = (target.resource.clone(), (*name).clone());
        let keys = super::ask(api, call, &cluster, move |sight| {
            let key = |each: &ObjectRef<'_>| ObjectKey { namespace: each.namespace.into(), name: each.name.into() };
            sight.view.absent(&resource, &name).iter().map(key).collect::<Vec<_>>()
        });
        let keys = keys.await?.into_iter().filter(|key| filter.namespaces.contains(&key.namespace));
        sources.extend(keys.map(|key| Source { cluster: cluster.clone(), resource: target.resource.clone(), key }));
    }
    Ok(sources)
}

/// Whether the cluster lacks it, or perhaps only the copy.
pub(super) fn state(object: ObjectRef<'_>, sight: &Sight<'_>) -> &'static str {
    let reference = Unresolved {
        source: object,
        target_type: Some(object.resource_type),
        namespace: object.namespace,
        sought: Sought::Name(object.name),
        part: None,
        fields: Vec::new(),
        state: UnresolvedState::Broken,
    };
    if sight.state(&reference) == UnresolvedState::NotSynced { "NotSynced" } else { "Missing" }
}
