//! A watch of a timeline: each new entry is an `ADDED` event.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use portolan_history::{Cursor, Gap, Timeline};
use portolan_model::parse_time;
use portolan_model::{ResourceType, Revision};
use portolan_query::{ClusterSelector, SearchOptions};
use portolan_store::StoreError;
use tokio::time::Instant;

use super::{add_owners, document, gaps};
use crate::Api;
use crate::error::ApiError;
use crate::reply::{Layout, Presenter, Reply};
use crate::request::Call;
use crate::route::QUERY_API_VERSION;
use crate::watch::{self, BOOKMARK_EVERY, Beginning, End, Events, Opened, Turns};

/// People read a timeline, so changes may gather for this long and share one read of the log.
const GATHER: Duration = Duration::from_millis(100);
const CHECK_GAPS_EVERY: Duration = Duration::from_secs(2);

pub(super) fn serve(
    api: &Arc<Api>,
    call: &Call,
    options: SearchOptions,
    timeline: Timeline,
    since: Option<Timestamp>,
) -> Result<Reply, ApiError> {
    let (group, version) = QUERY_API_VERSION.split_once('/').unwrap_or_default();
    let kind =
        ResourceType { group: group.into(), version: version.into(), kind: "Change".into(), ..Default::default() };
    let presenter = Presenter::whole(call.encoding()?, Layout::Own(Arc::new(kind)));
    let (Opened { events, beginning, deadline }, reply) = watch::open(api, call, &options, presenter)?;
    let position = match beginning {
        Beginning::After(revision) if revision > api.search.revision() => {
            return Err(StoreError::RevisionGone(revision).into());
        }
        Beginning::After(revision) => revision,
        Beginning::WithObjects { .. } if call.flag("sendInitialEvents") => {
            return Err(ApiError::bad_request("list the earlier changes, and watch from that list's resourceVersion"));
        }
        Beginning::WithObjects { .. } | Beginning::Now => api.search.revision(),
    };
    let gaps_since = call.parameters.get("gapsSince").map_or(Some(Timestamp::now()), parse_time);
    let gaps_since = gaps_since.ok_or_else(|| ApiError::bad_request("gapsSince: give a time in RFC 3339"))?;
    let SearchOptions { cluster_selector, only_metadata, .. } = options;
    let (turns, api, timeline) = (Turns::of(api, call), Arc::clone(api), Arc::new(timeline));
    tokio::spawn(
        Following {
            api,
            turns,
            timeline,
            cluster_selector,
            only_metadata,
            events,
            deadline,
            position,
            since,
            gaps_since,
            gaps: Vec::new(),
        }
        .run(),
    );
    Ok(reply)
}

struct Following {
    api: Arc<Api>,
    turns: Turns,
    timeline: Arc<Timeline>,
    cluster_selector: Option<ClusterSelector>,
    only_metadata: bool,
    events: Events,
    deadline: Instant,
    /// The client has been told of everything up to here.
    position: Revision,
    since: Option<Timestamp>,
    gaps_since: Timestamp,
    /// Those that the client has been told of.
    gaps: Vec<Gap>,
}

impl Following {
    async fn run(mut self) {
        let (api, client) = (Arc::clone(&self.api), self.events.client.clone());
        let outcome = tokio::select! {
            outcome = self.stream() => outcome,
            () = api.stopping.cancelled() => Err(End::ClientGone),
            () = client.closed() => Err(End::ClientGone),
        };
        self.events.end(outcome, self.position);
    }

    async fn stream(&mut self) -> Result<(), End> {
        let (mut gaps_at, mut bookmark_at) = (Instant::now(), Instant::now() + BOOKMARK_EVERY);
        while Instant::now() < self.deadline {
            if Instant::now() >= gaps_at {
                gaps_at = Instant::now() + CHECK_GAPS_EVERY;
                self.tell_of_gaps().await?;
            }
            self.catch_up().await?;
            if Instant::now() >= bookmark_at {
                bookmark_at += BOOKMARK_EVERY;
                self.events.bookmark(self.position, false);
            }
            self.events.flush().await?;
            _ = tokio::time::timeout_at(gaps_at.min(self.deadline), self.api.search.wait_past(self.position)).await;
            tokio::time::sleep(GATHER).await;
        }
        Ok(())
    }

    async fn catch_up(&mut self) -> Result<(), End> {
        let mut cursor = Cursor::forward(self.position, self.api.search.revision());
        let timeline = Arc::make_mut(&mut self.timeline);
        if let Some(selector) = &self.cluster_selector {
            Arc::make_mut(&mut timeline.query).filter.clusters = selector.select(&self.api.status, &timeline.scope);
        }
        add_owners(&self.api, timeline).await?;
        while !cursor.revisions.is_empty() && Instant::now() < self.deadline {
            let (timeline, store) = (Arc::clone(&self.timeline), Arc::clone(&self.api.store));
            let entries;
            (entries, cursor) =
                self.turns.run(async move { (timeline.read(&*store, &mut cursor).await, cursor) }).await?;
            for entry in entries? {
                if self.since.is_none_or(|since| entry.time >= since) {
                    self.events.added(&document::change(&entry, self.only_metadata))?;
                }
            }
            self.position = Revision(cursor.revisions.start.0 - 1);
            self.events.flush().await?;
        }
        Ok(())
    }

    /// Each is told when it opens and when it closes.
    async fn tell_of_gaps(&mut self) -> Result<(), End> {
        let found = gaps::recent(&self.api, &self.timeline, self.gaps_since).await?;
        for gap in &found {
            let is_same = |told: &Gap| {
                (&told.cluster, &told.resources, told.from, told.until)
                    == (&gap.cluster, &gap.resources, gap.from, gap.until)
            };
            if !self.gaps.iter().any(is_same) {
                self.events.added(&gaps::document(gap, self.position).to_string())?;
            }
        }
        self.gaps = found;
        Ok(())
    }
}
