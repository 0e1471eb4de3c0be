//! Time that leaves out Ctrl-Z.

use crate::signals::was_suspended;
use std::cell::Cell;
use std::time::{Duration, Instant};

/// Stands still from the last reading before a suspension to the first after it, so read it often.
/// Use one at a time, since only one of them would learn of a suspension.
pub(super) struct Clock {
    read_at: Cell<Instant>,
    elapsed: Cell<Duration>,
    suspensions: Cell<u64>,
}

/// The start of a measurement.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub(super) at: Instant,
    suspensions: u64,
}

impl Clock {
    pub(super) fn start() -> Self {
        Self {
            read_at: Cell::new(Instant::now()),
            elapsed: Cell::default(),
            suspensions: Cell::default(),
        }
    }

    pub(super) fn now(&self) -> Duration {
        let now = Instant::now();
        if was_suspended() {
            // The suspension may have come after `now`.
            self.read_at.set(Instant::now());
            self.suspensions.update(|count| count + 1);
        } else {
            let lap = now - self.read_at.replace(now);
            self.elapsed.update(|elapsed| elapsed + lap);
        }
        self.elapsed.get()
    }

    pub(super) fn mark(&self) -> Mark {
        self.now();
        Mark {
            at: Instant::now(),
            suspensions: self.suspensions.get(),
        }
    }

    /// The time from `start` to `end`, unless a suspension may have made us see the end late.
    pub(super) fn unbroken(&self, start: Mark, end: Instant) -> Option<Duration> {
        (self.mark().suspensions == start.suspensions).then(|| end - start.at)
    }
}
