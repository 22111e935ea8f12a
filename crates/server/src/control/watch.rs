//! Watches our own objects, from the control store's log.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use portolan_model::{ClusterName, Revision};
use portolan_query::{Found, Held, Scope};
use portolan_store::{ControlObject, StoreError};
use tokio::time::Instant;

use super::read::Selection;
use super::{descriptors, given};
use crate::Api;
use crate::error::ApiError;
use crate::reply::{Presenter, Reply};
use crate::request::Call;
use crate::watch::{self, BOOKMARK_EVERY, Beginning, End, EventType, Events, Opened, Turns};

/// The clusters that are not stored have no log, so their state is looked at this often.
const LOOK_EVERY: Duration = Duration::from_millis(500);
/// A watch that resumes reports those that changed this lately, as the list before it may have missed that.
const LATELY: SignedDuration = SignedDuration::from_secs(10);

pub(super) async fn serve(
    api: &Arc<Api>,
    call: &Call,
    selection: Selection,
    presenter: Presenter,
) -> Result<Reply, ApiError> {
    let (Opened { events, beginning, deadline }, reply) = watch::open(api, call, &selection.options, presenter)?;
    // Read before the reply starts, so that a watch from now sees whatever its client does next.
    let ending = descriptors::watch_ending(api, &selection.endpoint);
    let (position, mut stored) = selection.stored(api, None).await?;
    descriptors::add_listed(api, call, &selection, position, &mut stored)?;
    let session = Session {
        api: Arc::clone(api),
        scope: call.scope.clone(),
        selection: Arc::new(selection),
        turns: Turns::of(api, call),
        events,
        deadline,
        position,
        given_states: BTreeMap::new(),
        given_shown: BTreeMap::new(),
    };
    let stored = call.allowance.hold(stored.into_iter().map(|selected| selected.found).collect(), Found::heap_bytes)?;
    tokio::spawn(session.run(beginning, stored));
    Ok(ending(reply))
}

struct Session {
    api: Arc<Api>,
    scope: Scope,
    selection: Arc<Selection>,
    turns: Turns,
    events: Events,
    deadline: Instant,
    /// The client has been told of everything up to here.
    position: Revision,
    given_states: BTreeMap<ClusterName, Timestamp>,
    /// The clusters that are not stored, as the client last saw them.
    given_shown: BTreeMap<ClusterName, Found>,
}

impl Session {
    async fn run(mut self, beginning: Beginning, stored: Held<Found>) {
        let outcome = match self.begin(beginning, stored).await {
            Ok(()) => self.follow().await,
            Err(end) => Err(end),
        };
        self.events.end(outcome, self.position);
    }

    async fn begin(&mut self, beginning: Beginning, stored: Held<Found>) -> Result<(), End> {
        match beginning {
            Beginning::WithObjects { not_older_than: Some(wanted), .. } if wanted > self.position => {
                return Err(StoreError::RevisionGone(wanted).into());
            }
            Beginning::WithObjects { marked, .. } => {
                for found in stored {
                    self.events.send(EventType::Added, &found).await?;
                }
                self.report_given().await?;
                if marked {
                    self.events.bookmark(self.position, true);
                }
                return Ok(());
            }
            Beginning::After(revision) => self.position = revision,
            Beginning::Now => {}
        }
        self.given_states = given::clusters(&self.api, &self.selection);
        self.given_states.retain(|_, since| Timestamp::now().duration_since(*since) > LATELY);
        self.given_shown = self.given().await?;
        Ok(())
    }

    async fn follow(&mut self) -> Result<(), End> {
        let (api, client) = (Arc::clone(&self.api), self.events.client.clone());
        let mut bookmarks = tokio::time::interval_at(Instant::now() + BOOKMARK_EVERY, BOOKMARK_EVERY);
        let has_given = given::is_about_clusters(&self.selection.endpoint);
        loop {
            self.report_stored().await?;
            self.report_given().await?;
            self.events.flush().await?;
            let written = api.store.control().wait_past(self.position);
            let mut written = std::pin::pin!(written);
            loop {
                tokio::select! {
                    biased;
                    () = tokio::time::sleep_until(self.deadline) => return Ok(()),
                    () = api.stopping.cancelled() => return Ok(()),
                    () = client.closed() => return Err(End::ClientGone),
                    _ = bookmarks.tick() => self.events.bookmark(self.position, false),
                    () = &mut written => break,
                    () = tokio::time::sleep(LOOK_EVERY), if has_given => self.report_given().await?,
                }
                self.events.flush().await?;
            }
        }
    }

    async fn report_stored(&mut self) -> Result<(), End> {
        let (through, changes) =
            self.api.store.control().changes(&self.selection.endpoint.resource(), self.position).await?;
        for change in changes {
            let selection = Arc::clone(&self.selection);
            let select = move |side: Option<ControlObject>| {
                side.map_or(Ok(None), |record| selection.select_record(&record, change.revision))
            };
            let length = change.before.iter().chain(&change.after).map(|record| record.body.len()).sum();
            let effort = self.selection.options.query.filter.effort().of(length);
            let judge = move || Ok::<_, ApiError>((select(change.before)?, select(change.after)?));
            // An object that starts or stops matching is added or deleted.
            match self.turns.judge(effort, judge).await?? {
                (None, Some(after)) => self.events.send(EventType::Added, &after.found).await?,
                (Some(_), Some(after)) => self.events.send(EventType::Modified, &after.found).await?,
                (Some(before), None) => self.events.send(EventType::Deleted, &before.found).await?,
                (None, None) => {}
            }
        }
        self.position = through;
        Ok(())
    }

    async fn given(&self) -> Result<BTreeMap<ClusterName, Found>, ApiError> {
        let selected = given::select(&self.api, &self.scope, &self.selection, self.position).await?;
        Ok(selected.into_iter().map(|each| (each.found.partition.cluster.clone(), each.found)).collect())
    }

    async fn report_given(&mut self) -> Result<(), End> {
        let states = given::clusters(&self.api, &self.selection);
        if states == self.given_states {
            return Ok(());
        }
        let present = self.given().await?;
        for (name, found) in &present {
            match self.given_shown.remove(name) {
                None => self.events.send(EventType::Added, found).await?,
                Some(_) if states.get(name) == self.given_states.get(name) => {}
                Some(_) => self.events.send(EventType::Modified, found).await?,
            }
        }
        for gone in std::mem::replace(&mut self.given_shown, present).into_values() {
            // The client resumes from this event, so it must not carry the revision at which it was last shown.
            let last = serde_json::from_str(&gone.body).map_err(|error| ApiError::internal(error.to_string()))?;
            let endpoint = &self.selection.endpoint;
            let found = endpoint.found(&endpoint.shown(last, Some(self.position))?, self.position)?;
            self.events.send(EventType::Deleted, &found).await?;
        }
        self.given_states = states;
        Ok(())
    }
}
