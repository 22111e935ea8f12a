//! What all watches share: their options, their events, and their turns at work.

mod events;
mod objects;
mod scheduler;

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, select_all};
use portolan_api::ApiError;
use portolan_flowcontrol::Flow;
use portolan_model::Revision;
use portolan_query::{Parameters, SearchOptions, Start, is_true};
use tokio::sync::mpsc;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

pub use crate::hub::EventType;
use crate::{Fleet, Printer};
pub use events::{Encoder, End, Events};
pub(crate) use objects::ObjectWatch;
pub use scheduler::Scheduler;

pub const BOOKMARK_EVERY: Duration = Duration::from_secs(60);
/// kube-apiserver's range, which spreads out the reconnections.
const DEFAULT_SECONDS: std::ops::Range<u64> = 1800..3600;
const LONGEST: Duration = Duration::from_secs(365 * 24 * 3600);

/// Whoever takes a watch's events.
pub struct Watcher {
    pub flow: Flow,
    /// If the way to them cannot stay open for as long as they ask.
    pub longest: Option<Duration>,
    pub encoder: MakeEncoder,
}

/// It fails if the objects cannot be given in the encoding that was asked for.
type MakeEncoder = Box<dyn FnOnce(Printer) -> Result<Box<dyn Encoder>, ApiError> + Send>;

/// Dropping it ends the watch.
pub struct EventStream {
    pub events: mpsc::UnboundedReceiver<Bytes>,
    /// Completes when the watch no longer means the same, with its last event.
    pub expiry: Option<BoxFuture<'static, ApiError>>,
}

impl EventStream {
    /// `what` has changed once `outdated` is cancelled.
    pub fn until(self, outdated: CancellationToken, what: String) -> Self {
        let expiry = outdated.cancelled_owned().map(move |()| ApiError::expired(format!("{what}; list again")));
        let first = select_all(self.expiry.into_iter().chain([expiry.boxed()])).map(|(error, ..)| error);
        Self { expiry: Some(first.boxed()), ..self }
    }
}

#[derive(Clone, Copy)]
pub enum Beginning {
    /// An ADDED event for each present object, and then a bookmark if `marked`.
    WithObjects {
        not_older_than: Option<Revision>,
        marked: bool,
    },
    After(Revision),
    Now,
}

/// The sending end of an [`EventStream`].
pub struct Opened {
    pub events: Events,
    pub scheduler: Scheduler,
    pub beginning: Beginning,
    pub deadline: Instant,
}

impl Watcher {
    pub fn open(
        self,
        fleet: &Arc<Fleet>,
        parameters: &Parameters,
        options: &SearchOptions,
        printer: Printer,
    ) -> Result<(Opened, EventStream), ApiError> {
        if printer.at.is_some() {
            return Err(ApiError::bad_request(
                "at: the past cannot be watched; list it, and watch from that list's resourceVersion",
            ));
        }
        if options.inject_events || !matches!(options.query.page.start, Start::Offset(0)) {
            return Err(ApiError::bad_request(
                "a watch has no pages and no injected Events; leave out continue, offset and inject-events",
            ));
        }
        let beginning = beginning(parameters)?;
        let seconds = parameters.number("timeoutSeconds")?.filter(|seconds| *seconds > 0);
        let asked = Duration::from_secs(seconds.unwrap_or_else(|| fastrand::u64(DEFAULT_SECONDS)));
        let deadline = Instant::now() + asked.min(self.longest.unwrap_or(LONGEST)).min(LONGEST);

        let (client, receiver) = mpsc::unbounded_channel();
        let events = Events::new(Arc::clone(fleet), parameters, (self.encoder)(printer)?, client);
        let scheduler = Scheduler { flow: self.flow, time_limit: fleet.limits.search_time };
        Ok((Opened { events, scheduler, beginning, deadline }, EventStream { events: receiver, expiry: None }))
    }
}

fn beginning(parameters: &Parameters) -> Result<Beginning, ApiError> {
    let from = parameters.resource_version()?;
    match (parameters.get("sendInitialEvents").map(is_true), parameters.get("resourceVersionMatch")) {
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
