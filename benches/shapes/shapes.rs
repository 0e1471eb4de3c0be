//! What real programs do between their waits.

use crate::system::compute;
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

pub(crate) struct Shape {
    pub(crate) name: &'static str,
    /// The team sizes to try.
    pub(crate) threads: &'static [usize],
    pub(crate) work: fn(&Step),
    pub(crate) teams: usize,
    pub(crate) barriers: Barriers,
    /// Whether the threads share one core, each at a SCHED_FIFO priority of its own.
    pub(crate) is_real_time: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Barriers {
    InTurn(usize),
    /// A new one for each round. Making them is part of the time.
    UsedOnce,
}

/// One thread, just before one wait.
pub(crate) struct Step<'a> {
    pub(crate) worker: usize,
    pub(crate) threads: usize,
    pub(crate) round: u64,
    pub(crate) rounds: u64,
    pub(crate) lock: &'a Mutex<()>,
}

impl Step<'_> {
    fn locked(&self, micros: f64) {
        let _held = self.lock.lock();
        compute(micros);
    }

    fn alone(&self, micros: f64) {
        if self.worker == 0 {
            compute(micros);
        }
    }

    fn asleep(&self, micros: u64) {
        if self.worker == 0 {
            thread::sleep(Duration::from_micros(micros));
        }
    }

    fn in_turn(&self, slow: f64, rest: f64) {
        let is_slow = self.round as usize % self.threads == self.worker;
        compute(if is_slow { slow } else { rest });
    }

    /// From 0 to 1, and the same for both barriers.
    fn chance(&self) -> f64 {
        let mix = |key: u64| (key ^ key >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        mix(mix(mix(self.round) + self.worker as u64)) as f64 / u64::MAX as f64
    }
}

const fn shape(name: &'static str, threads: &'static [usize], work: fn(&Step)) -> Shape {
    Shape {
        name,
        threads,
        work,
        teams: 1,
        barriers: Barriers::InTurn(1),
        is_real_time: false,
    }
}

impl Shape {
    const fn teams(self, teams: usize) -> Self {
        Self { teams, ..self }
    }

    const fn on(self, barriers: Barriers) -> Self {
        Self { barriers, ..self }
    }

    const fn real_time(mut self) -> Self {
        self.is_real_time = true;
        self
    }
}

#[rustfmt::skip]
pub(crate) const SHAPES: &[Shape] = &[
    shape("each holds one mutex for 5 µs", &[2, 4], |step| step.locked(5.0)),
    shape("each holds one mutex for 1.5 µs", &[2], |step| step.locked(1.5)),
    shape("each works 10 µs, then holds one mutex for 20", &[2, 3], |step| { compute(10.0); step.locked(20.0) }),
    shape("two teams, 5 µs of work", &[2, 4], |_| compute(5.0)).teams(2),
    shape("four teams, 5 µs of work", &[4], |_| compute(5.0)).teams(4),
    shape("three teams, 40 µs of work", &[2], |_| compute(40.0)).teams(3),
    shape("a new barrier for each round", &[1, 2, 6], |_| ()).on(Barriers::UsedOnce),
    shape("a new barrier for each round, one works 100 µs", &[2], |step| step.alone(100.0)).on(Barriers::UsedOnce),
    shape("a new barrier for each round, one works 30 µs", &[2], |step| step.alone(30.0)).on(Barriers::UsedOnce),
    shape("one works 100 µs, the rest nothing", &[2, 4], |step| step.alone(100.0)),
    shape("one works 35 µs, the rest nothing", &[2, 4], |step| step.alone(35.0)),
    shape("one works 12 µs, the rest nothing", &[2, 4], |step| step.alone(12.0)),
    shape("the slow one changes, 80 µs against 5", &[2, 8], |step| step.in_turn(80.0, 5.0)),
    shape("the slow one changes, 25 µs against 2", &[2, 3], |step| step.in_turn(25.0, 2.0)),
    shape("one sleeps 200 µs", &[2, 4], |step| step.asleep(200)),
    shape("one sleeps 10 µs in every fifth round", &[2, 4], |step| if step.round % 5 == 0 { step.asleep(10) }),
    shape("20 µs for all, then 100 µs for one", &[2, 8], |step| if step.round % 2 == 0 { compute(20.0) } else { step.alone(100.0) }),
    shape("random work, up to 150 µs", &[2, 5], |step| compute(150.0 * step.chance().powi(3))),
    shape("eight barriers in turn, no work", &[2, 4], |_| ()).on(Barriers::InTurn(8)),
    shape("eight barriers in turn, each holds one mutex for 5 µs", &[2], |step| step.locked(5.0)).on(Barriers::InTurn(8)),
    shape("equal work, 10 µs", &[2, 3, 16], |_| compute(10.0)),
    shape("equal work, 100 µs", &[5], |_| compute(100.0)),
    shape("equal work, 1 ms", &[3], |_| compute(1000.0)),
    shape("changes midway: 1 µs for all, then the mutex", &[2, 4], |step| if step.round < step.rounds / 2 { compute(1.0) } else { step.locked(5.0) }),
    shape("changes midway: 35 µs for one, then 1 µs for all", &[2, 4], |step| if step.round < step.rounds / 5 { step.alone(35.0) } else { compute(1.0) }),
    shape("in turn, 50 rounds of 100 µs for one and 950 of nothing", &[2], |step| if step.round % 1000 < 50 { step.alone(100.0) }),
    shape("in turn, 100 rounds of 35 µs for one and 900 of nothing", &[2], |step| if step.round % 1000 < 100 { step.alone(35.0) }),
    shape("one works 300 µs in every fourth round, and 3 in the rest", &[2, 4], |step| step.alone(if step.round % 4 == 0 { 300.0 } else { 3.0 })),
    shape("SCHED_FIFO priorities on one core", &[3], |_| ()).real_time(),
];
