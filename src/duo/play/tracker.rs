//! Which call into a strategy is under way, so that one that never returns can be named.

use super::Transcript;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Mutex, MutexGuard};

/// The ways into a strategy's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Entry {
    Factory,
    Choose,
    Observe,
    Drop,
}

impl Entry {
    const ALL: [Self; 4] = [Self::Factory, Self::Choose, Self::Observe, Self::Drop];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Factory => "its factory",
            Self::Choose => "`choose`",
            Self::Observe => "`observe`",
            Self::Drop => "`drop`",
        }
    }
}

/// One call into a strategy. It equals no other call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Call {
    pub(crate) round: u64,
    pub(crate) seat: usize,
    pub(crate) entry: Entry,
    serial: u64,
}

/// Written by the one who plays, and read by anybody. Aligned to keep cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Tracker {
    /// Every store to `round` and `step` is Release, and pairs with the loads in `call`.
    round: AtomicU64,
    /// A [`Step`].
    step: AtomicU64,
    /// The round so far, if it is being transcribed.
    draft: Mutex<Option<Transcript>>,
}

/// From the top: a number that rises with each call, and is odd during one; the seat; the entry.
#[derive(Clone, Copy, PartialEq)]
struct Step(u64);

impl Step {
    fn entering(self, seat: usize, entry: Entry) -> Self {
        Self(((self.serial() + 1) | 1) << 16 | (seat as u64) << 8 | entry as u64)
    }

    fn leaving(self) -> Self {
        Self(((self.serial() + 1) & !1) << 16)
    }

    fn serial(self) -> u64 {
        self.0 >> 16
    }

    fn call(self, round: u64) -> Option<Call> {
        let [entry, seat, ..] = self.0.to_le_bytes();
        (self.serial() % 2 == 1).then(|| Call {
            round,
            seat: seat.into(),
            entry: Entry::ALL[usize::from(entry)],
            serial: self.serial(),
        })
    }
}

impl Tracker {
    pub(super) fn begin_round(&self, round: u64) {
        self.round.store(round, Release);
    }

    /// Marks the start of a call, which ends any earlier one.
    #[inline(always)]
    pub(super) fn enter(&self, seat: usize, entry: Entry) {
        self.step
            .store(self.last().entering(seat, entry).0, Release);
    }

    #[inline(always)]
    pub(super) fn leave(&self) {
        self.step.store(self.last().leaving().0, Release);
    }

    #[inline(always)]
    fn last(&self) -> Step {
        // Relaxed: nobody else writes it.
        Step(self.step.load(Relaxed))
    }

    /// The call that has not returned yet, if any.
    pub(crate) fn call(&self) -> Option<Call> {
        // Acquire: the round is then at least the call's, and no later one if the step stays.
        let step = Step(self.step.load(Acquire));
        let round = self.round.load(Acquire);
        step.call(round)
            .filter(|_| Step(self.step.load(Acquire)) == step)
    }

    /// The latest transcribed round up to now. Its `outcome` means nothing.
    pub(crate) fn draft(&self) -> MutexGuard<'_, Option<Transcript>> {
        self.draft.lock().expect("no strategy runs under the lock")
    }
}
