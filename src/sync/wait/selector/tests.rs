//! Contests on made-up programs. Times are in microseconds.

use super::*;

/// A round's time awake, what is spun in it, and its time asleep.
type Round = (f64, f64, f64);

const BARE: Round = (0.1, 0.0, 6.0);
const LOCKING: Round = (21.0, 9.0, 16.0);
const STRAGGLING: Round = (35.0, 35.0, 37.0);
const BALANCED: Round = (10.0, 1.0, 17.0);

/// A team of two on two CPUs.
struct Team {
    selector: Selector,
    now: Reading,
    spun: u64,
    /// In how many of 100 steps another program takes a time slice.
    noise: u64,
}

impl Team {
    fn new(has_quota: bool) -> Self {
        let (cpus, cores) = (2, if has_quota { 1 } else { 2 });
        Self {
            selector: Selector::new(
                2,
                Machine {
                    cpus,
                    cores,
                    has_quota,
                },
            ),
            now: Reading { round: 0, time: 0 },
            spun: 0,
            noise: 0,
        }
    }

    /// Plays for half a second, and returns the percentage of the rounds that were asleep.
    fn percent_asleep(&mut self, (awake, spun, asleep): Round) -> u64 {
        let (start, mut slept) = (self.now, 0);
        while self.now.time < start.time + 500 * MILLISECOND {
            let (mode, rounds) = self.selector.step(self.now, || self.spun);
            let total = |micros: f64| (micros * (rounds * MICROSECOND) as f64) as u64;
            let chance = (self.now.round.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) % 100;
            self.now.time += u64::from(chance < self.noise) * 4 * MILLISECOND;
            self.now.round += rounds;
            if mode == Mode::Asleep {
                self.now.time += total(asleep);
                slept += rounds;
            } else {
                self.now.time += total(awake);
                self.spun += total(spun);
            }
        }
        100 * slept / (self.now.round - start.round)
    }
}

#[test]
fn a_team_stays_awake_only_where_that_is_worth_its_cpu_time() {
    for noise in [0, 20] {
        let asleep = |round| {
            Team {
                noise,
                ..Team::new(false)
            }
            .percent_asleep(round)
        };
        assert!(asleep(BARE) < 2 && asleep(BALANCED) < 5);
        assert!(asleep(LOCKING) > 95 && asleep(STRAGGLING) > 95);
    }
}

#[test]
fn rounds_that_no_sleeper_could_match_are_never_slept_through() {
    let mut team = Team::new(false);
    team.percent_asleep(BARE);
    assert_eq!(team.selector.asleep_per_round, 0);
}

#[test]
fn under_a_quota_all_spinning_is_paid_for() {
    let asleep = |has_quota| Team::new(has_quota).percent_asleep((15.0, 15.0, 21.0));
    assert!(asleep(false) < 5 && asleep(true) > 95);
}

#[test]
fn a_team_follows_its_program_from_shape_to_shape() {
    let mut team = Team::new(false);
    let asleep =
        [BALANCED, LOCKING, BARE, STRAGGLING, BALANCED].map(|round| team.percent_asleep(round));
    assert_eq!(
        asleep.map(|percent| percent >= 50),
        [false, true, false, true, false],
        "{asleep:?}"
    );
    assert!(
        asleep[2] < 2,
        "much shorter rounds end a rest at once: {asleep:?}"
    );
}
