//! The scratch memory that matching needs, kept for the next match while the budget has room for it.

use parking_lot::Mutex;

use crate::{Allowance, Reservation};

/// The most that a lazy DFA may fill.
pub(crate) const CACHE_BYTES: usize = 1 << 20;

/// One for each thread that matches at the same time.
pub(crate) struct Caches<T> {
    idle: Mutex<Vec<Box<(T, Reservation)>>>,
    size_of: fn(&T) -> usize,
}

impl<T> Caches<T> {
    pub(crate) fn new(size_of: fn(&T) -> usize) -> Self {
        Self { idle: Mutex::default(), size_of }
    }

    /// A refusal only makes the next match slower.
    #[inline]
    pub(crate) fn with<U>(&self, allowance: &Allowance, new: impl FnOnce() -> T, work: impl FnOnce(&mut T) -> U) -> U {
        let idle = self.idle.lock().pop();
        let mut taken = idle.unwrap_or_else(|| Box::new((new(), allowance.empty())));
        let (cache, reservation) = &mut *taken;
        let outcome = work(cache);
        // A cache tells the length of its tables, and their capacity is up to twice that.
        if reservation.resize(reservation.bytes().max(2 * (self.size_of)(cache))).is_ok() {
            self.idle.lock().push(taken);
        }
        outcome
    }
}
