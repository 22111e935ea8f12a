//! A watch is mostly idle. What work it has takes a seat, and has a search's time limit.

use std::time::Duration;

use crate::Api;
use crate::error::ApiError;
use crate::fairness::{Share, on_own_thread};
use crate::request::Call;

/// The most steps of a filter's effort that are taken on a thread that others share.
pub(super) const QUICK_EFFORT: usize = 1 << 20;

pub(crate) struct Turns {
    pub(super) share: Share,
    time_limit: Duration,
}

impl Turns {
    pub(crate) fn of(api: &Api, call: &Call) -> Self {
        Self { share: call.share.clone(), time_limit: api.limits.search_time }
    }

    pub(crate) async fn run<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Result<T, ApiError> {
        let limit = self.time_limit;
        let outcome = self.share.run(async move { tokio::time::timeout(limit, work).await }).await;
        outcome.map_err(|_| ApiError::too_slow(limit))
    }

    /// For tests of objects against a filter, which take up to `effort` steps.
    pub(crate) async fn judge<T: Send + 'static>(
        &self,
        effort: usize,
        tests: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, ApiError> {
        if effort <= QUICK_EFFORT { Ok(tests()) } else { self.run(on_own_thread(async move { tests() })).await }
    }
}
