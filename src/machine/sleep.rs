//! The `wake-after-sleep` workload: one futex wake of a thread whose core has been idle for a set time.
//!
//! The caller spins throughout, so a round is that one wake and a cache line's way back.

use super::wake::{self, CPUS, End};
use super::ways::{Futex, Side, Spin, Way};
use crate::race::Workload;
use crate::signals::Latch;
use crate::stats::Latencies;
use crate::trial::{Conditions, Failure, Measurement, Metric, Parameter, Unit};
use crate::units::round_time;
use std::time::{Duration, Instant};
use std::{hint, io};

pub(crate) static AFTER_SLEEP: Workload = Workload {
    parameters: &[&CPUS, &SLEEP],
    ..Workload::new("wake-after-sleep", 2..=2, wake::WAKE.checked)
};

pub(crate) static SLEEP: Parameter = Parameter {
    flag: "",
    help: "",
    field: "sleep_ns",
    unit: Unit::Nanoseconds,
    range: 0.0..=1e9,
    usual: &[1e4, 1e5, 1e6, 1e7],
    label: |sleep| format!("asleep for {}", round_time(sleep)),
};

pub(super) static WAKER: Metric = Metric {
    field: "waker_ns",
    heading: "waker",
    legend: "The waker's time is that of its own system call.",
    unit: Unit::Nanoseconds,
    is_untimed: false,
};

/// Out by a futex, and back by a spin.
struct OneWake(Futex, Spin);

impl Way for OneWake {
    fn new(seed: u64) -> io::Result<Self> {
        Ok(Self(Futex::new(seed)?, Spin::new(seed)?))
    }

    fn send(&self, to: Side, turn: u32) -> io::Result<()> {
        match to {
            Side::Answerer => self.0.send(to, turn),
            Side::Caller => self.1.send(to, turn),
        }
    }

    fn receive(&self, own: Side, sent: u32) -> io::Result<u32> {
        match own {
            Side::Answerer => self.0.receive(own, sent),
            Side::Caller => self.1.receive(own, sent),
        }
    }
}

pub(super) fn trial(conditions: &Conditions, interrupt: &Latch) -> Result<Measurement, Failure> {
    let sleep = Duration::from_nanos(conditions.get(&SLEEP) as u64);
    wake::exchange(
        conditions,
        interrupt,
        move |caller: &mut End<OneWake>, mut meter| {
            let (mut waking, mut total) = (Duration::ZERO, Duration::ZERO);
            let mut latencies = Latencies::default();
            while !meter.should_stop() {
                meter.round();
                let answered = Instant::now();
                while answered.elapsed() < sleep {
                    hint::spin_loop();
                }
                let start = Instant::now();
                caller.send(1)?;
                waking += start.elapsed();
                caller.receive_answer()?;
                let latency = start.elapsed();
                latencies.record(latency);
                total += latency;
            }
            let mut trial = Measurement::of(&[meter.read()]).trial;
            (trial.ns, trial.cpu_ns) = (total.as_nanos() as u64, waking.as_nanos() as u64);
            trial.metrics = vec![(&WAKER, trial.per_round(trial.cpu_ns))];
            let latencies = Some(latencies);
            Ok(Measurement { trial, latencies })
        },
    )
}
