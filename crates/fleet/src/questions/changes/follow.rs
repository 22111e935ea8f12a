//! A watch of a timeline: each new entry is an `ADDED` event.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use portolan_api::{ApiError, Change, QUERY_API_VERSION};
use portolan_history::{Cursor, Gap, Timeline};
use portolan_model::{ResourceType, Revision};
use portolan_query::Search;
use portolan_store::StoreError;
use serde::Serialize;
use tokio::time::Instant;

use super::timeline::Requested;
use super::{entries, gaps};
use crate::remote::{Reader, Remotes};
use crate::search::joins;
use crate::watch::{BOOKMARK_EVERY, Beginning, End, EventStream, EventType, Opened, Watcher};
use crate::{Context, Fleet, Printer, Question};

/// People read a timeline, so changes may gather for this long and share one read of the log.
const GATHER: Duration = Duration::from_millis(100);
const CHECK_GAPS_EVERY: Duration = Duration::from_secs(2);

pub struct WatchChanges {
    pub with_status: bool,
    /// Gaps that ended before this are not told.
    pub gaps_since: Timestamp,
    pub watcher: Watcher,
}

impl Question for WatchChanges {
    type Output = EventStream;

    async fn answer(self, context: &Context<'_>) -> Result<EventStream, ApiError> {
        let requested = Requested::of(context, self.with_status).await?;
        if requested.before.is_some() {
            return Err(ApiError::bad_request("a watch has no end; leave out before"));
        }
        let selected = joins::selected(&requested.options.query.filter).map(|(_, field)| &field.join);
        joins::refuse_in_watch(selected, "name the namespaces or the owner instead, or ask again from time to time")?;
        let (group, version) = QUERY_API_VERSION.split_once('/').unwrap_or_default();
        let kind =
            ResourceType { group: group.into(), version: version.into(), kind: "Change".into(), ..Default::default() };
        let printer = Printer::own(&Arc::new(kind), false);
        let (opened, stream) = self.watcher.open(context.fleet, context.parameters, &requested.options, printer)?;
        let position = match opened.beginning {
            Beginning::After(revision) if revision > context.fleet.search.revision() => {
                return Err(StoreError::RevisionGone(revision).into());
            }
            Beginning::After(revision) => revision,
            Beginning::WithObjects { .. } if context.parameters.flag("sendInitialEvents") => {
                return Err(ApiError::bad_request(
                    "list the earlier changes, and watch from that list's resourceVersion",
                ));
            }
            Beginning::WithObjects { .. } | Beginning::Now => context.fleet.search.revision(),
        };
        let (fleet, gaps_since) = (Arc::clone(context.fleet), self.gaps_since);
        let search = Arc::clone(&context.search);
        tokio::spawn(ChangeWatch { fleet, search, requested, opened, position, gaps_since, gaps: Vec::new() }.run());
        Ok(stream)
    }
}

struct ChangeWatch {
    fleet: Arc<Fleet>,
    /// With only the types that the caller may know of.
    search: Arc<dyn Search>,
    requested: Requested,
    opened: Opened,
    /// The client has been told of everything up to here.
    position: Revision,
    gaps_since: Timestamp,
    /// Those that the client has been told of.
    gaps: Vec<Gap>,
}

impl ChangeWatch {
    async fn run(mut self) {
        let (fleet, client) = (Arc::clone(&self.fleet), self.opened.events.client.clone());
        let outcome = tokio::select! {
            outcome = self.stream() => outcome,
            () = fleet.stopping.cancelled() => Err(End::ClientGone),
            () = client.closed() => Err(End::ClientGone),
        };
        self.opened.events.end(outcome, self.position);
    }

    async fn stream(&mut self) -> Result<(), End> {
        let (mut gaps_at, mut bookmark_at) = (Instant::now(), Instant::now() + BOOKMARK_EVERY);
        while Instant::now() < self.opened.deadline {
            if Instant::now() >= gaps_at {
                gaps_at = Instant::now() + CHECK_GAPS_EVERY;
                self.tell_of_gaps().await?;
            }
            self.catch_up().await?;
            if Instant::now() >= bookmark_at {
                bookmark_at += BOOKMARK_EVERY;
                self.opened.events.bookmark(self.position, false);
            }
            self.opened.events.flush().await?;
            let until = gaps_at.min(self.opened.deadline);
            _ = tokio::time::timeout_at(until, self.fleet.search.wait_past(self.position)).await;
            tokio::time::sleep(GATHER).await;
        }
        Ok(())
    }

    async fn catch_up(&mut self) -> Result<(), End> {
        let mut cursor = Cursor::forward(self.position, self.fleet.search.revision());
        let timeline = Arc::make_mut(&mut self.requested.timeline);
        if let Some(selector) = &self.requested.options.cluster_selector {
            Arc::make_mut(&mut timeline.query).filter.clusters = selector.select(&self.fleet.status, &timeline.scope);
        }
        if !cursor.revisions.is_empty() {
            timeline.add_owners(&*self.fleet.search, &*self.fleet.store, Some(Timestamp::now())).await?;
        }
        while !cursor.revisions.is_empty() && Instant::now() < self.opened.deadline {
            let (timeline, store) = (Arc::clone(&self.requested.timeline), Arc::clone(&self.fleet.store));
            let read;
            (read, cursor) =
                self.opened.scheduler.run(async move { (timeline.read(&*store, &mut cursor).await, cursor) }).await?;
            let mut changes = Vec::new();
            for entry in read? {
                if self.requested.since.is_none_or(|since| entry.time >= since) && self.requested.filter.admits(&entry)
                {
                    let mut change = entries::change(entry);
                    change.fields.retain(|_| !self.requested.options.only_metadata);
                    changes.push(change);
                }
            }
            self.name_syncs(&mut changes).await?;
            changes.iter().try_for_each(|change| self.add(change))?;
            self.position = Revision(cursor.revisions.start.0 - 1);
            self.opened.events.flush().await?;
        }
        Ok(())
    }

    async fn name_syncs(&mut self, changes: &mut [Change]) -> Result<(), ApiError> {
        let Timeline { scope, query, .. } = &*self.requested.timeline;
        if !changes.is_empty()
            && let Some(mut remotes) =
                Remotes::open(Reader::new(&self.fleet, Arc::clone(&self.search), scope, &query.allowance)).await?
        {
            remotes.name_syncs(changes).await?;
        }
        Ok(())
    }

    fn add(&mut self, document: &impl Serialize) -> Result<(), End> {
        let json = serde_json::to_string(document).map_err(|error| ApiError::internal(error.to_string()))?;
        Ok(self.opened.events.document(EventType::Added, &json)?)
    }

    /// Each is told when it opens and when it closes.
    async fn tell_of_gaps(&mut self) -> Result<(), End> {
        let found = gaps::recent(&self.fleet, &self.requested.timeline, self.gaps_since).await?;
        for gap in &found {
            let is_same = |told: &Gap| {
                (&told.cluster, &told.resources, told.from, told.until)
                    == (&gap.cluster, &gap.resources, gap.from, gap.until)
            };
            if !self.gaps.iter().any(is_same) {
                self.add(&gaps::describe(gap, self.position))?;
            }
        }
        self.gaps = found;
        Ok(())
    }
}
