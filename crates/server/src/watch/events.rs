//! Writes a watch's events, and hands them to the client.
//!
//! A large event is written once for all the watches that give it in the same form. Small ones are copied together
//! into chunks. Either way a client has only a window of them on their way, so one that stops reading costs little.

use std::collections::VecDeque;
use std::sync::Arc;

use bytes::Bytes;
use portolan_model::{Json, ObjectKey, Partition, Revision};
use portolan_query::{Allowance, Found, Refusal};
use serde_json::json;
use tokio::sync::{Semaphore, mpsc};
use tracing::info;

use super::selection::EventType;
use crate::Api;
use crate::error::ApiError;
use crate::reply::{Form, Presenter, kept_with, with_metadata};

/// An event's own resourceVersion is our revision, since clients resume from it.
const SOURCE_VERSION_ANNOTATION: &str = "portolan.dev/source-resource-version";
const INITIAL_EVENTS_END_ANNOTATION: &str = "k8s.io/initial-events-end";
/// One TLS record. An object of this size gains nothing from being sent together with others.
pub(super) const SHARED_FROM_BYTES: usize = 16 << 10;
pub(super) const SEND_AT_BYTES: usize = 32 << 10;
/// How much may be on its way to the client, unless one event is larger.
const WINDOW_BYTES: usize = 96 << 10;

/// Why a watch is over.
pub(crate) enum End {
    /// It has left, or has stopped reading.
    ClientGone,
    Failed(ApiError),
}

impl<E: Into<ApiError>> From<E> for End {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

/// One state of one object, in one version.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct State {
    pub(super) partition: Arc<Partition>,
    pub(super) key: ObjectKey,
    pub(super) api_version: String,
    /// The change that wrote it or, if `is_replaced`, that ended it.
    pub(super) revision: Revision,
    pub(super) is_replaced: bool,
}

/// All that the text of an event depends on.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct EventKey(EventType, Revision, State, Form);

pub(crate) struct Events {
    api: Arc<Api>,
    allowance: Allowance,
    presenter: Presenter,
    pub(crate) client: mpsc::UnboundedSender<Bytes>,
    /// A permit for each byte.
    window: Arc<Semaphore>,
    wants_bookmarks: bool,
    /// Each has its reservation. `unsent` follows them.
    chunks: VecDeque<Bytes>,
    unsent: String,
    columns_sent: bool,
}

impl Events {
    pub(super) fn new(
        api: Arc<Api>,
        allowance: Allowance,
        presenter: Presenter,
        client: mpsc::UnboundedSender<Bytes>,
        wants_bookmarks: bool,
    ) -> Self {
        let (window, (chunks, unsent, columns_sent)) = (Arc::new(Semaphore::new(WINDOW_BYTES)), Default::default());
        Self { api, allowance, presenter, client, window, wants_bookmarks, chunks, unsent, columns_sent }
    }

    /// For an object of less than [`SHARED_FROM_BYTES`]. `found.revision` becomes the event's resourceVersion.
    pub(super) fn small(&mut self, event_type: EventType, found: Found) -> Result<(), Refusal> {
        self.add(event_type, &at_its_revision(found))
    }

    /// `body` is called only if no other watch has this event on its way.
    pub(super) fn large(
        &mut self,
        event_type: EventType,
        revision: Revision,
        state: State,
        body: impl FnOnce() -> String,
    ) -> Result<(), Refusal> {
        let partition = Arc::clone(&state.partition);
        let found = || at_its_revision(Found { partition, revision, body: body() });
        // A row depends on the time, and on the rows before it.
        if self.presenter.is_table() {
            return self.add(event_type, &found());
        }
        self.seal()?;
        let key = EventKey(event_type, revision, state, self.presenter.form.clone());
        let line = self.api.hub.events.get_or_make(key, || {
            let mut line = String::new();
            write(&mut self.presenter, event_type, &found(), false, &mut line);
            let length = line.len();
            (Bytes::from(line.into_bytes().into_boxed_slice()), length)
        });
        self.chunks.push_back(kept_with(Bytes::clone(&line), line.used_by(&self.allowance)?));
        Ok(())
    }

    /// Gives the object as it is.
    pub(crate) async fn send(&mut self, event_type: EventType, found: &Found) -> Result<(), End> {
        self.add(event_type, found)?;
        self.flush_chunks().await
    }

