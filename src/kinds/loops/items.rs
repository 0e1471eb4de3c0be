//! The `loop` workload: in each round the pool goes once through an array.

use super::LoopBackend;
use crate::kinds::fork_join::pool_threads::{PoolThreads, with_pool};
use crate::race::{MAX_THREADS, Workload};
use crate::signals::Latch;
use crate::sys::limits::CannotStartThread;
use crate::trial::{
    Conditions, Control, Delay, Delayer, Failure, Fault, Measurement, Parameter, Unit, compute,
};
use crate::units::{counted, round_percent};
use std::sync::{Arc, Mutex};

pub(super) static WORKLOAD: Workload = Workload {
    parameters: &[&ITEMS, &SKEW],
    hunted: &[(&ITEMS, &[1000.0, 1.0, 2.0, 7.0, 100.0])],
    ..Workload::new(
        "loop",
        1..=MAX_THREADS,
        "that each item is done once, and before the loop returns",
    )
};

static ITEMS: Parameter = Parameter {
    flag: "items",
    help: "For loop, the numbers of items, which take about 10 ns each [default: 500,100k]",
    field: "items",
    unit: Unit::Count,
    range: 1.0..=1e7,
    usual: &[500.0, 1e5],
    label: |items| counted(items as u64, "item"),
};

static SKEW: Parameter = Parameter {
    flag: "skew",
    help: "For loop, the shares of the work that are piled on the last tenth of the items [default: 0%,75%]",
    field: "skew",
    unit: Unit::Share,
    range: 0.0..=1.0,
    usual: &[0.0, 0.75],
    label: |share| match share {
        0.0 => "even".to_owned(),
        _ => format!("{} skew", round_percent(share)),
    },
};

/// Of arithmetic, in an average item.
const STEPS: f64 = 8.0;

pub(super) const MISSED: Fault = Fault(
    "missed item: one had not been done, or its write was not visible, when the loop returned",
);
pub(super) const REPEATED: Fault =
    Fault("repeated item: one was done twice in a loop, or under another index");

pub(super) fn trial<L: LoopBackend>(
    conditions: &Conditions,
    interrupt: &Latch,
) -> Result<Measurement, Failure> {
    let conditions = conditions.with_chores(conditions.get(&ITEMS) as u64 / 100);
    with_pool(
        &conditions,
        interrupt,
        |pool: &mut L, conditions, control| {
            match conditions.delay {
                // Under `stress`, the first item of each 64 may dawdle, so that a thread holds up its loop.
                Delay::Chaos => {
                    let delayer = Mutex::new(Delayer::new(Delay::Chaos, conditions.seed, 0));
                    let dawdle = |index: usize| {
                        if index.is_multiple_of(64)
                            && let Ok(mut delayer) = delayer.try_lock()
                        {
                            delayer.delay();
                        }
                    };
                    call(pool, conditions, control, dawdle)
                }
                _ => call(pool, conditions, control, |_| ()),
            }
        },
    )
}

/// Each round adds to an item one more than its index.
fn call(
    pool: &mut impl LoopBackend,
    conditions: &Conditions,
    control: &Control,
    dawdle: impl Fn(usize) + Sync,
) -> Result<Measurement, Failure> {
    let (length, skew) = (conditions.get(&ITEMS) as usize, conditions.get(&SKEW));
    let [light, heavy] = [1.0 - skew, 1.0 + 9.0 * skew].map(|it| (STEPS * it).round() as u64);
    let first_heavy = length - length / 10;
    let job = move |index: usize, item: &mut u64| {
        dawdle(index);
        compute(if index < first_heavy { light } else { heavy });
        *item += index as u64 + 1;
    };
    let threads = Arc::new(PoolThreads::new(conditions.pins.clone()));
    let answer = {
        let threads = Arc::clone(&threads);
        move |index| threads.host(index, |_| ())
    };
    let (mut items, mut round) = (vec![0; length], 0);
    let measurement = threads.time(conditions, control, |is_timed| {
        if !is_timed {
            return Ok(pool.run(&answer).map_err(CannotStartThread)?);
        }
        round += 1;
        pool.for_each(&mut items, &job);
        // Checking all would be a serial loop in every round. An item that was skipped stays wrong to the end.
        check(&items, length - 1 - round as usize % length.min(64), round)
    })?;
    (0..length).try_for_each(|index| check(&items, index, round))?;
    Ok(measurement)
}

#[inline]
fn check(items: &[u64], index: usize, round: u64) -> Result<(), Failure> {
    match round * (index as u64 + 1) {
        due if items[index] < due => Err(MISSED.in_round(round)),
        due if items[index] > due => Err(REPEATED.in_round(round)),
        _ => Ok(()),
    }
}
