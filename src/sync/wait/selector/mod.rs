//! Choosing a team's mode, with no clock or thread.
//!
//! A comparison times a window of rounds in the team's mode and then one in the other, pair after pair,
//! until either is clearly ahead. The team then rests in the winning mode, for so long that what the
//! losing one wasted comes to about 1% of the time.

use super::{MICROSECOND, MILLISECOND};
use crate::sync::shim::Machine;
use std::cell::LazyCell;

/// A window is timed in laps, and judged by its quickest. That leaves out the change of mode, and a
/// time slice that happened to go to another program.
const LAP: u64 = 6;
const LAPS: u64 = 3;

/// Rounds between two readings of the clock while nothing is being timed.
const STRIDE: u64 = 240;

/// A pair counts twice if one mode is this much cheaper.
const DECISIVE: f64 = 1.25;

/// The score that keeps the team's own mode.
const KEEP: i8 = -2;

const REST_PER_WASTE: u64 = 96;

/// Bounds the time that it takes to notice a change in the program.
const LONGEST_REST: u64 = 250 * MILLISECOND;

/// No sleeping barrier takes less than this for each thread, so a quicker round needs no comparison.
const LEAST_WAKE: u64 = MICROSECOND;

/// How much faster staying awake must be: a little in any case, since yields cost CPU time too, and
/// more for each share of the cores' time that is spun away, up to a limit.
const LEAST_PRICE: f64 = 0.03;
const PRICE_OF_SPINNING: f64 = 0.7;
const HIGHEST_PRICE: f64 = 0.15;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mode {
    /// Each waiter spins, yields or sleeps as its policy says.
    Awake,
    /// All sleep at once on one word, as in `pthread_barrier`.
    Asleep,
}

impl Mode {
    fn other(self) -> Self {
        match self {
            Self::Awake => Self::Asleep,
            Self::Asleep => Self::Awake,
        }
    }

    /// The score that changes to this mode. Sleeping needs more, since noise that wrongly favours it
    /// can cost far more.
    fn winning_score(self) -> i8 {
        match self {
            Self::Awake => 2,
            Self::Asleep => 3,
        }
    }
}

/// The laps so far of some rounds in one mode.
#[derive(Clone, Copy)]
struct Window {
    mode: Mode,
    laps: u64,
    /// The time of a round in the quickest lap.
    per_round: u64,
    spun: u64,
}

impl Window {
    fn new(mode: Mode) -> Self {
        Self {
            mode,
            laps: 0,
            per_round: u64::MAX,
            spun: 0,
        }
    }
}

#[derive(Clone, Copy)]
enum Phase {
    Resting { until: u64 },
    TimingOwn(Window),
    TimingOther { own: Window, other: Window },
}

/// The round that has just ended, and the time.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub(super) round: u64,
    pub(super) time: u64,
}

pub(super) struct Selector {
    mode: Mode,
    phase: Phase,
    /// The pairs that the other mode has won, less those that it has lost.
    score: i8,
    /// What this comparison's losing windows have cost, in time and in spinning.
    waste: u64,
    last: Option<Reading>,
    /// What all waiters had spun when the current lap began.
    spun_before: u64,
    /// The time of a round in the last window asleep.
    asleep_per_round: u64,
    threads: u64,
    /// How many cores the team can keep busy.
    cores: f64,
    has_quota: bool,
}

impl Selector {
    pub(super) fn new(threads: usize, machine: Machine) -> Self {
        Self {
            mode: Mode::Awake,
            phase: Phase::Resting { until: 0 },
            score: 0,
            waste: 0,
            last: None,
            spun_before: 0,
            asleep_per_round: 0,
            threads: threads as u64,
            cores: threads.min(machine.cores) as f64,
            has_quota: machine.has_quota && threads > machine.cores,
        }
    }

