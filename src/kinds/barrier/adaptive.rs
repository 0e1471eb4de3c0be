//! `stress` on what only `croupier::Barrier` offers: split waits, timeouts and poisoning.

use super::backend::Backend;
use super::board;
use super::contenders::Handle;
use super::faults::POISON;
use crate::Barrier;
use crate::random::Stream;
use crate::signals::Latch;
use crate::trial::{Conditions, Control, Delay, Delayer, Failure, launch_threads, watchdog};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::time::Duration;

/// How many barriers an episode poisons, one after another.
const BARRIERS: u64 = 8;

/// Timeouts have this many rounds in which to win a race, before the barrier is poisoned anyway.
const RACES: u64 = 30;

/// The seed picks one of three kinds of episode.
pub(super) fn episode(conditions: &Conditions, interrupt: &Latch) -> Result<u64, Failure> {
    match Stream::new(conditions.seed, &[0]).below(3) {
        0 => board::episode::<Handle<Barrier>>(conditions, interrupt),
        1 => board::episode::<Mixed>(conditions, interrupt),
        _ => poisonings(conditions, interrupt),
    }
}

/// Waits in a different way each time.
struct Mixed {
    barrier: Arc<Barrier>,
    random: Stream,
    delayer: Delayer,
}

impl Backend for Mixed {
    fn team(threads: usize) -> Vec<Self> {
        let barrier = Arc::new(Barrier::new(threads));
        let handle = |worker| Self {
            barrier: Arc::clone(&barrier),
            random: Stream::new(worker as u64, &[]),
            delayer: Delayer::new(Delay::Chaos, threads as u64, worker),
        };
        (0..threads).map(handle).collect()
    }

    fn wait(&mut self) -> bool {
        let result = match self.random.below(3) {
            0 => self.barrier.wait_checked(),
            1 => self.barrier.wait_timeout(Duration::from_hours(365 * 24)),
            _ => {
                let arrival = self.barrier.arrive();
                self.delayer.delay();
                arrival.wait_checked()
            }
        };
        result.expect("nothing poisons it").is_leader()
    }
}

/// How one thread saw one barrier end.
#[derive(Clone, Copy, PartialEq)]
struct Ending {
    round: u64,
    is_timeout: bool,
}

/// All threads must fail in the same round of each barrier, and for the same reason.
fn poisonings(conditions: &Conditions, interrupt: &Latch) -> Result<u64, Failure> {
    let team = |threads| {
        let barriers: Arc<[_]> = (0..BARRIERS).map(|_| Barrier::new(threads)).collect();
        vec![barriers; threads]
    };
    let shared = conditions.clone();
    let work = move |worker, barriers: Arc<[Barrier]>, control: &Control| {
        let mut delayer = Delayer::new(shared.delay, shared.seed, worker);
        let (place, mut endings) = ((worker, shared.threads), Vec::new());
        for (number, barrier) in (0..).zip(&*barriers) {
            let script = Stream::new(shared.seed, &[1, number]);
            endings.push(until_poisoned(barrier, place, script, &mut delayer)?);
            // Each barrier that ends is progress, which gives the watchdog's time anew.
            if worker == 0 {
                control.start();
            }
        }
        Ok(endings)
    };
    let endings = watchdog::run(conditions, interrupt, (team, launch_threads), work)?;
    agreed(&endings)
}

/// Every thread has the same `script`, which says who spoils the barrier, when and how.
fn until_poisoned(
    barrier: &Barrier,
    (worker, threads): (usize, usize),
    mut script: Stream,
    delayer: &mut Delayer,
) -> Result<Ending, Failure> {
    let (culprit, calm_rounds) = (script.below(threads), script.below(20) as u64);
    let (races, panics) = ([0, RACES][script.below(2)], script.below(2) == 0);
    for round in 0..=calm_rounds + races {
        delayer.delay();
        if worker == culprit && round == calm_rounds + races {
            spoil(barrier, panics);
        }
        // Spread over the orders of magnitude, so that some end just as the last thread arrives.
        let timeout = Duration::from_nanos(1 << script.below(22));
        let result = if races > 0 && round >= calm_rounds && script.below(threads) >= worker {
            barrier.wait_timeout(timeout)
        } else {
            barrier.wait_checked()
        };
        if let Err(poisoned) = result {
            let is_sound = barrier.is_poisoned() && round >= calm_rounds;
            let is_timeout = poisoned.is_timeout();
            let ending = is_sound.then_some(Ending { round, is_timeout });
            return ending.ok_or(POISON.in_round(round));
        }
    }
    Err(POISON.in_round(calm_rounds + races))
}

fn spoil(barrier: &Barrier, by_a_panic: bool) {
    if !by_a_panic {
        return barrier.poison();
    }
    _ = panic::catch_unwind(AssertUnwindSafe(|| {
        let _guard = barrier.poison_on_panic();
        // Unlike `panic!`, it prints nothing.
        panic::resume_unwind(Box::new(()))
    }));
}

/// Returns the number of rounds that were checked.
fn agreed(endings: &[Vec<Ending>]) -> Result<u64, Failure> {
    let mut pairs = endings.iter().flat_map(|own| own.iter().zip(&endings[0]));
    match pairs.find(|(own, first)| own != first) {
        Some((own, first)) => Err(POISON.in_round(own.round.min(first.round))),
        None => Ok(endings[0].iter().map(|ending| ending.round + 1).sum()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_that_fail_in_different_rounds_or_ways_are_a_fault() {
        let seen = |round, is_timeout| vec![Ending { round, is_timeout }];
        let with = |other| agreed(&[seen(4, true), other]).ok();
        assert_eq!(with(seen(4, true)), Some(5));
        assert_eq!(with(seen(5, true)), None);
        assert_eq!(with(seen(4, false)), None);
    }

    #[test]
    fn the_barrier_passes_each_kind_of_episode() {
        for (seed, threads) in (0..12).zip([1, 2, 5].into_iter().cycle()) {
            let conditions = Conditions {
                delay: Delay::Chaos,
                ..Conditions::new(threads, 0, seed, Duration::from_millis(5))
            };
            for kind in [board::episode::<Mixed>, poisonings] {
                assert!(kind(&conditions, &Latch::new()).unwrap() > 0);
            }
        }
    }
}
