//! The saved form of a `bench` run, whose cells a `machine` run has too.

use super::cells::{WithCells, fill};
use super::validate::{AMOUNTS, COUNTS, TIMES, check_latency};
use crate::kinds::{self, barrier};
use crate::machine::{self, Survey};
use crate::race::{Cell, Identity, Kind, Results, Role, Situation, Summary, parameters};
use crate::stats::{Estimate, Latencies, Percentiles};
use crate::trial::{Metric, Parameter, TAIL, Trial, UNBOUNDED, Unit, Values, paired, value_of};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};

/// The parameters and metrics that a workload declares, by their fields' names.
type Declared = Map<String, Value>;

#[derive(Serialize, Deserialize)]
pub(super) struct SavedCell {
    backend: String,
    name_in_code: Option<String>,
    /// The name of its kind, or [`OWN`], or one of the two [`ROLES`].
    role: Option<String>,
    workload: String,
    #[serde(flatten)]
    declared: Declared,
    ns_per_round: Estimate,
    cpu_ns_per_round: f64,
    switches_per_round: Option<f64>,
    latency_ns: Percentiles,
    latency_histogram: Option<Latencies>,
    trial_time_ns: Option<u64>,
    #[serde(default)]
    trials: Vec<SavedTrial>,
}

#[derive(Serialize, Deserialize)]
struct SavedTrial {
    rounds: u64,
    ns: u64,
    cpu_ns: u64,
    switches: u64,
    throttled: u64,
    #[serde(flatten)]
    declared: Declared,
}

/// For the kind of a user's own workload.
const OWN: &str = "own";

const ROLES: [(&str, Role); 2] = [("ring", Role::Ring), ("floor", Role::Floor)];

pub(super) fn save<S: Serializer>(rest: &Results, serializer: S) -> Result<S::Ok, S::Error> {
    let cells = rest.cells.iter().map(SavedCell::of).collect();
    WithCells { rest, cells }.serialize(serializer)
}

pub(super) fn save_survey<S: Serializer>(rest: &Survey, serializer: S) -> Result<S::Ok, S::Error> {
    let cells = rest.results.cells.iter().map(SavedCell::of).collect();
    WithCells { rest, cells }.serialize(serializer)
}

fn built_in_kinds() -> impl Iterator<Item = &'static Kind> {
    kinds::ALL.iter().copied().chain([&machine::KIND])
}

pub(super) fn open(results: &mut Results, cells: Vec<SavedCell>) -> Result<(), String> {
    fill(results, cells, |cell| &cell.backend, SavedCell::open)
}

impl SavedCell {
    fn of(cell: &Cell) -> Self {
        let (backend, situation, summary) = (&cell.backend, &cell.situation, &cell.summary);
        let metric = |&(it, value): &(&Metric, f64)| (it.field.into(), it.unit.saved(value));
        let parameter = |&(it, value): &(&Parameter, f64)| (it.field.into(), it.unit.saved(value));
        let trial = |trial: &Trial| SavedTrial {
            rounds: trial.rounds,
            ns: trial.ns,
            cpu_ns: trial.cpu_ns,
            switches: trial.switches.unwrap_or(0),
            throttled: trial.throttled,
            declared: trial.metrics.iter().map(metric).collect(),
        };
        let role = ROLES.iter().find(|(_, role)| *role == backend.role);
        let kind = if built_in_kinds().any(|it| it == situation.kind) {
            situation.kind.name
        } else {
            OWN
        };
        let parameters = situation.values.iter().map(parameter);
        let metrics = summary.metrics.iter().map(metric);
        Self {
            backend: backend.name.clone(),
            name_in_code: backend.name_in_code.clone(),
            role: Some(role.map_or(kind, |it| it.0).to_owned()),
            workload: situation.workload.clone(),
            declared: parameters.chain(metrics).collect(),
            ns_per_round: summary.median,
            cpu_ns_per_round: summary.median_cpu_time,
            switches_per_round: summary.switches,
            latency_ns: summary.latency,
            latency_histogram: cell.latencies.clone(),
            trial_time_ns: cell.trial_time_ns,
            trials: cell.trials.iter().map(trial).collect(),
        }
    }

