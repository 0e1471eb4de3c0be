//! Reasons to doubt a run, each with what to do next.

use crate::race::judge::doubt::Doubt;
use crate::stats::MIN_TRIALS;
use crate::units::{counted, percent, time};

pub(in crate::report) fn text(doubt: Doubt) -> String {
    match doubt {
        Doubt::Failed(failure) => format!("the run is incomplete: {failure}"),
        Doubt::CutShort => "the run was cut short; run it again for the rest".to_owned(),
        Doubt::DebugBuild => "a debug build's times mislead; build with --release".to_owned(),
        Doubt::FewTrials => {
            format!("too few trials for an interval; use --trials {MIN_TRIALS} or more")
        }
        Doubt::Throttled { trials } => format!(
            "the CPU quota throttled {trials} trials; raise it, or use --cpu-list to keep within it"
        ),
        Doubt::Crowded { share } => format!(
            "noisy machine: other work took {} of the cores; stop it, or avoid it with --cpu-list",
            percent(share)
        ),
        Doubt::Edited { cells } => format!(
            "the saved figures of {} disagree with the raw data, from which those shown are derived",
            counted(cells as u64, "cell")
        ),
        Doubt::Noisy { cells, is_pinned } => {
            let pin = if is_pinned { "" } else { "--pin, or " };
            format!("noisy machine: {cells} idle cells have wide intervals; try {pin}more --trials")
        }
        Doubt::Stopped(cell) => {
            let stopped = cell.stopped_trials();
            let runs = counted(cell.trials.len() as u64, "run");
            let after = time(cell.times().iter().copied().fold(0.0, f64::max));
            let (name, place) = (cell.name(), &cell.situation);
            format!(
                "{name}, {place}: {stopped} of {runs} hung or crawled, and had to be stopped after {after}"
            )
        }
    }
}
