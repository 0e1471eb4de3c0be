//! Choosing a team's mode, with no clock or thread.
//!
//! A contest times a window of rounds in the team's mode and then one in the other, pair after pair,
//! until either is clearly ahead. The team then rests in the winning mode, for so long that what the
//! losing one wasted comes to about 2% of the time.

use super::{MICROSECOND, MILLISECOND};
use crate::sync::shim::Machine;

/// Rounds in a timed window: a whole number of cycles for a program of 2, 3, 4, 6 or 8 phases.
const WINDOW: u64 = 24;

/// Rounds between two readings of the clock while nothing is being timed.
const STRIDE: u64 = 10 * WINDOW;

/// By how many pairs the team's own mode must be ahead to stay, so that no one hiccup decides.
const KEEP_MARGIN: i8 = 2;

const REST_PER_WASTE: u64 = 48;

/// Bounds the time that it takes to notice a change in the program.
const LONGEST_REST: u64 = 250 * MILLISECOND;

/// No sleeping barrier takes less than this for each thread, so a quicker round needs no test.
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

    /// By how many pairs this mode must be ahead to win. Sleeping needs more, since noise that
    /// wrongly favours it can cost far more.
    fn margin(self) -> i8 {
        match self {
            Self::Awake => 2,
            Self::Asleep => 3,
        }
    }
}

/// What some rounds took, or a reading of the running totals.
#[derive(Clone, Copy, Default)]
struct Cost {
    time: u64,
    spun: u64,
}

#[derive(Clone, Copy)]
enum Phase {
    Resting { until: u64 },
    TimingOwn { start: Cost },
    TimingOther { start: Cost, own: Cost },
}

pub(super) struct Contest {
    mode: Mode,
    phase: Phase,
    /// The pairs that the other mode has won, less those that it has lost.
    score: i8,
    /// What this contest's slower windows have cost, and what they spun.
    waste: u64,
    /// The round and the time of the last step.
    last: Option<(u64, u64)>,
    /// The time of a round in the last window asleep.
    asleep_per_round: u64,
    threads: u64,
    /// How many cores the team can keep busy.
    cores: f64,
    is_rationed: bool,
}

impl Contest {
    pub(super) fn new(threads: usize, machine: Machine) -> Self {
        Self {
            mode: Mode::Awake,
            phase: Phase::Resting { until: 0 },
            score: 0,
            waste: 0,
            last: None,
            asleep_per_round: 0,
            threads: threads as u64,
            cores: threads.min(machine.cores) as f64,
            is_rationed: machine.is_rationed && threads > machine.cores,
        }
    }

    /// Returns the mode for the coming rounds, and their number.
    pub(super) fn step(&mut self, round: u64, time: u64, spun: &dyn Fn() -> u64) -> (Mode, u64) {
        let per_round = self.last.replace((round, time)).map(|(last_round, last_time)| {
            time.saturating_sub(last_time) / round.saturating_sub(last_round).max(1)
        });
        let is_below = |limit| per_round.is_some_and(|per_round| per_round < limit);
        let is_unbeatable = self.mode == Mode::Awake && is_below(self.threads * LEAST_WAKE);
        // Rounds that have become much shorter may well be worth staying awake for.
        let has_changed = self.mode == Mode::Asleep && is_below(self.asleep_per_round / 3);
        let reading = || Cost { time, spun: spun() };
        self.phase = match self.phase {
            Phase::Resting { until } if time < until && !has_changed || is_unbeatable => self.phase,
            Phase::Resting { .. } => Phase::TimingOwn { start: reading() },
            Phase::TimingOwn { .. } if is_unbeatable => Phase::Resting { until: time },
            Phase::TimingOwn { start } => {
                let end = reading();
                Phase::TimingOther {
                    start: end,
                    own: end.since(start),
                }
            }
            Phase::TimingOther { start, own } => {
                let end = reading();
                self.judge(own, end.since(start), end)
            }
        };
        match self.phase {
            Phase::Resting { .. } => (self.mode, STRIDE),
            Phase::TimingOwn { .. } => (self.mode, WINDOW),
            Phase::TimingOther { .. } => (self.mode.other(), WINDOW),
        }
    }

    fn judge(&mut self, own: Cost, other: Cost, end: Cost) -> Phase {
        let other_won = self.price(self.mode.other(), other) < self.price(self.mode, own);
        let loser = if other_won { own } else { other };
        let asleep = if self.mode == Mode::Asleep { own } else { other };
        self.asleep_per_round = asleep.time / WINDOW;
        self.score += if other_won { 1 } else { -1 };
        self.waste += loser.time - own.time.min(other.time) + loser.spun;
        if self.score >= self.mode.other().margin() {
            self.mode = self.mode.other();
        } else if self.score > -KEEP_MARGIN {
            return Phase::TimingOwn { start: end };
        }
        let rest = LONGEST_REST.min(self.waste.saturating_mul(REST_PER_WASTE));
        (self.score, self.waste) = (0, 0);
        Phase::Resting {
            until: end.time + rest,
        }
    }

    /// The time, with a charge for staying awake. Under a quota, all that is spun is paid for in time.
    fn price(&self, mode: Mode, cost: Cost) -> f64 {
        let (time, spun) = (cost.time as f64, cost.spun as f64 / self.cores);
        time + match mode {
            Mode::Asleep => 0.0,
            Mode::Awake if self.is_rationed => spun.max(HIGHEST_PRICE * time),
            Mode::Awake => {
                (PRICE_OF_SPINNING * spun).clamp(LEAST_PRICE * time, HIGHEST_PRICE * time)
            }
        }
    }
}

impl Cost {
    fn since(self, start: Self) -> Self {
        Self {
            time: self.time.saturating_sub(start.time),
            spun: self.spun.saturating_sub(start.spun),
        }
    }
}
