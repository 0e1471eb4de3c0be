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
        return (
            vec![advice.to_owned()],
            ("Next, once that is mended:".to_owned(), own),
        );
    }
    let bench = Command::default().with([&own.0[0], "bench"]);
    let Some(advice) = Advice::of(standings) else {
        let advice = format!("No advice from fewer than {MIN_TRIALS} trials of two backends.");
        let again = bench.with(["--"]).with(&program.program);
        return (vec![advice], ("Next, to get a verdict:".to_owned(), again));
    };
    let line = |backend| {
        (
            "The line for a job script:".to_owned(),
            job_line(program, &own.0[0], backend),
        )
    };
    let next = match &advice.change {
        Change::To(matchups) => line(Some(matchups[0].ours.name())),
        _ if program.results.margin.is_some() => line(None),
        _ => {
            let kept = ["--backends", "--load", "--cpu-list"]
                .map(|flag| Some([flag, own.value_of(flag)?]));
            let again = bench
                .with(["--until-decided"])
                .with(kept.into_iter().flatten().flatten());
            (
                "Next, to look for a small difference:".to_owned(),
                again.with(["--"]).with(&program.program),
            )
        }
    };
    let avoid = advice.avoid.map(|worst| {
        let (name, place) = (worst.ours.name(), worst.race.situation);
        let slowness = bounded(worst.speed.mean.recip(), worst.ours);
        format!("Avoid {name}: it takes {slowness} as long {place}.")
    });
    ([headline(&advice)].into_iter().chain(avoid).collect(), next)
}

fn headline(
    Advice {
        incumbent, change, ..
    }: &Advice,
) -> String {
    let rival = match is_untouched(incumbent) {
        true => "the program as it is",
        false => incumbent.name(),
    };
    let rest = |best: &Matchup| {
        let [low, high] = [best.speed.low, best.speed.high].map(speed);
        let (name, place) = (best.ours.name(), best.race.situation);
        format!(
            "keep {rival}: the best of the rest, {name}, is between {low} and {high} as fast {place}"
        )
    };
    match change {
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
    let result = |it: &Matchup| match it.is_clear() {
        true => format!(
            "{} as fast {}",
            bounded(it.speed.mean, it.theirs),
            it.race.situation
        ),
        false => format!("not clearly different {}", it.race.situation),
    };
    let gains = own.iter().filter(|it| it.gains());
    let places = and_list(&Vec::from_iter(
        gains.map(|it| it.race.situation.to_string()),
    ));
    let condition = match own.iter().any(Matchup::loses) {
        true => format!(", but only {places}"),
        false => String::new(),
    };
    let (name, results) = (
        own[0].ours.name(),
        and_list(&Vec::from_iter(own.iter().map(result))),
    );
    format!("Use {name}{condition}: against {rival}, it is {results}.")
}

fn job_line(program: &Program, croupier: &str, backend: Option<&str>) -> Command {
    let known = backend.and_then(|name| name.parse::<Backend>().ok());
    let policy = known.and_then(Backend::wait_policy);
    let unset = program
        .unset
        .iter()
        .flat_map(|name| ["-u".to_owned(), name.clone()]);
    let settings = Vec::from_iter(unset.chain(policy.map(|it| format!("OMP_WAIT_POLICY={it}"))));
    let env = Command::default()
        .with(settings.first().map(|_| "env"))
        .with(settings);
    let line = match backend.filter(|_| policy.is_none()) {
        None => env,
        Some(_) if known == Some(Backend::StandIn(StandIn::Adaptive)) => {
            env.with([croupier, "exec", "--"])
        }
        Some(backend) => env.with([croupier, "exec", "--backend", backend, "--"]),
    };
    line.with(&program.program)
}
