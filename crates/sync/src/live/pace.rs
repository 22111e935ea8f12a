//! Spaces requests out: a steady rate for each cluster, and growing waits after failures.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

use crate::ClusterLimits;

const BURST: Duration = Duration::from_secs(2);
/// Fewer failures in a row than this are taken for a hiccup, and do not show in the status.
pub(super) const FAILURES_TO_REPORT: u32 = 3;

pub(super) struct Pacer {
    interval: Duration,
    /// When the requests so far would have ended, had they gone at the steady rate.
    booked_until: Mutex<Instant>,
    queue: tokio::sync::Mutex<()>,
}

impl Pacer {
    pub(super) fn new(requests_per_second: u32) -> Self {
        Self {
            interval: Duration::from_secs(1) / requests_per_second.max(1),
            booked_until: Mutex::new(Instant::now()),
            queue: tokio::sync::Mutex::new(()),
        }
    }

    pub(super) async fn turn(&self) {
        let _first_in_queue = self.queue.lock().await;
        self.next_turn().await;
    }

    /// Goes ahead of the queue, so that a health check never waits behind thousands of watches.
    pub(super) async fn next_turn(&self) {
        let wait = self.book(Instant::now());
        if !wait.is_zero() {
            sleep(wait).await;
        }
    }

    fn book(&self, now: Instant) -> Duration {
        let mut booked_until = self.booked_until.lock();
        *booked_until = now.max(*booked_until) + self.interval;
        booked_until.duration_since(now).saturating_sub(BURST)
    }
}

pub(super) struct Backoff {
    shortest: Duration,
    longest: Duration,
    failures: u32,
}

impl Backoff {
    pub(super) fn new(limits: &ClusterLimits) -> Self {
        Self::between(limits.shortest_retry, limits.longest_retry)
    }

    pub(super) fn between(shortest: Duration, longest: Duration) -> Self {
        Self { shortest, longest, failures: 0 }
    }

    /// Counts a failure, and says how long to wait. It is never less than the server asked for.
    pub(super) fn after_failure(&mut self, retry_after: Option<Duration>) -> Duration {
        let full = self.shortest.saturating_mul(1 << self.failures.min(20)).min(self.longest);
        self.failures = self.failures.saturating_add(1);
        jitter(full, 0.5, 1.0).max(jitter(retry_after.unwrap_or_default(), 1.0, 1.25))
    }

    /// How many there have been in a row.
    pub(super) fn failures(&self) -> u32 {
        self.failures
    }

    pub(super) fn reset(&mut self) {
        self.failures = 0;
    }
}

pub(super) fn jitter(time: Duration, least: f64, most: f64) -> Duration {
    time.mul_f64(least + (most - least) * fastrand::f64())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_goes_at_once_and_the_rest_at_the_steady_rate() {
        let pacer = Pacer::new(2);
        // A long rest earns no more than one burst.
        for now in [Instant::now(), Instant::now() + Duration::from_secs(3600)] {
            assert_eq!([(); 7].map(|()| pacer.book(now).as_millis()), [0, 0, 0, 0, 500, 1000, 1500]);
        }
    }

    #[test]
    fn waits_double_up_to_the_longest_and_never_undercut_the_server() {
        fastrand::seed(1);
        let mut backoff = Backoff::between(Duration::from_secs(2), Duration::from_secs(16));
        for full in [2, 4, 8].into_iter().chain([16; 60]) {
            let wait = backoff.after_failure(None);
            assert!((Duration::from_secs(full / 2)..=Duration::from_secs(full)).contains(&wait), "{wait:?} for {full}");
        }
        backoff.reset();
        assert!(backoff.after_failure(Some(Duration::from_secs(40))) >= Duration::from_secs(40));
    }
}
