//! The record of a signal storm.

use crate::stats::{Latencies, Percentiles};
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Storm {
    /// Whether the signal was SIGRTMIN, which queues, or SIGUSR1, which merges.
    pub(crate) queued: bool,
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
    /// From SIGINT to the exit.
    pub(crate) stop_ns: Option<u64>,
    pub(crate) exit: Option<Exit>,
    /// Lines of output that matched `--count`.
    pub(crate) matches: Option<u64>,
    pub(crate) table: Option<Table>,
    pub(crate) failure: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Exit {
    Status(i32),
    Signal(i32),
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
