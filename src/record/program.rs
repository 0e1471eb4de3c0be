//! The saved form of `bench -- COMMAND`, whose times are in seconds.

use super::cells::{WithCells, fill};
use super::validate::{AMOUNTS, SHARES, not_zero, validate_time, within};
use crate::program::record::{Barrier, Program, situation};
use crate::race::{Cell, Identity, LOAD};
use crate::stats::Estimate;
use crate::trial::Trial;
use serde::{Deserialize, Serialize, Serializer};
use std::ops::RangeInclusive;

const SECONDS: RangeInclusive<f64> = 1e-9..=1e9;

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

pub(super) fn save<S: Serializer>(program: &Program, serializer: S) -> Result<S::Ok, S::Error> {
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
    let cells = program.results.cells.iter().map(cell).collect();
    WithCells {
        rest: program,
        cells,
    }
    .serialize(serializer)
}

pub(super) fn open(program: &mut Program, cells: Vec<SavedCell>) -> Result<(), String> {
    within("profile_seconds", program.profile_seconds, SECONDS, "time")?;
    for (index, barrier) in program.barriers.iter().enumerate() {
        validate(barrier).map_err(|fault| format!("barrier {index}: {fault}"))?;
    }
    fill(&mut program.results, cells, |cell| &cell.backend, open_cell)
}

fn open_cell(saved: &SavedCell) -> Result<Cell, String> {
    validate_time("seconds", saved.seconds, SECONDS)?;
    within("cpu_seconds", Some(saved.cpu_seconds), AMOUNTS, "time")?;
    let mut cell = Cell::new(Identity::named(&saved.backend), situation(saved.load));
    cell.summary.median = saved.seconds.times(1e9);
    cell.summary.median_cpu_time = 1e9 * saved.cpu_seconds;
    for trial in &saved.trials {
        within("a trial's seconds", Some(trial.seconds), SECONDS, "time")?;
        within(
            "a trial's cpu_seconds",
            Some(trial.cpu_seconds),
            AMOUNTS,
            "time",
        )?;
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
    not_zero("threads", barrier.threads)?;
    not_zero("rounds", barrier.rounds)?;
    within("seconds", Some(barrier.seconds), AMOUNTS, "time")?;
    let part = 0.0..=barrier.waiting_share;
    within(
        "waiting_share",
        Some(barrier.waiting_share),
        SHARES,
        "share",
    )?;
    within(
        "imbalance_share",
        Some(barrier.imbalance_share),
        part.clone(),
        "part of the waiting",
    )?;
    within(
        "overhead_share",
        Some(barrier.overhead_share),
        part,
        "part of the waiting",
    )?;
    (barrier.last_to_arrive.iter())
        .try_for_each(|&share| within("last_to_arrive", Some(share), SHARES, "share"))
}
