//! The record of a `bench` run.

mod role;
pub(super) mod validate;

pub(crate) use role::{Kind, Role};

use crate::grouping::grouped_by;
use crate::stats::{self, Estimate, Latencies, Percentiles};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use statrs::statistics::Statistics;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Bench {
    #[serde(default)]
    pub(crate) seed: u64,
    /// Whether the workers were pinned.
    #[serde(default)]
    pub(crate) pinned: bool,
    /// The backend that speeds are shown against, if the user chose one.
    pub(crate) baseline: Option<String>,
    /// Set by `--until-decided`: speeds that differ by less than this share are equal.
    pub(crate) margin: Option<f64>,
    /// The share of the run's cores that other processes and the hypervisor took.
    pub(crate) foreign_load: Option<f64>,
    /// What was left out of the plan, and why.
    #[serde(default)]
    pub(crate) notes: Vec<String>,
    /// The fault that ended the run.
    pub(crate) failure: Option<String>,
    pub(crate) cells: Vec<Cell>,
    /// How many cells were read with figures that their raw data did not bear out.
    #[serde(skip)]
    pub(crate) corrected: usize,
}

/// The conditions under which backends are raced against each other.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Situation {
    pub(crate) workload: String,
    pub(crate) threads: usize,
    /// Busy threads that compete for the cores.
    pub(crate) load: usize,
    pub(crate) work_ns: u64,
    pub(crate) imbalance: f64,
}

impl Situation {
    /// A whole program has only a load. No other situation has no threads.
    pub(crate) fn of_program(load: usize) -> Self {
        Self {
            workload: "program".to_owned(),
            threads: 0,
            load,
            work_ns: 0,
            imbalance: 0.0,
        }
    }

    pub(crate) fn is_program(&self) -> bool {
        self.threads == 0
    }
}

/// Written out, since an error in a flattened struct would not say which field is wrong.
impl<'de> Deserialize<'de> for Situation {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        fn field<T: DeserializeOwned, E: Error>(
            fields: &Map<String, Value>,
            name: &'static str,
        ) -> Result<T, E> {
            let value = fields.get(name).ok_or_else(|| E::missing_field(name))?;
            T::deserialize(value).map_err(|error| E::custom(format!("{name}: {error}")))
        }
        let fields = Map::deserialize(deserializer)?;
        Ok(Self {
            workload: field(&fields, "workload")?,
            threads: field(&fields, "threads")?,
            load: field(&fields, "load")?,
            work_ns: field(&fields, "work_ns")?,
            imbalance: field(&fields, "imbalance")?,
        })
    }
}

/// One backend in one situation.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Cell {
    pub(crate) backend: String,
    /// What a program calls it.
    pub(crate) name_in_code: Option<String>,
    #[serde(default)]
    pub(crate) role: Role,
    #[serde(flatten)]
    pub(crate) situation: Situation,
    pub(crate) ns_per_round: Estimate,
    pub(crate) cpu_ns_per_round: f64,
    pub(crate) switches_per_round: Option<f64>,
    pub(crate) latency_ns: Percentiles,
    pub(crate) latency_histogram: Option<Latencies>,
    /// Of a lock: the median of its trials'.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) fairness: Option<f64>,
    /// Of a lock: the longest that any thread waited for it, in the blocks that record latency.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) longest_wait_ns: Option<u64>,
    /// How long each trial was meant to last.
    pub(crate) trial_time_ns: Option<u64>,
    /// In the order of their blocks, so that those of one situation pair up by index.
    #[serde(default)]
    pub(crate) trials: Vec<Trial>,
}

/// One timed run of a team. CPU time and switches are the sums over its workers.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Trial {
    pub(crate) rounds: u64,
    pub(crate) ns: u64,
    pub(crate) cpu_ns: u64,
    pub(crate) switches: u64,
    /// Periods in which the cgroup ran out of quota.
    pub(crate) throttled: u64,
    /// Of a lock: the turns of the thread that had the fewest, over an even share.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) fairness: Option<f64>,
}

impl Trial {
    pub(crate) fn ns_per_round(&self) -> f64 {
        self.ns as f64 / self.rounds as f64
    }
}

