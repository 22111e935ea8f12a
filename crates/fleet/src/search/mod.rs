//! The steps that every kind of search shares: reading its options, running it, and warning about it.

pub(crate) mod completeness;
mod events;
pub(crate) mod fields;
pub(crate) mod helm;
pub(crate) mod joins;
pub(crate) mod places;
pub(crate) mod targets;
pub(crate) mod unsynced;
pub(crate) mod versions;

use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use portolan_api::{ApiError, ListMeta};
use portolan_auth::ReadVerb;
use portolan_query::qualified::Naming;
use portolan_query::{Filter, Found, PathScope, Query, SearchError, SearchOptions, Start, Target};
use portolan_scheme::Scheme;
use portolan_store::StoreError;

use crate::{Context, qualified};

pub(crate) type Objects = BoxStream<'static, Result<Found, SearchError>>;

pub(crate) fn options(context: &Context<'_>, targets: Vec<Target>) -> Result<SearchOptions, ApiError> {
    narrowed_options(context, None, targets, |_| {})
}

/// For an answer that has its own `order`, and that `limit` only [cuts](cut) short.
pub(crate) fn in_one_page(context: &Context<'_>, targets: Vec<Target>, order: &str) -> Result<Query, ApiError> {
    let query = options(context, targets)?.query;
    if !query.order.keys().is_empty() || !matches!(query.page.start, Start::Offset(0)) {
        return Err(ApiError::bad_request(format!("{order}, in one page; leave out orderby and continue")));
    }
    Ok(query)
}

/// Leaves out the items past the query's `limit`, and says how many, if any.
pub(crate) fn cut<T>(items: &mut Vec<T>, query: &Query) -> Option<i64> {
    let more = items.len().saturating_sub(query.page.limit.map_or(usize::MAX, usize::from));
    items.truncate(items.len() - more);
    (more > 0).then_some(more as i64)
}

/// `narrow` adds conditions of its own to the request's.
pub(crate) fn narrowed_options(
    context: &Context<'_>,
    namespace: Option<&str>,
    mut targets: Vec<Target>,
    narrow: impl FnOnce(&mut Filter),
) -> Result<SearchOptions, ApiError> {
    targets.sort_unstable();
    let path = PathScope { cluster: context.cluster, namespace };
    let mut options = SearchOptions::parse(context.parameters, path, targets, context.fleet.limits.search)?;
    if let Some(selector) = &options.cluster_selector {
        // Taken before the labels are read, so that a watch from it is refused if they change meanwhile.
        options.first_revision.get_or_insert(context.search.revision());
        options.query.filter.clusters = selector.select(&context.fleet.status, &context.scope);
        if options.query.filter.clusters.only.as_ref().is_some_and(|names| names.is_empty()) {
            context.warnings.add("no cluster matches the cluster selector".to_owned());
        }
    }
    let names_clusters = options.query.filter.clusters.only.is_some();
    if context.parameters.naming != Naming::Plain {
        qualified::resolve_labels(context, &mut options.query.filter);
        options.query.unqualify()?;
    }
    narrow(&mut options.query.filter);
    fields::resolve(context, &mut options.query)?;
    // As for a cluster selector: a watch from this list must see the labels that have changed since they were read.
    options.first_revision = options.first_revision.into_iter().chain(joins::read_at(&options.query.filter)).min();
    // A warning would otherwise repeat the name of a hidden cluster from someone else's Collection.
    if let Some(names) = options.query.filter.clusters.only.as_mut().filter(|_| !names_clusters) {
        names.retain(|name| context.scope.allows_cluster(name));
    }
    let resources: Vec<_> = options.query.targets.iter().map(|target| &target.resource).collect();
    completeness::warn_of_gaps(context, &options.query.filter.clusters, &resources);
    unsynced::warn(context, &options.query);
    versions::allow_relabelling(context, &mut options.query);
    options.query.targets.iter().filter_map(retirement).for_each(|warning| context.warnings.add(warning.to_owned()));
    Ok(options)
}

fn retirement(target: &Target) -> Option<&'static str> {
    let api_version = target.api_version.as_ref()?;
    Scheme::standard().builtin(&target.resource)?.version(api_version)?.warning()
}

/// Narrows `query` by the request's `whereSQL`, if it has any.
pub(crate) async fn with_sql(context: &Context<'_>, mut query: Query) -> Result<Arc<Query>, ApiError> {
    if let Some(sql) = &context.sql {
        sql.narrow(&*context.search, &mut query).await?;
    }
    Ok(Arc::new(query))
}

pub(crate) async fn run(context: &Context<'_>, options: &SearchOptions) -> Result<(ListMeta, Objects), ApiError> {
    let answer = context.search.list(&context.scope, with_sql(context, options.query.clone()).await?).await?;
    completeness::warn_of_other_versions(context, &answer.left_out);
    let revision = options.first_revision.unwrap_or(answer.revision);
    let continue_token = answer.more_after.and_then(|last| options.continue_token(revision, &last));
    let objects = if options.inject_events {
        // Also for a get, as the Events are not asked for by name.
        events::inject(
            Arc::clone(&context.search),
            context.caller.rights.scope(ReadVerb::List).clone(),
            context.allowance.clone(),
            answer.objects,
        )
    } else {
        answer.objects
    };
    // An engine that tests objects as they are read may come upon one that an expression fails on.
    let allowance = context.allowance.clone();
    let objects = objects.map(Some).chain(stream::iter([None])).filter_map(move |item| {
        let failure = allowance.failure().map(|error| Err(SearchError::Mistaken(error.to_string())));
        std::future::ready(failure.or(item))
    });
    let objects = objects.boxed();
    Ok((ListMeta { continue_token, remaining_item_count: answer.remaining, ..ListMeta::at(revision) }, objects))
}

/// As [`run`], for a question that takes `resourceVersion`.
pub(crate) async fn list(context: &Context<'_>, options: &SearchOptions) -> Result<(ListMeta, Objects), ApiError> {
    check_resource_version(context)?;
    let answer = run(context, options).await?;
    // The answer may show a change that came while it was sought.
    check_resource_version(context)?;
    Ok(answer)
}

/// A list of the present is never older than a revision that this store issued, and is exactly only the latest.
fn check_resource_version(context: &Context<'_>) -> Result<(), ApiError> {
    let current = context.search.revision();
    let wanted = context.parameters.resource_version()?;
    let is_exact = match (context.parameters.get("resourceVersionMatch"), wanted) {
        (None, _) => context.parameters.implies_exact_version(),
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
