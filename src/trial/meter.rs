//! What each worker measures, and how a team's readings add up.

use super::{Conditions, Control, Delay, Delayer, Measurement, Trial};
use crate::stats::Latencies;
use crate::sys::usage::Usage;
use std::time::{Duration, Instant};

/// One worker's instruments.
pub(crate) struct Meter<'a> {
    control: &'a Control,
    delayer: Delayer,
    rounds: u64,
    round_limit: u64,
    usage: Usage,
    started: Instant,
    /// The histogram, and when the last round ended.
    latency: Option<(Latencies, Instant)>,
}

pub(crate) struct Reading {
    rounds: u64,
    usage: Usage,
    started: Instant,
    ended: Instant,
    latencies: Option<Latencies>,
}

impl<'a> Meter<'a> {
    /// Starts once `meet` returns, which it may only when the whole team is running. It gives true to
    /// one worker, who starts the trial's clock.
    pub(crate) fn start(
        conditions: &Conditions,
        worker: usize,
        control: &'a Control,
        meet: impl FnOnce() -> bool,
    ) -> Self {
        let delayer = Delayer::new(conditions.delay, conditions.seed, worker);
        let latencies = conditions.records_latency.then(Latencies::default);
        let is_first = meet();
        let (started, usage) = (Instant::now(), Usage::of_this_thread());
        if is_first {
            control.start();
        }
        let latency = latencies.map(|latencies| (latencies, started));
        Self {
            control,
            delayer,
            rounds: 0,
            round_limit: conditions.rounds,
            usage,
            started,
            latency,
        }
    }

    /// Never before the first round, so that there is always one to divide by.
    #[inline]
    pub(crate) fn should_stop(&self) -> bool {
        self.rounds >= self.round_limit || self.rounds > 0 && self.control.is_over()
    }

    #[inline]
    pub(crate) fn has_work(&self) -> bool {
        matches!(self.delayer.delay, Delay::Work { .. })
    }

    /// Does one round's work, between two waits, and counts the round.
    #[inline]
    pub(crate) fn round(&mut self) {
        self.rounds += 1;
        if let Some((latencies, last)) = &mut self.latency {
            let now = Instant::now();
            // The first call comes straight after the start, with no whole round behind it.
            if self.rounds > 1 {
                latencies.record(now - *last);
            }
            *last = now;
        }
        self.delayer.delay();
    }

    pub(crate) fn read(self) -> Reading {
        Reading {
            ended: Instant::now(),
            usage: self.usage.elapsed(),
            rounds: self.rounds,
            started: self.started,
            latencies: self.latency.map(|(latencies, _)| latencies),
        }
    }
}

impl Measurement {
    /// A wait is over when the first thread leaves it, so the time runs from the first start to the
    /// first end. Neither starting nor ending threads falls within it.
    pub(crate) fn of(readings: &[Reading]) -> Self {
        let first = |time: fn(&Reading) -> Instant| {
            readings
                .iter()
                .map(time)
                .min()
                .expect("a team has a worker")
        };
        let cpu: Duration = readings.iter().map(|reading| reading.usage.cpu).sum();
        let latencies = readings
            .iter()
            .filter_map(|reading| reading.latencies.clone());
        let latencies = latencies.reduce(|mut all, own| {
            all.add(&own);
            all
        });
        let trial = Trial {
            rounds: readings[0].rounds,
            ns: (first(|reading| reading.ended) - first(|reading| reading.started)).as_nanos()
                as u64,
            cpu_ns: cpu.as_nanos() as u64,
            switches: Some(readings.iter().map(|reading| reading.usage.switches).sum()),
            ..Trial::default()
        };
        Self { trial, latencies }
    }

    /// For threads that each stop by themselves. The time runs to the last end, and covers the rounds
    /// of an average thread.
    pub(crate) fn of_average(readings: &[Reading]) -> Self {
        let mut measurement = Self::of(readings);
        let ends = || readings.iter().map(|reading| reading.ended);
        let overrun = ends()
            .max()
            .zip(ends().min())
            .map(|(last, first)| last - first);
        let total: u64 = readings.iter().map(|reading| reading.rounds).sum();
        let (trial, threads) = (&mut measurement.trial, readings.len() as u64);
        trial.ns += overrun.unwrap_or_default().as_nanos() as u64;
        // The totals are scaled to a whole number of rounds, which keeps each figure per round.
        trial.rounds = total.div_ceil(threads);
        let scale = (trial.rounds * threads) as f64 / total as f64;
        for total in [&mut trial.ns, &mut trial.cpu_ns]
            .into_iter()
            .chain(&mut trial.switches)
        {
            *total = (*total as f64 * scale).round() as u64;
        }
        measurement
    }
}