    /// With the figures as they were saved.
    fn open(&self) -> Result<Cell, String> {
        TIMES.check_estimate("ns_per_round", self.ns_per_round)?;
        AMOUNTS.check("cpu_ns_per_round", self.cpu_ns_per_round)?;
        AMOUNTS.check("switches_per_round", self.switches_per_round)?;
        check_latency(self.latency_ns)?;
        COUNTS.check("trial_time_ns", self.trial_time_ns.unwrap_or(1) as f64)?;

        let (kind, role) = self.role()?;
        let backend = Identity {
            name: self.backend.clone(),
            name_in_code: self.name_in_code.clone(),
            role,
        };
        let mut cell = Cell::new(backend, self.situation(kind)?);
        (cell.trial_time_ns, cell.latencies) = (self.trial_time_ns, self.latency_histogram.clone());
        cell.summary = Summary {
            median: self.ns_per_round,
            median_cpu_time: self.cpu_ns_per_round,
            switches: self.switches_per_round,
            latency: self.latency_ns,
            metrics: metrics(kind, &self.declared)?,
            ..Summary::default()
        };
        TIMES.check(TAIL.field, cell.metric(&TAIL))?;
        for (index, trial) in self.trials.iter().enumerate() {
            let blame = |fault| format!("in trial {index}, {fault}");
            cell.add(trial.open(kind).map_err(blame)?);
        }
        Ok(cell)
    }

    fn role(&self) -> Result<(&'static Kind, Role), String> {
        let name = self.role.as_deref().unwrap_or(barrier::KIND.name);
        if let Some(&(_, role)) = ROLES.iter().find(|it| it.0 == name) {
            let owner = kinds::ALL
                .iter()
                .find(|it| it.workload(&self.workload).is_some());
            return Ok((owner.unwrap_or(&&barrier::KIND), role));
        } else if name == OWN {
            return Ok((kinds::own::kind(&self.workload), Role::Candidate));
        }
        let kind = built_in_kinds().find(|kind| kind.name == name);
        let kind = kind.ok_or_else(|| format!("role {name:?} is not known to this croupier"))?;
        Ok((kind, Role::Candidate))
    }

    fn situation(&self, kind: &'static Kind) -> Result<Situation, String> {
        let workload = kind.workload(&self.workload);
        let mut values = Vec::new();
        for parameter in parameters(workload.map_or(&[], |it| it.parameters)) {
            let (field, least) = (parameter.field, *parameter.range.start());
            let value = number(&self.declared, field, parameter.unit, least)?;
            let value = value.ok_or_else(|| format!("missing field `{field}`"))?;
            values.push((parameter, value));
        }
        Ok(Situation {
            kind,
            workload: self.workload.clone(),
            values,
        })
    }
}

impl SavedTrial {
    fn open(&self, kind: &Kind) -> Result<Trial, String> {
        let trial = Trial {
            rounds: self.rounds,
            ns: self.ns,
            cpu_ns: self.cpu_ns,
            switches: Some(self.switches),
            throttled: self.throttled,
            stopped: false,
            metrics: metrics(kind, &self.declared)?,
        };
        COUNTS.check("rounds", trial.rounds as f64)?;
        TIMES.check("ns per round", trial.per_round(trial.ns))?;
        TIMES.check(TAIL.field, value_of(&trial.metrics, &TAIL))?;
        Ok(trial)
    }
}

fn metrics(kind: &Kind, declared: &Declared) -> Result<Values<Metric>, String> {
    let value = |&metric: &&'static Metric| {
        let value = number(declared, metric.field, metric.unit, 0.0).transpose()?;
        Some(value.map(|value| (metric, value)))
    };
    kind.metrics.iter().filter_map(value).collect()
}

fn number(declared: &Declared, field: &str, unit: Unit, least: f64) -> Result<Option<f64>, String> {
    let Some(saved) = declared.get(field).filter(|it| !it.is_null()) else {
        return Ok(None);
    };
    let value = match unit {
        Unit::Number => saved.as_f64(),
        Unit::Share => saved.as_f64().filter(|&share| share <= 1.0),
        Unit::Pair => (<[u16; 2]>::deserialize(saved).ok()).map(|it| paired(it.map(usize::from))),
        Unit::Bound if saved == UNBOUNDED => Some(f64::INFINITY),
        Unit::Count | Unit::Bound | Unit::Nanoseconds | Unit::Bytes => {
            saved.as_u64().map(|whole| whole as f64)
        }
    };
    match value {
        Some(value) if value >= least => Ok(Some(value)),
        _ => Err(format!("{field} is {saved}, which is impossible")),
    }
}
