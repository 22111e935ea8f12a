//! The part of the API that a host cluster aggregates, which is all that its aggregation layer is shown.
//!
//! The host merges these documents into its own. Our other groups are CRDs there, which they would shadow.

use portolan_scheme::Scheme;
use serde_json::Map;

use crate::error::ApiError;
use crate::reply::Reply;
use crate::request::Call;
use crate::route::Route;
use crate::{control, discovery, openapi};

/// Each group and version that needs an APIService.
pub const AGGREGATED_APIS: [(&str, &str); 2] = [("clusterpedia.io", "v1beta1"), ("query.portolan.dev", "v1alpha1")];

fn is_aggregated(group: &str) -> bool {
    AGGREGATED_APIS.iter().any(|(aggregated, _)| *aggregated == group)
}

/// `None` for a path inside an aggregated group, which is answered as it is for anyone.
pub(crate) fn serve(call: &Call, path: &[&str], route: &Route<'_>) -> Option<Result<Reply, ApiError>> {
    Some(match (path, route) {
        (_, Route::Published { .. }) => Err(ApiError::no_such_path()),
        (["apis", group, ..], _) if is_aggregated(group) => return None,
        (["apis"], Route::Discovery(level)) => {
            let mut resources = control::resources(Scheme::standard());
            resources.retain(|served| is_aggregated(&served.resource_type.group));
            discovery::serve(call, &resources, *level)
        }
        // These groups have no objects to validate or explain. The fleet's kinds have documents under its own path.
        (["openapi", "v2"], _) => Ok(openapi::empty_v2()),
        (["openapi", "v3"], _) => {
            Ok(openapi::index(AGGREGATED_APIS.map(|(group, version)| format!("{group}/{version}"))))
        }
        (["openapi", "v3", "apis", group, version], _) if AGGREGATED_APIS.contains(&(group, version)) => {
            Ok(openapi::v3(Map::new(), Map::new()))
        }
        _ => Err(ApiError::no_such_path()),
    })
}
