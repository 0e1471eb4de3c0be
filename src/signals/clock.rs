//! The one clock, which leaves out Ctrl-Z, so that time spent stopped is neither measured nor a hang.

use crate::sys::any_signal::AnySignal;
use crate::sys::signal::SignalSet;
use std::io;
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// A blocked SIGCONT still resumes the process, and then stays pending until it is taken.
const RESUMED: &[AnySignal] = &[AnySignal::CONT];

/// Call it before starting any thread, since one with SIGCONT unblocked would discard it.
pub(super) fn notice_suspensions() -> io::Result<()> {
    SignalSet::block(RESUMED).map(drop)
}

/// A count, so that every clock learns of a suspension, whichever of them takes the signal.
fn suspensions() -> u64 {
    static COUNT: Mutex<u64> = Mutex::new(0);
    let mut count = COUNT.lock().expect("nothing panics under it");
    *count += u64::from(SignalSet::of(RESUMED).take_pending());
    *count
}

/// Adds up laps, each from one reading to the next.
pub(crate) struct Clock {
    lap_start: Instant,
    elapsed: Duration,
    limit: Limit,
}

enum Limit {
    /// With the suspensions before this lap.
    Unbroken(u64),
    Longest(Duration),
}

impl Clock {
    /// For measuring: a lap with a suspension in it does not count. It learns of none unless an
    /// [`Interrupt`](super::Interrupt) is listened for.
    pub(crate) fn start() -> Self {
        Self::with(Limit::Unbroken(suspensions()))
    }

    /// For a timeout that is read at every `tick`: no lap counts for more than two. That also allows
    /// for a frozen cgroup, which sends no signal.
    pub(crate) fn ticking(tick: Duration) -> Self {
        Self::with(Limit::Longest(2 * tick))
    }

    fn with(limit: Limit) -> Self {
        Self {
            lap_start: Instant::now(),
            elapsed: Duration::ZERO,
            limit,
        }
    }

    /// Ends the lap, and returns its time if it counts.
    pub(crate) fn lap(&mut self) -> Option<Duration> {
        let time = self.lap_start.elapsed();
        let lap = match &mut self.limit {
            Limit::Longest(longest) => time.min(*longest),
            Limit::Unbroken(before) => {
                if std::mem::replace(before, suspensions()) != *before {
                    // The suspension may have come after `time` was read.
                    self.lap_start = Instant::now();
                    return None;
                }
                time
            }
        };
        self.lap_start += time;
        self.elapsed += lap;
        Some(lap)
    }

    /// Whether the lap in hand has had no suspension.
    pub(crate) fn is_unbroken(&mut self) -> bool {
        self.lap().is_some()
    }

    /// Ends the lap, and returns the sum of those that count.
    pub(crate) fn elapsed(&mut self) -> Duration {
        self.lap();
        self.elapsed
    }
}
