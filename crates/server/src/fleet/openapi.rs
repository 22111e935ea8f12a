//! The clusters' own OpenAPI v3 documents, for `kubectl explain`.

use portolan_model::{ClusterName, ClusterState};

use crate::error::ApiError;
use crate::reply::{Encoding, Reply};
use crate::request::Call;
use crate::{Api, openapi};

/// How many clusters are asked before giving up.
const ATTEMPTS: usize = 3;

pub(super) fn index(call: &Call, cluster: Option<&str>) -> Reply {
    openapi::index(call.search.catalog().types(cluster).into_iter().map(|each| each.api_version()))
}

/// A dump has no OpenAPI and a cluster may be down, so another cluster with the same group-version stands in.
pub(super) async fn document(
    api: &Api,
    call: &Call,
    cluster: Option<&str>,
    group: &str,
    version: &str,
) -> Result<Reply, ApiError> {
    let catalog = call.search.catalog();
    let mut sources: Vec<(bool, std::cmp::Reverse<usize>, ClusterName)> = api.status.read(|clusters| {
        let live = clusters.iter().filter(|(_, status)| {
            status.origin.is_live() && matches!(status.state, ClusterState::Ready | ClusterState::Loading)
        });
        let ranked = live.filter_map(|(name, status)| {
            let types = status
                .types
                .values()
                .filter(|each| {
                    // A cluster may serve a version that is not the one synced from it.
                    catalog.find(Some(name), group, version, &each.resource_type.resource).is_some()
                })
                .count();
            (types > 0).then(|| (Some(&**name) != cluster, std::cmp::Reverse(types), name.clone()))
        });
        ranked.collect()
    });
    sources.sort_unstable();
    let mut cause = "OpenAPI comes from live clusters, and none that is reachable has it".to_owned();
    for (_, _, source) in sources.iter().take(ATTEMPTS) {
        match api.sync.openapi(source, group, version).await {
            Ok(document) => return Ok(Reply::encoded(Encoding::Json, document)),
            Err(error) => cause = format!("cluster {source}: {}", call.scope.cause(&error)),
        }
    }
    let path = openapi::path_of(format!("{group}/{version}").trim_start_matches('/'));
    Err(ApiError::not_found(format!("there is no OpenAPI document for {path}: {cause}")))
}
