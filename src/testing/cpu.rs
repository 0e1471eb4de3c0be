//! Made-up CPU numbers, so that a small machine can take the paths of a large one.

use crate::sync::shim::thread_local;
use crate::sys::platform;
use std::cell::Cell;

thread_local! {
    #[allow(clippy::missing_const_for_thread_local, reason = "loom's macro takes no `const`")]
    static PRETENDED: Cell<Option<usize>> = Cell::new(None);
}

/// From now on the calling thread seems to run on `cpu`.
pub(crate) fn pretend_cpu(cpu: usize) {
    PRETENDED.with(|pretended| pretended.set(Some(cpu)));
}

/// A model must do the same in every run, so there the real CPU is never used.
pub(crate) fn current_cpu() -> Option<usize> {
    let real = || platform::current_cpu().filter(|_| !cfg!(croupier_loom));
    PRETENDED.with(Cell::get).or_else(real)
}
