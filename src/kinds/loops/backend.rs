//! What a parallel loop must offer to be raced.

use crate::kinds::ForkJoinBackend;

/// A thread pool that can share a loop among its threads. Implement it to race and check your own.
///
/// The harness makes the pool, and pins and meters its threads, as a [`ForkJoinBackend`]. Register it with
/// [`Harness::parallel_loop`](crate::Harness::parallel_loop).
pub trait LoopBackend: ForkJoinBackend {
    /// What a program calls this loop, for the advice of `bench`.
    const LOOP_IN_CODE: Option<&'static str> = None;

    /// Calls `job` once with each of `items` and its index, on any of the pool's threads, and returns when all
    /// calls have. What they wrote must then be visible.
    fn for_each(&mut self, items: &mut [u64], job: &(impl Fn(usize, &mut u64) + Sync));
}
