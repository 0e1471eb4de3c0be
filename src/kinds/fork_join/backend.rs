//! What a thread pool must offer to be raced.

use std::io;

/// A way to run one job on several threads at once. Implement it to race and check your own.
///
/// Each trial makes one and drops it, which should end its threads. Register it with
/// [`Harness::fork_join`](crate::Harness::fork_join).
pub trait ForkJoinBackend: Sized + 'static {
    /// What a program calls this, for the advice of `bench`.
    const NAME_IN_CODE: Option<&'static str> = None;

    /// Makes a pool of `threads` threads, at least one. The caller may be one of them.
    ///
    /// # Errors
    ///
    /// If a thread cannot start.
    fn new(threads: usize) -> io::Result<Self>;

    /// Calls `job` once with each index below `threads`, each on a thread of its own, and returns when
    /// all calls have. What they wrote must then be visible. A pool that cannot borrow may clone it.
    ///
    /// # Errors
    ///
    /// If a thread cannot start.
    fn run(&mut self, job: &(impl Fn(usize) + Clone + Send + Sync + 'static)) -> io::Result<()>;

    /// Calls `caller`, which makes all of a trial's runs. Override it for a pool that is best called
    /// from one of its own threads.
    fn enter<T: Send>(&mut self, caller: impl FnOnce(&mut Self) -> T + Send) -> T {
        caller(self)
    }
}
