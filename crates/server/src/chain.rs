//! The way of every request, in the order it runs.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{FutureExt, TryStreamExt};
use http::request::Parts;
use http::{Request, Response, StatusCode};
use http_body_util::{BodyExt, BodyStream, StreamBody};
use hyper::body::{Body as _, Incoming};
use portolan_query::Parameters;
use portolan_scheme::kinds::Collection;

use crate::authentication::{Peer, authenticate};
use crate::authorization::{Need, Permit, authorize, revocation};
use crate::connection::{self, OpenRequest};
use crate::cors::Cors;
use crate::dispatch::dispatch;
use crate::error::ApiError;
use crate::exchange::Exchange;
use crate::impersonation::{self, impersonate};
use crate::reply::{self, Body, Reply};
use crate::request::Call;
use crate::request_info::RequestInfo;
use crate::request_size::{check_url, discard_body, read_body, size_of_body, size_of_head};
use crate::route::Route;
use crate::{Api, dashboard, fairness, health, replica};

/// What surrounds every answer: CORS, recovery from a panic, the time limit, and the way back to the client.
pub(crate) async fn handle(
    api: &Arc<Api>,
    peer: &Peer,
    open: OpenRequest,
    request: Request<Incoming>,
) -> Response<Body> {
    let (request, mut body) = request.into_parts();
    let (cors, gzip) = (Cors::of(&api.cors_origins, &request), reply::accepts_gzip(&request.headers));
    let is_for_browser = dashboard::is_for_browser(&request);
    let mut exchange = Exchange::begin(api, open);

    let outcome = match cors.is_preflight {
        // A browser sends no credentials with it.
        true => Ok(Reply::text(StatusCode::NO_CONTENT, String::new())),
        false => {
            without_panic(within(api.limits.search_time, answer(api, peer, request, &mut body, &mut exchange))).await
        }
    };
    discard_body(body).await;

    let reply = outcome.unwrap_or_else(|error| {
        exchange.note_failure(&error);
        Reply::error(&error).overdrawing(exchange.allowance(), gzip)
    });
    let mut response = reply.into_response(gzip, &exchange.warnings);
    cors.add_to(response.headers_mut());
    if is_for_browser {
        dashboard::protect(response.headers_mut());
    }
    exchange.note_response(&mut response);
    if !exchange.is_watch() && response.body().size_hint().exact().is_none() {
        // Writing a long answer is work too. A watch takes its turns itself, as it is mostly idle.
        let api = Arc::clone(api);
        let paced = |body| exchange.share.pace(BodyStream::new(body));
        let counted = move |error: &ApiError| api.metrics.count_failure(error);
        response = response.map(|body| StreamBody::new(paced(body).inspect_err(counted)).boxed_unsync());
    }
    response.map(|body| connection::deliver(body, exchange, api.limits.idle_time))
}

