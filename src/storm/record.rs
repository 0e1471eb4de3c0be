//! The record of a signal storm.

use crate::last_lines::LastLines;
use crate::stats::{Latencies, Percentiles};
use crate::sys::any_signal::AnySignal;
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Storm {
    /// Whether the signal was one that queues, or one that merges.
    pub(crate) queued: bool,
    /// None in older records, so read it through [`Self::signal`].
    pub(crate) signal: Option<AnySignal>,
    /// None in older records, so read it through [`Self::stop_signal`].
    pub(crate) stop_signal: Option<AnySignal>,
    pub(crate) expect_status: Option<u8>,
    pub(crate) expect_count: Option<u64>,
    pub(crate) bursts: u64,
    pub(crate) burst_size: u64,
    pub(crate) gap_ns: u64,
    /// The seed of the tables' games.
    pub(crate) seed: Option<u64>,
    pub(crate) targets: Vec<Target>,
}

/// One process that was stormed. What the storm could not see is None.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Target {
    /// A backend, a command or a pid.
    pub(crate) name: String,
    pub(crate) sent: u64,
    /// From the first burst's start to the last one's end.
    pub(crate) burst_ns: u64,
    /// Whether it was still running after the last burst.
    pub(crate) survived: Option<bool>,
    pub(crate) peak_memory_bytes: Option<u64>,
    /// From the stop signal to the exit.
    pub(crate) stop_ns: Option<u64>,
    pub(crate) exit: Option<Exit>,
    /// Lines of output that matched `--count`.
    pub(crate) matches: Option<u64>,
    pub(crate) table: Option<Table>,
    pub(crate) failure: Option<String>,
    /// Whether the storm itself was interrupted, which says nothing about the process.
    #[serde(default)]
    pub(crate) interrupted: bool,
    /// Whether it had the signal set to be ignored after the last burst.
    #[serde(default)]
    pub(crate) ignores_signal: bool,
    /// Kept only for a program that failed.
    pub(crate) last_lines: Option<LastLines>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Exit {
    Status(i32),
    Signal(AnySignal),
    /// It would not stop, and was killed.
    Hung,
}

/// The accounts of one of our own tables.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Table {
    pub(crate) received: u64,
    pub(crate) merged: u64,
    pub(crate) seated: u64,
    pub(crate) turned_away: u64,
    pub(crate) games: u64,
    /// From a signal, sent alone, to the line that answers it.
    pub(crate) latency_ns: Percentiles,
    pub(crate) latency_histogram: Latencies,
}

impl Storm {
    pub(crate) const DEFAULT_STOP_SIGNAL: AnySignal = AnySignal::INT;

    pub(crate) fn default_signal(queued: bool) -> AnySignal {
        match queued {
            true => AnySignal::rt_min(),
            false => AnySignal::USR1,
        }
    }

    /// The signal of the bursts.
    pub(crate) fn signal(&self) -> AnySignal {
        self.signal.unwrap_or(Self::default_signal(self.queued))
    }

    pub(crate) fn stop_signal(&self) -> AnySignal {
        self.stop_signal.unwrap_or(Self::DEFAULT_STOP_SIGNAL)
    }

    /// Refuses what no storm could have recorded. What a faulty process could cause is a verdict.
    pub(crate) fn validate(&self) -> Result<(), String> {
        let fault = if self.burst_size == 0 {
            "\"burst_size\" is 0"
        } else if !self.signal().exists() {
            "\"signal\" is no signal's number"
        } else if !self.stop_signal().exists() {
            "\"stop_signal\" is no signal's number"
        } else if self.queued != self.signal().queues() {
            "\"queued\" contradicts \"signal\""
        } else {
            for (index, target) in self.targets.iter().enumerate() {
                if let (name, Some(field)) = (&target.name, target.impossible_field()) {
                    return Err(format!(
                        "target {index} ({name}) has an impossible {field:?}"
                    ));
                }
            }
            return Ok(());
        };
        Err(fault.into())
    }
}

impl Target {
    /// Older records gave the storm's interruption as the target's failure.
    pub(crate) fn was_interrupted(&self) -> bool {
        self.interrupted || self.failure.as_deref() == Some("interrupted")
    }

    fn impossible_field(&self) -> Option<&'static str> {
        match self.exit {
            Some(Exit::Status(..0 | 256..)) => return Some("exit"),
            Some(Exit::Signal(signal)) if !signal.exists() => return Some("exit"),
            _ => {}
        }
        let table = self.table.as_ref()?;
        let latency = &table.latency_ns;
        let rising = [latency.p50, latency.p99, latency.p999, latency.max];
        if table.merged > self.sent {
            Some("merged")
        } else if latency.samples > self.sent || !rising.iter().flatten().is_sorted() {
            Some("latency_ns")
        } else {
            None
        }
    }
}
