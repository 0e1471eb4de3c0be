//! Whether a team should stay awake at all, found by timing rounds both ways.
//!
//! No waiter can see this for itself: spins that all succeed may send every thread at one lock together.
//! A comparison times some rounds awake and then some asleep, pair after pair, until either mode is
//! clearly ahead. The team then rests in that mode. It rests only briefly asleep, since that can be a
//! hundred times too slow once the program changes.

use super::{MICROSECOND, MILLISECOND, Padded};
use crate::sync::shim::{Hint, MODEL, now};
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

/// A mode is timed in laps, and judged by their median. That leaves out the change of mode, or a
/// time slice that happened to go to another program.
const LAP: u64 = 6;
const LAPS: usize = 3;

/// The rounds of a rest asleep, and between two readings of the clock in a rest awake.
const STRIDE: u64 = 200;

/// A rest awake lasts so many laps asleep, up to a limit. The first are shorter if sleeping lost only narrowly.
const RESTS: [u64; 3] = [24, 96, 384];
const LONGEST_REST: u64 = 250 * MILLISECOND;

/// The lead with which the team rests asleep.
const SURE: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mode {
    /// Each waiter spins, yields or sleeps as its policy says.
    Awake,
    /// All sleep at once on one word, as in `pthread_barrier`.
    Asleep,
}

/// Relaxed throughout: a waiter that acts on an old mode only blurs one lap.
pub(super) struct Tuner {
    is_asleep: Hint,
    /// The round whose end is the next step of the comparison.
    next_step: Hint,
    /// Never waited for. It is apart from the words above, which every waiter reads.
    comparison: Padded<Mutex<Comparison>>,
}

impl Tuner {
    pub(super) fn new(threads: usize, fits: bool) -> Self {
        Self {
            is_asleep: Hint::new(0),
            next_step: Hint::new(if MODEL { u64::MAX } else { 0 }),
            comparison: Padded(Mutex::new(Comparison::new(threads, fits))),
        }
    }

    #[inline]
    pub(super) fn mode(&self) -> Mode {
        match self.is_asleep.load(Relaxed) {
            0 => Mode::Awake,
            _ => Mode::Asleep,
        }
    }

    /// For the thread that ended `round`.
    #[inline]
    pub(super) fn round_ended(&self, round: u64) {
        if round >= self.next_step.load(Relaxed) {
            self.step(round);
        }
    }

    #[cold]
    fn step(&self, round: u64) {
        // A surplus caller may have been held up while others took this step and many more.
        if let Ok(mut comparison) = self.comparison.try_lock()
            && round >= self.next_step.load(Relaxed)
        {
            let (mode, rounds) = comparison.step(round, now());
            (self.is_asleep).store(u64::from(mode == Mode::Asleep), Relaxed);
            self.next_step.store(round + rounds, Relaxed);
        }
    }
}

#[derive(Clone, Copy)]
enum Phase {
    Resting {
        until: u64,
    },
    /// With the time of a round in each lap of each mode.
    Timing {
        lap: usize,
        times: [[u64; LAPS]; 2],
    },
}

const NEW_PAIR: Phase = Phase::Timing {
    lap: 0,
    times: [[0; _]; _],
};

struct Comparison {
    phase: Phase,
    /// The pairs that sleeping has won, less those that it has lost.
    lead: u8,
    /// Which of the `RESTS` comes next.
    rest: usize,
    /// The round and the time of the last step.
    last: Option<(u64, u64)>,
    /// No sleeping barrier is quicker, so a team that is needs no comparison.
    unbeatable: u64,
    /// Sleeping wins a pair if its time is under this share. A spinner counts its own CPU time, but a yielder
    /// does not, so where threads outnumber cores a tie goes to sleeping.
    par: f64,
}

impl Comparison {
    fn new(threads: usize, fits: bool) -> Self {
        Self {
            phase: NEW_PAIR,
            lead: 1,
            rest: 0,
            last: None,
            unbeatable: MICROSECOND.saturating_mul(threads as u64),
            par: if fits { 0.97 } else { 1.05 },
        }
    }

