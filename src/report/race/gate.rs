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
    let worst = verdict
        .checks
        .iter()
        .filter(|it| it.finding == verdict.finding);
    let worst = sorted_by(worst, |check| -check.slowdown.map_or(0.0, |it| it.high));
    let (some, all) = (worst.len(), counted(verdict.checks.len() as u64, "cell"));
    let headline = match verdict.finding {
        Finding::Cleared => {
            format!("Pass: no backend is over {margin} slower than {baseline}, in {all}.")
        }
        Finding::Slower => {
            format!("Regression: over {margin} slower than {baseline} in {some} of {all}.")
        }
        Finding::Unjudged if standings.results.is_complete() => {
            format!("No verdict: {some} of {all} may be over {margin} slower than {baseline}.")
        }
        Finding::Unjudged => "No verdict: the run is incomplete.".to_owned(),
    };
    let advice = [headline]
        .into_iter()
        .chain(worst.iter().take(MOST_NAMED).map(|it| sentence(it)));

    let races = Vec::from_iter(&standings.races);
    let mut named = races.clone();
    named.retain(|race| {
        worst
            .iter()
            .take(MOST_NAMED)
            .any(|it| it.cell.situation == *race.situation)
    });
    let finding = document::Finding {
        subject: "backend",
        grid: grid::of(standings, &races, false, &named),
        advice: advice.collect(),
    };
    let is_open = verdict.finding == Finding::Unjudged && standings.results.is_complete();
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
    let times = standings.results.cells.iter().flat_map(|cell| &cell.trials);
    let minutes = (4.0 * times.map(|trial| trial.ns as f64).sum::<f64>() / 60e9)
        .ceil()
        .max(3.0);
    let own = Command::of_run(standings.run)
        .without("--trials")
        .without("--max-time");
    let (ours, program) = own.0.split_at(
        own.0
            .iter()
            .position(|it| it == "--")
            .unwrap_or(own.0.len()),
    );
    let command = Command::default().with(ours.iter().filter(|it| *it != "--until-decided"));
    let command = command.with(["--until-decided", "--max-time", &format!("{minutes}m")]);
    (
        "Next, to decide it (or give a wider --margin):".to_owned(),
        command.with(program),
    )
}
