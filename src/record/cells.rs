//! What the two kinds of race share in how they are saved and opened.

use super::older;
use super::validate::{Possible, SHARES};
use crate::race::{Cell, Results, Summary};
use crate::stats::Estimate;
use crate::trial::{FAIRNESS, value_of};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

/// The cells are read apart from the `rest`, since serde gives no line for an error in a flattened field.
#[derive(Serialize, Deserialize)]
pub(super) struct WithCells<R, S> {
    #[serde(flatten, skip_deserializing)]
    pub(super) rest: R,
    pub(super) cells: Vec<S>,
}

/// Gives `results` the cells that `saved` stand for, or names the first impossible field. Saved
/// figures give way to those that the raw data bear out.
pub(super) fn fill<S>(
    results: &mut Results,
    saved: Vec<S>,
    name: fn(&S) -> &str,
    open: impl Fn(&S) -> Result<Cell, String>,
) -> Result<(), String> {
    SHARES.check("foreign_load", results.foreign_load)?;
    let margins = Possible(f64::MIN_POSITIVE..=1.0, "share");
    margins.check("margin", results.margin)?;
    margins.check("gate_margin", results.gate_margin)?;
    let blame = |index: usize, fault| format!("cell {index} ({}): {fault}", name(&saved[index]));
    for (index, cell) in saved.iter().enumerate() {
        let mut cell = open(cell).map_err(|fault| blame(index, fault))?;
        let figures = cell.summary.clone();
        match cell.trials[..] {
            [] => older::stand_in_for_trials(&mut cell),
            _ => cell.summarise(),
        }
        if let Some(latencies) = &cell.latencies {
            cell.summary.latency = latencies.percentiles();
        }
        results.corrected += usize::from(differ(&figures, &cell.summary));
        results.cells.push(cell);
    }
    let mut seen = HashSet::new();
    match results.cells.iter().position(|it| !seen.insert(it.key())) {
        Some(index) => Err(blame(index, "it repeats an earlier cell".into())),
        None => Ok(()),
    }
}

/// A tool that rewrites JSON may round the last digits.
fn differ(saved: &Summary, derived: &Summary) -> bool {
    let figures = |it: &Summary| {
        let Estimate { median, low, high } = it.median;
        let fairness = value_of(&it.metrics, &FAIRNESS);
        [Some(median), low, high, Some(it.median_cpu_time), fairness]
    };
    let differ = |pair: (Option<f64>, Option<f64>)| match pair {
        (Some(saved), Some(derived)) => (saved - derived).abs() > 1e-3 * derived,
        (saved, derived) => saved != derived,
    };
    saved.latency != derived.latency || figures(saved).into_iter().zip(figures(derived)).any(differ)
}