    /// Returns the mode for the coming rounds, and their number.
    fn step(&mut self, round: u64, time: u64) -> (Mode, u64) {
        if let Some((last_round, last_time)) = self.last.replace((round, time)) {
            let per_round = time.saturating_sub(last_time) / (round - last_round).max(1);
            self.phase = self.next_phase(per_round, time);
        }
        match self.phase {
            Phase::Resting { .. } if self.lead >= SURE => (Mode::Asleep, STRIDE),
            Phase::Resting { .. } => (Mode::Awake, STRIDE),
            Phase::Timing { lap: ..LAPS, .. } => (Mode::Awake, LAP),
            Phase::Timing { .. } => (Mode::Asleep, LAP),
        }
    }

    fn next_phase(&mut self, per_round: u64, time: u64) -> Phase {
        match self.phase {
            Phase::Resting { until } if time < until => self.phase,
            Phase::Resting { .. } | Phase::Timing { lap: ..LAPS, .. }
                if per_round < self.unbeatable =>
            {
                self.lead = 0;
                Phase::Resting { until: time }
            }
            Phase::Resting { .. } => {
                self.lead = self.lead.max(1);
                NEW_PAIR
            }
            Phase::Timing { lap, mut times } => {
                times[lap / LAPS][lap % LAPS] = per_round;
                match lap + 1 {
                    lap if lap < 2 * LAPS => Phase::Timing { lap, times },
                    _ => self.judge(times.map(median), time),
                }
            }
        }
    }

    fn judge(&mut self, [awake, asleep]: [u64; 2], time: u64) -> Phase {
        let longest = RESTS.len() - 1;
        match asleep as f64 / awake.max(1) as f64 {
            ratio if ratio < self.par => self.lead = SURE.min(self.lead) + 1,
            ..1.5 => self.lead -= 1,
            _ => (self.lead, self.rest) = (0, longest),
        }
        match self.lead {
            0 => {
                let rest = asleep
                    .saturating_mul(LAP * RESTS[self.rest])
                    .min(LONGEST_REST);
                self.rest = longest.min(self.rest + 1);
                Phase::Resting { until: time + rest }
            }
            SURE.. => {
                self.rest = 0;
                Phase::Resting { until: time }
            }
            _ => NEW_PAIR,
        }
    }
}

fn median(mut laps: [u64; LAPS]) -> u64 {
    laps.sort_unstable();
    laps[LAPS / 2]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A round's nanoseconds awake and asleep.
    type Round = [u64; 2];

    const BARE: Round = [100, 6000];
    const BALANCED: Round = [10_000, 17_000];
    const LOCKING: Round = [21_000, 16_000];
    const STRAGGLING: Round = [100_000, 100_000];

    /// Plays each phase for half a second. Another program takes a time slice in `noise` of 100 steps.
    fn rounds_asleep_and_in_all<const N: usize>(noise: u64, phases: [Round; N]) -> [[u64; 2]; N] {
        let (mut comparison, mut round, mut time) = (Comparison::new(2, true), 0_u64, 0);
        phases.map(|per_round| {
            let (first, end, mut asleep) = (round, time + 500 * MILLISECOND, 0);
            while time < end {
                let (mode, rounds) = comparison.step(round, time);
                let chance = (round.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) % 100;
                time +=
                    per_round[mode as usize] * rounds + u64::from(chance < noise) * 4 * MILLISECOND;
                (round, asleep) = (round + rounds, asleep + rounds * mode as u64);
            }
            [asleep, round - first]
        })
    }

    #[test]
    fn a_team_sleeps_only_where_that_is_faster() {
        for noise in [0, 20] {
            let percent_asleep = |round| {
                let [[asleep, all]] = rounds_asleep_and_in_all(noise, [round]);
                100 * asleep / all
            };
            let shares = [BARE, BALANCED, STRAGGLING, LOCKING].map(percent_asleep);
            assert!(matches!(shares, [0, ..=1, ..=1, 85..=100]), "{shares:?}");
        }
    }

    #[test]
    fn a_team_follows_its_program_and_soon_leaves_off_sleeping() {
        let [_, locking, bare] = rounds_asleep_and_in_all(0, [BALANCED, LOCKING, BARE]);
        assert!(locking[0] > locking[1] * 3 / 4, "{locking:?}");
        assert!(bare[0] <= STRIDE, "{bare:?}");
    }
}
