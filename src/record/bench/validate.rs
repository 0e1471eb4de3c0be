//! Values that no `bench` run could have written.

use super::{Bench, Cell};
use crate::stats::{Estimate, Percentiles};
use std::collections::HashSet;
use std::hash::Hash;
use std::ops::RangeInclusive;

/// Nanoseconds per round, within which any ratio of two is finite.
const TIMES: RangeInclusive<f64> = 1e-3..=1e18;
pub(in crate::record) const AMOUNTS: RangeInclusive<f64> = 0.0..=1e18;
pub(in crate::record) const SHARES: RangeInclusive<f64> = 0.0..=1.0;

impl Bench {
    /// Names the first impossible field.
    pub(in crate::record) fn validate(&self) -> Result<(), String> {
        validate_shares(self.foreign_load, self.margin)?;
        let cells = self.cells.iter();
        validate_cells(cells.map(|cell| (&*cell.backend, cell.identity(), validate_cell(cell))))
    }
}

pub(in crate::record) fn validate_shares(
    foreign_load: Option<f64>,
    margin: Option<f64>,
) -> Result<(), String> {
    within("foreign_load", foreign_load, SHARES, "share")?;
    within("margin", margin, f64::MIN_POSITIVE..=1.0, "share")
}

/// From each cell's backend, identity and own fault, names the first that is faulty or a repeat.
pub(in crate::record) fn validate_cells<'a>(
    cells: impl Iterator<Item = (&'a str, impl Eq + Hash, Result<(), String>)>,
) -> Result<(), String> {
    let mut seen = HashSet::new();
    for (index, (backend, identity, own)) in cells.enumerate() {
        let checked = if seen.insert(identity) {
            own
        } else {
            Err("it repeats an earlier cell".into())
        };
        checked.map_err(|fault| format!("cell {index} ({backend}): {fault}"))?;
    }
    Ok(())
}

fn validate_cell(cell: &Cell) -> Result<(), String> {
    not_zero("threads", cell.situation.threads as u64)?;
    within("imbalance", Some(cell.situation.imbalance), SHARES, "share")?;
    validate_time("ns_per_round", cell.ns_per_round, TIMES)?;
    within(
        "cpu_ns_per_round",
        Some(cell.cpu_ns_per_round),
        AMOUNTS,
        "time",
    )?;
    within(
        "switches_per_round",
        cell.switches_per_round,
        AMOUNTS,
        "count",
    )?;
    validate_latency(cell.latency_ns)?;
    within("fairness", cell.fairness, SHARES, "share")?;
    cell.trial_time_ns
        .map_or(Ok(()), |ns| not_zero("trial_time_ns", ns))?;
    cell.trials
        .iter()
        .enumerate()
        .try_for_each(|(index, trial)| {
            not_zero("rounds", trial.rounds)
                .and_then(|()| within("ns per round", Some(trial.ns_per_round()), TIMES, "time"))
                .and_then(|()| within("fairness", trial.fairness, SHARES, "share"))
                .map_err(|fault| format!("in trial {index}, {fault}"))
        })
}

pub(in crate::record) fn validate_time(
    field: &str,
    Estimate { median, low, high }: Estimate,
    range: RangeInclusive<f64>,
) -> Result<(), String> {
    let times = [("low", low), ("median", Some(median)), ("high", high)];
    for (name, time) in times {
        within(&format!("{field}.{name}"), time, range.clone(), "time")?;
    }
    if low.is_some() != high.is_some() {
        return Err(format!(
            "{field} has only one of low and high; too few trials give neither"
        ));
    }
    in_order(field, &times)
}

fn validate_latency(latency: Percentiles) -> Result<(), String> {
    let times = [
        ("p50", latency.p50),
        ("p99", latency.p99),
        ("p999", latency.p999),
        ("max", latency.max),
    ];
    if times.iter().any(|(_, time)| time.is_some()) {
        not_zero("latency_ns.samples", latency.samples)?;
    }
    in_order(
        "latency_ns",
        &times.map(|(name, ns)| (name, ns.map(|ns| ns as f64))),
    )
}

pub(in crate::record) fn within(
    field: &str,
    value: Option<f64>,
    range: RangeInclusive<f64>,
    kind: &str,
) -> Result<(), String> {
    match value.filter(|value| !range.contains(value)) {
        Some(value) => Err(format!("{field} is {value:?}, an impossible {kind}")),
        None => Ok(()),
    }
}

pub(in crate::record) fn not_zero(field: &str, value: u64) -> Result<(), String> {
    match value {
        0 => Err(format!("{field} is 0, but must be at least 1")),
        _ => Ok(()),
    }
}

/// Those of an object's fields that are known must not fall.
fn in_order(object: &str, fields: &[(&str, Option<f64>)]) -> Result<(), String> {
    let known = || {
        fields
            .iter()
            .filter_map(|&(name, value)| Some((name, value?)))
    };
    match known().zip(known().skip(1)).find(|(a, b)| a.1 > b.1) {
        Some(((first, a), (second, b))) => Err(format!(
            "{object}.{first} is {a}, above {object}.{second}, which is {b}"
        )),
        None => Ok(()),
    }
}
