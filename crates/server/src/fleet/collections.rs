//! CollectionResources: one search over several types.

use std::collections::BTreeSet;
use std::sync::Arc;

use portolan_model::{GroupResource, Json, split_api_version};
use portolan_query::{Found, PathScope, Reading, SearchOptions, Target};
use portolan_scheme::kinds::{Collection, CollectionType};
use portolan_scheme::{builtin_types, is_builtin_group};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::definitions::{Definition, NOT_READ};
use super::{fields, searching, targets};
use crate::error::ApiError;
use crate::reply::{self, Form, Items, Layout, Listing, Presenter, Reply};
use crate::request::Call;
use crate::{Api, watch};

const API_VERSION: &str = "clusterpedia.io/v1beta1";
const WORKLOADS: [&str; 3] = ["deployments", "daemonsets", "statefulsets"];

struct Members {
    options: SearchOptions,
    other_types: Option<watch::OtherTypes>,
    /// Cancelled when the collection no longer means the same.
    outdated: CancellationToken,
}

pub(crate) async fn collection(api: &Arc<Api>, call: &Call, name: Option<&str>) -> Result<Reply, ApiError> {
    call.require_read()?;
    let Some(name) = name else { return definitions(api, call).await };
    let Members { options, other_types, outdated } = match members(call, name)? {
        Some(targets) => Members {
            options: searching::options(api, call, PathScope::default(), targets)?,
            other_types: later_members(call, name)?,
            outdated: CancellationToken::new(),
        },
        None => defined(api, call, name).await?,
    };
    let watching = call.flag("watch");
    let mut presenter = Presenter::negotiate(call, Layout::Mixed, !watching, options.only_metadata)?;
    fields::add_columns(api, call, None, &options.query, &mut presenter)?;
    if watching {
        let changed = ApiError::expired(format!("the Collection {name} has changed; list again"));
        return Ok(watch::serve(api, call, options, other_types, presenter)?.until(outdated, &changed));
    }
    let (meta, objects) = searching::list(call, &options).await?;
    if !matches!(presenter.form, Form::Whole | Form::OnlyMetadata) {
        return presenter.list(call, &meta, objects).await;
    }
    // This kind keeps its paging members at the top, beside an object's metadata.
    let mut header = meta.to_json();
    let metadata = json!({"name": name, "resourceVersion": header.remove("resourceVersion")});
    header.extend(
        [("kind", json!("CollectionResource")), ("apiVersion", json!(API_VERSION)), ("metadata", metadata)]
            .map(|(key, value)| (key.into(), value)),
    );
    let encoding = presenter.encoding;
    let items = CollectionItems { presenter, types: BTreeSet::new() };
    Listing { header: Value::Object(header).to_string(), items_key: "items", objects, items }
        .reply(encoding, &call.allowance)
        .await
}

/// The types of a built-in collection.
fn members(call: &Call, name: &str) -> Result<Option<Vec<Target>>, ApiError> {
    Ok(Some(match name {
        "any" => targets::requested(call)?.ok_or_else(|| {
            ApiError::bad_request("name the types, as with groups=*, groups=apps or resources=apps/deployments,/pods")
        })?,
        "workloads" => WORKLOADS
            .map(|resource| Target { resource: GroupResource::new("apps", resource), api_version: None })
            .into(),
        "kuberesources" => targets::matching(&*call.search, |resource| is_builtin_group(resource.group())),
        _ => return Ok(None),
    }))
}

/// The search of a Collection object.
async fn defined(api: &Api, call: &Call, name: &str) -> Result<Members, ApiError> {
    let entries = api.control.collections.all().await.ok_or_else(|| ApiError::unavailable(NOT_READ))?;
    let entry =
        entries.get(name).ok_or_else(|| ApiError::no_such_object("clusterpedia.io", "collectionresources", name))?;
    let definition = Definition::parse(&entry.object, api.limits.search, &call.allowance)?
        .map_err(|causes| ApiError::invalid_object("config.portolan.dev", "Collection", name, &causes))?;
    let (targets, other_types) = targets::listed(call, &definition.spec.resource_types);
    let options =
        searching::narrowed_options(api, call, PathScope::default(), targets, |filter| definition.narrow(filter))?;
    Ok(Members { options, other_types: Some(other_types), outdated: entry.outdated.clone() })
}

