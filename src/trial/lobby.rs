//! Where threads wait until all of them exist, and rest until they are told to stop.

use crate::sync::shim::atomic::AtomicBool;
use crate::sync::shim::sync::{Condvar, Mutex};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// The lobby ends once, under its mutex, so either every thread goes on to the barrier or none does.
#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Open,
    Started,
    Cancelled,
}

#[derive(Default)]
pub(crate) struct Lobby {
    phase: Mutex<Phase>,
    changed: Condvar,
    /// Set under the mutex, and an atomic so that a round can look at it without locking. Relaxed
    /// throughout: it carries no data, and a thread that sees it late only stops a round later.
    stopping: AtomicBool,
}

const UNPOISONED: &str = "nothing panics under the lobby's lock";

impl Lobby {
    /// Blocks until the lobby ends. Returns true if it was started, and false if cancelled.
    pub(crate) fn wait_for_start(&self) -> bool {
        let mut phase = self.phase.lock().expect(UNPOISONED);
        while *phase == Phase::Open {
            phase = self.changed.wait(phase).expect(UNPOISONED);
        }
        *phase == Phase::Started
    }

    pub(crate) fn start(&self) {
        self.end(Phase::Started);
    }

    /// Cancels the lobby if it is still open. Otherwise asks its threads to agree on a stop.
    pub(crate) fn stop(&self) {
        self.end(Phase::Cancelled);
    }

    fn end(&self, outcome: Phase) {
        let mut phase = self.phase.lock().expect(UNPOISONED);
        if *phase == Phase::Open {
            *phase = outcome;
        }
        self.stopping.fetch_or(outcome == Phase::Cancelled, Relaxed);
        drop(phase);
        self.changed.notify_all();
    }

    #[inline]
    pub(crate) fn is_stopping(&self) -> bool {
        self.stopping.load(Relaxed)
    }

    /// Sleeps for `time`, or until a stop.
    pub(crate) fn rest(&self, time: Duration) {
        let start = Instant::now();
        let mut phase = self.phase.lock().expect(UNPOISONED);
        while let Some(left) = time.checked_sub(start.elapsed())
            && !self.is_stopping()
        {
            phase = self.changed.wait_timeout(phase, left).expect(UNPOISONED).0;
        }
    }
}
