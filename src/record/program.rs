//! The saved form of `bench -- COMMAND`, whose times are in seconds.

use super::cells::{WithCells, fill};
use super::validate::{AMOUNTS, COUNTS, Possible, SHARES};
use crate::program::profile::{Profile, Thread};
use crate::program::record::{Barrier, PEAK_MEMORY, Program, situation};
use crate::race::{Cell, Identity, Kind, LOAD};
use crate::stats::Estimate;
use crate::trial::{Trial, value_of};
use serde::{Deserialize, Serialize, Serializer};

const SECONDS: Possible = Possible(1e-9..=1e9, "time");

#[derive(Serialize, Deserialize)]
pub(super) struct SavedCell {
    backend: String,
    load: usize,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    setting: String,
    seconds: Estimate,
    cpu_seconds: f64,
    switches: Option<f64>,
    peak_bytes: Option<f64>,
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
    switches: Option<u64>,
    peak_bytes: Option<u64>,
}

pub(super) fn save<S: Serializer>(rest: &Program, serializer: S) -> Result<S::Ok, S::Error> {
    let trial = |trial: &Trial| SavedTrial {
        seconds: trial.ns as f64 / 1e9,
        cpu_seconds: trial.cpu_ns as f64 / 1e9,
        stopped: trial.stopped,
        throttled: trial.throttled,
        switches: trial.switches,
        peak_bytes: value_of(&trial.metrics, &PEAK_MEMORY).map(|it| it as u64),
    };
    let cell = |cell: &Cell| SavedCell {
        backend: cell.name().to_owned(),
        load: cell.situation.count(&LOAD),
        setting: cell.situation.workload.clone(),
        switches: cell.summary.switches,
        peak_bytes: cell.metric(&PEAK_MEMORY),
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
    (program.profile.iter())
        .try_for_each(validate_profile)
        .map_err(|fault| format!("profile: {fault}"))?;
    for (index, thread) in program.threads.iter().enumerate() {
        validate_thread(thread).map_err(|fault| format!("threads {index}: {fault}"))?;
    }
    let kind = program.kind();
    fill(
        &mut program.results,
        cells,
        |cell| &cell.backend,
        |cell| open_cell(kind, cell),
    )?;
    program.bar_other_output();
    Ok(())
}

fn open_cell(kind: &'static Kind, saved: &SavedCell) -> Result<Cell, String> {
    SECONDS.check_estimate("seconds", saved.seconds)?;
    AMOUNTS.check("cpu_seconds", saved.cpu_seconds)?;
    let mut cell = Cell::new(
        Identity::named(&saved.backend),
        situation(kind, &saved.setting, saved.load),
    );
    let memory = |bytes: Option<f64>| Vec::from_iter(bytes.map(|it| (&PEAK_MEMORY, it)));
    (cell.summary.switches, cell.summary.metrics) = (saved.switches, memory(saved.peak_bytes));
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
            switches: trial.switches,
            metrics: memory(trial.peak_bytes.map(|it| it as f64)),
        });
    }
    Ok(cell)
}

fn validate(barrier: &Barrier) -> Result<(), String> {
    COUNTS.check("threads", barrier.threads as f64)?;
    COUNTS.check("rounds", barrier.rounds as f64)?;
    AMOUNTS.check("seconds", barrier.seconds)?;
    AMOUNTS.check("thread_seconds", barrier.thread_seconds)?;
    SHARES.check("core_share", barrier.core_share)?;
    let part = Possible(0.0..=barrier.waiting_share, "part of the waiting");
    SHARES.check("waiting_share", barrier.waiting_share)?;
    part.check("imbalance_share", barrier.imbalance_share)?;
    part.check("overhead_share", barrier.overhead_share)?;
    (barrier.last_to_arrive.iter()).try_for_each(|&share| SHARES.check("last_to_arrive", share))
}

/// A sum of shares may be over 1 by its rounding.
const SUMS: Possible = Possible(0.0..=1.001, "share");

fn validate_profile(profile: &Profile) -> Result<(), String> {
    SECONDS.check("seconds", profile.seconds)?;
    AMOUNTS.check("cpu_seconds", profile.cpu_seconds)?;
    AMOUNTS.check("crowd", profile.crowd)?;
    let mut threads = profile
        .timeline
        .iter()
        .flat_map(|it| [it.running, it.wanting]);
    threads.try_for_each(|it| AMOUNTS.check("timeline", it))?;
    let alone = profile.most_alone.as_ref().map(|it| it.share);
    let shares = [
        profile.spinning_share,
        profile.yielding_share,
        Some(profile.throttled_share),
        Some(profile.unseen_share),
        alone,
    ];
    let mut shares = (shares.iter().flatten())
        .chain(&profile.wanting_shares)
        .chain(profile.stalls.values());
    shares.try_for_each(|&it| SUMS.check("a share", it))
}

fn validate_thread(thread: &Thread) -> Result<(), String> {
    AMOUNTS.check("seconds", thread.seconds)?;
    let shares = [
        thread.running_share,
        thread.runnable_share,
        thread.sleeping_share,
    ];
    (shares.iter().chain(thread.sleeps.values())).try_for_each(|&it| SUMS.check("a share", it))
}