    fn add(&mut self, event_type: EventType, found: &Found) -> Result<(), Refusal> {
        let with_columns = !std::mem::replace(&mut self.columns_sent, true);
        write(&mut self.presenter, event_type, found, with_columns, &mut self.unsent);
        self.seal_if_full()
    }

    /// For a document that is not a stored object.
    pub(crate) fn added(&mut self, document: &str) -> Result<(), Refusal> {
        self.unsent.extend(["{\"type\":\"ADDED\",\"object\":", document, "}\n"]);
        self.seal_if_full()
    }

    /// Does nothing unless the client asked for bookmarks.
    pub(crate) fn bookmark(&mut self, revision: Revision, ends_initial_events: bool) {
        if !self.wants_bookmarks {
            return;
        }
        let (kind, api_version) = self.presenter.item_type();
        let mut object =
            json!({"kind": kind, "apiVersion": api_version, "metadata": {"resourceVersion": revision.to_string()}});
        if ends_initial_events {
            object["metadata"]["annotations"] = json!({INITIAL_EVENTS_END_ANNOTATION: "true"});
        }
        if self.presenter.is_table() {
            object["rows"] = json!([]);
        }
        self.unsent.extend(["{\"type\":\"BOOKMARK\",\"object\":", &object.to_string(), "}\n"]);
    }

    /// Sends the last event: a bookmark at `position`, or the error. Work that is still under way for the watch stops.
    pub(crate) fn end(mut self, outcome: Result<(), End>, position: Revision) {
        self.allowance.stop();
        match outcome {
            Ok(()) => self.bookmark(position, false),
            Err(End::Failed(error)) => {
                self.api.metrics.count_failure(&error);
                self.unsent.extend(["{\"type\":\"ERROR\",\"object\":", &error.status().to_string(), "}\n"])
            }
            Err(End::ClientGone) => return,
        }
        let last = std::mem::take(&mut self.unsent);
        let reservation = self.allowance.overdraw(last.capacity());
        self.chunks.extend((!last.is_empty()).then(|| kept_with(last.into(), reservation)));
        // They are all in the budget, so there is no need to wait for the window.
        self.chunks.into_iter().for_each(|chunk| _ = self.client.send(chunk));
    }

    pub(crate) async fn flush(&mut self) -> Result<(), End> {
        self.seal()?;
        self.flush_chunks().await
    }

    /// Leaves a few small events to be sent with the next.
    pub(super) async fn flush_chunks(&mut self) -> Result<(), End> {
        while let Some(chunk) = self.chunks.pop_front() {
            let room = Arc::clone(&self.window).acquire_many_owned(chunk.len().min(WINDOW_BYTES) as u32);
            let patience = self.api.limits.stalled_watch;
            let room = tokio::select! {
                biased;
                room = room => room,
                () = self.client.closed() => return Err(End::ClientGone),
                () = tokio::time::sleep(patience) => {
                    info!("ended a watch whose client took nothing for {patience:?} (see --stalled-watch-timeout)");
                    return Err(End::ClientGone);
                }
            };
            self.client.send(kept_with(chunk, room)).map_err(|_| End::ClientGone)?;
        }
        Ok(())
    }

    fn seal_if_full(&mut self) -> Result<(), Refusal> {
        if self.unsent.len() >= SEND_AT_BYTES { self.seal() } else { Ok(()) }
    }

    /// After a refusal the events are lost, so the watch must end.
    fn seal(&mut self) -> Result<(), Refusal> {
        if !self.unsent.is_empty() {
            let chunk = std::mem::take(&mut self.unsent).into_bytes().into_boxed_slice();
            let reservation = self.allowance.empty().with(chunk.len())?;
            self.chunks.push_back(kept_with(chunk.into(), reservation));
        }
        Ok(())
    }
}

fn at_its_revision(found: Found) -> Found {
    let source_version = Json::new(&found.body).get("metadata").get("resourceVersion").str_or_empty();
    let body = with_metadata(&found.body, Some(found.revision), (SOURCE_VERSION_ANNOTATION, &source_version));
    Found { body, ..found }
}

fn write(presenter: &mut Presenter, event_type: EventType, found: &Found, with_columns: bool, out: &mut String) {
    let name = match event_type {
        EventType::Added => "ADDED",
        EventType::Modified => "MODIFIED",
        EventType::Deleted => "DELETED",
    };
    out.extend(["{\"type\":\"", name, "\",\"object\":"]);
    presenter.single(found, with_columns, out);
    out.push_str("}\n");
}
