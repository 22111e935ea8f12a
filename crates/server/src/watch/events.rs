//! Writes a watch's events, and hands them to the client.

use std::time::Duration;

use bytes::Bytes;
use portolan_model::{Json, Revision};
use portolan_query::Found;
use serde_json::json;
use tokio::sync::mpsc::{self, error::SendTimeoutError};
use tracing::info;

use super::selection::EventType;
use crate::error::ApiError;
use crate::reply::{Presenter, with_metadata};

/// An event's own resourceVersion is our revision, since clients resume from it.
const SOURCE_VERSION_ANNOTATION: &str = "portolan.dev/source-resource-version";
const INITIAL_EVENTS_END_ANNOTATION: &str = "k8s.io/initial-events-end";
const SEND_AT_BYTES: usize = 64 << 10;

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

pub(crate) struct Events {
    presenter: Presenter,
    pub(crate) client: mpsc::Sender<Bytes>,
    patience: Duration,
    wants_bookmarks: bool,
    unsent: String,
    columns_sent: bool,
}

impl Events {
    pub(super) fn new(
        presenter: Presenter,
        client: mpsc::Sender<Bytes>,
        patience: Duration,
        wants_bookmarks: bool,
    ) -> Self {
        Self { presenter, client, patience, wants_bookmarks, unsent: String::new(), columns_sent: false }
    }

    /// `found.revision` becomes the event's resourceVersion.
    pub(super) async fn object(&mut self, event_type: EventType, mut found: Found) -> Result<(), End> {
        let source_version = Json::new(&found.body).get("metadata").get("resourceVersion").str_or_empty();
        found.body = with_metadata(&found.body, Some(found.revision), (SOURCE_VERSION_ANNOTATION, &source_version));
        self.send(event_type, &found).await
    }

    /// Gives the object as it is.
    pub(crate) async fn send(&mut self, event_type: EventType, found: &Found) -> Result<(), End> {
        let name = match event_type {
            EventType::Added => "ADDED",
            EventType::Modified => "MODIFIED",
            EventType::Deleted => "DELETED",
        };
        self.unsent.extend(["{\"type\":\"", name, "\",\"object\":"]);
        self.presenter.single(found, !std::mem::replace(&mut self.columns_sent, true), &mut self.unsent);
        self.unsent.push_str("}\n");
        if self.unsent.len() >= SEND_AT_BYTES { self.flush().await } else { Ok(()) }
    }

    /// For a document that is not a stored object.
    pub(crate) fn added(&mut self, document: &str) {
        self.unsent.extend(["{\"type\":\"ADDED\",\"object\":", document, "}\n"]);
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

    /// Sends the last event: a bookmark at `position`, or the error.
    pub(crate) async fn end(mut self, outcome: Result<(), End>, position: Revision) {
        match outcome {
            Ok(()) => self.bookmark(position, false),
            Err(End::Failed(error)) => {
                self.unsent.extend(["{\"type\":\"ERROR\",\"object\":", &error.status().to_string(), "}\n"])
            }
            Err(End::ClientGone) => return,
        }
        _ = self.flush().await;
    }

    pub(crate) async fn flush(&mut self) -> Result<(), End> {
        if self.unsent.is_empty() {
            return Ok(());
        }
        let sent = self.client.send_timeout(std::mem::take(&mut self.unsent).into(), self.patience).await;
        if let Err(SendTimeoutError::Timeout(_)) = sent {
            info!("ended a watch whose client took nothing for {:?} (see --stalled-watch-timeout)", self.patience);
        }
        sent.map_err(|_| End::ClientGone)
    }
}
