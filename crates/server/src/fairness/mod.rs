//! Priority and fairness: a request works only while it holds one of a fixed number of seats.
//!
//! A search's cost is measured rather than guessed: it is the time for which it holds seats. `seating` decides who
//! gets the next one, and `slow_lane` keeps heavy users' work from delaying the rest. Administrators need no seat.

mod own_thread;
mod seating;
mod slow_lane;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::stream::BoxStream;
use futures_util::{Stream, StreamExt, stream};
use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::Api;
use crate::authentication::User;
use crate::error::ApiError;
pub(crate) use own_thread::on_own_thread;
pub(crate) use seating::Occupancy;
use seating::{Kind, Lane, Seating};

#[derive(Debug, Clone, Copy)]
pub struct FairnessLimits {
    pub concurrent_requests: usize,
    /// Those that wait, work or stream their answer.
    pub requests_per_user: usize,
    pub watches_per_user: usize,
    pub queue_time: Duration,
    /// For all requests together.
    pub memory_bytes: usize,
}

impl Default for FairnessLimits {
    fn default() -> Self {
        Self {
            concurrent_requests: 64,
            requests_per_user: 256,
            watches_per_user: 1000,
            queue_time: Duration::from_secs(15),
            memory_bytes: 512 << 20,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Fairness(Arc<Mutex<Seating<oneshot::Sender<Seat>>>>);

/// One open request's claim to seats. The default is an administrator's, which never waits.
#[derive(Clone, Default)]
pub(crate) struct Share(Option<Arc<Ticket>>);

/// Counts against its user's limit until dropped.
struct Ticket {
    fairness: Fairness,
    user: Arc<str>,
    kind: Kind,
}

/// The default is an administrator's, which takes no room.
#[derive(Default)]
pub(crate) struct Seat {
    holder: Option<(Fairness, Arc<str>)>,
    lane: Lane,
}

impl Fairness {
    pub(crate) fn new(limits: FairnessLimits) -> Self {
        Self(Arc::new(Mutex::new(Seating::new(limits.concurrent_requests))))
    }

    pub(crate) fn occupancy(&self) -> Occupancy {
        self.0.lock().occupancy(Instant::now())
    }
}

/// Waits for the request's first seat, or refuses it with 429.
pub(crate) async fn admit(api: &Api, user: &User, is_watch: bool) -> Result<(Share, Seat), ApiError> {
    if user.is_administrator() {
        return Ok(Default::default());
    }
    let refuse = |flag: &'static str, why: String| {
        api.metrics.count_refusal(flag);
        ApiError::too_many_requests(format!("{why} (see --{flag}); try again in a moment"))
    };
    let (limits, name) = (api.limits.fairness, &user.name);
    if api.connections.are_too_busy() {
        let most = api.limits.max_connections;
        return Err(refuse("max-connections", format!("the server has over {most} connections in use")));
    }
    let (kind, most, what, flag) = match is_watch {
        true => (Kind::Watch, limits.watches_per_user, "watches", "max-watches-per-user"),
        false => (Kind::Request, limits.requests_per_user, "requests", "max-requests-per-user"),
    };
    let arrived = Instant::now();
    let opened = api.fairness.0.lock().open(name, kind, most, arrived);
    let user = opened.ok_or_else(|| refuse(flag, format!("user {name:?} already has {most} {what} open")))?;
    let share = Share(Some(Arc::new(Ticket { fairness: api.fairness.clone(), user, kind })));
    let seat = tokio::time::timeout(limits.queue_time, share.seat()).await;
    api.metrics.time_queue(arrived.elapsed());
    let late = |_| refuse("queue-timeout", format!("the request waited {:?} for its turn", limits.queue_time));
    Ok((share, seat.map_err(late)?))
}

impl Share {
    /// Whoever already holds a seat must not call this: it could wait for itself.
    async fn seat(&self) -> Seat {
        let Some(ticket) = &self.0 else { return Seat::default() };
        let Ticket { fairness, user, .. } = &**ticket;
        let given = {
            let mut seating = fairness.0.lock();
            if let Some(lane) = seating.take(user, Instant::now()) {
                return Seat { holder: Some((fairness.clone(), Arc::clone(user))), lane };
            }
            let (waiter, given) = oneshot::channel();
            seating.wait(user, waiter);
            given
        };
        given.await.unwrap_or_default()
    }

    /// Does further work for a request that was admitted, and so waits as long as it must.
    pub(crate) async fn run<T: Send + 'static>(&self, work: impl Future<Output = T> + Send + 'static) -> T {
        self.seat().await.run(true, work).await
    }

    /// Makes each item in a turn of its own. A long answer so counts as work, and a slow reader holds no seat.
    pub(crate) fn pace<T: Send + 'static>(
        &self,
        items: impl Stream<Item = T> + Send + Unpin + 'static,
    ) -> BoxStream<'static, T> {
        if self.0.is_none() {
            return items.boxed();
        }
        let turns = stream::unfold((self.clone(), items), |(share, items)| async move {
            let (item, items) = share.run(items.into_future()).await;
            Some((item?, (share, items)))
        });
        turns.boxed()
    }
}

impl Seat {
    /// Only a search may move to the slow lane, as whatever a task starts there stays there.
    pub(crate) async fn run<T: Send + 'static>(
        self,
        is_search: bool,
        work: impl Future<Output = T> + Send + 'static,
    ) -> T {
        match self.lane {
            Lane::Slow if is_search => slow_lane::run(Box::pin(work)).await,
            Lane::SlowIfLong if is_search => slow_lane::run_scans(work).await,
            _ => work.await,
        }
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let Some((fairness, user)) = self.holder.take() else { return };
        let seated = fairness.0.lock().release(&user, Instant::now());
        // The lock is free by now, since a seat that nobody takes is dropped here in turn.
        for (user, waiter, lane) in seated {
            _ = waiter.send(Self { holder: Some((fairness.clone(), user)), lane });
        }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.fairness.0.lock().close(&self.user, self.kind);
    }
}

impl seating::Waiter for oneshot::Sender<Seat> {
    fn has_left(&self) -> bool {
        self.is_closed()
    }
}
