//! The `futex` backend: the simplest barrier that atomics and a futex make. It always sleeps.

use crate::sync::shim::Futex;
use crate::sync::shim::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

/// For exactly `threads` callers.
pub(crate) struct FutexBarrier {
    threads: u32,
    /// How many have arrived in this round.
    arrived: AtomicU32,
    /// Counts rounds, and may wrap: it cannot advance twice while a thread is still waiting.
    round: Futex,
}

impl FutexBarrier {
    pub(super) fn at_round(threads: usize, round: u32) -> Self {
        Self {
            threads: threads as u32,
            arrived: AtomicU32::new(0),
            round: Futex::new(round),
        }
    }
}

impl super::Shared for FutexBarrier {
    const NAME_IN_CODE: &str = "src/backend/futex.rs in croupier's source";

    fn new(threads: usize) -> Self {
        Self::at_round(threads, 0)
    }

    fn wait(&self) -> bool {
        // Relaxed: this thread saw the last round end, and the next cannot end without it.
        let round = self.round.word.load(Relaxed);
        // AcqRel: each arrival releases its writes, and the last one acquires them all.
        if self.arrived.fetch_add(1, AcqRel) + 1 == self.threads {
            // Relaxed: nobody arrives again until it has acquired the store below.
            self.arrived.store(0, Relaxed);
            // Release: pairs with the Acquire below, and passes on what the leader acquired.
            self.round.word.store(round.wrapping_add(1), Release);
            self.round.wake_all();
            return true;
        }
        while self.round.word.load(Acquire) == round {
            self.round.wait(round, None);
        }
        false
    }
}
