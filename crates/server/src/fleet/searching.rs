//! The steps that every kind of search shares: reading its options, running it, and warning about it.

use std::sync::Arc;

use futures_util::stream::BoxStream;
use portolan_access::Verb;
use portolan_model::Revision;
use portolan_query::{Filter, Found, PathScope, SearchError, SearchOptions, Target};
use portolan_scheme::Scheme;
use portolan_store::StoreError;

use super::{completeness, events, fields, unsynced, versions, where_sql};
use crate::Api;
use crate::error::ApiError;
use crate::reply::ListMeta;
use crate::request::Call;

pub(super) type Objects = BoxStream<'static, Result<Found, SearchError>>;

pub(super) fn options(
    api: &Api,
    call: &Call,
    path: PathScope<'_>,
    targets: Vec<Target>,
) -> Result<SearchOptions, ApiError> {
    narrowed_options(api, call, path, targets, |_| {})
}

/// `narrow` adds conditions of its own to the request's.
pub(super) fn narrowed_options(
    api: &Api,
    call: &Call,
    path: PathScope<'_>,
    mut targets: Vec<Target>,
    narrow: impl FnOnce(&mut Filter),
) -> Result<SearchOptions, ApiError> {
    targets.sort_unstable();
    let mut options = SearchOptions::parse(&call.parameters, path, targets, api.limits.search)?;
    if let Some(selector) = &options.cluster_selector {
        // Taken before the labels are read, so that a watch from it is refused if they change meanwhile.
        options.first_revision.get_or_insert(call.search.revision());
        options.query.filter.clusters = selector.select(&api.status, &call.scope);
        if options.query.filter.clusters.only.as_ref().is_some_and(|names| names.is_empty()) {
            call.warnings.add("no cluster matches the cluster selector".to_owned());
        }
    }
    let names_clusters = options.query.filter.clusters.only.is_some();
    narrow(&mut options.query.filter);
    fields::resolve(api, call, path.cluster, &mut options.query)?;
    // A warning would otherwise repeat the name of a hidden cluster from someone else's Collection.
    if let Some(names) = options.query.filter.clusters.only.as_mut().filter(|_| !names_clusters) {
        names.retain(|name| call.scope.allows_cluster(name));
    }
    let resources: Vec<_> = options.query.targets.iter().map(|target| &target.resource).collect();
    completeness::warn_of_gaps(api, call, &options.query.filter.clusters, &resources);
    unsynced::warn(api, call, &options.query);
    versions::allow_relabelling(call, &mut options.query);
    options.query.targets.iter().filter_map(retirement).for_each(|warning| call.warnings.add(warning.to_owned()));
    Ok(options)
}

fn retirement(target: &Target) -> Option<&'static str> {
    let api_version = target.api_version.as_ref()?;
    Scheme::standard().builtin(&target.resource)?.version(api_version)?.warning()
}

pub(super) async fn run(call: &Call, options: &SearchOptions) -> Result<(ListMeta, Objects), ApiError> {
    let answer = call.search.list(&call.scope, where_sql::narrow(call, options.query.clone()).await?).await?;
    completeness::warn_of_other_versions(call, &answer.left_out);
    let revision = options.first_revision.unwrap_or(answer.revision);
    let continue_token = answer.more_after.and_then(|last| options.continue_token(revision, &last));
    let objects = if options.inject_events {
        // Also for a get, as the Events are not asked for by name.
        events::inject(
            Arc::clone(&call.search),
            call.rights.scope(Verb::List).clone(),
            call.allowance.clone(),
            answer.objects,
        )
    } else {
        answer.objects
    };
    Ok((ListMeta { revision: Some(revision), continue_token, remaining: answer.remaining }, objects))
}

/// As [`run`], for a route that takes `resourceVersion`.
pub(super) async fn list(call: &Call, options: &SearchOptions) -> Result<(ListMeta, Objects), ApiError> {
    check_resource_version(call)?;
    let answer = run(call, options).await?;
    // The answer may show a change that came while it was sought.
    check_resource_version(call)?;
    Ok(answer)
}

/// A list of the present is never older than a revision that this store issued, and is exactly only the latest.
fn check_resource_version(call: &Call) -> Result<(), ApiError> {
    let current = call.search.revision();
    let wanted = call.number("resourceVersion")?.filter(|number| *number > 0).map(Revision);
    let is_exact = match (call.parameters.get("resourceVersionMatch"), wanted) {
        (None, _) => call.implies_exact_version(),
        (Some("NotOlderThan"), _) => false,
        (Some("Exact"), Some(_)) => true,
        (Some(_), _) => {
            return Err(ApiError::bad_request(
                "resourceVersionMatch: it must be NotOlderThan, or Exact with a resourceVersion",
            ));
        }
    };
    match wanted {
        Some(wanted) if wanted > current => Err(StoreError::RevisionGone(wanted).into()),
        Some(wanted) if wanted < current && is_exact => Err(ApiError::expired(format!(
            "too old resource version: {wanted} ({current}); list again without it, or give a time in at for the past"
        ))),
        _ => Ok(()),
    }
}