/// Time, CPU time and switches, per round. `trials` must not be empty.
fn medians(trials: &[Trial]) -> (Estimate, f64, f64) {
    let per_round = |total: fn(&Trial) -> u64| {
        let each = |trial| total(trial) as f64 / trial.rounds as f64;
        stats::median(trials.iter().map(each))
    };
    (
        per_round(|trial| trial.ns),
        per_round(|trial| trial.cpu_ns).median,
        per_round(|trial| trial.switches).median,
    )
}

fn median_fairness(trials: &[Trial]) -> Option<f64> {
    let known = || trials.iter().filter_map(|trial| trial.fairness);
    known().next().map(|_| stats::median(known()).median)
}

impl Cell {
    /// `trials` must not be empty.
    pub(crate) fn summarising(
        (backend, role): (&str, Role),
        situation: Situation,
        trial_time_ns: u64,
        trials: Vec<Trial>,
        latencies: Latencies,
    ) -> Self {
        let (ns_per_round, cpu_ns_per_round, switches) = medians(&trials);
        Self {
            backend: backend.to_owned(),
            name_in_code: None,
            role,
            situation,
            ns_per_round,
            cpu_ns_per_round,
            switches_per_round: Some(switches),
            latency_ns: latencies.percentiles(),
            latency_histogram: Some(latencies),
            fairness: median_fairness(&trials),
            longest_wait_ns: None,
            trial_time_ns: Some(trial_time_ns),
            trials,
        }
    }

    /// Works the figures out afresh from whatever raw data there is, and says if that changed them.
    fn derive(&mut self) -> bool {
        let times = |cell: &Self| {
            let Estimate { median, low, high } = cell.ns_per_round;
            [
                Some(median),
                low,
                high,
                Some(cell.cpu_ns_per_round),
                cell.fairness,
            ]
        };
        let (saved_times, saved_latency) = (times(self), self.latency_ns);
        if !self.trials.is_empty() {
            let (time, cpu, switches) = medians(&self.trials);
            (self.ns_per_round, self.cpu_ns_per_round) = (time, cpu);
            self.switches_per_round = Some(switches);
            self.fairness = median_fairness(&self.trials);
        }
        if let Some(histogram) = &self.latency_histogram {
            self.latency_ns = histogram.percentiles();
        }
        // A tool that rewrites JSON may round the last digits.
        let differ = |pair: (Option<f64>, Option<f64>)| match pair {
            (Some(saved), Some(derived)) => (saved - derived).abs() > 1e-3 * derived,
            (saved, derived) => saved != derived,
        };
        saved_latency != self.latency_ns || saved_times.into_iter().zip(times(self)).any(differ)
    }

    /// Nanoseconds per round in each block.
    pub(crate) fn times(&self) -> Vec<f64> {
        self.trials.iter().map(Trial::ns_per_round).collect()
    }

    /// The time of a round as it is shown: a geometric mean, so that a ratio of two is the paired speed.
    pub(crate) fn time(&self) -> f64 {
        self.mean(|trial| trial.ns)
            .unwrap_or(self.ns_per_round.median)
    }

    /// The CPU time of a round, likewise.
    pub(crate) fn cpu_time(&self) -> f64 {
        self.mean(|trial| trial.cpu_ns.max(1))
            .unwrap_or(self.cpu_ns_per_round)
    }

    fn mean(&self, total: fn(&Trial) -> u64) -> Option<f64> {
        let per_round = |trial| total(trial) as f64 / trial.rounds as f64;
        (!self.trials.is_empty()).then(|| self.trials.iter().map(per_round).geometric_mean())
    }

    /// What makes two cells, in one record or in two, measure the same thing.
    pub(crate) fn identity(&self) -> (&str, &str, usize, usize, u64, u64) {
        let Situation {
            ref workload,
            threads,
            load,
            work_ns,
            imbalance,
        } = self.situation;
        (
            &self.backend,
            workload,
            threads,
            load,
            work_ns,
            imbalance.to_bits(),
        )
    }
}

impl Bench {
    /// The cells of each situation, in the order in which they were run.
    pub(crate) fn situations(&self) -> Vec<Vec<&Cell>> {
        grouped_by(&self.cells, |cell| cell.situation.clone())
    }

    /// Puts figures derived from the raw data in place of the saved ones. The record must be valid.
    pub(super) fn derive(&mut self) {
        let changes = self.cells.iter_mut().map(Cell::derive);
        self.corrected = changes.filter(|&changed| changed).count();
    }
}