fn later_members(call: &Call, name: &str) -> Result<Option<watch::OtherTypes>, ApiError> {
    Ok(match name {
        "any" => Some(targets::requested_later(call)?),
        "kuberesources" => Some(Box::new(|partition, _| {
            (partition.extra_version.is_none() && is_builtin_group(partition.resource.group()))
                .then_some(Reading::AsStored)
        })),
        _ => None,
    })
}

struct CollectionItems {
    presenter: Presenter,
    /// The apiVersion, kind and resource of those written so far.
    types: BTreeSet<[String; 3]>,
}

impl Items for CollectionItems {
    fn write(&mut self, found: &Found, out: &mut String) {
        let [api_version, kind] = Json::new(&found.body).pick(["apiVersion", "kind"]).map(Json::str_or_empty);
        self.types.insert([api_version.into(), kind.into(), found.partition.resource.resource().into()]);
        self.presenter.write(found, out);
    }

    fn trailer(&self) -> Option<Value> {
        let describe = |[api_version, kind, resource]: &[String; 3]| {
            let (group, version) = split_api_version(api_version);
            json!({"group": group, "version": version, "kind": kind, "resource": resource})
        };
        Some(json!({"resourceTypes": self.types.iter().map(describe).collect::<Value>()}))
    }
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

async fn definitions(api: &Api, call: &Call) -> Result<Reply, ApiError> {
    call.refuse_watch("the list of collections")?;
    // kubectl always asks for pages. Kubernetes lets a list ignore that, as no token means that there is no more.
    call.parameters.get("limit");
    let accepted = reply::negotiate(&call.headers, &["Table"])?;
    let defined = api.control.collections.all().await.unwrap_or_else(|| {
        call.warnings.add(NOT_READ.into());
        Arc::default()
    });
    let mut all = Vec::from(Collection::BUILT_IN_NAMES.map(|name| (name, built_in_types(name))));
    for (name, entry) in &*defined {
        if let Err(causes) = Definition::parse(&entry.object, api.limits.search, &call.allowance)? {
            call.warnings.add(format!("the Collection {name} is invalid: {}", causes.summary()));
        }
        all.push((name, Vec::deserialize(&entry.object["spec"]["resourceTypes"]).unwrap_or_default()));
    }
    let object = |(name, types): &(&str, Vec<CollectionType>)| {
        let describe = |each: &CollectionType| {
            let [version, resource] = [&each.version, &each.resource].map(|part| part.as_deref().unwrap_or(""));
            json!({"group": each.group, "version": version, "resource": resource})
        };
        let types: Value = types.iter().map(describe).collect();
        json!({"kind": "CollectionResource", "apiVersion": API_VERSION, "metadata": {"name": name}, "resourceTypes": types})
    };
    let row = |each: &(&str, Vec<CollectionType>)| {
        let summary = each.1.iter().map(targets::summarise).reduce(|left, right| format!("{left},{right}"));
        json!({"cells": [each.0, summary.as_deref().unwrap_or("*")], "object": object(each)})
    };
    let column = |name: &str, format: &str| json!({"name": name, "type": "string", "format": format, "description": "", "priority": 0});
    let document = match accepted.conversion {
        None => {
            json!({"kind": "CollectionResourceList", "apiVersion": API_VERSION, "metadata": {}, "items": all.iter().map(object).collect::<Value>()})
        }
        Some(table) => json!({
            "kind": "Table",
            "apiVersion": table.api_version(),
            "metadata": {},
            "columnDefinitions": [column("Name", "name"), column("Resources", "")],
            "rows": all.iter().map(row).collect::<Value>(),
        }),
    };
    Ok(Reply::document(accepted.encoding, document.to_string()))
}
