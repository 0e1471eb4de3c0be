//! Whether a team should stay awake at all, found by timing rounds both ways.
//!
//! No waiter can see this for itself: spins that all succeed may send every thread at one lock together,
//! or burn a core to save nothing.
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

/// Sleeping wins a pair if its time over that awake is under par. Par rises with the share of their time
/// that the threads wait awake, since that is CPU time.
struct Par {
    per_share: f64,
    most: f64,
}

const LEAST_PAR: f64 = 0.97;
const PAR: Par = Par {
    per_share: 0.3,
    most: 1.1,
};
/// A team that can exhaust a quota is throttled for all of that time later, which no lap shows.
const RATIONED_PAR: Par = Par {
    per_share: 1.0,
    most: 1.5,
};

/// The lead with which the team rests asleep.
const SURE: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mode {
    /// Each waiter spins, yields or sleeps as its policy says.
    Awake,
    /// All sleep at once on one word, as in `pthread_barrier`.
    Asleep,
    /// The same as awake, and each waiter tells for how long.
    Timed,
}

/// Relaxed throughout: a waiter that acts on an old mode only blurs one lap.
pub(super) struct Tuner {
    mode: Hint,
    /// The round whose end is the next step of the comparison.
    next_step: Hint,
    /// Never waited for. It is apart from the words above, which every waiter reads.
    comparison: Padded<Mutex<Comparison>>,
}

impl Tuner {
    pub(super) fn new(threads: usize, is_rationed: bool) -> Self {
        Self {
            mode: Hint::new(Mode::Awake as u64),
            next_step: Hint::new(if MODEL { u64::MAX } else { 0 }),
            comparison: Padded(Mutex::new(Comparison::new(threads, is_rationed))),
        }
    }

    #[inline]
    pub(super) fn mode(&self) -> Mode {
        match self.mode.load(Relaxed) {
            mode if mode == Mode::Awake as u64 => Mode::Awake,
            mode if mode == Mode::Asleep as u64 => Mode::Asleep,
            _ => Mode::Timed,
        }
    }

    /// For the thread that ended `round`. `take_time_awake` gives what the waiters have told since it was last called.
    #[inline]
    pub(super) fn round_ended(&self, round: u64, take_time_awake: impl Fn() -> u64) {
        if round >= self.next_step.load(Relaxed) {
            self.step(round, &take_time_awake);
        }
    }

