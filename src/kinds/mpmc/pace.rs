//! `--rate`: messages fall due at even steps, and the senders take them in turn.
//!
//! Each is timed from when it was due, and not from when it was sent. So a stall counts against every message
//! that it delays, and not only against the one that it catches.

use crate::race::RATE;
use crate::stats::Latencies;
use crate::trial::{Conditions, Measurement, TAIL};
use std::num::NonZero;
use std::sync::OnceLock;
use std::thread;
use std::time::{Duration, Instant};

/// A sender that is behind gives up this long after the trial's time, or a quarter of that time if it is less.
const OVERTIME: Duration = Duration::from_millis(100);

/// The messages that it then has left are counted in so many lots.
const LOTS: u64 = 200;

pub(super) struct Pace {
    rate: f64,
    time: Duration,
    senders: u64,
    /// Those that fall due within the time, or else one.
    messages: u64,
    /// The first sender that runs sets it.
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
            start: OnceLock::new(),
        })
    }

    /// Call it on the thread that will use them.
    pub(super) fn timings(&self) -> Timings {
        // The usual 50 µs of slack would be most of a latency. Without this right, all backends have it alike.
        _ = rustix::thread::set_current_timer_slack(NonZero::new(1));
        Timings {
            latencies: Latencies::default(),
            elapsed: Duration::ZERO,
        }
    }

    /// Sleeps until the message that `sender` sends after `sent` others is due. Returns false if it is to send no more.
    pub(super) fn wait_for(&self, sender: u64, sent: u64, timings: &mut Timings) -> bool {
        let (own, now) = (self.messages + self.senders - 1 - sender, self.elapsed());
        let left = (own / self.senders).saturating_sub(sent);
        if now > self.time + OVERTIME.min(self.time / 4) && sent > 0 {
            // They are at least as late as this, and to leave them out would hide the worst.
            let lot = left.div_ceil(LOTS).max(1);
            for first in (0..left).step_by(lot as usize) {
                let count = lot.min(left - first);
                let latency = now.saturating_sub(self.due(sender, sent + first + count - 1));
                timings.latencies.record_many(latency, count);
            }
            return false;
        }
        // A sender that spun until then would hide the channel's CPU time, and take its receiver's core.
        if left > 0 && self.due(sender, sent) > now {
            thread::sleep(self.due(sender, sent) - now);
        }
        left > 0
    }

    pub(super) fn received(&self, (sender, sent): (u64, u64), timings: &mut Timings) {
        timings.elapsed = self.elapsed();
        let latency = timings.elapsed.saturating_sub(self.due(sender, sent));
        timings.latencies.record(latency);
    }

    fn elapsed(&self) -> Duration {
        self.start.get_or_init(Instant::now).elapsed()
    }

    fn due(&self, sender: u64, sent: u64) -> Duration {
        let number = sent as f64 * self.senders as f64 + (sender + 1) as f64;
        Duration::from_secs_f64((number / self.rate).min(self.time.as_secs_f64()))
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
            measurement.trial.ns = elapsed.as_nanos() as u64;
            let tail = latencies.at(0.99).max(1);
            measurement.trial.metrics.push((&TAIL, tail as f64));
            measurement.latencies = Some(latencies);
        }
    }
}
