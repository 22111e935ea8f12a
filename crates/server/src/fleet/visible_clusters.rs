//! Who the caller is and which clusters they may see, which is what a kubeconfig for them is made from.

use futures_util::{StreamExt, TryStreamExt, stream};
use http::Method;
use serde_json::json;

use crate::Api;
use crate::authorization::{Action, Need, authorize};
use crate::error::ApiError;
use crate::reply::Reply;
use crate::request::Call;
use crate::route::{FLEET_PATH, QUERY_API_VERSION};

const CONCURRENT_REVIEWS: usize = 8;

pub(crate) async fn visible_clusters(api: &Api, call: &Call) -> Result<Reply, ApiError> {
    let encoding = call.plain_read("the list of clusters")?;
    let all: Vec<_> = api.status.read(|clusters| clusters.keys().map(|name| name.to_string()).collect());
    let if_visible =
        |name: String| async move { Ok::<_, ApiError>(is_visible(api, call, &name).await?.then_some(name)) };
    let clusters: Vec<_> = stream::iter(all).map(if_visible).buffered(CONCURRENT_REVIEWS).try_collect().await?;
    let document = json!({
        "kind": "VisibleClusters",
        "apiVersion": QUERY_API_VERSION,
        "userInfo": call.caller.user.info(),
        "clusters": clusters.iter().flatten().collect::<Vec<_>>(),
    });
    Ok(Reply::document(encoding, document.to_string()))
}

async fn is_visible(api: &Api, call: &Call, cluster: &str) -> Result<bool, ApiError> {
    if call.rights.visible().allows_cluster(cluster) {
        return Ok(true);
    }
    // A host may permit one cluster's path and not the fleet's.
    let path: Vec<_> = FLEET_PATH.split('/').skip(1).chain(["clusters", cluster]).collect();
    let need = Need::Inquire { on_host: Action::of(&Method::GET, &path, &call.parameters) };
    Ok(authorize(api, &call.caller.user, &need).await?.rights.visible().allows_cluster(cluster))
}