    #[cold]
    fn step(&self, round: u64, take_time_awake: &dyn Fn() -> u64) {
        // A surplus caller may have been held up while others took this step and many more.
        if let Ok(mut comparison) = self.comparison.try_lock()
            && round >= self.next_step.load(Relaxed)
        {
            let (mode, rounds) = comparison.step(round, now(), take_time_awake);
            self.mode.store(mode as u64, Relaxed);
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
    /// The time of a round up to the last step.
    per_round: u64,
    threads: u64,
    par: Par,
}

impl Comparison {
    fn new(threads: usize, is_rationed: bool) -> Self {
        Self {
            phase: NEW_PAIR,
            lead: 1,
            rest: 0,
            last: None,
            per_round: 0,
            threads: threads as u64,
            par: if is_rationed { RATIONED_PAR } else { PAR },
        }
    }

    /// Returns the mode for the coming rounds, and their number.
    fn step(&mut self, round: u64, time: u64, take_time_awake: impl Fn() -> u64) -> (Mode, u64) {
        if let Some((last_round, last_time)) = self.last.replace((round, time)) {
            let per_round = time.saturating_sub(last_time) / (round - last_round).max(1);
            self.phase = self.next_phase(per_round, time, take_time_awake);
        }
        match self.phase {
            Phase::Resting { .. } if self.lead >= SURE => (Mode::Asleep, STRIDE),
            Phase::Resting { .. } => (Mode::Awake, STRIDE),
            Phase::Timing { lap: ..LAPS, .. } => (Mode::Timed, LAP),
            Phase::Timing { .. } => (Mode::Asleep, LAP),
        }
    }

    fn next_phase(
        &mut self,
        per_round: u64,
        time: u64,
        take_time_awake: impl Fn() -> u64,
    ) -> Phase {
        let before = std::mem::replace(&mut self.per_round, per_round);
        match self.phase {
            // Rounds that have become much longer may have a lock in them now.
            Phase::Resting { until } if time < until && per_round / 2 < before => self.phase,
            // No sleeping barrier takes less than this, so such a team needs no comparison.
            Phase::Resting { .. } | Phase::Timing { lap: ..LAPS, .. }
                if per_round / self.threads < MICROSECOND =>
            {
                self.lead = 0;
                Phase::Resting { until: time }
            }
            Phase::Resting { .. } => {
                self.lead = self.lead.max(1);
                take_time_awake();
                NEW_PAIR
            }
            Phase::Timing { lap, mut times } => {
                times[lap / LAPS][lap % LAPS] = per_round;
                match lap + 1 {
                    lap if lap < 2 * LAPS => Phase::Timing { lap, times },
                    _ => self.judge(times, take_time_awake(), time),
                }
            }
        }
    }

    fn judge(&mut self, times: [[u64; LAPS]; 2], time_awake: u64, time: u64) -> Phase {
        let [awake, asleep] = times.map(median);
        let share =
            time_awake as f64 / (LAP * LAPS as u64) as f64 / awake as f64 / self.threads as f64;
        let par = (LEAST_PAR + self.par.per_share * share).min(self.par.most);
        let longest = RESTS.len() - 1;
        match asleep as f64 / awake.max(1) as f64 {
            ratio if ratio < par => self.lead = SURE.min(self.lead) + 1,
            ..1.5 => self.lead -= 1,
            _ => (self.lead, self.rest) = (0, longest),
        }
        match self.lead {
            0 => {
                // A lap may be far from the mean, so the first stride of a rest is compared with nothing.
                self.per_round = u64::MAX;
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

    /// A round's nanoseconds awake and asleep, and what its waiter spins.
    type Round = [u64; 3];

    const BARE: Round = [100, 6000, 50];
    const BALANCED: Round = [10_000, 17_000, 1000];
    const LOCKING: Round = [21_000, 16_000, 9000];
    const STRAGGLING: Round = [100_000, 100_000, 0];
    const SPINNING_IN_VAIN: Round = [35_000, 37_000, 35_000];

    /// Plays each phase for half a second. Another program takes a time slice in `noise` of 100 steps.
    fn rounds_asleep_and_in_all<const N: usize>(
        mut comparison: Comparison,
        noise: u64,
        phases: [Round; N],
    ) -> [[u64; 2]; N] {
        let (mut round, mut time) = (0_u64, 0);
        let spun = std::cell::Cell::new(0);
        phases.map(|per_round| {
            let (first, end, mut asleep) = (round, time + 500 * MILLISECOND, 0);
            while time < end {
                let (mode, rounds) = comparison.step(round, time, || spun.take());
                let is_asleep = mode == Mode::Asleep;
                spun.update(|it| it + u64::from(mode == Mode::Timed) * per_round[2] * rounds);
                let chance = (round.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) % 100;
                time += per_round[usize::from(is_asleep)] * rounds
                    + u64::from(chance < noise) * 4 * MILLISECOND;
                (round, asleep) = (round + rounds, asleep + rounds * u64::from(is_asleep));
            }
            [asleep, round - first]
        })
    }

    #[test]
    fn a_team_sleeps_only_where_staying_awake_is_not_worth_its_cpu_time() {
        for noise in [0, 20] {
            let percent_asleep = |round| {
                let [[asleep, all]] =
                    rounds_asleep_and_in_all(Comparison::new(2, false), noise, [round]);
                100 * asleep / all
            };
            let shares =
                [BARE, BALANCED, STRAGGLING, LOCKING, SPINNING_IN_VAIN].map(percent_asleep);
            assert!(
                matches!(shares, [0, ..=1, ..=1, 75..=100, 75..=100]),
                "{shares:?}"
            );
        }
    }

    #[test]
    fn under_a_quota_a_spin_must_save_as_much_as_it_burns() {
        const SHORT_STRAGGLE: Round = [13_000, 16_000, 12_000];
        let is_mostly_asleep = |is_rationed, round| {
            let [[asleep, all]] =
                rounds_asleep_and_in_all(Comparison::new(2, is_rationed), 0, [round]);
            asleep > all / 2
        };
        assert!(!is_mostly_asleep(false, SHORT_STRAGGLE));
        const THROTTLED_AWAKE: Round = [10_000, 20_000, 200_000];
        let rounds = [BARE, BALANCED, THROTTLED_AWAKE, SHORT_STRAGGLE];
        assert_eq!(
            rounds.map(|round| is_mostly_asleep(true, round)),
            [false, false, false, true]
        );
    }

    #[test]
    fn a_team_follows_its_program_and_soon_leaves_off_sleeping() {
        let [_, locking, bare] =
            rounds_asleep_and_in_all(Comparison::new(2, false), 0, [BALANCED, LOCKING, BARE]);
        assert!(locking[0] > locking[1] * 3 / 4, "{locking:?}");
        assert!(bare[0] <= STRIDE + LAP * LAPS as u64, "{bare:?}");
    }
}
