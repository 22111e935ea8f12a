//! `changes`: the timeline of a search, newest first, a page at a time.

pub(super) mod document;
mod follow;
mod gaps;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use portolan_history::{Cursor, Timeline};
use portolan_model::Revision;
use portolan_query::{Page, PathScope, Position, Query, SearchOptions, Start};
use serde_json::json;

use super::{searching, targets};
use crate::Api;
use crate::error::ApiError;
use crate::reply::{ListMeta, Reply, with_member};
use crate::request::Call;
use crate::route::QUERY_API_VERSION;
use document::Histogram;

const DEFAULT_LIMIT: usize = 500;
/// A page ends early, with a continue token, once it has taken this long or grown this large.
const PAGE_TIME: Duration = Duration::from_secs(1);
const PAGE_BYTES: usize = 4 << 20;
/// A page that runs out of time ends at a multiple of this, and not at whichever entry it last passed over.
const STRIDE: u64 = 256;

pub(crate) async fn changes(api: &Arc<Api>, call: &Call) -> Result<Reply, ApiError> {
    call.require_read()?;
    if call.past.is_some() {
        return Err(ApiError::bad_request("at: changes are about a range of time; give since and before instead"));
    }
    let requested = targets::requested(call)?;
    let options = searching::options(
        api,
        call,
        PathScope::default(),
        requested.unwrap_or_else(|| targets::all_targets(&*api.search)),
    )?;
    if !options.query.order.keys().is_empty() || options.inject_events || options.query.page.count_remaining {
        return Err(ApiError::bad_request(
            "changes come newest first, and are not objects; leave out orderby, injectEvents and withRemainingCount",
        ));
    }
    let mut query = Query { page: Page::default(), ..options.query.clone() };
    // Here they are about the change, and not about the object's creation.
    let (since, before) = (query.filter.since.take(), query.filter.before.take());
    let with_status = call.flag("withStatus");
    let mut timeline = Timeline {
        scope: call.scope.clone(),
        query: Arc::new(query),
        owners: Default::default(),
        other_types: targets::requested_resources(call)?,
        with_status,
        with_reports: with_status || call.parameters.get("resources").is_some(),
    };
    timeline.add_owners(&*api.search, &*api.store, since).await?;
    gaps::admit_former_clusters(api, call, &timeline).await?;
    if call.flag("watch") {
        if before.is_some() {
            return Err(ApiError::bad_request("a watch has no end; leave out before"));
        }
        return follow::serve(api, call, options, timeline, since);
    }
    list(api, call, &options, Arc::new(timeline), [since, before]).await
}

/// Those that have come since the timeline was opened.
async fn add_owners(api: &Api, timeline: &mut Timeline) -> Result<(), ApiError> {
    Ok(timeline.add_owners(&*api.search, &*api.store, Some(Timestamp::now())).await?)
}

/// Where a page starts: below a revision, and at the time where the page before it ended.
#[derive(Clone, Copy)]
struct Place {
    end: Revision,
    time: Timestamp,
}

impl Place {
    fn of(position: &Position) -> Option<Self> {
        let [end, time, ..] = &position.identity;
        Some(Self { end: Revision(end.parse::<i64>().ok()?.try_into().ok()?), time: time.parse().ok()? })
    }

    fn position(&self) -> Position {
        let identity = [&*self.end.to_string(), &self.time.to_string(), "", "", ""].map(Into::into);
        Position { values: Vec::new(), identity }
    }
}

async fn list(
    api: &Api,
    call: &Call,
    options: &SearchOptions,
    timeline: Arc<Timeline>,
    [since, before]: [Option<Timestamp>; 2],
) -> Result<Reply, ApiError> {
    let encoding = call.encoding()?;
    let revision = options.first_revision.unwrap_or(api.search.revision());
    let first = match &options.query.page.start {
        Start::Offset(0) => Some(Place { end: Revision(revision.0 + 1), time: before.unwrap_or_else(Timestamp::now) }),
        Start::Offset(_) => None,
        Start::After(position) => Place::of(position),
    };
    let first = first.ok_or_else(|| ApiError::bad_request("continue: give the token from the last page of changes"))?;
    let mut histogram = call.number("bucketSeconds")?.map(Histogram::new).transpose()?;
    let default_limit = if histogram.is_some() { usize::MAX } else { DEFAULT_LIMIT };
    let mut room = options.query.page.limit.map_or(default_limit, NonZeroUsize::get);

    let (mut cursor, began) = (Cursor::backward(first.end, since, before, room), Instant::now());
    let (mut items, mut reached) = (String::new(), first);
    // The cursor also passes entries that the caller may not see, so it decides neither where a page ends nor whether
    // there is another. A full page reads on to the next entry that could be told.
    let next_end = 'page: loop {
        for entry in timeline.read(&*api.store, &mut cursor).await? {
            if room == 0 || items.len() >= PAGE_BYTES {
                break 'page Some(Revision(entry.revision.0 + 1));
            }
            (room, reached) = (room - 1, Place { end: entry.revision, time: entry.time });
            match &mut histogram {
                Some(histogram) => histogram.count(&entry),
                None => items.extend([
                    if items.is_empty() { "" } else { "," },
                    &document::change(&entry, options.only_metadata),
                ]),
            }
        }
        if cursor.revisions.is_empty() {
            break None;
        }
        let passed = cursor.revisions.end.0;
        if began.elapsed() >= PAGE_TIME && first.end.0.saturating_sub(passed) >= STRIDE {
            break Some(reached.end.min(Revision(passed.next_multiple_of(STRIDE))));
        }
    };

    let next = next_end.map(|end| Place { end, ..reached });
    let continue_token = next.as_ref().and_then(|next| options.continue_token(revision, &next.position()));
    let meta = ListMeta { revision: Some(revision), continue_token, remaining: None };
    let mut head = json!({"kind": "ChangeList", "apiVersion": QUERY_API_VERSION, "metadata": meta.to_json()});
    let start = next.map_or(since.unwrap_or(Timestamp::MIN), |next| next.time);
    let gaps = gaps::of_page(api, call, &timeline, before, start..first.time).await?;
    head["gaps"] = gaps.iter().rev().map(|gap| gaps::document(gap, revision)).collect();
    if let Some(histogram) = histogram {
        head["buckets"] = histogram.to_json();
    }
    Ok(Reply::document(encoding, with_member(&head, "items", &format!("[{items}]"))))
}
