//! Watches CRDs and APIServices, whether or not they are copied: they prompt discovery, and CRDs hold printer columns.
//!
//! Each watch starts from version 0, which replays what exists, so neither type is ever listed for this.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use portolan_model::{Json, PrinterColumn, ResourceType};
use tokio::time::{sleep, timeout};

use super::api::{JSON, Target};
use super::error::SyncError;
use super::events::{Event, Events, version_of};
use super::link::Link;
use super::pace::{Backoff, jitter};

const METADATA: &str = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";
/// Nothing marks the end of the replay, so a pause of this length stands for it.
const END_OF_REPLAY: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct Definitions {
    /// By the CRD's name, and then by version.
    columns: Mutex<HashMap<String, HashMap<String, Vec<PrinterColumn>>>>,
    replayed: AtomicBool,
    forbidden: AtomicBool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Definition {
    CustomResource,
    ApiService,
}

impl Definitions {
    /// `None` when no CRD for it has been seen.
    pub(super) fn columns(&self, resource_type: &ResourceType) -> Option<Vec<PrinterColumn>> {
        let name = format!("{}.{}", resource_type.resource, resource_type.group);
        self.columns.lock().get(&name)?.get(&resource_type.version).cloned()
    }

    /// Whether there is no point in waiting for more CRDs.
    pub(super) fn are_replayed(&self) -> bool {
        self.replayed.load(Ordering::SeqCst)
    }

    pub(super) fn are_forbidden(&self) -> bool {
        self.forbidden.load(Ordering::SeqCst)
    }

    fn note(&self, definition: Json<'_>) {
        let [metadata, spec] = definition.pick(["metadata", "spec"]);
        let versions = spec.get("versions").elements().map(|version| {
            let [name, columns] = version.pick(["name", "additionalPrinterColumns"]);
            (name.str_or_empty().into_owned(), serde_json::from_str(columns.raw()).unwrap_or_default())
        });
        let versions = versions.collect();
        self.columns.lock().insert(metadata.get("name").str_or_empty().into_owned(), versions);
    }

    fn remove(&self, definition: Json<'_>) {
        self.columns.lock().remove(&*definition.get("metadata").get("name").str_or_empty());
    }
}

impl Definition {
    /// Runs until it is aborted. While it fails, the session's regular discovery still finds every change.
    pub(super) async fn follow(self, link: Arc<Link>) {
        let limits = &link.context.limits;
        let mut backoff = Backoff::new(limits);
        loop {
            let Err(error) = self.watch(&link, &mut backoff).await;
            self.end_replay(&link, error.code() == Some(403));
            if matches!(error.code(), Some(403 | 404)) {
                sleep(jitter(limits.rights_interval, 0.5, 1.0)).await;
            } else {
                link.recover(backoff.after_failure(error.retry_after())).await;
            }
        }
    }

    async fn watch(self, link: &Link, backoff: &mut Backoff) -> Result<std::convert::Infallible, SyncError> {
        let (path, accept) = match self {
            Self::CustomResource => ("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", JSON),
            Self::ApiService => ("/apis/apiregistration.k8s.io/v1/apiservices", METADATA),
        };
        let (mut from, mut gets_bookmarks, mut replaying) = ("0".to_owned(), false, true);
        loop {
            let mut events = Events::open(link, Target::fixed(path), accept, &from, gets_bookmarks).await?;
            gets_bookmarks = false;
            loop {
                let mut failure = None;
                let read = events.read(|event| match event {
                    Event::Failed(refusal) => failure = Some(refusal),
                    event => {
                        gets_bookmarks |= matches!(event, Event::Bookmark(_));
                        if let Some(version) = self.take(link, event) {
                            from = version;
                        }
                    }
                });
                let outcome = if replaying { timeout(END_OF_REPLAY, read).await } else { Ok(read.await) };
                match (failure, outcome) {
                    (Some(refusal), _) => return Err(refusal.into()),
                    (None, Err(_)) => {
                        replaying = false;
                        self.end_replay(link, false);
                    }
                    (None, Ok(Ok(true))) => {}
                    (None, Ok(Ok(false))) => break backoff.reset(),
                    (None, Ok(Err(error))) => return Err(error),
                }
            }
        }
    }

    /// Returns the version that the event leads to.
    fn take(self, link: &Link, event: Event<'_>) -> Option<String> {
        let object = match event {
            Event::Bookmark(object) => return version_of(object),
            Event::Changed(object) if self == Self::CustomResource => {
                link.definitions.note(object);
                object
            }
            Event::Deleted(object) if self == Self::CustomResource => {
                link.definitions.remove(object);
                object
            }
            Event::Changed(object) | Event::Deleted(object) | Event::Damaged { object, .. } => object,
            Event::Failed(_) | Event::Illegible => Json::NULL,
        };
        link.wants_discovery.notify_one();
        version_of(object)
    }

    fn end_replay(self, link: &Link, forbidden: bool) {
        if self == Self::CustomResource {
            link.definitions.forbidden.store(forbidden, Ordering::SeqCst);
            if !link.definitions.replayed.swap(true, Ordering::SeqCst) {
                link.wants_discovery.notify_one();
            }
        }
    }
}
