//! Keeps long searches off the async threads, and stops those that nobody waits for.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use portolan_model::Codec;
use portolan_query::SearchError;

use crate::row::Row;

/// Rough costs for each row, in nanoseconds. They decide only where a search runs.
pub(super) mod cost {
    pub(in crate::search) const SCAN: u64 = 3;
    pub(in crate::search) const READ_ROW: u64 = 60;
    pub(in crate::search) const UNPACK: u64 = 6000;
    /// What a body of over [`USUAL_BODY_BYTES`](super::USUAL_BODY_BYTES) adds, for each further byte.
    pub(in crate::search) const BYTE: u64 = 1;
    pub(in crate::search) const CONVERT: u64 = 50_000;
}

const BRIEF_NANOSECONDS: u64 = 1_500_000;
const USUAL_BODY_BYTES: usize = 8 << 10;

pub(super) enum Stop {
    /// A brief attempt needs a thread of its own, or a long one was cancelled.
    OutOfTime,
    Failed(SearchError),
}

impl From<SearchError> for Stop {
    fn from(error: SearchError) -> Self {
        Self::Failed(error)
    }
}

pub(super) type Outcome<T> = Result<T, Stop>;

pub(super) enum Work {
    Brief { spent: AtomicU64 },
    Long { cancelled: Arc<AtomicBool> },
}

pub(super) struct CancelOnDrop(Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl Work {
    pub(super) fn brief() -> Self {
        Self::Brief { spent: AtomicU64::new(0) }
    }

    pub(super) fn until_cancelled() -> (Self, CancelOnDrop) {
        let cancelled = Arc::new(AtomicBool::new(false));
        (Self::Long { cancelled: Arc::clone(&cancelled) }, CancelOnDrop(cancelled))
    }

    /// Called before the work is done.
    pub(super) fn charge(&self, rows: u64, cost: u64) -> Outcome<()> {
        let stop = match self {
            Self::Brief { spent } => spent.fetch_add(rows * cost, Relaxed) + rows * cost > BRIEF_NANOSECONDS,
            Self::Long { cancelled } => cancelled.load(Relaxed),
        };
        if stop { Err(Stop::OutOfTime) } else { Ok(()) }
    }

    /// Maps `items` in order, on every core when they are many. `each` is expected to unpack the body of `row_of`.
    pub(super) fn unpack_each<T: Sync, U: Send>(
        &self,
        items: &[T],
        row_of: fn(&T) -> Option<&Row>,
        each: impl Fn(&T) -> Result<U, SearchError> + Sync,
    ) -> Outcome<Vec<U>> {
        const LEAST_FOR_A_THREAD: usize = 512;
        // A thread may be confined to fewer cores than the process has.
        thread_local!(static CORES: usize = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(8)));

        self.charge(items.len() as u64, cost::UNPACK)?;
        let unpack = |item: &T| {
            let length = row_of(item).and_then(|row| Codec::body_length(&row.packed)).unwrap_or(0);
            self.charge(length.saturating_sub(USUAL_BODY_BYTES) as u64, cost::BYTE)?;
            Ok(each(item)?)
        };
        let map = |share: &[T]| -> Outcome<Vec<U>> { share.iter().map(unpack).collect() };
        let mut shares = items.chunks(items.len().div_ceil(CORES.with(|cores| *cores)).max(LEAST_FOR_A_THREAD));
        let first = shares.next().unwrap_or_default();
        std::thread::scope(|threads| {
            let others: Vec<_> = shares.map(|share| threads.spawn(|| map(share))).collect();
            let mut results = map(first)?;
            for other in others {
                results.extend(other.join().map_err(|_| SearchError::Failed("a scan stopped unexpectedly".into()))??);
            }
            Ok(results)
        })
    }
}
