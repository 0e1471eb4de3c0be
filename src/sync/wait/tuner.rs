//! Whether a team should stay awake at all, found by timing rounds both ways.
//!
//! No waiter can see this for itself. A spin that succeeds may send every thread at one lock
//! together, or burn a core to save nothing. So now and then a team times some rounds in its mode and
//! some in the other, and changes over if the other keeps winning.

use super::{MICROSECOND, MILLISECOND, Padded};
use crate::sync::shim::{Hint, Machine, now};
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

/// Rounds in a timed window: a whole number of cycles for a program of 2, 3, 4, 6 or 8 phases.
const WINDOW: u64 = 24;

/// Rounds between two readings of the clock while nothing is being timed.
const STRIDE: u64 = 10 * WINDOW;

/// After the other mode has lost, the rest before its next try is this many times what it wasted.
const REST_PER_WASTE: u64 = 64;

/// Bounds the time that it takes to notice a change in the program.
const LONGEST_REST: u64 = 250 * MILLISECOND;

/// No sleeping barrier takes less than this for each thread, so a quicker round needs no test.
const LEAST_WAKE: u64 = MICROSECOND;

/// How much faster staying awake must be for each share of the cores' time that it spins away, and
/// the most that is ever asked.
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

    /// The wins in a row that make this the team's mode. Sleeping needs more, since noise that
    /// wrongly favours it can cost far more.
    fn wins_needed(self) -> u8 {
        match self {
            Self::Awake => 2,
            Self::Asleep => 4,
        }
    }
}

/// Relaxed throughout: a waiter that acts on an old mode only blurs one window.
pub(crate) struct Tuner {
    is_asleep: Hint,
    /// The round whose end is the next step of the contest.
    next_step: Hint,
    /// Never waited for. It is apart from the words above, which every waiter reads.
    contest: Padded<Mutex<Contest>>,
}

impl Tuner {
    pub(crate) fn new(round: u64, threads: usize, machine: Machine) -> Self {
        Self {
            is_asleep: Hint::new(0),
            next_step: Hint::new(round + WINDOW),
            contest: Padded(Mutex::new(Contest::new(threads, machine))),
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
        if let Ok(mut contest) = self.contest.try_lock() {
            let (mode, rounds) = contest.step(round, now(), spun);
            self.is_asleep
                .store(u64::from(mode == Mode::Asleep), Relaxed);
            self.next_step.store(round + rounds, Relaxed);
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

/// The decisions, with no clock or thread.
struct Contest {
    mode: Mode,
    phase: Phase,
    /// The other mode's wins in a row.
    wins: u8,
    /// The round and the time of the last step.
    last: (u64, u64),
    threads: u64,
    /// How many cores the team can keep busy.
    cores: f64,
    is_rationed: bool,
}

impl Contest {
    fn new(threads: usize, machine: Machine) -> Self {
        Self {
            mode: Mode::Awake,
            phase: Phase::Resting { until: 0 },
            wins: 0,
            last: (0, 0),
            threads: threads as u64,
            cores: threads.min(machine.cores) as f64,
            is_rationed: machine.is_rationed && threads > machine.cores,
        }
    }

    /// Returns the mode for the coming rounds, and their number.
    fn step(&mut self, round: u64, time: u64, spun: &dyn Fn() -> u64) -> (Mode, u64) {
        let (last_round, last_time) = std::mem::replace(&mut self.last, (round, time));
        let per_round = time.saturating_sub(last_time) / round.saturating_sub(last_round).max(1);
        let is_unbeatable = self.mode == Mode::Awake && per_round < self.threads * LEAST_WAKE;
        let reading = || Cost { time, spun: spun() };
        self.phase = match self.phase {
            Phase::Resting { until } if time < until || is_unbeatable => self.phase,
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
        let loser = if self.price(other) < self.price(own) {
            self.wins += 1;
            if self.wins < self.mode.other().wins_needed() {
                return Phase::TimingOwn { start: end };
            }
            self.mode = self.mode.other();
            own
        } else {
            other
        };
        self.wins = 0;
        let waste = loser.time - own.time.min(other.time) + loser.spun;
        let rest = LONGEST_REST.min(waste.saturating_mul(REST_PER_WASTE));
        Phase::Resting {
            until: end.time + rest,
        }
    }

    /// The time, with a charge for spinning. Under a quota, all that is spun is paid back in time.
    fn price(&self, cost: Cost) -> f64 {
        let (time, spun) = (cost.time as f64, cost.spun as f64 / self.cores);
        if self.is_rationed {
            time + spun
        } else {
            time + (PRICE_OF_SPINNING * spun).min(HIGHEST_PRICE * time)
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
