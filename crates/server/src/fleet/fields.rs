//! Tells a request's computed fields which types it is about, and what columns those have.

use std::collections::BTreeSet;

use jiff::Timestamp;
use portolan_query::{Computed, Field, Grouping, OptionError, Query, Tables, Target, requested_time};

use crate::error::ApiError;
use crate::reply::Presenter;
use crate::request::Call;
use crate::{Api, descriptors};

/// `cluster` is the one in the URL's path, whose definitions its Tables follow.
pub(super) fn resolve(api: &Api, call: &Call, cluster: Option<&str>, query: &mut Query) -> Result<(), ApiError> {
    if query.has_computed_fields() {
        with_tables(api, call, cluster, &query.targets.clone(), |tables| query.resolve(tables))?;
    }
    Ok(())
}

pub(super) fn grouping(api: &Api, call: &Call, query: &Query) -> Result<Grouping, ApiError> {
    let mut grouping = Grouping::parse(&call.parameters, api.limits.search)?;
    if grouping.fields().any(|field| matches!(field, Field::Computed(_))) {
        with_tables(api, call, None, &query.targets, |tables| grouping.resolve(tables))?;
    }
    Ok(grouping)
}

/// Gives a Table the fields in the parameter `columns`.
pub(super) fn add_columns(
    api: &Api,
    call: &Call,
    cluster: Option<&str>,
    query: &Query,
    presenter: &mut Presenter,
) -> Result<(), ApiError> {
    let mut added = if presenter.is_table() { Computed::added_columns(&call.parameters)? } else { Vec::new() };
    if !added.is_empty() {
        let resolve =
            |tables: &Tables<'_>| added.iter_mut().try_for_each(|(_, field)| field.resolve("columns", tables));
        with_tables(api, call, cluster, &query.targets, resolve)?;
    }
    presenter.added = added;
    Ok(())
}

fn with_tables(
    api: &Api,
    call: &Call,
    cluster: Option<&str>,
    targets: &[Target],
    resolve: impl FnOnce(&Tables<'_>) -> Result<(), OptionError>,
) -> Result<(), ApiError> {
    let (catalog, described) = (call.search.catalog(), api.descriptors.get());
    let resources: BTreeSet<_> = targets.iter().map(|target| &target.resource).collect();
    let types = catalog.types(cluster).into_iter().filter(|each| resources.contains(&each.group_resource()));
    Ok(resolve(&Tables {
        types: types.cloned().collect(),
        printer: &|each| descriptors::table_printer(&described, each),
        hold: &|bytes| call.hold(bytes),
        now: requested_time(&call.parameters, api.limits.search)?.unwrap_or_else(Timestamp::now),
    })?)
}
