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

/// The sentences, and the next command after its purpose.
pub(super) fn of(program: &Program, standings: &Standings) -> (Vec<String>, (String, Command)) {
    let own = Command::of_run(standings.run);
    if program.results.failure.is_some() {
        let advice = "No advice, since a run failed. If only one backend fails, look for a race in the program.";
        let next = ("Next, once that is mended:".to_owned(), own);
        return (vec![advice.to_owned()], next);
    }
    let bench = own.sibling("bench");
    let Some(advice) = Advice::of(standings) else {
        let advice = format!("No advice from fewer than {MIN_TRIALS} trials of two backends.");
        let again = bench.with(["--"]).with(&program.program);
        return (vec![advice], ("Next, to get a verdict:".to_owned(), again));
    };
    let (purpose, command) = match &advice.change {
        Change::To(matchups) => job_line(program, &own, Some(matchups[0].ours.name())),
        _ if program.results.margin.is_some() => job_line(program, &own, None),
        _ => {
            let mut again = bench.with(["--until-decided"]);
            for flag in ["--backends", "--load", "--cpu-list"] {
                again = again.with_flag(flag, own.value_of(flag));
            }
            ("Next, to look for a small difference:", again.with(["--"]))
        }
    };
    let next = (purpose.to_owned(), command.with(&program.program));
    let avoid = advice.avoid.map(|worst| {
        let (name, place) = (worst.ours.name(), worst.race.situation);
        let slowness = bounded(worst.speed.mean.recip(), worst.ours);
        format!("Avoid {name}: it takes {slowness} as long {place}.")
    });
    ([headline(&advice)].into_iter().chain(avoid).collect(), next)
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
            format!("Keep {rival}: every other backend is slower, or had to be stopped.")
        }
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

/// Its purpose, and what goes before the program.
fn job_line(program: &Program, own: &Command, backend: Option<&str>) -> (&'static str, Command) {
    let known = backend.and_then(|name| name.parse::<Backend>().ok());
    let policy = known.and_then(Backend::wait_policy);
    let unset = program.unset.iter().flat_map(|name| ["-u", name]);
    let setting = policy.map(|it| format!("OMP_WAIT_POLICY={it}"));
    let mut line = Command::default();
    if !program.unset.is_empty() || setting.is_some() {
        line = line.with(["env"]).with(unset).with(setting);
    }
    if backend.is_some() && policy.is_none() {
        let named = backend.filter(|_| known != Some(Backend::StandIn(StandIn::Adaptive)));
        let exec = own.sibling("exec").with_flag("--backend", named);
        line = line.with(exec.0).with(["--"]);
    }
    ("The line for a job script:", line)
}
