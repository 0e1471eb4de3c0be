//! Whether a team should stay awake at all, found by timing rounds both ways.
//!
//! No waiter can see this for itself. A spin that succeeds may send every thread at one lock
//! together, or burn a core to save nothing. The [`Selector`] decides, and this is where a team's
//! threads drive it and read its answer.

use super::Padded;
use super::selector::{Mode, Reading, Selector};
use crate::sync::shim::{Hint, MODEL, Machine, now};
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

/// Relaxed throughout: a waiter that acts on an old mode only blurs one window.
pub(crate) struct Tuner {
    is_asleep: Hint,
    /// The round whose end is the next step of the comparison.
    next_step: Hint,
    /// Never waited for. It is apart from the words above, which every waiter reads.
    selector: Padded<Mutex<Selector>>,
}

impl Tuner {
    pub(crate) fn new(threads: usize, machine: Machine) -> Self {
        Self {
            is_asleep: Hint::new(0),
            next_step: Hint::new(if MODEL { u64::MAX } else { 0 }),
            selector: Padded(Mutex::new(Selector::new(threads, machine))),
        }
    }

    #[inline]
    pub(crate) fn mode(&self) -> Mode {
        match self.is_asleep.load(Relaxed) {
            0 => Mode::Awake,
            _ => Mode::Asleep,
        }
    }

    /// For the thread that ended `round`. `spun` gives the time that all waiters have spun so far.
    #[inline]
    pub(crate) fn round_ended(&self, round: u64, spun: impl Fn() -> u64) {
        if round >= self.next_step.load(Relaxed) {
            self.step(round, &spun);
        }
    }

    #[cold]
    fn step(&self, round: u64, spun: &dyn Fn() -> u64) {
        // A surplus caller may have been held up while others took this step and many more.
        if let Ok(mut selector) = self.selector.try_lock()
            && round >= self.next_step.load(Relaxed)
        {
            let (mode, rounds) = selector.step(Reading { round, time: now() }, spun);
            self.is_asleep
                .store(u64::from(mode == Mode::Asleep), Relaxed);
            self.next_step.store(round + rounds, Relaxed);
        }
    }
}
