//! Get, list and watch of one type, and get of a subresource.

use std::sync::Arc;

use futures_util::TryStreamExt;
use portolan_model::{GroupResource, ResourceType};
use portolan_query::{Found, NameSet, Page, PathScope, SearchOptions, Target};
use portolan_scheme::{Converter, Scheme, View};

use super::{completeness, helm, searching};
use crate::error::ApiError;
use crate::reply::{Layout, Presenter, Reply};
use crate::request::Call;
use crate::route::ObjectPath;
use crate::{AGGREGATED_APIS, Api, descriptors, watch};

pub(super) async fn serve(
    api: &Arc<Api>,
    call: &Call,
    cluster: Option<&str>,
    path: ObjectPath<'_>,
) -> Result<Reply, ApiError> {
    let resource_type = find_type(api, call, cluster, path)?;
    let target =
        Target { resource: resource_type.group_resource(), api_version: Some(resource_type.api_version().into()) };
    let view = path.subresource.map(|name| find_view(&target, name).ok_or_else(ApiError::no_such_path)).transpose()?;
    let mut options = searching::options(api, call, PathScope { cluster, namespace: path.namespace }, vec![target])?;
    if let Some(name) = path.name {
        options.query.filter.names = NameSet::only([name]);
    }
    let watching = path.watch || call.flag("watch");
    let in_list = path.name.is_none() && !watching;
    let shown_type = view.map_or(resource_type, |(_, view)| Arc::new(view.resource_type()));
    let mut presenter =
        Presenter::negotiate(call, Layout::Fleet(Arc::clone(&shown_type)), in_list, options.only_metadata)?
            .with_printer(|| descriptors::table_printer(&api.descriptors.get(), &shown_type));
    super::fields::add_columns(api, call, cluster, &options.query, &mut presenter)?;
    if watching {
        if let Some(name) = path.subresource {
            return Err(ApiError::method_not_allowed(format!("{name} cannot be watched; watch the object itself")));
        }
        return watch::serve(api, call, options, None, presenter);
    }
    let Some(name) = path.name else {
        helm::check(call, &options).await?;
        let (meta, objects) = searching::list(call, &options).await?;
        return presenter.list(call, &meta, objects).await;
    };
    helm::check(call, &options).await?;
    let mut found = find_one(call, options, path, name).await?;
    if let Some((converter, view)) = view {
        found.body = converter.view(&found.body, &view);
    }
    Ok(presenter.get(&found))
}

fn find_view(target: &Target, subresource: &str) -> Option<(Converter, View)> {
    let converter = Converter::new(&target.resource, target.api_version.as_deref()?)?;
    Some((converter, Scheme::standard().builtin(&target.resource)?.subresource(subresource)?.view?))
}

fn find_type(
    api: &Api,
    call: &Call,
    cluster: Option<&str>,
    path: ObjectPath<'_>,
) -> Result<Arc<ResourceType>, ApiError> {
    let catalog = call.search.catalog();
    let Some(found) = catalog.find(cluster, path.group, path.version, path.resource) else {
        let resource = GroupResource::new(path.group, path.resource);
        if AGGREGATED_APIS.iter().any(|(group, _)| *group == path.group) {
            return Err(ApiError::not_found(format!(
                "{resource} is at the server's root, and not under the fleet's path; give kubectl --context portolan"
            )));
        }
        completeness::warn_of_gaps(
            api,
            call,
            &cluster.map_or_else(NameSet::default, |name| NameSet::only([name])),
            &[&resource],
        );
        let others = catalog.types(cluster).into_iter().filter(|each| each.group_resource() == resource);
        let place = cluster.map_or_else(|| "any cluster".into(), |name| format!("the cluster {name}"));
        return Err(ApiError::not_found(
            match others.map(|each| each.api_version()).collect::<Vec<_>>().join(", ").as_str() {
                "" => format!("{resource} are not synced from {place}; `portolan clusters` shows what is"),
                versions => format!("{resource} are not synced as {} from {place}, but as {versions}", path.version),
            },
        ));
    };
    match (found.namespaced, path.namespace, path.name) {
        (false, Some(_), _) => Err(ApiError::not_found(format!("{} have no namespace", found.group_resource()))),
        (true, None, Some(_)) => {
            Err(ApiError::not_found(format!("give a namespace to get one of the {}", found.group_resource())))
        }
        _ => Ok(Arc::clone(found)),
    }
}

async fn find_one(
    call: &Call,
    mut options: SearchOptions,
    path: ObjectPath<'_>,
    name: &str,
) -> Result<Found, ApiError> {
    // On a get it is the source's version, and the copy is as new as we can offer.
    call.parameters.get("resourceVersion");
    options.query.page = Page::default();
    let (_, mut objects) = searching::run(call, &options).await?;
    let first = objects.try_next().await?.ok_or_else(|| ApiError::no_such_object(path.group, path.resource, name))?;
    let others: Vec<_> = objects.map_ok(|found| found.partition.cluster.to_string()).try_collect().await?;
    if others.is_empty() {
        return Ok(first);
    }
    let (one, others) = (&first.partition.cluster, others.join(", "));
    Err(ApiError::bad_request(format!(
        "{name:?} is in the clusters {one}, {others}; choose one, as with --context {one}, or list them all with \
         --field-selector metadata.name={name}"
    )))
}
