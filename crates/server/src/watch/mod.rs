//! Watches, from the change log.
//!
//! A watch reads the log by itself until it is level with the [`Hub`], and then takes changes from there.

mod events;
mod hub;
mod routes;
mod selection;
mod session;
mod shared;
mod turns;

use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use portolan_model::Revision;
use portolan_query::{Page, SearchOptions, Start, is_true};
use tokio::sync::mpsc;
use tokio::time::Instant;

use crate::Api;
use crate::error::ApiError;
use crate::reply::{Encoding, Presenter, Reply};
use crate::request::Call;
pub(crate) use events::{End, Events};
pub(crate) use hub::Hub;
pub(crate) use selection::EventType;
pub(crate) use selection::OtherTypes;
use selection::Selection;
use session::Session;
pub(crate) use session::{BOOKMARK_EVERY, Beginning};
pub(crate) use turns::Turns;

/// kube-apiserver's range, which spreads out the reconnections.
const DEFAULT_SECONDS: std::ops::Range<u64> = 1800..3600;
const LONGEST_SECONDS: u64 = 365 * 24 * 3600;

pub(crate) fn serve(
    api: &Arc<Api>,
    call: &Call,
    options: SearchOptions,
    other_types: Option<OtherTypes>,
    presenter: Presenter,
) -> Result<Reply, ApiError> {
    let (Opened { events, beginning, deadline }, reply) = open(api, call, &options, presenter)?;
    let query = Arc::new(portolan_query::Query { page: Page::default(), ..options.query });
    let selection =
        Selection { scope: call.scope.clone(), query, cluster_selector: options.cluster_selector, other_types };
    let session = Session::new(Arc::clone(api), Turns::of(api, call), selection, events, deadline);
    tokio::spawn(session.run(beginning));
    Ok(reply)
}

/// What a client asks of any watch, and the way to that client.
pub(crate) struct Opened {
    pub(crate) events: Events,
    pub(crate) beginning: Beginning,

    pub(crate) deadline: Instant,
}

pub(crate) fn open(
    api: &Arc<Api>,
    call: &Call,
    options: &SearchOptions,
    presenter: Presenter,
) -> Result<(Opened, Reply), ApiError> {
    if call.past.is_some() {
        return Err(ApiError::bad_request(
            "at: the past cannot be watched; list it, and watch from that list's resourceVersion",
        ));
    }
    if presenter.encoding != Encoding::Json {
        return Err(ApiError::not_acceptable("a watch is served as application/json"));
    }
    if options.inject_events || !matches!(options.query.page.start, Start::Offset(0)) {
        return Err(ApiError::bad_request(
            "a watch has no pages and no injected Events; leave out continue, offset and inject-events",
        ));
    }
    let beginning = beginning(call)?;
    let seconds =
        call.number("timeoutSeconds")?.filter(|seconds| *seconds > 0).unwrap_or_else(|| fastrand::u64(DEFAULT_SECONDS));
    let deadline = Instant::now() + Duration::from_secs(seconds).min(longest(api, call));

    let (client, mut lines) = mpsc::unbounded_channel();
    let events =
        Events::new(Arc::clone(api), call.allowance.clone(), presenter, client, call.flag("allowWatchBookmarks"));
    let reply = Reply::events(futures_util::stream::poll_fn(move |context| lines.poll_recv(context)).map(Ok).boxed());
    Ok((Opened { events, beginning, deadline }, reply))
}

fn longest(api: &Api, call: &Call) -> Duration {
    if !call.caller.is_proxied() {
        return Duration::from_secs(LONGEST_SECONDS);
    }
    // The aggregation layer also aborts a request at its `timeout`, which Go's clients set on watches.
    let timeout = call.parameters.get("timeout").and_then(|text| text.parse::<jiff::SignedDuration>().ok());
    let timeout = timeout.filter(jiff::SignedDuration::is_positive).map(|timeout| timeout.unsigned_abs() / 6 * 5);
    api.limits.aggregated_watch.min(timeout.unwrap_or(Duration::MAX)).min(Duration::from_secs(LONGEST_SECONDS))
}

fn beginning(call: &Call) -> Result<Beginning, ApiError> {
    let from = call.number("resourceVersion")?.filter(|number| *number > 0).map(Revision);
    match (call.parameters.get("sendInitialEvents").map(is_true), call.parameters.get("resourceVersionMatch")) {
        (None, None) => {
            Ok(from.map_or(Beginning::WithObjects { not_older_than: None, marked: false }, Beginning::After))
        }
        (Some(true), Some("NotOlderThan")) => Ok(Beginning::WithObjects { not_older_than: from, marked: true }),
        (Some(false), Some("NotOlderThan")) => Ok(from.map_or(Beginning::Now, Beginning::After)),
        _ => Err(ApiError::bad_request(
            "on a watch, sendInitialEvents and resourceVersionMatch=NotOlderThan go together",
        )),
    }
}
