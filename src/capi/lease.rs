//! Letting C free a barrier while others are still on their way out of it.
//!
//! POSIX lets a thread destroy a barrier as soon as its own wait returns. So each waiter takes a
//! counted reference before it arrives, and the last to leave frees the barrier. Destroying waits for
//! nobody. One count would cost every waiter two cache misses a round, so there is a count for each
//! thread, on a line of its own, and each of those holds one reference to the barrier.

use crate::sync::shim::sync::Arc;
use crate::sync::shim::{current_cpu, thread_local};
use crate::sync::wait::Padded;
use std::cell::Cell;
use std::ops::Deref;

/// Bounds the memory. Beyond it, threads share counts.
const MOST_COUNTS: usize = 256;

thread_local! {
    /// The count that this thread uses.
    static HOME: Cell<usize> = Cell::new(current_cpu().unwrap_or(0));
}

type Count<T> = Arc<Padded<Arc<T>>>;

/// Keeps the barrier alive, whatever becomes of its [`Owner`].
pub(super) struct Lease<T> {
    barrier: *const T,
    _count: Count<T>,
}

impl<T> Deref for Lease<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the count holds a reference to it.
        unsafe { &*self.barrier }
    }
}

pub(super) struct Owner<T> {
    /// The way to the barrier through a count is three loads longer, and each delays the arrival.
    barrier: Arc<T>,
    /// A power of two of them.
    counts: Box<[Count<T>]>,
}

impl<T> Owner<T> {
    pub(super) fn new(barrier: T, threads: usize) -> Self {
        let barrier = Arc::new(barrier);
        let count = |_| Arc::new(Padded(Arc::clone(&barrier)));
        let counts = (0..threads.min(MOST_COUNTS).next_power_of_two())
            .map(count)
            .collect();
        Self { barrier, counts }
    }

    /// Take it before arriving. The arrival then orders this last use of `self` before any drop.
    #[inline]
    pub(super) fn lease(&self) -> Lease<T> {
        let home = HOME.with(Cell::get);
        let count = &self.counts[home & (self.counts.len() - 1)];
        // Whoever finds a teammate there moves on, so a steady team soon has a count each.
        if Arc::strong_count(count) > 1 {
            HOME.with(|next| next.set(home.wrapping_add(1)));
        }
        Lease {
            barrier: &raw const *self.barrier,
            _count: Arc::clone(count),
        }
    }
}