async fn answer(
    api: &Arc<Api>,
    peer: &Peer,
    mut request: Parts,
    body: &mut Incoming,
    exchange: &mut Exchange,
) -> Result<Reply, ApiError> {
    // What is asked.
    check_url(&request.uri, api.limits.max_url_bytes)?;
    let url = request.uri.clone();
    let segments = Route::segments(url.path());
    let segments: Vec<&str> = segments.iter().map(AsRef::as_ref).collect();
    let route = Route::parse(&segments);
    let parameters = Parameters::parse(request.uri.query().unwrap_or(""));
    let info = RequestInfo::of(&request.method, &segments, &route, &parameters);
    let need = Need::of(&request.method, &segments, &route, &parameters);
    exchange.note_request(&info);

    dashboard::site::guard_web_port(peer, &request)?;

    // Health checks and the dashboard's files need no user, and wait for nothing.
    match route {
        Route::Live => return Ok(health::live()),
        Route::Ready => return Ok(health::ready(api)),
        Route::Dashboard => return dashboard::assets::serve(&request),
        Route::Unknown if let Some(reply) = dashboard::front_door(peer, &request) => return Ok(reply),
        _ => {}
    }

    // From here on the request is audited, also if it is refused or its client leaves.
    exchange.audit(&request, &info)?;

    // Who asks.
    if let Route::SignIn(step) = route {
        return dashboard::sign_in(api, step, peer, &mut request, body, exchange).boxed().await;
    }
    let mut caller = authenticate(api, peer, &mut request, need.is_public()).await?;
    exchange.note_user(&caller.user);

    // Whom they act as. All that follows knows only that user.
    let authenticated = Arc::clone(&caller.user);
    let impersonated = impersonate(api, &authenticated, &request.headers).await;
    if let Some(user) = impersonated.inspect_err(|error| exchange.note_decision(Err(error)))? {
        exchange.note_impersonated(&user);
        caller.user = user;
    }

    // Their share of memory. Metrics are most wanted when it has run out.
    let body_bytes = size_of_body(body, api.limits.max_request_bytes);
    if route != Route::Metrics || body_bytes > 0 {
        exchange.charge_to(&caller.user, size_of_head(&request) + body_bytes)?;
    }
    let allowance = exchange.allowance().clone();

    // Their turn. It comes first because authorization may be work for the host cluster.
    let (share, seat) = fairness::admit(api, &caller.user, info.is_watch()).await?;
    exchange.share = share.clone();

    // Whether they may, and what they may see.
    let permit = authorize(api, &caller.user, &need).await;
    exchange.note_decision(permit.as_ref().map(drop));
    let permit = permit?;
    if !api.sync.readiness().index_loaded && route != Route::Metrics {
        return Err(ApiError::unavailable("the index is loading; try again in a moment"));
    }
    replica::prepare(api, &route, request.uri.query().unwrap_or("")).await?;

    // What a watch goes on resting on.
    let lapse = caller.credential.clone().lapse(Arc::clone(api), Arc::clone(&authenticated));
    let to_impersonate = impersonation::needs(&request.headers).into_iter();
    let mut conditions: Vec<_> = to_impersonate.map(|need| (Arc::clone(&authenticated), need, None)).collect();
    conditions.push((Arc::clone(&caller.user), need, Some(permit.clone())));

    // The answer.
    let (body, warnings) = (read_body(body, api.limits.max_request_bytes).await?, exchange.warnings.clone());
    let (gzip, may_take_long) = (reply::accepts_gzip(&request.headers), may_take_long(&route, &parameters, &body));
    let is_write = matches!(route, Route::Control(_)) && !request.method.is_safe();
    let (method, headers, search) = (request.method, request.headers, Arc::clone(&api.search));
    let Permit { scope, rights, clusters } = permit;
    let call = Call {
        method,
        headers,
        parameters: parameters.within(allowance.clone()),
        body,
        caller,
        scope,
        rights,
        clusters,
        search,
        past: None,
        sql: None,
        share,
        allowance: allowance.clone(),
        held: allowance.empty().into(),
        warnings,
    };
    let sees_all = call.scope.allows_all();
    // Boxed, or each step above would copy the state of every handler on the stack.
    let work = dispatch(Arc::clone(api), call, request.uri.clone()).boxed();
    let outcome =
        seat.run(info.is_search, if may_take_long { fairness::on_own_thread(work).boxed() } else { work }).await;
    let reply = outcome.map_err(|error| if sees_all { error.revealing_cause() } else { error })?;
    // A write that has been made must not look refused.
    let mut reply = if is_write { reply.overdrawing(&allowance, gzip) } else { reply.reserving(&allowance, gzip)? };
    for (user, need, permit) in conditions.into_iter().filter(|(user, ..)| !user.is_administrator()) {
        reply = reply.ending_with(revocation(Arc::clone(api), user, need, permit));
    }
    Ok(reply.ending_with(lapse))
}

/// Whether the handler may work for long without waiting, and so keep its thread from other requests and from timers.
fn may_take_long(route: &Route<'_>, parameters: &Parameters, body: &[u8]) -> bool {
    // Collections and policies have selectors of their own.
    parameters.may_take_long() || body.len() > 64 << 10 || body.contains(&b'~') || collection_is_defined(route)
}

fn collection_is_defined(route: &Route<'_>) -> bool {
    matches!(route, Route::Collections { name } if name.is_none_or(|name| !Collection::BUILT_IN_NAMES.contains(&name)))
}

async fn without_panic(answer: impl Future<Output = Result<Reply, ApiError>>) -> Result<Reply, ApiError> {
    let failed = |_| Err(ApiError::internal("the request failed unexpectedly; the server's log has the cause"));
    AssertUnwindSafe(answer).catch_unwind().await.unwrap_or_else(failed)
}

/// Covers a search, but not the streaming of its answer or of a watch.
async fn within(limit: Duration, answer: impl Future<Output = Result<Reply, ApiError>>) -> Result<Reply, ApiError> {
    tokio::time::timeout(limit, answer).await.map_err(|_| ApiError::too_slow(limit))?
}
