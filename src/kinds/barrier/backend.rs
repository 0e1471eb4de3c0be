//! What a barrier must offer to be raced.

use crate::trial::launch_threads;
use std::io;

/// One thread's handle to a barrier. Implement it to race and check your own.
///
/// The harness gives each handle of a [`team`](Self::team) to one thread, and all of them wait
/// equally often, so a barrier needs no way to cancel a wait. Register it with
/// [`Harness::backend`](crate::Harness::backend).
pub trait Backend: Send + Sized + 'static {
    /// Set this if a waiter never gives up its core. Such a barrier is timed only where every
    /// thread has a core to itself, and is shown as the floor rather than ranked.
    const SPINS_ONLY: bool = false;

    /// What a program calls this barrier, such as `"my_crate::Barrier"`, for the advice of `bench`.
    const NAME_IN_CODE: Option<&'static str> = None;

    /// Makes a barrier for `threads` threads, at least one, and returns a handle for each.
    fn team(threads: usize) -> Vec<Self>;

    /// Blocks until every handle of the team has arrived, and returns true from exactly one.
    ///
    /// What any thread wrote before its call must be visible to every thread after it.
    fn wait(&mut self) -> bool;

    /// Calls `worker(0)` to `worker(threads - 1)` at once, each on its own thread, and returns when
    /// all have returned. `bench` and `stress` start their workers through it.
    ///
    /// Override it only for a runtime that must own its threads, as OpenMP does.
    ///
    /// # Errors
    ///
    /// If the threads cannot all be started, in which case no worker may have been called.
    fn launch(threads: usize, worker: &(dyn Fn(usize) + Sync)) -> io::Result<()> {
        launch_threads(threads, worker)
    }
}
