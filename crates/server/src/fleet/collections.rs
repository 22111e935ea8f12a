//! CollectionResources: one search over several types.

use std::collections::BTreeSet;
use std::sync::Arc;

use portolan_model::{GroupResource, Json};
use portolan_query::{Found, PathScope, Target};
use portolan_scheme::{builtin_types, is_builtin_group};
use serde_json::{Value, json};

use super::{searching, targets};
use crate::error::ApiError;
use crate::reply::{self, Form, Items, Layout, Listing, Presenter, Reply};
use crate::request::Call;
use crate::{Api, watch};

const API_VERSION: &str = "clusterpedia.io/v1beta1";
const NAMES: [&str; 3] = ["any", "workloads", "kuberesources"];
const WORKLOADS: [&str; 3] = ["deployments", "daemonsets", "statefulsets"];

pub(crate) async fn collection(api: &Arc<Api>, call: &Call, name: Option<&str>) -> Result<Reply, ApiError> {
    call.require_read()?;
    let Some(name) = name else { return definitions(call) };
    let options = searching::options(api, call, PathScope::default(), members(api, call, name)?)?;
    let watching = call.flag("watch");
    let presenter = Presenter::negotiate(call, Layout::Mixed, !watching, options.only_metadata)?;
    if watching {
        return watch::serve(api, call, options, later_members(call, name)?, presenter);
    }
    searching::check_resource_version(api, call)?;
    let (meta, objects) = searching::run(api, call, &options).await?;
    if !matches!(presenter.form, Form::Whole | Form::OnlyMetadata) {
        return presenter.list(&meta, objects).await;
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
    Listing { header: Value::Object(header).to_string(), items_key: "items", objects, items }.reply(encoding).await
}

fn members(api: &Api, call: &Call, name: &str) -> Result<Vec<Target>, ApiError> {
    match name {
        "any" => targets::requested(api, call)?.ok_or_else(|| {
            ApiError::bad_request("name the types, as with groups=*, groups=apps or resources=apps/deployments,/pods")
        }),
        "workloads" => Ok(WORKLOADS
            .map(|resource| Target { resource: GroupResource::new("apps", resource), api_version: None })
            .into()),
        "kuberesources" => Ok(targets::matching(api, |resource| is_builtin_group(resource.group()))),
        _ => Err(ApiError::no_such_object("clusterpedia.io", "collectionresources", name)),
    }
}

fn later_members(call: &Call, name: &str) -> Result<Option<watch::OtherTypes>, ApiError> {
    Ok(match name {
        "any" => Some(targets::requested_later(call)?),
        "kuberesources" => Some(Box::new(|partition, _| {
            partition.extra_version.is_none() && is_builtin_group(partition.resource.group())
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
            let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
            json!({"group": group, "version": version, "kind": kind, "resource": resource})
        };
        Some(json!({"resourceTypes": self.types.iter().map(describe).collect::<Value>()}))
    }
}

/// A collection's types, each as a group and a resource, or a whole group.
fn definition(name: &str) -> Vec<(String, &'static str)> {
    match name {
        "workloads" => WORKLOADS.map(|resource| ("apps".into(), resource)).into(),
        "kuberesources" => builtin_types().map(|each| (each.group, "")).collect::<BTreeSet<_>>().into_iter().collect(),
        _ => Vec::new(),
    }
}

fn definitions(call: &Call) -> Result<Reply, ApiError> {
    call.refuse_watch("the list of collections")?;
    // kubectl always asks for pages, and three definitions fit in any.
    call.parameters.get("limit");
    let accepted = reply::negotiate(&call.headers, &["Table"])?;
    let object = |name: &str| {
        let describe = |(group, resource): (String, &str)| json!({"group": group, "version": if resource.is_empty() { "" } else { "v1" }, "resource": resource});
        let types: Value = definition(name).into_iter().map(describe).collect();
        json!({"kind": "CollectionResource", "apiVersion": API_VERSION, "metadata": {"name": name}, "resourceTypes": types})
    };
    let row = |name: &str| {
        let summarise = |(group, resource): &(String, &str)| {
            format!("{group}.{}", if resource.is_empty() { "*" } else { resource })
        };
        let summary = definition(name).iter().map(summarise).reduce(|left, right| format!("{left},{right}"));
        json!({"cells": [name, summary.as_deref().unwrap_or("*")], "object": object(name)})
    };
    let column = |name: &str, format: &str| json!({"name": name, "type": "string", "format": format, "description": "", "priority": 0});
    let document = match accepted.conversion {
        None => {
            json!({"kind": "CollectionResourceList", "apiVersion": API_VERSION, "metadata": {}, "items": NAMES.map(object)})
        }
        Some(table) => json!({
            "kind": "Table",
            "apiVersion": table.api_version(),
            "metadata": {},
            "columnDefinitions": [column("Name", "name"), column("Resources", "")],
            "rows": NAMES.map(row),
        }),
    };
    Ok(Reply::document(accepted.encoding, document.to_string()))
}
