//! The answer of `--fail-on-regression`, in the place of advice.

use super::grid;
use crate::grouping::sorted_by;
use crate::race::judge::Standings;
use crate::race::judge::gate::{Check, Finding, Verdict};
use crate::report::command::Command;
use crate::report::document::{self, Answer};
use crate::stats::MIN_TRIALS;
use crate::units::{change, counted, round_percent};

/// More would push the grid off the screen.
const MOST_NAMED: usize = 3;

/// There must be a race.
pub(in crate::report) fn answer(standings: &Standings, verdict: &Verdict) -> Answer {
    let (baseline, margin) = (verdict.gate.baseline, round_percent(verdict.gate.margin));
    let is_worst = |check: &&Check| check.finding == verdict.finding;
    let worst = verdict.checks.iter().filter(is_worst);
    let worst = sorted_by(worst, |check| -check.slowdown.map_or(0.0, |it| it.high));
    let (some, all) = (worst.len(), counted(verdict.checks.len() as u64, "cell"));
    let is_open = verdict.finding == Finding::Unjudged && standings.results.is_complete();
    let headline = match verdict.finding {
        Finding::Cleared => {
            format!("Pass: no backend is over {margin} slower than {baseline}, in {all}.")
        }
        Finding::Slower => {
            format!("Regression: over {margin} slower than {baseline} in {some} of {all}.")
        }
        Finding::Unjudged if is_open => {
            format!("No verdict: {some} of {all} may be over {margin} slower than {baseline}.")
        }
        Finding::Unjudged => "No verdict: the run is incomplete.".to_owned(),
    };
    let named = &worst[..some.min(MOST_NAMED)];
    let sentences = named.iter().map(|check| sentence(check));
    let races = Vec::from_iter(&standings.races);
    let spoken_of = Vec::from_iter(named.iter().map(|check| &check.cell.situation));
    let finding = document::Finding {
        subject: "backend",
        grid: Some(grid::of(standings, &races, false, &spoken_of)),
        advice: [headline].into_iter().chain(sentences).collect(),
    };
    Answer {
        findings: vec![finding],
        next: is_open.then(|| longer(standings)),
    }
}

fn sentence(Check { cell, slowdown, .. }: &Check) -> String {
    let (name, place) = (cell.name(), &cell.situation);
    match slowdown {
        _ if cell.was_stopped() => format!("{name} had to be stopped ({place})."),
        Some(it) => {
            let [mean, low, high] = [it.mean, it.low, it.high].map(change);
            format!("{name}'s time is {mean}, between {low} and {high} ({place}).")
        }
        None => {
            format!("{name} and the baseline lack {MIN_TRIALS} sound trials together ({place}).")
        }
    }
}

/// The run's own command, with room for more trials.
fn longer(standings: &Standings) -> (String, Command) {
    let trials = standings.results.cells.iter().flat_map(|cell| &cell.trials);
    let ns: f64 = trials.map(|trial| trial.ns as f64).sum();
    let minutes = (4.0 * ns / 60e9).ceil().max(3.0);
    let command = Command::of_run(standings.run).until_decided();
    let command = command.setting("--max-time", &format!("{minutes}m"));
    let purpose = "Next, to decide it (or give a wider --margin):";
    (purpose.to_owned(), command)
}
