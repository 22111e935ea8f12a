//! Reads the log once for all open watches, and wakes only those that a change concerns.

mod routes;
mod selection;

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use parking_lot::Mutex;
use portolan_api::ApiError;
use portolan_model::{Change, ObjectKey, Partition, Revision};
use portolan_query::{Effort, InUse, Search, Shared, WeakCache};
use portolan_store::Store;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};

use routes::Routes;
pub use selection::EventType;
pub(crate) use selection::{Owners, Selection, Sides, body_bytes, changes_a_link};

/// A watch that falls further behind is dropped from the hub, and reads the log by itself until it is level.
const QUEUE: usize = 256;
const QUEUE_BYTES: usize = 4 << 20;
/// Once it has tested one change for this long, the hub leaves it to the other watches to test it themselves.
const TESTING_TIME: Duration = Duration::from_millis(2);
/// What is read from the log is not in the budget until it has been looked at.
const READS_AT_ONCE: usize = 2;
/// The most steps of a filter's effort that are taken on a thread that others share.
pub(crate) const QUICK_EFFORT: usize = 1 << 20;

pub(crate) struct Hub {
    search: Arc<dyn Search>,
    store: Arc<dyn Store>,
    state: Mutex<State>,
    reads: Semaphore,
    /// The last [shared read](Hub::read_shared), with the revision that it follows.
    last_read: tokio::sync::Mutex<(Revision, Arc<[Change]>)>,
    changes: WeakCache<Revision, Change>,
    pub(crate) events: WeakCache<EventKey, Bytes>,
}

/// One state of one object, in one version.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct ObjectState {
    pub(crate) partition: Arc<Partition>,
    pub(crate) key: ObjectKey,
    pub(crate) api_version: String,
    /// The change that wrote it or, if `is_replaced`, that ended it.
    pub(crate) revision: Revision,
    pub(crate) is_replaced: bool,
}

/// All that the text of an event depends on. The last is its encoding.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct EventKey(pub(crate) EventType, pub(crate) Revision, pub(crate) ObjectState, pub(crate) Arc<str>);

/// A change that may concern a watch.
pub(crate) struct Offer {
    pub(crate) change: InUse<Change>,
    /// If it has been tested already, and is an event.
    pub(crate) event_type: Option<EventType>,
    _place_in_queue: Option<OwnedSemaphorePermit>,
}

#[derive(Default)]
struct State {
    /// Every change up to this one has been offered.
    position: Revision,
    subscribers: Vec<Subscriber>,
    /// Made again when next needed, after the subscribers have changed.
    routes: Option<Routes>,
}

impl State {
    fn subscribers_mut(&mut self) -> &mut Vec<Subscriber> {
        self.routes = None;
        &mut self.subscribers
    }
}

struct Subscriber {
    selection: Arc<Selection>,
    effort: Effort,
    queue: mpsc::Sender<Offer>,
    /// A permit for each byte.
    room: Arc<Semaphore>,
}

impl Subscriber {
    /// `None` if it has fallen too far behind.
    fn take(&self, change: &Arc<Shared<Change>>, event_type: Option<EventType>) -> Option<()> {
        let place = Arc::clone(&self.room).try_acquire_many_owned(body_bytes(change).min(QUEUE_BYTES) as u32).ok()?;
        let change = change.used_by(&self.selection.query.allowance).ok()?;
        self.queue.try_send(Offer { change, event_type, _place_in_queue: Some(place) }).ok()
    }
}

impl Hub {
    pub(crate) fn new(search: Arc<dyn Search>, store: Arc<dyn Store>) -> Self {
        let (state, changes, events) = Default::default();
        Self {
            search,
            store,
            state,
            reads: Semaphore::new(READS_AT_ONCE),
            last_read: (Revision(0), Arc::default()).into(),
            changes,
            events,
        }
    }

    /// The queue gets what may concern `selection` after the returned revision, and closes if it cannot.
    pub(crate) fn subscribe(&self, selection: Arc<Selection>) -> (Revision, mpsc::Receiver<Offer>) {
        let (queue, changes) = mpsc::channel(QUEUE);
        let mut state = self.state.lock();
        self.skip_ahead_if_idle(&mut state);
        let (effort, room) = (selection.query.filter.effort(), Arc::new(Semaphore::new(QUEUE_BYTES)));
        state.subscribers_mut().push(Subscriber { selection, effort, queue, room });
        (state.position, changes)
    }

