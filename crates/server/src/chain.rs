//! The way of every request, in the order it runs.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::FutureExt;
use http::{Request, Response};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::Incoming;
use portolan_query::Parameters;

use crate::authentication::authenticate;
use crate::authorization::{Action, authorize};
use crate::error::ApiError;
use crate::host::{Peer, aggregator};
use crate::reply::{self, Body, Reply, Warnings};
use crate::request::Call;
use crate::route::Route;
use crate::{Api, control, discovery, fleet, health};

/// Clients send these with any request, and they ask for nothing that changes an answer.
const HARMLESS_PARAMETERS: [&str; 5] = ["timeout", "timeoutSeconds", "pretty", "hash", "allowWatchBookmarks"];

pub(crate) async fn handle(api: &Arc<Api>, peer: &Peer, request: Request<Incoming>) -> Response<Body> {
    let (gzip, warnings) = (reply::accepts_gzip(request.headers()), Warnings::default());
    // The timeout covers the search, but not the streaming of its answer or of a watch.
    let answer = tokio::time::timeout(api.limits.search_time, answer(api, peer, request, warnings.clone()));
    let reply = match AssertUnwindSafe(answer).catch_unwind().await {
        Ok(Ok(result)) => result.unwrap_or_else(|error| Reply::error(&error)),
        Ok(Err(_)) => {
            let limit = api.limits.search_time;
            Reply::error(&ApiError::timeout(format!(
                "the search took over {limit:?}; narrow it, or raise --search-timeout"
            )))
        }
        Err(_) => Reply::error(&ApiError::internal("the request failed unexpectedly; the server's log has the cause")),
    };
    reply.into_response(gzip, &warnings)
}

async fn answer(
    api: &Arc<Api>,
    peer: &Peer,
    request: Request<Incoming>,
    warnings: Warnings,
) -> Result<Reply, ApiError> {
    let (mut request, body) = request.into_parts();
    let segments = Route::segments(request.uri.path());
    let segments: Vec<&str> = segments.iter().map(AsRef::as_ref).collect();
    let route = Route::parse(&segments);
    match route {
        Route::Live => return Ok(health::live()),
        Route::Ready => return Ok(health::ready(api)),
        _ => {}
    }

    let parameters = Parameters::parse(request.uri.query().unwrap_or(""));
    let caller = authenticate(api, peer, &mut request.headers).await?;
    let scope = authorize(api, &caller.user, || Action::of(&request.method, &segments, &parameters)).await?;
    if !api.sync.readiness().index_loaded {
        return Err(ApiError::unavailable("the index is loading; try again in a moment"));
    }

    let body = read_body(body, api.limits.max_request_bytes).await?;
    let call = Call { method: request.method, headers: request.headers, parameters, body, caller, scope, warnings };
    if call.caller.is_proxied
        && let Some(reply) = aggregator::serve(&call, &segments, &route)
    {
        return reply;
    }
    let reply = dispatch(api, &call, route).await?;
    for name in call.parameters.unread().filter(|name| !HARMLESS_PARAMETERS.contains(name)) {
        call.warnings.add(format!("the parameter {name:?} has no effect on this request"));
    }
    Ok(reply)
}

async fn read_body(body: Incoming, limit: usize) -> Result<Bytes, ApiError> {
    match Limited::new(body, limit).collect().await {
        Ok(body) => Ok(body.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => {
            Err(ApiError::too_large(format!("a request's body may have {limit} bytes (see --max-request-size)")))
        }
        Err(error) => Err(ApiError::bad_request(format!("the request's body could not be read: {error}"))),
    }
}

async fn dispatch(api: &Arc<Api>, call: &Call, route: Route<'_>) -> Result<Reply, ApiError> {
    match route {
        Route::Fleet { cluster, request } => fleet::serve(api, call, cluster, request).await,
        Route::Collections { name } => fleet::collection(api, call, name).await,
        Route::Counts => fleet::counts(api, call).await,
        Route::TextMatches => fleet::text_matches(api, call).await,
        Route::Control(path) => control::serve(api, call, path).await,
        Route::OpenApiV2 => control::openapi::v2(call),
        Route::OpenApiV3(group_version) => control::openapi::v3(api, call, group_version),
        Route::Discovery(level) => discovery::serve_root(call, &control::resources(&api.control.scheme), level),
        Route::Version => Ok(health::version(None)),
        Route::Live | Route::Ready | Route::Unknown => Err(ApiError::no_such_path()),
    }
}
