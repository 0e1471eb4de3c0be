//! Where the time of any program's threads goes, as /proc shows it to an ordinary user.

pub(crate) mod diagnosis;
mod sampler;
mod summary;
mod watched;
mod width;

pub(super) use sampler::Sampler;
pub(super) use width::Width;

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Of one run. A thread *wants* a core if it is running or waiting for one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Profile {
    pub(crate) seconds: f64,
    pub(crate) cpu_seconds: f64,
    pub(crate) samples: u64,
    /// The most threads that were alive at once, beyond each process's first.
    pub(crate) most_workers: u64,
    /// The mean number of threads that were active when any waited for a core.
    pub(crate) crowd: f64,
    /// All beyond each process's first, going by the samples or by the preloaded profiler.
    pub(crate) started_threads: u64,
    /// Whether its processes only follow each other, as a script's commands do.
    pub(crate) is_sequential: bool,
    /// Of the CPU time, what no sample saw.
    pub(crate) unseen_share: f64,
    /// At equal steps through the run.
    pub(crate) timeline: Vec<Step>,
    /// The share of the run in which no thread wanted a core, one did, two did, and so on.
    pub(crate) wanting_shares: Vec<f64>,
    /// The first of those, by what held the program up.
    pub(crate) stalls: Sleeps,
    pub(crate) most_alone: Option<Alone>,
    /// Of the CPU time. None if no thread could be glimpsed.
    pub(crate) spinning_share: Option<f64>,
    pub(crate) yielding_share: Option<f64>,
    /// Those two come from other runs, the last of which took this long.
    pub(crate) glimpsed_seconds: Option<f64>,
    /// Of the cgroup's periods, those in which it ran out of quota.
    pub(crate) throttled_share: f64,
}

/// Mean numbers of threads.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Step {
    pub(crate) running: f64,
    pub(crate) wanting: f64,
}

/// The thread that was most often the only one to want a core.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Alone {
    pub(crate) name: String,
    pub(crate) is_main: bool,
    /// Whether it is one of a pool.
    pub(crate) has_peers: bool,
    /// Of the run.
    pub(crate) share: f64,
}

/// The threads of one program that share a name, but for any number at its end. A main thread is apart.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Thread {
    pub(crate) name: String,
    #[serde(default)]
    pub(crate) process: String,
    #[serde(default)]
    pub(crate) is_main: bool,
    /// Those that a sample saw. The time of briefer ones is in the shares too.
    pub(crate) count: u64,
    /// Their lives, added up. The next three are shares of that.
    #[serde(default)]
    pub(crate) seconds: f64,
    pub(crate) running_share: f64,
    pub(crate) runnable_share: f64,
    pub(crate) sleeping_share: f64,
    /// The last of those, by its cause.
    #[serde(default)]
    pub(crate) sleeps: Sleeps,
}

pub(crate) type Sleeps = BTreeMap<Sleep, f64>;

/// What a thread sleeps in. When all sleep, the first of these among them is what they wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Sleep {
    Io,
    Timer,
    Poll,
    Futex,
    Child,
    Other,
}

impl Profile {
    /// The share of the run in which more than so many threads wanted a core.
    pub(crate) fn share_above(&self, threads: usize) -> f64 {
        self.wanting_shares.iter().skip(threads + 1).sum()
    }

    pub(crate) fn has_one_thread(&self) -> bool {
        self.started_threads == 0 && self.is_sequential
    }
}

impl Thread {
    pub(crate) fn cpu_seconds(&self) -> f64 {
        self.running_share * self.seconds
    }
}
