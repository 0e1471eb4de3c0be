//! Reasons to doubt a run.

use crate::host::Run;
use crate::race::{Cell, LOAD, Results, THREADS};
use crate::stats::median;

/// The share of the cores that others may take before "idle" stops being true.
const FOREIGN_LOAD: f64 = 0.15;
/// An idle cell's interval should not span more than this ratio.
const WIDE: f64 = 1.5;

pub(crate) enum Doubt<'a> {
    Failed(&'a str),
    CutShort,
    DebugBuild,
    FewTrials,
    Throttled { trials: usize },
    Crowded { share: f64 },
    Edited { cells: usize },
    Noisy { cells: usize, is_pinned: bool },
    Stopped(&'a Cell),
}

pub(crate) fn all<'a>(results: &'a Results, run: &Run) -> Vec<Doubt<'a>> {
    let cells = || results.cells.iter();
    // Only our own threads can be pinned, or run unoptimised code.
    let on_threads = || cells().filter(|cell| cell.situation.has(&THREADS));
    let idle = || on_threads().filter(|cell| cell.situation.get(&LOAD) == 0.0);
    let interval = |cell: &Cell| match cell.situation.is_paced() {
        true => median(cell.sample.iter().copied()).interval(),
        false => cell.summary.median.interval(),
    };
    let intervals = idle().filter_map(interval);
    let wide = intervals.filter(|(low, high)| high / low > WIDE).count();
    let doubts = [
        results.failure.as_deref().map(Doubt::Failed),
        results.cut_short.then_some(Doubt::CutShort),
        (run.is_debug_build() && on_threads().next().is_some()).then_some(Doubt::DebugBuild),
        (cells().any(|cell| interval(cell).is_none())).then_some(Doubt::FewTrials),
    ];
    let noisy = (4 * wide > idle().count()).then_some(Doubt::Noisy {
        cells: wide,
        is_pinned: results.pinned,
    });
    let stopped = cells().filter(|it| it.was_stopped()).map(Doubt::Stopped);
    let doubts = doubts.into_iter().flatten().chain(of_figures(results));
    doubts.chain(noisy).chain(stopped).collect()
}

/// Those that no interval shows, and which therefore cast doubt on a comparison too.
pub(crate) fn of_figures(results: &Results) -> impl Iterator<Item = Doubt<'_>> {
    let trials = results.cells.iter().flat_map(|cell| &cell.trials);
    let trials = trials.filter(|it| it.throttled > 0).count();
    let cells = results.corrected;
    let doubts = [
        (trials > 0).then_some(Doubt::Throttled { trials }),
        crowding(results).map(|share| Doubt::Crowded { share }),
        (cells > 0).then_some(Doubt::Edited { cells }),
    ];
    doubts.into_iter().flatten()
}

/// The share of the cores that others took, if the machine was not idle.
pub(crate) fn crowding(results: &Results) -> Option<f64> {
    results.foreign_load.filter(|&share| share > FOREIGN_LOAD)
}
