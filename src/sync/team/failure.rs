//! What goes wrong in a run: panics, and waits that time out.

use crate::sync::shim::sync::{Mutex, MutexGuard};
use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::PoisonError;
use std::time::Duration;
use std::{error, fmt, mem, process};

pub(super) type Panic = Box<dyn Any + Send>;

/// Held while the workers borrow from the caller. Nothing in a wait panics, but if something did, those
/// borrows must not be left dangling.
pub(super) struct AbortOnUnwind;

impl Drop for AbortOnUnwind {
    fn drop(&mut self) {
        process::abort();
    }
}

/// The error of a wait that outlasted the team's [timeout](super::Team::set_timeout).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TimedOut {
    pub(super) missing: Vec<usize>,
    pub(super) timeout: Duration,
}

impl TimedOut {
    /// The indexes of the members that had neither arrived nor returned, in rising order.
    #[must_use]
    pub fn missing(&self) -> &[usize] {
        &self.missing
    }
}

impl fmt::Display for TimedOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { missing, timeout } = self;
        let noun = if missing.len() == 1 { "" } else { "s" };
        let indexes = Vec::from_iter(missing.iter().map(usize::to_string)).join(", ");
        write!(
            f,
            "member{noun} {indexes} did not arrive within {timeout:?}"
        )
    }
}

impl error::Error for TimedOut {}

/// What a member unwinds with when the failure is another's, or has been told already.
struct Released;

/// Unwinds without calling the panic hook, so that one failure prints one message.
pub(super) fn unwind_quietly() -> ! {
    panic::resume_unwind(Box::new(Released))
}

/// Drops what a failed run has left. If that panics too, the first panic is still the one to raise.
pub(super) fn discard<T>(leftover: T) {
    mem::forget(panic::catch_unwind(AssertUnwindSafe(|| drop(leftover))));
}

#[derive(Default)]
pub(super) struct Failure {
    /// With each member's index, in the order in which they finished unwinding.
    pub(super) panics: Vec<(usize, Panic)>,
    /// If that came before any panic.
    pub(super) timed_out: Option<TimedOut>,
    /// Whether a member has panicked with that timeout.
    pub(super) is_told: bool,
}

impl Failure {
    pub(super) fn has_panics(&self) -> bool {
        !self.panics.is_empty()
    }

    pub(super) fn has_panicked(&self, index: usize) -> bool {
        self.panics.iter().any(|&(member, _)| member == index)
    }

    /// Raises the first panic again.
    pub(super) fn resume(mut self) -> ! {
        let first = (self.panics.iter()).position(|(_, payload)| !payload.is::<Released>());
        let payload = match first {
            Some(first) => self.panics.swap_remove(first).1,
            None => Box::new("a member caught a panic that had failed the run"),
        };
        self.panics.into_iter().for_each(discard);
        panic::resume_unwind(payload)
    }
}

/// A panic under one of the team's locks fails the run, and what it leaves is cleared afterwards.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
