//! `--rate`: messages fall due at even steps, and the senders take them in turn.
//!
//! Each is timed from when it was due, and not from when it was sent. So a stall counts against every message
//! that it delays, and not only against the one that it catches.

use crate::race::RATE;
use crate::stats::Latencies;
use crate::trial::{Conditions, Delay, Measurement, TAIL};
use std::num::NonZero;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

/// A sender that is behind gives up this long after the trial's time, or a quarter of that time if it is less.
const OVERTIME: Duration = Duration::from_millis(100);

/// The messages that it then has left are counted in so many lots.
const LOTS: u64 = 200;

/// The schedule starts this long after the last thread is ready, for each thread. By then all are waiting.
const LEAD: Duration = Duration::from_micros(250);

pub(super) struct Pace {
    rate: f64,
    time: Duration,
    senders: u64,
    /// Those that fall due within the time, or else one.
    messages: u64,
    threads: usize,
    /// Relaxed: `start` carries all that the last one tells.
    ready: AtomicUsize,
    start: OnceLock<Instant>,
}

/// What one thread has timed.
pub(super) struct Timings {
    latencies: Latencies,
    /// From the start until its last message was received.
    elapsed: Duration,
}

impl Pace {
    /// None at full speed.
    pub(super) fn of(conditions: &Conditions, senders: usize) -> Option<Self> {
        let (rate, time) = (conditions.get(&RATE), conditions.time);
        (rate > 0.0).then(|| Self {
            rate,
            time,
            senders: senders as u64,
            messages: ((rate * time.as_secs_f64()) as u64).max(1),
            threads: conditions.threads,
            ready: AtomicUsize::new(0),
            start: OnceLock::new(),
        })
    }

    /// Each thread calls this once, when it is ready.
    pub(super) fn join(&self) -> Timings {
        // The usual 50 µs of slack would be most of a latency. Where it cannot be changed, all backends have it alike.
        _ = rustix::thread::set_current_timer_slack(NonZero::new(1));
        let latencies = Latencies::default();
        if self.ready.fetch_add(1, Relaxed) + 1 == self.threads {
            _ = self.start.set(Instant::now() + LEAD * self.threads as u32);
        }
        Timings {
            latencies,
            elapsed: Duration::ZERO,
        }
    }

    /// About how many of the watchdog's chores a receiver may have left when the time is up.
    pub(super) fn backlog(&self, conditions: &Conditions, room: u64) -> u64 {
        let Delay::Work { mean, .. } = conditions.delay else {
            return 0;
        };
        self.messages.min(room) * (mean.as_micros() as u64 / 5)
    }

    /// Sleeps until the message that `sender` sends after `sent` others is due. Returns false if it is to send no more.
    pub(super) fn wait_for(&self, sender: u64, sent: u64, timings: &mut Timings) -> bool {
        let own = (self.messages + self.senders - 1 - sender) / self.senders;
        let (start, left) = (*self.start.wait(), own.saturating_sub(sent));
        let elapsed = start.elapsed();
        if elapsed > self.time + OVERTIME.min(self.time / 4) && sent > 0 {
            // To leave them out would hide the worst. They count as if it had gone on at its pace so far.
            let lot = left.div_ceil(LOTS).max(1);
            for first in (sent..own).step_by(lot as usize) {
                let count = lot.min(own - first);
                let last = first + count - 1;
                let arrival = elapsed.mul_f64(last as f64 / sent as f64);
                let latency = arrival.saturating_sub(self.due(sender, last));
                timings.latencies.record_many(latency, count);
            }
            return false;
        }
        // A sender that spun until then would hide the channel's CPU time, and take its receiver's core.
        if left > 0 {
            thread::sleep(
                (start + self.due(sender, sent)).saturating_duration_since(Instant::now()),
            );
        }
        left > 0
    }

    pub(super) fn received(&self, (sender, sent): (u64, u64), timings: &mut Timings) {
        timings.elapsed = self.start.wait().elapsed();
        let latency = timings.elapsed.saturating_sub(self.due(sender, sent));
        timings.latencies.record(latency);
    }

    fn due(&self, sender: u64, sent: u64) -> Duration {
        let number = sent as f64 * self.senders as f64 + (sender + 1) as f64;
        // A faulty channel may deliver any number.
        Duration::from_secs_f64(number.min(self.messages as f64) / self.rate)
    }
}

impl Timings {
    /// Gives a trial the time and the latencies of all its threads, if it had a rate.
    pub(super) fn apply(all: impl Iterator<Item = Self>, measurement: &mut Measurement) {
        let all = all.reduce(|mut all, own| {
            all.latencies.add(&own.latencies);
            all.elapsed = all.elapsed.max(own.elapsed);
            all
        });
        if let Some(Self { latencies, elapsed }) = all {
            // A latency that every message has is no sign of falling behind.
            let time = (elapsed.as_nanos() as u64).saturating_sub(latencies.at(0.0));
            measurement.trial.ns = time.max(measurement.trial.rounds);
            let tail = latencies.at(0.99).max(1);
            measurement.trial.metrics.push((&TAIL, tail as f64));
            measurement.latencies = Some(latencies);
        }
    }
}