    /// The hub has the selectors of the watches that have ended until then, and those are in their users' shares.
    pub(crate) fn forget_ended(&self) {
        self.skip_ahead_if_idle(&mut self.state.lock());
    }

    pub(crate) fn position(&self) -> Revision {
        self.state.lock().position
    }

    /// Leaves out changes that searches do not show yet, so that a get after an event never sees an older object.
    pub(crate) async fn read(&self, after: Revision) -> Result<Vec<Change>, portolan_store::StoreError> {
        let visible = self.search.revision();
        let mut changes = self.store.changes(after).await?;
        changes.truncate(changes.partition_point(|change| change.revision <= visible));
        Ok(changes)
    }

    /// As [`Hub::read`], for the graphs and the index of remote edges, which ask for the same changes at once.
    pub(crate) async fn read_shared(&self, after: Revision) -> Result<Arc<[Change]>, portolan_store::StoreError> {
        let mut last = self.last_read.lock().await;
        if last.0 != after || last.1.is_empty() {
            *last = (after, self.read(after).await?.into());
        }
        Ok(Arc::clone(&last.1))
    }

    /// For a watch that is behind: what may concern it among the next few changes, and the last of those, if any.
    pub(crate) async fn read_for(
        &self,
        selection: &Selection,
        after: Revision,
    ) -> Result<(Vec<Offer>, Option<Revision>), ApiError> {
        let _reading = self.reads.acquire().await;
        let (mut offers, mut through) = (Vec::new(), None);
        for change in self.read(after).await? {
            let revision = change.revision;
            if selection.may_concern(&change) {
                match self.share(change).used_by(&selection.query.allowance) {
                    Ok(change) => offers.push(Offer { change, event_type: None, _place_in_queue: None }),
                    Err(refusal) if offers.is_empty() => return Err(refusal.into()),
                    Err(_) => break,
                }
            }
            through = Some(revision);
        }
        Ok((offers, through))
    }

    fn share(&self, change: Change) -> Arc<Shared<Change>> {
        let bytes = 2 * size_of::<Change>() + body_bytes(&change);
        self.changes.get_or_make(change.revision, || (change, bytes))
    }

    pub(crate) async fn follow_log(&self) {
        loop {
            self.search.wait_past(self.position()).await;
            let (after, visible) = {
                let mut state = self.state.lock();
                if self.skip_ahead_if_idle(&mut state) {
                    continue;
                }
                (state.position, self.search.revision())
            };
            match self.read(after).await {
                Ok(changes) if changes.is_empty() => self.advance(visible),
                Ok(changes) => {
                    for change in changes {
                        self.offer(&self.share(change));
                        tokio::task::consume_budget().await;
                    }
                }
                Err(_) => {
                    // Each watch then reads the log by itself, and tells its client of the error if it lasts.
                    self.state.lock().subscribers_mut().clear();
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
        }
    }

    fn skip_ahead_if_idle(&self, state: &mut State) -> bool {
        if state.subscribers.iter().any(|subscriber| subscriber.queue.is_closed()) {
            state.subscribers_mut().retain(|subscriber| !subscriber.queue.is_closed());
        }
        if state.subscribers.is_empty() {
            state.position = state.position.max(self.search.revision());
        }
        state.subscribers.is_empty()
    }

    fn advance(&self, to: Revision) {
        let mut state = self.state.lock();
        state.position = state.position.max(to);
    }

    fn offer(&self, change: &Arc<Shared<Change>>) {
        let mut state = self.state.lock();
        if change.revision > state.position {
            let (sides, length, no_owners) = (Sides::of(change), body_bytes(change), Owners::default());
            let State { subscribers, routes, .. } = &mut *state;
            let routes = routes.get_or_insert_with(|| Routes::new(subscribers.iter().map(|each| &*each.selection)));
            let mut behind = routes.candidates(sides.iter());
            let until = Instant::now() + TESTING_TIME;
            behind.retain(|index| {
                let subscriber @ Subscriber { selection, effort, .. } = &subscribers[*index];
                if !selection.may_concern(change) {
                    return false;
                }
                let is_quick = selection.query.filter.owner.is_none()
                    && !selection.is_outdated_by(change)
                    && effort.of(length) <= QUICK_EFFORT
                    && Instant::now() < until;
                match is_quick.then(|| selection.event_type(&sides, &no_owners)) {
                    Some(None) => false,
                    verdict => subscriber.take(change, verdict.flatten()).is_none(),
                }
            });
            behind.into_iter().rev().for_each(|index| _ = state.subscribers_mut().swap_remove(index));
            state.position = change.revision;
        }
    }
}
