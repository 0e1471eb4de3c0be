//! What earlier records lack, made up for once as they are loaded, so that nothing else need know.

use crate::kinds::{Harness, barrier};
use crate::race::{Cell, Faulty, Results};
use crate::stats::Estimate;
use crate::trial::TAIL;

/// A cell that was saved without its trials has only its medians. They stand in for its means, and the
/// ends of their interval for the spread of its trials. With no blocks to pair, it gets no verdict.
pub(super) fn stand_in_for_trials(cell: &mut Cell) {
    let tail = cell.metric(&TAIL).map(|median| Estimate {
        median,
        ..Estimate::default()
    });
    let (median, summary) = (tail.unwrap_or(cell.summary.median), &mut cell.summary);
    (summary.time, summary.cpu_time) = (median.median, summary.median_cpu_time);
    cell.sample = match median.interval() {
        Some((low, high)) => [low, median.median, high].repeat(2),
        None => vec![median.median],
    };
}

pub(super) fn upgrade(results: &mut Results, complete: bool) {
    // A fault used to end the run, and only its message named the backend.
    if results.faulty.is_empty() {
        results.cut_short = !complete;
        let failure = results.failure.as_deref().unwrap_or_default();
        let words = Vec::from_iter(failure.split(' '));
        if let ["backend", backend, "failed", "on", workload, ..] = words[..] {
            let (backend, workload) = (backend.to_string(), workload.to_string());
            results.faulty.push(Faulty { backend, workload });
        }
    }
    // The built-in barriers had no names in code.
    let built_in = Harness::new();
    let is_unnamed =
        |it: &&mut Cell| *it.situation.kind == barrier::KIND && it.backend.name_in_code.is_none();
    for cell in results.cells.iter_mut().filter(is_unnamed) {
        let mut entries = built_in.entries.iter();
        let entry = entries.find(|it| *it.kind == barrier::KIND && it.name() == cell.name());
        cell.backend.name_in_code = entry.and_then(|it| it.identity.name_in_code.clone());
    }
}
