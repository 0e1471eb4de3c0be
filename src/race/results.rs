//! What a race has measured. `record/` saves it, and `judge/` draws conclusions from it.

use super::{Identity, RATE, Situation};
use crate::grouping::grouped_by;
use crate::stats::{self, Estimate, Latencies, Percentiles};
use crate::trial::{Metric, TAIL, Trial, Values, value_of};
use serde::{Deserialize, Serialize};
use statrs::statistics::Statistics;

/// Of the rate. The last message of a trial is always a little late.
const KEEPS_UP: f64 = 0.95;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Results {
    pub(crate) seed: u64,
    /// Whether the workers were pinned.
    pub(crate) pinned: bool,
    /// The backend that speeds are shown against, if the user chose one.
    pub(crate) baseline: Option<String>,
    /// Set by `--until-decided`: speeds that differ by less than this share are equal.
    pub(crate) margin: Option<f64>,
    /// Set by `--fail-on-regression`: how much slower than the baseline a backend may be.
    pub(crate) gate_margin: Option<f64>,
    /// The share of the run's cores that other processes and the hypervisor took.
    pub(crate) foreign_load: Option<f64>,
    /// What was left out of the plan, and why.
    pub(crate) notes: Vec<String>,
    /// All that went wrong, in words.
    pub(crate) failure: Option<String>,
    pub(crate) faulty: Vec<Faulty>,
    /// Whether it ended before the sound backends had had their trials.
    pub(crate) cut_short: bool,
    #[serde(skip)]
    pub(crate) cells: Vec<Cell>,
    /// How many cells were read with figures that their raw data did not bear out.
    #[serde(skip)]
    pub(crate) corrected: usize,
}

/// A backend that failed a trial.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Faulty {
    pub(crate) backend: String,
    pub(crate) workload: String,
}

/// One backend in one situation.
#[derive(Clone, Debug)]
pub(crate) struct Cell {
    pub(crate) backend: Identity,
    pub(crate) situation: Situation,
    /// How long each trial was meant to last.
    pub(crate) trial_time_ns: Option<u64>,
    /// In the order of their blocks, so that those of one situation pair up by index.
    pub(crate) trials: Vec<Trial>,
    /// The times that stand for it in any comparison. Each trial gives one: that of a round, or at a set rate its `TAIL`.
    pub(crate) sample: Vec<f64>,
    pub(crate) latencies: Option<Latencies>,
    pub(crate) summary: Summary,
}

/// A cell's figures, in nanoseconds a round.
#[derive(Clone, Debug, Default)]
pub(crate) struct Summary {
    /// Geometric means, so that a ratio of two times is the paired speed.
    pub(crate) time: f64,
    pub(crate) cpu_time: f64,
    /// Medians, which a record has for other readers.
    pub(crate) median: Estimate,
    pub(crate) median_cpu_time: f64,
    pub(crate) switches: Option<f64>,
    pub(crate) latency: Percentiles,
    pub(crate) metrics: Values<Metric>,
}

impl Results {
    /// The cells of each situation, in the order in which they were run.
    pub(crate) fn situations(&self) -> Vec<Vec<&Cell>> {
        grouped_by(&self.cells, |cell| &cell.situation)
    }

    pub(crate) fn is_complete(&self) -> bool {
        !self.cut_short && self.failure.is_none()
    }

    pub(super) fn add_failure(&mut self, what: String) {
        let earlier = self.failure.take().map(|earlier| earlier + "; ");
        self.failure = Some(earlier.unwrap_or_default() + &what);
    }
}

impl Cell {
    /// It has no figures until it is [summarised](Self::summarise).
    pub(crate) fn new(backend: Identity, situation: Situation) -> Self {
        Self {
            backend,
            situation,
            trial_time_ns: None,
            trials: Vec::new(),
            sample: Vec::new(),
            latencies: None,
            summary: Summary::default(),
        }
    }

    pub(crate) fn add(&mut self, trial: Trial) {
        let tail = value_of(&trial.metrics, &TAIL);
        self.sample.push(tail.unwrap_or(trial.per_round(trial.ns)));
        self.trials.push(trial);
    }

    /// Works out every figure that comes from its trials, of which there must be one.
    pub(crate) fn summarise(&mut self) {
        let median = |of: &dyn Fn(&Trial) -> Option<f64>| {
            let known = Vec::from_iter(self.trials.iter().filter_map(of));
            (!known.is_empty()).then(|| stats::median(known).median)
        };
        let cpu_time = |trial: &Trial, least| trial.per_round(trial.cpu_ns.max(least));
        let cpu_times = |least| self.trials.iter().map(move |it| cpu_time(it, least));
        let metric = |&metric: &&'static Metric| match metric.is_untimed {
            true => Some((metric, self.metric(metric)?)),
            false => Some((metric, median(&|it| value_of(&it.metrics, metric))?)),
        };
        let metrics = self.situation.kind.metrics.iter().filter_map(metric);
        self.summary = Summary {
            time: self.times().geometric_mean(),
            cpu_time: cpu_times(1).geometric_mean(),
            median: stats::median(self.trials.iter().map(|it| it.per_round(it.ns))),
            median_cpu_time: stats::median(cpu_times(0)).median,
            switches: median(&|it| Some(it.per_round(it.switches?))),
            latency: self.summary.latency,
            metrics: metrics.collect(),
        };
    }

    pub(crate) fn name(&self) -> &str {
        &self.backend.name
    }

    pub(crate) fn time(&self) -> f64 {
        self.summary.time
    }

    /// Its part of the `sample` that was measured, by block.
    pub(crate) fn times(&self) -> &[f64] {
        &self.sample[..self.trials.len()]
    }

    pub(crate) fn metric(&self, metric: &Metric) -> Option<f64> {
        value_of(&self.summary.metrics, metric)
    }

    /// How much of a set rate it delivered.
    pub(crate) fn share_of_rate(&self) -> f64 {
        1e9 / self.summary.median.median / self.situation.get(&RATE)
    }

    pub(crate) fn falls_behind(&self) -> bool {
        self.situation.is_paced() && self.share_of_rate() < KEEPS_UP
    }

    pub(crate) fn stopped_trials(&self) -> usize {
        self.trials.iter().filter(|trial| trial.stopped).count()
    }

    /// Whether its time is only a lower bound.
    pub(crate) fn was_stopped(&self) -> bool {
        self.stopped_trials() > 0
    }

    /// What makes two cells, in one record or in two, measure the same thing.
    pub(crate) fn key(&self) -> (&str, (&str, Vec<u64>)) {
        (self.name(), self.situation.key())
    }
}
