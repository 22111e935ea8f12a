//! Get, list and watch, of one type or of a collection.

use std::sync::Arc;

use futures_util::TryStreamExt;
use portolan_api::{ApiError, ResourcePath, is_aggregated};
use portolan_auth::ReadVerb;
use portolan_model::{GroupResource, ResourceType};
use portolan_query::qualified::{Naming, SEPARATOR};
use portolan_query::{Field, Found, Join, NameSet, Page, Query, SearchOptions, Target};
use portolan_scheme::{Converter, Scheme, View};

use super::collections::{self, Members};
use crate::hub::Selection;
use crate::search::{self, completeness, fields, helm, joins, targets};
use crate::watch::{EventStream, ObjectWatch, Watcher};
use crate::{Context, Layout, ObjectList, Printer, Question};

pub enum ObjectSet {
    Type(ResourcePath),
    Collection(String),
}

pub struct GetObject {
    pub path: ResourcePath,
    pub as_table: bool,
    /// Helm would take a release whose contents are not stored for none at all.
    pub for_helm: bool,
}

pub struct ListObjects {
    pub set: ObjectSet,
    pub as_table: bool,
    /// See [`GetObject::for_helm`].
    pub for_helm: bool,
}

pub struct WatchObjects {
    pub set: ObjectSet,
    pub as_table: bool,
    pub watcher: Watcher,
}

impl Question for GetObject {
    type Output = (Printer, Found);
    const TAKES_SQL: bool = true;
    const UNKNOWN_CLUSTER: fn(String) -> ApiError = ApiError::bad_request;

    async fn answer(self, context: &Context<'_>) -> Result<Self::Output, ApiError> {
        let OfType { options, layout, view } = of_type(context, &self.path)?;
        let printer = fields::printer(context, layout, &options.query, self.as_table)?;
        if self.for_helm {
            helm::check(context, &options).await?;
        }
        let mut found = find_one(context, options, &self.path).await?;
        if let Some((converter, view)) = view {
            found.body = converter.view(&found.body, &view);
        }
        Ok((printer, found))
    }
}

impl Question for ListObjects {
    type Output = ObjectList;
    const TAKES_SQL: bool = true;
    const UNKNOWN_CLUSTER: fn(String) -> ApiError = ApiError::bad_request;

    async fn answer(self, context: &Context<'_>) -> Result<ObjectList, ApiError> {
        let (Members { options, .. }, printer) = self.set.find(context, self.as_table).await?;
        if self.for_helm {
            helm::check(context, &options).await?;
        }
        let (metadata, objects) = search::list(context, &options).await?;
        Ok(ObjectList { printer, metadata, objects })
    }
}

impl Question for WatchObjects {
    type Output = EventStream;
    const UNKNOWN_CLUSTER: fn(String) -> ApiError = ApiError::bad_request;

    async fn answer(self, context: &Context<'_>) -> Result<EventStream, ApiError> {
        // Taken before the rules are, so that no change falls between the two.
        let health_outdated = context.fleet.descriptors.health_outdated();
        let (Members { options, other_types, outdated }, printer) = self.set.find(context, self.as_table).await?;
        if let ObjectSet::Type(path) = &self.set
            && let Some(name) = path.view()
        {
            return Err(ApiError::method_not_allowed(format!("{name} cannot be watched; watch the object itself")));
        }
        refuse_unfollowed(&options.query, &printer)?;
        let selected = options.query.filter.fields.iter().map(|each| &each.field);
        let reads_health = selected.chain(printer.added.iter().map(|(_, field)| field)).any(|field| field.is_health());
        let (opened, mut stream) = self.watcher.open(context.fleet, context.parameters, &options, printer)?;
        if reads_health {
            stream = stream.until(health_outdated, "a descriptor's rules for health have changed".into());
        }
        let (scope, query) = (context.scope.clone(), Arc::new(Query { page: Page::default(), ..options.query }));
        let label_scope = joins::read_at(&query.filter).map(|_| context.caller.rights.scope(ReadVerb::List).clone());
        let selection =
            Selection { scope, query, cluster_selector: options.cluster_selector, other_types, label_scope };
        ObjectWatch::spawn(Arc::clone(context.fleet), selection, opened);
        Ok(match (outdated, self.set) {
            (Some(outdated), ObjectSet::Collection(name)) => {
                stream.until(outdated, format!("the Collection {name} has changed"))
            }
            _ => stream,
        })
    }
}

/// A watch follows the labels of Namespaces and Nodes that it selects by, and no other joined field.
fn refuse_unfollowed(query: &Query, printer: &Printer) -> Result<(), ApiError> {
    let workload = joins::selected(&query.filter).map(|(_, field)| &field.join).filter(|it| **it == Join::Workload);
    let by_owner = "select by the owner instead: --owner deploy/NAME --owner-seniority 1 follows a Deployment's Pods";
    joins::refuse_in_watch(workload, by_owner)?;
    let shown =
        printer.added.iter().filter_map(|(_, it)| if let Field::Joined(it) = it { Some(&it.join) } else { None });
    joins::refuse_in_watch(shown, "leave it out of the columns")
}

