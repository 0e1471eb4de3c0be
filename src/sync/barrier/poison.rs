//! Failing a barrier, so that nobody waits for a thread that will not come.
//!
//! The flag goes up on the word whose count ends a round. So each round ended either before the
//! poisoning or not at all, and its threads cannot disagree about which.

use super::state::{Flag, State};
use super::{Barrier, Ticket};
use std::sync::atomic::Ordering::Relaxed;
use std::{error, fmt, thread};

/// The error of waiting on a barrier that is poisoned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Poisoned {
    is_timeout: bool,
}

impl Poisoned {
    /// Whether the barrier was poisoned by a [`wait_timeout`](Barrier::wait_timeout), of any thread.
    #[must_use]
    pub fn is_timeout(&self) -> bool {
        self.is_timeout
    }
}

impl fmt::Display for Poisoned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = if self.is_timeout {
            ": a wait timed out"
        } else {
            ""
        };
        write!(f, "the barrier is poisoned{cause}")
    }
}

impl error::Error for Poisoned {}

/// Poisons a barrier if a panic drops it. [`Barrier::poison_on_panic`] makes one.
#[derive(Debug)]
#[must_use = "it guards only while it lives; write `let _guard = ...`"]
pub struct PoisonOnPanic<'a> {
    barrier: &'a Barrier,
    /// A guard that a destructor makes during an earlier panic has not seen that panic begin.
    was_panicking: bool,
}

impl Drop for PoisonOnPanic<'_> {
    fn drop(&mut self) {
        if thread::panicking() && !self.was_panicking {
            self.barrier.poison();
        }
    }
}

impl Barrier {
    /// Fails every wait whose round is not yet complete, and every later one. It cannot be undone.
    ///
    /// ```
    /// let barrier = croupier::Barrier::new(2);
    /// std::thread::scope(|scope| {
    ///     let worker = scope.spawn(|| barrier.wait_checked());
    ///     barrier.poison();
    ///     assert!(worker.join().unwrap().is_err());
    /// });
    /// ```
    pub fn poison(&self) {
        self.poison_before(u64::MAX, None);
    }

    /// Returns a guard that poisons the barrier if this thread panics while it lives.
    ///
    /// ```
    /// let barrier = croupier::Barrier::new(2);
    /// std::thread::scope(|scope| {
    ///     let worker = scope.spawn(|| {
    ///         let _guard = barrier.poison_on_panic();
    ///         panic!("out of cards");
    ///     });
    ///     assert!(barrier.wait_checked().is_err());
    ///     assert!(worker.join().is_err());
    /// });
    /// ```
    pub fn poison_on_panic(&self) -> PoisonOnPanic<'_> {
        PoisonOnPanic {
            barrier: self,
            was_panicking: thread::panicking(),
        }
    }

    /// Whether the barrier has been poisoned. If so, what the poisoner did before is visible.
    #[must_use]
    pub fn is_poisoned(&self) -> bool {
        self.shared.state.load().has(Flag::Poisoned)
    }

    /// Returns a state in which the ticket's round is complete or the barrier is poisoned.
    #[cold]
    pub(super) fn time_out(&self, ticket: Ticket) -> State {
        self.poison_before(ticket.complete_at, Some(Flag::TimedOut))
    }

    /// Poisons the barrier unless its count has reached `count`, and returns the state either way.
    fn poison_before(&self, count: u64, cause: Option<Flag>) -> State {
        let mut state = self.shared.state.load();
        while state.count() < count && !state.has(Flag::Poisoned) {
            // Relaxed: the `replace` publishes it. The count only rises, so no try that fails, in any
            // thread, can have offered more than the one that succeeds.
            self.shared.poisoned_at.fetch_max(state.count(), Relaxed);
            let poisoned = cause
                .into_iter()
                .fold(state.with(Flag::Poisoned), State::with);
            match self.shared.state.replace(state, poisoned) {
                Ok(()) => {
                    // The tree is made now if need be, so that no later one has open posts.
                    let posts = self.tree().and_then(|tree| tree.posts.as_ref());
                    posts.inspect(|posts| posts.close());
                    self.wake(state);
                    return poisoned;
                }
                Err(found) => state = found,
            }
        }
        state
    }

    /// The count, less what came after any poisoning.
    #[inline]
    pub(super) fn final_count(&self, state: State) -> u64 {
        if state.has(Flag::Poisoned) {
            // Relaxed: it was written before the flag, which the caller has acquired.
            self.shared.poisoned_at.load(Relaxed)
        } else {
            state.count()
        }
    }

    /// The answer to a wait that `state` ended.
    #[inline]
    pub(super) fn outcome(&self, ticket: Ticket, state: State) -> Result<(), Poisoned> {
        if self.final_count(state) >= ticket.complete_at {
            return Ok(());
        }
        Err(Poisoned {
            is_timeout: state.has(Flag::TimedOut),
        })
    }
}
