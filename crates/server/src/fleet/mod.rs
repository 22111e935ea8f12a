//! Reads of the synced objects, for the whole fleet or for one cluster.

mod changes;
mod collections;
mod completeness;
mod counts;
mod definitions;
mod diffs;
mod events;
mod explanations;
mod fields;
mod helm;
mod objects;
mod openapi;
pub(crate) mod related;
mod searching;
mod targets;
mod text_matches;
mod unsynced;
mod versions;
mod visible_clusters;
pub(crate) mod where_sql;

use std::sync::Arc;

use portolan_query::Scope;
use portolan_scheme::Scheme;

use crate::discovery::{self, Served};
use crate::error::ApiError;
use crate::reply::Reply;
use crate::request::Call;
use crate::route::FleetRequest;
use crate::{Api, access_review, authorization, health};
pub(crate) use changes::changes;
pub(crate) use collections::collection;
pub use completeness::UNKNOWN_CLUSTER;
pub(crate) use counts::counts;
pub use definitions::Collections;
pub(crate) use definitions::Definition;
pub(crate) use diffs::diffs;
pub(crate) use explanations::explanations;
pub(crate) use targets::all_targets;
pub(crate) use text_matches::text_matches;
pub(crate) use visible_clusters::visible_clusters;

pub(crate) async fn serve(
    api: &Arc<Api>,
    call: &Call,
    cluster: Option<&str>,
    request: FleetRequest<'_>,
) -> Result<Reply, ApiError> {
    if let Some(message) = cluster.and_then(|name| completeness::unknown_cluster(api, call, name)) {
        // These are Clusterpedia's codes.
        return Err(if matches!(request, FleetRequest::Objects(_)) {
            ApiError::bad_request(message)
        } else {
            ApiError::not_found(message)
        });
    }
    if request == FleetRequest::Relay || call.headers.get("x-clusterpedia-forward").is_some_and(|value| value == "true")
    {
        return Err(ApiError::bad_request(
            "this server holds copies, and does not relay logs, exec or other requests to clusters; ask the cluster itself",
        ));
    }
    if !matches!(request, FleetRequest::AccessReview(_)) {
        call.require_read()?;
    }
    match request {
        FleetRequest::AccessReview(review) => {
            access_review::answer(api, call, access_review::Context::Fleet { cluster }, review).await
        }
        FleetRequest::Objects(path) => objects::serve(api, call, cluster, path).await,
        FleetRequest::Discovery(level) => {
            // kubectl drops the message of a refused discovery, but prints a warning.
            if *call.rights.visible() == Scope::Nothing {
                call.warnings.add(authorization::sees_nothing(&call.caller.user));
            }
            let catalog = call.search.catalog();
            let served = |each: &Arc<_>| Served {
                is_partial: cluster.is_none() && versions::is_partial(&catalog, each),
                ..Served::registered(Scheme::standard(), each, &["get", "list", "watch"])
            };
            let resources = catalog.types(cluster).into_iter().map(served).chain(access_review::served());
            discovery::serve(call, &resources.collect::<Vec<_>>(), level)
        }
        FleetRequest::OpenApi(None) => Ok(openapi::index(call, cluster)),
        FleetRequest::OpenApi(Some((group, version))) => openapi::document(api, call, cluster, group, version).await,
        FleetRequest::Version => {
            Ok(health::version(api.status.read(|clusters| clusters.get(cluster?)?.server_version.clone())))
        }
        FleetRequest::Relay | FleetRequest::Unknown => Err(ApiError::no_such_path()),
    }
}
