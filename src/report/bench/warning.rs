//! Reasons to doubt a run, each with what to do next.

use crate::record::Run;
use crate::record::bench::{Bench, Cell};
use crate::report::units::counted;
use crate::stats::MIN_TRIALS;
use std::fmt;

/// The share of the cores that others may take before "idle" stops being true.
const FOREIGN_LOAD: f64 = 0.15;

/// An idle cell's interval should not span more than this ratio.
const WIDE: f64 = 1.5;

pub(in crate::report) enum Warning {
    Incomplete(Option<String>),
    DebugBuild,
    FewTrials,
    Throttled { trials: usize },
    Crowded { share: f64 },
    Noisy { cells: usize },
    Edited { cells: usize },
}

pub(in crate::report) fn all(bench: &Bench, run: &Run) -> Vec<Warning> {
    let interval = |cell: &Cell| cell.ns_per_round.interval();
    let idle = || bench.cells.iter().filter(|cell| cell.situation.load == 0);
    let wide = idle()
        .filter_map(interval)
        .filter(|(low, high)| high / low > WIDE)
        .count();
    let warnings = [
        (!run.complete || bench.failure.is_some())
            .then(|| Warning::Incomplete(bench.failure.clone())),
        run.host
            .as_ref()
            .is_some_and(|host| host.debug_build)
            .then_some(Warning::DebugBuild),
        bench
            .cells
            .iter()
            .any(|cell| interval(cell).is_none())
            .then_some(Warning::FewTrials),
    ];
    let noisy = (4 * wide > idle().count()).then_some(Warning::Noisy { cells: wide });
    let warnings = warnings.into_iter().flatten();
    warnings.chain(of_figures(bench)).chain(noisy).collect()
}

/// Those that no interval shows, and which therefore cast doubt on a comparison too.
pub(in crate::report) fn of_figures(bench: &Bench) -> impl Iterator<Item = Warning> {
    let trials = bench.cells.iter().flat_map(|cell| &cell.trials);
    let throttled = trials.filter(|trial| trial.throttled > 0).count();
    let warnings = [
        (throttled > 0).then_some(Warning::Throttled { trials: throttled }),
        (bench.foreign_load.filter(|_| is_crowded(bench))).map(|share| Warning::Crowded { share }),
        (bench.corrected > 0).then_some(Warning::Edited {
            cells: bench.corrected,
        }),
    ];
    warnings.into_iter().flatten()
}

pub(super) fn is_crowded(bench: &Bench) -> bool {
    bench.foreign_load > Some(FOREIGN_LOAD)
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Incomplete(None) => {
                write!(f, "the run was cut short; run it again for the rest")
            }
            Self::Incomplete(Some(failure)) => write!(f, "the run is incomplete: {failure}"),
            Self::DebugBuild => write!(f, "a debug build's times mislead; build with --release"),
            Self::FewTrials => {
                write!(
                    f,
                    "too few trials for an interval; use --trials {MIN_TRIALS} or more"
                )
            }
            Self::Throttled { trials } => write!(
                f,
                "the CPU quota throttled {trials} trials; raise it, or use --cpu-list to keep within it"
            ),
            Self::Crowded { share } => write!(
                f,
                "noisy machine: other work took {:.0}% of the cores; stop it, or avoid it with --cpu-list",
                share * 100.0
            ),
            Self::Edited { cells } => write!(
                f,
                "the saved figures of {} disagree with the raw data, from which those shown are derived",
                counted(*cells as u64, "cell")
            ),
            Self::Noisy { cells } => write!(
                f,
                "noisy machine: {cells} idle cells have wide intervals; try --pin, or more --trials"
            ),
        }
    }
}