    /// Returns the mode for the coming rounds, and their number.
    ///
    /// `spun` gives the time that all waiters have spun so far. It costs a cache miss for each core, so
    /// it is called only around a lap that counts.
    pub(super) fn step(&mut self, now: Reading, spun: impl FnOnce() -> u64) -> (Mode, u64) {
        let spun = LazyCell::new(spun);
        self.phase = match self.last.replace(now) {
            Some(last) => self.next_phase(last, now, || *spun),
            None => Phase::TimingOwn(Window::new(self.mode)),
        };
        match self.phase {
            Phase::Resting { .. } => (self.mode, STRIDE),
            Phase::TimingOwn(window) | Phase::TimingOther { other: window, .. } => {
                self.spun_before = *spun;
                (window.mode, LAP)
            }
        }
    }

    fn next_phase(&mut self, last: Reading, now: Reading, spun: impl Fn() -> u64) -> Phase {
        let time = now.time.saturating_sub(last.time);
        let per_round = time / now.round.saturating_sub(last.round).max(1);
        let with_lap = |window: Window| Window {
            mode: window.mode,
            laps: window.laps + 1,
            per_round: window.per_round.min(per_round),
            spun: window.spun + spun().saturating_sub(self.spun_before),
        };
        let is_unbeatable = self.mode == Mode::Awake && per_round < self.threads * LEAST_WAKE;
        // Rounds that have become much shorter may well be worth staying awake for.
        let has_changed = self.mode == Mode::Asleep && per_round < self.asleep_per_round / 3;
        match self.phase {
            Phase::Resting { until } if is_unbeatable || now.time < until && !has_changed => {
                self.phase
            }
            Phase::Resting { .. } => Phase::TimingOwn(Window::new(self.mode)),
            Phase::TimingOwn(_) if is_unbeatable => self.rest(now.time),
            Phase::TimingOwn(own) => match with_lap(own) {
                own if own.laps < LAPS => Phase::TimingOwn(own),
                own => Phase::TimingOther {
                    own,
                    other: Window::new(self.mode.other()),
                },
            },
            Phase::TimingOther { own, other } => match with_lap(other) {
                other if other.laps < LAPS => Phase::TimingOther { own, other },
                other => self.judge(own, other, now.time),
            },
        }
    }

    fn judge(&mut self, own: Window, other: Window, time: u64) -> Phase {
        let advantage = self.price(own) / self.price(other);
        let (winner, loser, sign) = if advantage > 1.0 {
            (other, own, 1)
        } else {
            (own, other, -1)
        };
        let is_decisive = advantage.max(advantage.recip()) > DECISIVE;
        self.score += if is_decisive { 2 * sign } else { sign };
        self.waste += loser.per_round.saturating_sub(winner.per_round) * LAP * LAPS + loser.spun;
        self.asleep_per_round = if own.mode == Mode::Asleep { own } else { other }.per_round;
        if self.score >= other.mode.winning_score() {
            self.mode = other.mode;
        } else if self.score > KEEP {
            return Phase::TimingOwn(Window::new(self.mode));
        }
        self.rest(time)
    }

    fn rest(&mut self, time: u64) -> Phase {
        let rest = LONGEST_REST.min(self.waste.saturating_mul(REST_PER_WASTE));
        (self.score, self.waste) = (0, 0);
        Phase::Resting { until: time + rest }
    }

    /// The time of a round, with a charge for staying awake.
    fn price(&self, window: Window) -> f64 {
        let per_round = window.per_round.max(1) as f64;
        let spun = (window.spun as f64 / (LAP * LAPS) as f64 / self.cores / per_round).min(1.0);
        let charge = match window.mode {
            Mode::Asleep => 0.0,
            // Under a quota, CPU time is all there is.
            Mode::Awake if self.has_quota => spun.max(HIGHEST_PRICE),
            Mode::Awake => (PRICE_OF_SPINNING * spun).clamp(LEAST_PRICE, HIGHEST_PRICE),
        };
        per_round * (1.0 + charge)
    }
}

#[cfg(test)]
mod tests;
