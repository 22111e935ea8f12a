//! `explanations`: runs a search, and tells how it was answered in place of what it found.

use std::sync::Arc;
use std::time::Instant;

use futures_util::TryStreamExt;
use portolan_query::{PathScope, Query, Trace};
use serde_json::json;

use super::{fields, searching, targets, where_sql};
use crate::Api;
use crate::error::ApiError;
use crate::reply::Reply;
use crate::request::Call;
use crate::route::QUERY_API_VERSION;

pub(crate) async fn explanations(api: &Api, call: &Call) -> Result<Reply, ApiError> {
    // A plan counts the rows that a scope hides.
    if !call.caller.user.is_administrator() {
        return Err(ApiError::forbidden("only an administrator may ask how a search is answered"));
    }
    let encoding = call.plain_read("explanations")?;
    let targets = targets::requested_or_all(call)?;
    let query = searching::options(api, call, PathScope::default(), targets)?.query;
    let (trace, grouping) = (Trace::default(), fields::grouping(api, call, &query)?);
    let started = Instant::now();
    let query = where_sql::narrow(call, Query { trace: Some(trace.clone()), ..query }).await?;
    let objects = if grouping.fields().next().is_some() {
        call.search.count(&call.scope, query, Arc::new(grouping)).await?.total
    } else {
        let found = call.search.list(&call.scope, query).await?.objects;
        let count = |total: u64, _| async move {
            tokio::task::consume_budget().await;
            Ok(total + 1)
        };
        found.try_fold(0, count).await?
    };
    let mut document = trace.with(|explanation| json!(explanation));
    document["kind"] = "Explanation".into();
    document["apiVersion"] = QUERY_API_VERSION.into();
    document["objects"] = objects.into();
    document["seconds"] = started.elapsed().as_secs_f64().into();
    Ok(Reply::document(encoding, document.to_string()))
}
