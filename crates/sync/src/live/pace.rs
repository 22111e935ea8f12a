//! Spaces requests out: a rate for each cluster that falls when the cluster asks, and growing waits after failures.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

use crate::ClusterLimits;

const BURST: Duration = Duration::from_secs(2);
/// Fewer failures in a row than this are taken for a hiccup, and do not show in the status.
pub(super) const FAILURES_TO_REPORT: u32 = 3;

const SLOWEST_INTERVAL: Duration = Duration::from_secs(1);
/// Requests that went together are refused together, and count as one refusal.
const SLOW_DOWN_EVERY: Duration = Duration::from_millis(250);

pub(super) struct Pacer {
    shortest_interval: Duration,
    pace: Mutex<Pace>,
    queue: tokio::sync::Mutex<()>,
}

struct Pace {
    interval: Duration,
    /// When the requests so far would have ended, had they gone at that interval.
    booked_until: Instant,
    slowed_at: Option<Instant>,
}

impl Pacer {
    pub(super) fn new(requests_per_second: u32) -> Self {
        let interval = Duration::from_secs(1) / requests_per_second.max(1);
        let pace = Mutex::new(Pace { interval, booked_until: Instant::now(), slowed_at: None });
        Self { shortest_interval: interval, pace, queue: tokio::sync::Mutex::new(()) }
    }

    /// Halves the rate, and gives up what was saved for a burst.
    pub(super) fn slow_down(&self) {
        let (mut pace, now) = (self.pace.lock(), Instant::now());
        if pace.slowed_at.is_none_or(|at| now >= at + SLOW_DOWN_EVERY) {
            let (interval, booked_until) =
                ((pace.interval * 2).min(SLOWEST_INTERVAL), pace.booked_until.max(now + BURST));
            *pace = Pace { interval, booked_until, slowed_at: Some(now) };
        }
    }

    /// Seven answers make up for one refusal, so one type that is always refused does not hold the rest back.
    pub(super) fn speed_up(&self) {
        let mut pace = self.pace.lock();
        pace.interval = pace.interval.mul_f64(0.9).max(self.shortest_interval);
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
        let mut pace = self.pace.lock();
        pace.booked_until = now.max(pace.booked_until) + pace.interval;
        pace.booked_until.duration_since(now).saturating_sub(BURST)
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
    fn refusals_halve_the_rate_and_answers_bring_it_back() {
        let pacer = Pacer::new(100);
        let interval = || pacer.pace.lock().interval.as_millis();
        let slower = [(); 8].map(|()| {
            pacer.pace.lock().slowed_at = None;
            pacer.slow_down();
            interval()
        });
        assert_eq!(slower, [20, 40, 80, 160, 320, 640, 1000, 1000]);
        (0..44).for_each(|_| pacer.speed_up());
        assert_eq!(interval(), 10);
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
