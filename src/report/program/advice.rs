//! Whether to change how a program waits, in sentences, and the line for its job script.

use crate::capi::stand_in::StandIn;
use crate::program::Backend;
use crate::program::record::Program;
use crate::race::Cell;
use crate::race::judge::variants::{Advice, Change, is_untouched};
use crate::race::judge::{Matchup, Standings};
use crate::report::command::Command;
use crate::stats::MIN_TRIALS;
use crate::units::{and_list, speed};

/// The sentences, and any next command after its purpose.
pub(super) fn of(
    program: &Program,
    standings: &Standings,
    has_rivals: bool,
) -> (Vec<String>, Option<(String, Command)>) {
    let own = Command::of_run(standings.run);
    let next = |purpose: &str, command| Some((purpose.to_owned(), command));
    if program.results.failure.is_some() {
        let advice = "No advice, since a run failed. If only one backend fails, look for a race in the program.";
        return (
            vec![advice.to_owned()],
            next("Next, once that is mended:", own),
        );
    }
    let Some(advice) = Advice::of(standings) else {
        let is_brief = standings
            .races
            .iter()
            .any(|race| race.candidates().len() > 1);
        let advice =
            is_brief.then(|| format!("No advice from fewer than {MIN_TRIALS} trials of each."));
        let next = match program.results.cut_short {
            true => next("Next, to finish the run:", own),
            false => next("Next, to get a verdict:", own.without("--trials")).filter(|_| is_brief),
        };
        let keep = (has_rivals && !is_brief).then(|| "Keep the program as it is.".to_owned());
        return (Vec::from_iter(advice.or(keep)), next);
    };
    let is_lone_job = program.commands.is_empty() && program.parameters.is_empty();
    let kept = match &advice.change {
        Change::To(matchups) => matchups[0].ours.name().parse::<Backend>().ok(),
        _ => advice.incumbent.name().parse().ok(),
    };
    let kept = kept.filter(|_| program.commands.is_empty());
    let next = match &advice.change {
        Change::Tied(_) | Change::Undecided(_) if program.results.margin.is_none() => next(
            "Next, to look for a small difference:",
            own.clone().until_decided(),
        ),
        Change::To(_) if is_lone_job => {
            kept.and_then(|it| next("The line for a job script:", job_line(program, &own, it)))
        }
        _ => None,
    };
    let words = kept.filter(|_| matches!(advice.change, Change::To(_)));
    let words = words.and_then(|it| plain_words(program, it));
    let avoid = advice.avoid.map(|worst| {
        let (name, place) = (worst.ours.name(), worst.race.situation);
        let slowness = bounded(worst.speed.mean.recip(), worst.ours);
        format!("Avoid {name}: it takes {slowness} as long {place}.")
    });
    (
        [headline(&advice)]
            .into_iter()
            .chain(words)
            .chain(avoid)
            .collect(),
        next,
    )
}

fn headline(advice: &Advice) -> String {
    let rival = match is_untouched(advice.incumbent) {
        true => "the program as it is",
        false => advice.incumbent.name(),
    };
    let rest = |best: &Matchup| {
        let [low, high] = [best.speed.low, best.speed.high].map(speed);
        let (name, place) = (best.ours.name(), best.race.situation);
        format!(
            "keep {rival}: the best of the rest, {name}, is between {low} and {high} as fast {place}"
        )
    };
    match &advice.change {
        Change::To(own) => recommendation(own, rival),
        Change::Unreliable(best) => {
            let name = best.ours.name();
            format!("Keep {rival}: {name} is faster, but not every run of it ended.")
        }
        Change::Tied(best) => format!("A tie, so {}.", rest(best)),
        Change::Undecided(best) => format!("No clear gain, so {}.", rest(best)),
        Change::AllSlower => {
            let noun = advice.incumbent.situation.kind.noun;
            format!("Keep {rival}: every other {noun} is slower, or had to be stopped.")
        }
        Change::IncumbentHangs(cell) => format!(
            "No advice: {rival} hung or crawled in {} of {} runs ({}). Find that fault first, since a rival whose runs all ended may only have been lucky.",
            cell.stopped_trials(),
            cell.trials.len(),
            cell.situation
        ),
    }
}

/// A factor that a stopped run of the `slower` cell makes only a bound.
fn bounded(factor: f64, slower: &Cell) -> String {
    let over = if slower.was_stopped() { "over " } else { "" };
    format!("{over}{}", speed(factor))
}

fn recommendation(own: &[Matchup], rival: &str) -> String {
    let place = |it: &Matchup| it.race.situation.to_string();
    let result = |it: &Matchup| match it.is_clear() {
        true => format!(
            "{} as fast {}",
            bounded(it.speed.mean, it.theirs),
            place(it)
        ),
        false => format!("not clearly different {}", place(it)),
    };
    let gains = Vec::from_iter(own.iter().filter(|it| it.gains()).map(place));
    let condition = match own.iter().any(Matchup::loses) {
        true => format!(", but only {}", and_list(&gains)),
        false => String::new(),
    };
    let name = own[0].ours.name();
    let results = and_list(&Vec::from_iter(own.iter().map(result)));
    format!("Use {name}{condition}: against {rival}, it is {results}.")
}

fn job_line(program: &Program, own: &Command, backend: Backend) -> Command {
    let name = (backend != Backend::StandIn(StandIn::Adaptive)).then(|| backend.to_string());
    let exec = own.sibling("exec").with_flag("--backend", name.as_deref());
    exec.with(["--"]).with(&program.program)
}

/// What `exec` would do, for a backend that is only variables.
fn plain_words(program: &Program, backend: Backend) -> Option<String> {
    let (mut set, mut unset) = (Vec::new(), Vec::new());
    for (name, value) in backend.variables() {
        match value {
            Some(value) => set.push(format!("{name}={value}")),
            None => unset.extend(program.unset.iter().filter(|it| *it == name)),
        }
    }
    let steps = [("set", set.join(" ")), ("unset", and_list(&unset))].into_iter();
    let steps = Vec::from_iter(
        steps
            .filter(|it| !it.1.is_empty())
            .map(|(verb, words)| format!("{verb} {words}")),
    );
    (backend.needs_no_library() && !steps.is_empty()).then(|| {
        format!(
            "It needs no croupier: {} in the program's environment.",
            steps.join(" and ")
        )
    })
}
