//! CollectionResources: one search over several types.

use std::collections::BTreeSet;
use std::sync::Arc;

use portolan_api::ApiError;
use portolan_model::{GroupResource, Partition};
use portolan_query::{Reading, SearchOptions, Target};
use portolan_scheme::kinds::{Collection, CollectionType};
use portolan_scheme::{builtin_types, is_builtin_group};
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use crate::collections::NOT_READ;
use crate::search::targets::OtherTypes;
use crate::search::{self, joins, targets};
use crate::{Context, Definition, Question};

const WORKLOADS: [&str; 3] = ["deployments", "daemonsets", "statefulsets"];

pub(super) struct Members {
    pub(super) options: SearchOptions,
    pub(super) other_types: Option<OtherTypes>,
    /// Cancelled when the collection no longer means the same.
    pub(super) outdated: Option<CancellationToken>,
}

pub(super) async fn find(context: &Context<'_>, name: &str) -> Result<Members, ApiError> {
    let (targets, other_types): (_, Option<OtherTypes>) = match name {
        "any" => {
            let unnamed = "name the types, as with groups=*, groups=apps or resources=apps/deployments,/pods";
            let targets = targets::requested(context)?.ok_or_else(|| ApiError::bad_request(unnamed))?;
            (targets, Some(targets::requested_later(context)?))
        }
        "workloads" => {
            let target = |resource| Target { resource: GroupResource::new("apps", resource), api_version: None };
            (WORKLOADS.map(target).into(), None)
        }
        "kuberesources" => {
            let is_member = |resource: &GroupResource| is_builtin_group(resource.group());
            let later = move |partition: &Partition, _: &str| {
                (partition.extra_version.is_none() && is_member(&partition.resource)).then_some(Reading::AsStored)
            };
            (targets::matching(&*context.search, is_member), Some(Box::new(later)))
        }
        _ => return defined(context, name).await,
    };
    Ok(Members { options: search::options(context, targets)?, other_types, outdated: None })
}

/// The search of a Collection object.
async fn defined(context: &Context<'_>, name: &str) -> Result<Members, ApiError> {
    let entries = context.fleet.collections.all().await.ok_or_else(|| ApiError::unavailable(NOT_READ))?;
    let entry =
        entries.get(name).ok_or_else(|| ApiError::no_such_object("clusterpedia.io", "collectionresources", name))?;
    let definition = Definition::parse(&entry.object, context.fleet.limits.search, &context.allowance)?
        .map_err(|causes| ApiError::invalid_object("config.portolan.dev", "Collection", name, &causes))?;
    joins::prepare_for(context, &definition.filter).await?;
    let (targets, other_types) = targets::listed(context, &definition.spec.resource_types);
    let options = search::narrowed_options(context, None, targets, |filter| definition.narrow(filter))?;
    Ok(Members { options, other_types: Some(other_types), outdated: Some(entry.outdated.clone()) })
}

fn built_in_types(name: &str) -> Vec<CollectionType> {
    let workload = |resource: &str| CollectionType {
        group: "apps".into(),
        version: Some("v1".into()),
        resource: Some(resource.into()),
    };
    let whole_group = |group| CollectionType { group, version: None, resource: None };
    match name {
        "workloads" => WORKLOADS.map(workload).into(),
        "kuberesources" => {
            builtin_types().map(|each| each.group).collect::<BTreeSet<_>>().into_iter().map(whole_group).collect()
        }
        _ => Vec::new(),
    }
}

/// Gives the name and the types of each.
pub struct ListCollections;

impl Question for ListCollections {
    type Output = Vec<(String, Vec<CollectionType>)>;

    async fn answer(self, context: &Context<'_>) -> Result<Self::Output, ApiError> {
        let defined = context.fleet.collections.all().await.unwrap_or_else(|| {
            context.warnings.add(NOT_READ.into());
            Arc::default()
        });
        let mut all = Vec::from(Collection::BUILT_IN_NAMES.map(|name| (name.to_owned(), built_in_types(name))));
        for (name, entry) in &*defined {
            if let Err(causes) = Definition::parse(&entry.object, context.fleet.limits.search, &context.allowance)? {
                context.warnings.add(format!("the Collection {name} is invalid: {}", causes.summary()));
            }
            all.push((name.clone(), Vec::deserialize(&entry.object["spec"]["resourceTypes"]).unwrap_or_default()));
        }
        Ok(all)
    }
}
