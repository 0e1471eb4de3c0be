//! `stress` on what only `croupier::Team` offers: loops that may panic, among runs with reductions.

use super::items::{self, MISSED, REPEATED};
use crate::Team;
use crate::random::Stream;
use crate::signals::Latch;
use crate::sys::limits::CannotStartThread;
use crate::trial::{Conditions, Delay, Delayer, Failure, Fault, watchdog};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

const WRONG_SUM: Fault = Fault("wrong reduction: the values were not folded once each, in order");
const LOST_PANIC: Fault = Fault("lost panic: an item panicked, and its loop returned");
const LEAK: Fault = Fault("leak: after a panic, the results were not dropped once each");

/// The seed picks the workload's own checks, or a mix of all that a team can do.
pub(super) fn episode(conditions: &Conditions, interrupt: &Latch) -> Result<u64, Failure> {
    if Stream::new(conditions.seed, &[0]).below(3) == 0 {
        return Ok(items::trial::<Team>(conditions, interrupt)?.trial.rounds);
    }
    let (threads, seed) = (conditions.threads, conditions.seed);
    watchdog::run_alone(conditions, interrupt, move |control| {
        let mut team = Team::try_new(threads).map_err(CannotStartThread)?;
        let (mut random, mut delayer) =
            (Stream::new(seed, &[1]), Delayer::new(Delay::Chaos, seed, 0));
        let mut round = 0;
        control.start();
        while round == 0 || !control.is_over() {
            round += 1;
            delayer.delay();
            let scale = 1 << random.below(11);
            let (items, slow) = (1 + random.below(scale), random.below(scale));
            let dawdle = |index| {
                if index == slow {
                    Delayer::new(Delay::Chaos, seed ^ round, index).delay();
                }
            };
            let outcome = match random.below(4) {
                0 => reduce(&mut team, items, dawdle),
                1 => fail(&mut team, items, random.below(items), dawdle),
                _ => map(&mut team, items, dawdle),
            };
            outcome.map_err(|fault| fault.in_round(round))?;
        }
        Ok(round)
    })
}

fn map(team: &mut Team, items: usize, dawdle: impl Fn(usize) + Sync) -> Result<(), Fault> {
    // Relaxed: the loop orders it.
    let calls = AtomicUsize::new(0);
    let results = team.map(0..items, |index| {
        dawdle(index);
        calls.fetch_add(1, Relaxed);
        index
    });
    match calls.into_inner() {
        calls if calls > items => Err(REPEATED),
        calls if calls < items || !results.into_iter().eq(0..items) => Err(MISSED),
        _ => Ok(()),
    }
}

/// Members with no share return at once.
fn reduce(team: &mut Team, items: usize, dawdle: impl Fn(usize) + Sync) -> Result<(), Fault> {
    let are_whole = team.run(|member| {
        let share = Vec::from_iter(member.range(0..items).inspect(|&index| dawdle(index)));
        let join = |left: Vec<_>, right| [left, right].concat();
        share.is_empty() || member.reduce(share, join).into_iter().eq(0..items)
    });
    are_whole
        .into_iter()
        .all(|it| it)
        .then_some(())
        .ok_or(WRONG_SUM)
}

fn fail(
    team: &mut Team,
    items: usize,
    culprit: usize,
    dawdle: impl Fn(usize) + Sync,
) -> Result<(), Fault> {
    // The spare references keep a result that is dropped twice from freeing it.
    let alive = Vec::from_iter(std::iter::repeat_n(Arc::new(()), 1 + items));
    let work = |index| {
        dawdle(index);
        if index == culprit {
            // Unlike `panic!`, it prints nothing.
            panic::resume_unwind(Box::new(()));
        }
        Arc::clone(&alive[0])
    };
    match panic::catch_unwind(AssertUnwindSafe(|| team.map(0..items, work))) {
        Ok(_) => Err(LOST_PANIC),
        Err(_) if Arc::strong_count(&alive[0]) != alive.len() => {
            // Dropping them all might now free it twice.
            std::mem::forget(alive);
            Err(LEAK)
        }
        Err(_) => Ok(()),
    }
}
