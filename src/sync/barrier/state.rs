//! The word that waiters watch: a count of arrivals, and below it the flags.
//!
//! Every change is a read-modify-write, so all form one release sequence. Whoever acquires a count
//! therefore sees what every arrival up to it did before arriving.

use crate::sync::shim::atomic::AtomicU64;
use crate::sync::shim::const_fn;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

#[derive(Clone, Copy)]
pub(super) enum Flag {
    /// Somebody may be asleep on the word that all cores share.
    SharedSleepers,
    /// Somebody may be asleep on the word of a core.
    CoreSleepers,
    Poisoned,
    /// It was a timeout that poisoned the barrier.
    TimedOut,
}

impl Flag {
    const LAST: Self = Self::TimedOut;

    #[inline]
    const fn bit(self) -> u64 {
        let bit = 1 << self as u32;
        assert!(
            bit < ONE_ARRIVAL,
            "a flag after `LAST` would be part of the count"
        );
        bit
    }
}

const COUNT_SHIFT: u32 = Flag::LAST as u32 + 1;
const ONE_ARRIVAL: u64 = 1 << COUNT_SHIFT;
const SLEEPERS: u64 = Flag::SharedSleepers.bit() | Flag::CoreSleepers.bit();

// The count never wraps: at 200 million arrivals a second, 60 bits last 180 years.
const _: () = assert!(u64::BITS - COUNT_SHIFT >= 60);

#[derive(Clone, Copy)]
pub(super) struct State(u64);

impl State {
    /// It settles no wait.
    pub(super) const UNSEEN: Self = Self(0);

    /// What another thread has seen, before any poisoning.
    #[inline]
    pub(super) fn reported(count: u64) -> Self {
        Self(count << COUNT_SHIFT)
    }

    #[inline]
    pub(super) fn count(self) -> u64 {
        self.0 >> COUNT_SHIFT
    }

    #[inline]
    pub(super) fn has(self, flag: Flag) -> bool {
        self.0 & flag.bit() != 0
    }

    #[inline]
    pub(super) fn has_sleepers(self) -> bool {
        self.0 & SLEEPERS != 0
    }

    pub(super) fn with(self, flag: Flag) -> Self {
        Self(self.0 | flag.bit())
    }
}

pub(super) struct AtomicState(AtomicU64);

impl AtomicState {
    const_fn! {
        pub(super) fn new() -> Self {
            Self(AtomicU64::new(0))
        }
    }

    #[inline]
    pub(super) fn load(&self) -> State {
        // Acquire: pairs with each arrival, and with the poisoning.
        State(self.0.load(Acquire))
    }

    /// Returns the state with this arrival counted.
    #[inline]
    pub(super) fn arrive(&self) -> State {
        // Release: publishes what this thread did. Acquire: the last arrival does not look again.
        State(self.0.fetch_add(ONE_ARRIVAL, AcqRel) + ONE_ARRIVAL)
    }

    /// Announces a sleeper, and returns the state just before.
    pub(super) fn raise(&self, flag: Flag) -> State {
        // Release: the sleeper cannot miss the wake of whoever sees the flag. Acquire: as in `load`.
        State(self.0.fetch_or(flag.bit(), AcqRel))
    }

    /// Lowers the sleepers' flags that are up in `seen`. The caller must then wake those sleepers.
    pub(super) fn lower_sleepers(&self, seen: State) {
        // Acquire: pairs with `raise`. A waiter of the next round may have raised a flag again and
        // loses it here, but it is woken too, and raises it anew.
        self.0.fetch_and(!(seen.0 & SLEEPERS), Acquire);
    }

    /// Replaces `current` with `new`, or returns what is there instead.
    pub(super) fn replace(&self, current: State, new: State) -> Result<(), State> {
        // AcqRel: as for an arrival. Acquire: as in `load`.
        let replaced = self.0.compare_exchange(current.0, new.0, AcqRel, Acquire);
        replaced.map(drop).map_err(State)
    }
}
