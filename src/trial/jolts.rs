//! Stalling a worker at random instructions. A delay between operations cannot open a window inside one.

use super::{Conditions, Delay, Failure, compute};
use crate::random::Stream;
use crate::sys::alarm::Alarm;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

/// In nanoseconds, the longest time between two jolts. Each team has one of these, or no jolts.
const GAPS: [usize; 3] = [20_000, 60_000, 300_000];
/// One gap in so many is that many times as long. The worker then gets on even where a signal takes longer than a gap.
const RESPITE: usize = 32;
/// Lets a teammate on the same core run. A yield could give a busy thread a whole time slice.
const NAP: Duration = Duration::from_micros(30);

/// Runs `body`, which under chaos is jolted.
pub(crate) fn jolted<T>(
    conditions: &Conditions,
    worker: usize,
    body: impl FnOnce() -> T,
) -> Result<T, Failure> {
    let choice = Stream::new(conditions.seed, &[u64::MAX - 1]).below(GAPS.len() + 1);
    let (Delay::Chaos, Some(&gap)) = (conditions.delay, GAPS.get(choice)) else {
        return Ok(body());
    };
    // Relaxed: only this thread and its handler count.
    let count = AtomicU64::new(0);
    let draw = || {
        Stream::new(
            conditions.seed,
            &[u64::MAX - 1, worker as u64, count.fetch_add(1, Relaxed)],
        )
    };
    let next = |random: &mut Stream| {
        let longest = if random.below(RESPITE) == 0 {
            RESPITE * gap
        } else {
            gap
        };
        Duration::from_nanos(random.below(longest) as u64)
    };
    let jolt = |alarm: &Alarm| {
        let mut random = draw();
        match random.below(3) {
            0 => thread::sleep(NAP),
            _ => compute(1 << random.below(14)),
        }
        alarm.set(next(&mut random));
    };
    let body = |alarm: &Alarm| {
        alarm.set(next(&mut draw()));
        body()
    };
    Alarm::scope(&jolt, body).map_err(Failure::machine("make a timer"))
}
