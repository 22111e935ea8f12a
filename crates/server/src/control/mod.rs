//! The control API, at the root: what it serves, and the clusters as PediaClusters.

mod pedia_cluster;

use std::sync::Arc;

use futures_util::{StreamExt, stream};
use http::Method;
use portolan_model::{Partition, ResourceType};
use portolan_query::{Found, OwnerSet, PathScope, SearchOptions, Subject};
use serde_json::json;

use crate::Api;
use crate::discovery::Served;
use crate::error::ApiError;
use crate::reply::{Encoding, Layout, ListMeta, Presenter, Reply};
use crate::request::Call;

pub(crate) fn resources() -> Vec<Served> {
    let served = |api_version: &str, resource: &str, kind: &str, verbs| {
        let (group, version) = api_version.split_once('/').unwrap_or_default();
        let [group, version, resource, singular, kind] =
            [group, version, resource, &kind.to_lowercase(), kind].map(String::from);
        Served {
            resource_type: Arc::new(ResourceType {
                group,
                version,
                resource,
                singular,
                kind,
                ..ResourceType::default()
            }),
            verbs,
        }
    };
    vec![
        served("clusterpedia.io/v1beta1", "collectionresources", "CollectionResource", &["get", "list"]),
        served("clusterpedia.io/v1beta1", "resources", "Resources", &["get"]),
        served("query.portolan.dev/v1alpha1", "counts", "Counts", &["get"]),
        served("query.portolan.dev/v1alpha1", "textmatches", "TextMatch", &["get"]),
        Served { resource_type: Arc::new(pedia_cluster::resource_type()), verbs: &["get", "list", "delete"] },
    ]
}

pub(crate) async fn clusters(
    api: &Api,
    call: &Call,
    name: Option<&str>,
    subresource: Option<&str>,
) -> Result<Reply, ApiError> {
    if let Some(name) = name.filter(|name| !api.status.read(|clusters| clusters.contains_key(*name))) {
        return Err(ApiError::no_such_object(pedia_cluster::GROUP, pedia_cluster::RESOURCE, name));
    }
    let outcome = match (&call.method, name, subresource) {
        (&Method::GET | &Method::HEAD, _, None | Some("status")) => return read(api, call, name).await,
        (&Method::DELETE, Some(name), None) => {
            refuse_dry_run(call)?;
            api.sync.forget(name, call.flag("purge")).await
        }
        (&Method::POST, Some(name), Some("resync")) => {
            refuse_dry_run(call)?;
            api.sync.resync(name).await
        }
        (_, _, None | Some("status" | "resync")) => {
            return Err(ApiError::method_not_allowed(
                "clusters are named by the flags of `portolan serve`, and are read-only here",
            ));
        }
        _ => return Err(ApiError::no_such_path()),
    };
    outcome.map_err(ApiError::conflict)?;
    let status =
        json!({"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Success", "details": {"name": name}});
    Ok(Reply::document(Encoding::Json, status.to_string()))
}

/// kubectl asks for a dry run of a deletion in the body.
fn refuse_dry_run(call: &Call) -> Result<(), ApiError> {
    let in_body =
        serde_json::from_slice(&call.body).is_ok_and(|options: serde_json::Value| options.get("dryRun").is_some());
    if in_body || call.parameters.get("dryRun").is_some() {
        return Err(ApiError::bad_request("dryRun: this request has no dry run"));
    }
    Ok(())
}

async fn read(api: &Api, call: &Call, name: Option<&str>) -> Result<Reply, ApiError> {
    if call.flag("watch") {
        return Err(ApiError::method_not_allowed("PediaClusters cannot be watched; list them again"));
    }
    let resource_type = Arc::new(pedia_cluster::resource_type());
    // The limit is not applied, which Kubernetes allows of any list: no token means that there is no more.
    let filter =
        SearchOptions::parse(&call.parameters, PathScope::default(), Vec::new(), api.limits.search)?.query.filter;
    let revision = api.search.revision();
    let mut found = Vec::new();
    for (cluster, object) in pedia_cluster::describe(api, call, name).await? {
        let partition = Arc::new(Partition { cluster, resource: resource_type.group_resource(), extra_version: None });
        if filter.matches(&Subject::new(&partition, &object), &OwnerSet::new()) {
            found.push(Found { partition, revision, body: object.body().to_owned() });
        }
    }
    let presenter = Presenter::negotiate(call, Layout::Own(resource_type), name.is_none(), false)?;
    let Some(name) = name else {
        return presenter.list(&ListMeta::default(), stream::iter(found).map(Ok).boxed()).await;
    };
    let found =
        found.first().ok_or_else(|| ApiError::no_such_object(pedia_cluster::GROUP, pedia_cluster::RESOURCE, name))?;
    Ok(presenter.get(found))
}