impl ObjectSet {
    async fn find(&self, context: &Context<'_>, as_table: bool) -> Result<(Members, Printer), ApiError> {
        let (members, layout) = match self {
            Self::Collection(name) => (collections::find(context, name).await?, Layout::Mixed),
            Self::Type(path) => {
                let OfType { options, layout, .. } = of_type(context, path)?;
                (Members { options, other_types: None, outdated: None }, layout)
            }
        };
        let printer = fields::printer(context, layout, &members.options.query, as_table)?;
        Ok((members, printer))
    }
}

struct OfType {
    options: SearchOptions,
    layout: Layout,
    /// For a subresource.
    view: Option<(Converter, View)>,
}

fn of_type(context: &Context<'_>, path: &ResourcePath) -> Result<OfType, ApiError> {
    let resource_type = find_type(context, path)?;
    let target = targets::in_its_version(&resource_type);
    let view = path.view().map(|name| find_view(&target, name).ok_or_else(ApiError::no_such_path)).transpose()?;
    let mut options = search::narrowed_options(context, path.namespace.as_deref(), vec![target], |_| {})?;
    if let Some(name) = &path.name {
        options.query.filter.names = NameSet::only([name]);
    }
    let layout = Layout::Fleet(view.map_or(resource_type, |(_, view)| Arc::new(view.resource_type())));
    Ok(OfType { options, layout, view })
}

fn find_view(target: &Target, subresource: &str) -> Option<(Converter, View)> {
    let converter = Converter::new(&target.resource, target.api_version.as_deref()?)?;
    Some((converter, Scheme::standard().builtin(&target.resource)?.subresource(subresource)?.view?))
}

fn find_type(context: &Context<'_>, path: &ResourcePath) -> Result<Arc<ResourceType>, ApiError> {
    let (catalog, cluster) = (context.search.catalog(), context.cluster);
    let Some(found) = catalog.find(cluster, &path.group, &path.version, &path.resource) else {
        let resource = GroupResource::new(&path.group, &path.resource);
        if is_aggregated(&path.group) {
            return Err(ApiError::not_found(format!(
                "{resource} is at the server's root, and not under the fleet's path; give kubectl --context portolan"
            )));
        }
        let clusters = cluster.map_or_else(NameSet::default, |name| NameSet::only([name]));
        completeness::warn_of_gaps(context, &clusters, &[&resource]);
        let others = catalog.types(cluster).into_iter().filter(|each| each.group_resource() == resource);
        let place = cluster.map_or_else(|| "any cluster".into(), |name| format!("the cluster {name}"));
        return Err(ApiError::not_found(
            match others.map(|each| each.api_version()).collect::<Vec<_>>().join(", ").as_str() {
                "" => format!("{resource} are not synced from {place}; `portolan clusters` shows what is"),
                versions => format!("{resource} are not synced as {} from {place}, but as {versions}", path.version),
            },
        ));
    };
    match (found.namespaced, &path.namespace, &path.name) {
        (false, Some(_), _) => Err(ApiError::not_found(format!("{} have no namespace", found.group_resource()))),
        (true, None, Some(_)) => {
            Err(ApiError::not_found(format!("give a namespace to get one of the {}", found.group_resource())))
        }
        _ => Ok(Arc::clone(found)),
    }
}

async fn find_one(context: &Context<'_>, mut options: SearchOptions, path: &ResourcePath) -> Result<Found, ApiError> {
    let name = path.name.as_deref().unwrap_or_default();
    // On a get it is the source's version, and the copy is as new as we can offer.
    context.parameters.get("resourceVersion");
    options.query.page = Page::default();
    let (_, mut objects) = search::run(context, &options).await?;
    let is_qualified = context.parameters.naming != Naming::Plain;
    let Some(first) = objects.try_next().await? else {
        let asked = context.cluster.filter(|_| is_qualified).map(|cluster| format!("{name}{SEPARATOR}{cluster}"));
        return Err(ApiError::no_such_object(&path.group, &path.resource, asked.as_deref().unwrap_or(name)));
    };
    let others: Vec<_> = objects.map_ok(|found| found.partition.cluster.to_string()).try_collect().await?;
    if others.is_empty() {
        return Ok(first);
    }
    let (one, others) = (&first.partition.cluster, others.join(", "));
    let way = if is_qualified { format!("{name}{SEPARATOR}{one}") } else { format!("--context {one}") };
    Err(ApiError::bad_request(format!(
        "{name:?} is in the clusters {one}, {others}; choose one, as with {way}, or list them all with \
         --field-selector metadata.name={name}"
    )))
}
