//! The word at each node of a team's tree: flags, and above them two counts of the node's children.
//!
//! Every change is a read-modify-write with AcqRel, so all form one release sequence. Whoever acquires
//! a state therefore sees what each child did before it arrived or left, and what the thread that
//! released or refilled the node had seen.

use crate::sync::shim::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

#[derive(Clone, Copy)]
pub(super) enum Flag {
    /// Flips with each round, and starts each run lowered.
    Phase,
    /// Flips with each run.
    Run,
    /// This run has failed, and no further round of it ends.
    Poisoned,
    /// The team is being dropped.
    Closed,
    /// Somebody may be asleep until the round ends, on the node's word or on a core's.
    RoundSleepers,
    RoundCoreSleepers,
    /// The same, until the next run.
    IdleSleepers,
    IdleCoreSleepers,
    /// The same, but a loop does not wake them.
    Nappers,
    /// The caller may be asleep until the run ends.
    CallerSleeps,
}

impl Flag {
    const LAST: Self = Self::CallerSleeps;

    #[inline]
    const fn bit(self) -> u64 {
        let bit = 1 << self as u32;
        assert!(bit < ONE_ARRIVED, "a flag after `LAST` would be counted");
        bit
    }
}

/// Of either count. It has a spare bit, since those of a poisoned node can arrive twice.
const COUNT_BITS: u32 = 24;
pub(super) const MOST_CHILDREN: usize = 1 << (COUNT_BITS - 2);

const ONE_ARRIVED: u64 = 1 << (Flag::LAST as u32 + 1);
const ONE_PRESENT: u64 = ONE_ARRIVED << COUNT_BITS;

#[derive(Clone, Copy)]
pub(super) struct State(u64);

impl State {
    pub(super) const EMPTY: Self = Self(0);

    /// The children that have not left the run.
    #[inline]
    pub(super) fn present(self) -> u64 {
        self.0 / ONE_PRESENT
    }

    /// Those of them that wait for the round to end.
    #[inline]
    pub(super) fn arrived(self) -> u64 {
        self.0 % ONE_PRESENT / ONE_ARRIVED
    }

    #[inline]
    pub(super) fn has(self, flag: Flag) -> bool {
        self.0 & flag.bit() != 0
    }

    #[inline]
    pub(super) fn with(self, flag: Flag) -> Self {
        Self(self.0 | flag.bit())
    }

    #[inline]
    pub(super) fn without(self, flag: Flag) -> Self {
        Self(self.0 & !flag.bit())
    }

    #[inline]
    pub(super) fn flipped(self, flag: Flag) -> Self {
        Self(self.0 ^ flag.bit())
    }

    /// Whether the round goes on, and lacks only one child.
    #[inline]
    pub(super) fn lacks_one(self) -> bool {
        self.arrived() + 1 == self.present() && !self.has(Flag::Poisoned)
    }

    #[inline]
    pub(super) fn with_arrival(self) -> Self {
        Self(self.0 + ONE_ARRIVED)
    }

    #[inline]
    pub(super) fn with_none_arrived(self) -> Self {
        Self(self.0 - self.arrived() * ONE_ARRIVED)
    }

    #[inline]
    pub(super) fn with_present(self, children: u64) -> Self {
        Self(self.0 % ONE_PRESENT + children * ONE_PRESENT)
    }
}

pub(super) struct AtomicState(AtomicU64);

impl AtomicState {
    pub(super) fn new(state: State) -> Self {
        Self(AtomicU64::new(state.0))
    }

    #[inline]
    pub(super) fn load(&self) -> State {
        State(self.0.load(Acquire))
    }

    /// Returns the state with this arrival counted.
    #[inline]
    pub(super) fn arrive(&self) -> State {
        State(self.0.fetch_add(ONE_ARRIVED, AcqRel) + ONE_ARRIVED)
    }

    /// Returns the state just before.
    pub(super) fn raise(&self, flag: Flag) -> State {
        State(self.0.fetch_or(flag.bit(), AcqRel))
    }

    /// Applies `change`, and returns the state just before. It starts from a guess, because a load
    /// would fetch the cache line once to read it and again to write it.
    #[inline]
    pub(super) fn update(&self, mut guess: State, change: impl Fn(State) -> State) -> State {
        loop {
            match (self.0).compare_exchange(guess.0, change(guess).0, AcqRel, Acquire) {
                Ok(_) => return guess,
                Err(found) => guess = State(found),
            }
        }
    }
}
