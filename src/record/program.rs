//! The saved form of `bench -- COMMAND`, whose times are in seconds.

use super::cells::{WithCells, fill};
use super::validate::{AMOUNTS, COUNTS, Possible, SHARES};
use crate::program::record::{Barrier, Program, situation};
use crate::race::{Cell, Identity, LOAD};
use crate::stats::Estimate;
use crate::trial::Trial;
use serde::{Deserialize, Serialize, Serializer};

const SECONDS: Possible = Possible(1e-9..=1e9, "time");

#[derive(Serialize, Deserialize)]
pub(super) struct SavedCell {
    backend: String,
    load: usize,
    seconds: Estimate,
    cpu_seconds: f64,
    #[serde(default)]
    trials: Vec<SavedTrial>,
}

#[derive(Serialize, Deserialize)]
struct SavedTrial {
    seconds: f64,
    cpu_seconds: f64,
    #[serde(default)]
    stopped: bool,
    #[serde(default)]
    throttled: u64,
}

pub(super) fn save<S: Serializer>(rest: &Program, serializer: S) -> Result<S::Ok, S::Error> {
    let trial = |trial: &Trial| SavedTrial {
        seconds: trial.ns as f64 / 1e9,
        cpu_seconds: trial.cpu_ns as f64 / 1e9,
        stopped: trial.stopped,
        throttled: trial.throttled,
    };
    let cell = |cell: &Cell| SavedCell {
        backend: cell.name().to_owned(),
        load: cell.situation.count(&LOAD),
        seconds: cell.summary.median.times(1e-9),
        cpu_seconds: cell.summary.median_cpu_time / 1e9,
        trials: cell.trials.iter().map(trial).collect(),
    };
    let cells = rest.results.cells.iter().map(cell).collect();
    WithCells { rest, cells }.serialize(serializer)
}

pub(super) fn open(program: &mut Program, cells: Vec<SavedCell>) -> Result<(), String> {
    SECONDS.check("profile_seconds", program.profile_seconds)?;
    for (index, barrier) in program.barriers.iter().enumerate() {
        validate(barrier).map_err(|fault| format!("barrier {index}: {fault}"))?;
    }
    fill(&mut program.results, cells, |cell| &cell.backend, open_cell)
}

fn open_cell(saved: &SavedCell) -> Result<Cell, String> {
    SECONDS.check_estimate("seconds", saved.seconds)?;
    AMOUNTS.check("cpu_seconds", saved.cpu_seconds)?;
    let mut cell = Cell::new(Identity::named(&saved.backend), situation(saved.load));
    cell.summary.median = saved.seconds.times(1e9);
    cell.summary.median_cpu_time = 1e9 * saved.cpu_seconds;
    for trial in &saved.trials {
        SECONDS.check("a trial's seconds", trial.seconds)?;
        AMOUNTS.check("a trial's cpu_seconds", trial.cpu_seconds)?;
        cell.add(Trial {
            rounds: 1,
            ns: (1e9 * trial.seconds).round() as u64,
            cpu_ns: (1e9 * trial.cpu_seconds).round() as u64,
            stopped: trial.stopped,
            throttled: trial.throttled,
            ..Trial::default()
        });
    }
    Ok(cell)
}

fn validate(barrier: &Barrier) -> Result<(), String> {
    COUNTS.check("threads", barrier.threads as f64)?;
    COUNTS.check("rounds", barrier.rounds as f64)?;
    AMOUNTS.check("seconds", barrier.seconds)?;
    let part = Possible(0.0..=barrier.waiting_share, "part of the waiting");
    SHARES.check("waiting_share", barrier.waiting_share)?;
    part.check("imbalance_share", barrier.imbalance_share)?;
    part.check("overhead_share", barrier.overhead_share)?;
    (barrier.last_to_arrive.iter()).try_for_each(|&share| SHARES.check("last_to_arrive", share))
}
