//! Whether to change how a program waits, and the line for its job script.

use super::was_stopped;
use crate::capi::stand_in::StandIn;
use crate::grouping::grouped_by;
use crate::program::Backend;
use crate::record::bench::Cell;
use crate::record::program::Program;
use crate::report::bench::describe;
use crate::report::bench::matchup::Matchup;
use crate::report::bench::results::{Race, Results};
use crate::report::command::Command;
use crate::report::units::{and_list, speed};
use crate::stats::MIN_TRIALS;

/// A backend is worth avoiding if somewhere it clearly takes this many times as long as the program does.
const SLOW: f64 = 2.0;

/// The sentences, and the next command after its purpose.
pub(super) fn of(program: &Program, results: &Results) -> (Vec<String>, (String, Command)) {
    let own = results.own_command();
    let matchups = Vec::from_iter(results.races.iter().flat_map(matchups));
    if program.failure.is_some() {
        let advice = "No advice, since a run failed. If only one backend fails, look for a race in the program.";
        return (
            vec![advice.to_owned()],
            ("Next, once that is mended:".to_owned(), own),
        );
    }
    let Some(rival) = matchups.first().map(|matchup| matchup.theirs) else {
        let advice = format!("No advice from fewer than {MIN_TRIALS} trials of two backends.");
        let again = Command::default()
            .with([&own.0[0], "bench", "--"])
            .with(&program.program);
        return (vec![advice], ("Next, to get a verdict:".to_owned(), again));
    };
    let backends = grouped_by(&matchups, |matchup| &matchup.ours.backend);
    // One that costs nothing anywhere comes before any that gains more somewhere.
    let is_safe = |own: &[&Matchup]| !own.iter().any(|it| it.loses());
    let overall = |own: &[&Matchup]| own.iter().map(|it| it.speed.mean.ln()).sum::<f64>();
    let chosen = (backends.iter())
        .filter(|own| own.iter().any(|it| it.gains()))
        .filter(|own| !own.iter().any(|it| was_stopped(program, it.ours)))
        .max_by(|a, b| {
            is_safe(a)
                .cmp(&is_safe(b))
                .then(overall(a).total_cmp(&overall(b)))
        });

    let (headline, next) = match chosen {
        Some(own_matchups) => {
            let line = job_line(program, &own.0[0], Some(&own_matchups[0].ours.backend));
            (
                recommendation(program, own_matchups),
                ("The line for a job script:".to_owned(), line),
            )
        }
        None => (
            no_gain(program, &matchups, rival),
            after_no_gain(program, &own),
        ),
    };
    let avoid = avoid(program, &matchups)
        .filter(|(name, _)| chosen.is_none_or(|own| own[0].ours.backend != *name));
    (
        [headline]
            .into_iter()
            .chain(avoid.map(|(_, sentence)| sentence))
            .collect(),
        next,
    )
}

/// Each backend against the program as it is.
fn matchups<'a>(race: &'a Race<'a>) -> impl Iterator<Item = Matchup<'a>> {
    let rival = race.cells.iter().copied().find(|cell| is_untouched(cell));
    let rival = rival.unwrap_or(race.baseline);
    let others = race
        .cells
        .iter()
        .filter(move |cell| cell.backend != rival.backend);
    others.filter_map(move |&cell| Matchup::new(race, cell, rival))
}

fn is_untouched(cell: &Cell) -> bool {
    cell.backend.parse().is_ok_and(Backend::is_untouched)
}

fn rival_name(rival: &Cell) -> &str {
    if is_untouched(rival) {
        "the program as it is"
    } else {
        &rival.backend
    }
}

/// What goes before a factor that a stopped run of the `slower` cell makes only a bound.
fn over(program: &Program, slower: &Cell) -> &'static str {
    match was_stopped(program, slower) {
        true => "over ",
        false => "",
    }
}

fn recommendation(program: &Program, own: &[&Matchup]) -> String {
    let result = |matchup: &&Matchup| {
        let place = describe(matchup.race.situation);
        let bound = over(program, matchup.theirs);
        match matchup.is_clear() {
            true => format!("{bound}{} as fast {place}", speed(matchup.speed.mean)),
            false => format!("not clearly different {place}"),
        }
    };
    let gains = own.iter().filter(|it| it.gains());
    let places = and_list(&Vec::from_iter(gains.map(|it| describe(it.race.situation))));
    let condition = match own.iter().any(|it| it.loses()) {
        true => format!(", but only {places}"),
        false => String::new(),
    };
    format!(
        "Use {}{condition}: against {}, it is {}.",
        own[0].ours.backend,
        rival_name(own[0].theirs),
        and_list(&Vec::from_iter(own.iter().map(result)))
    )
}

fn no_gain(program: &Program, matchups: &[Matchup], rival: &Cell) -> String {
    let rival = rival_name(rival);
    // Two runs that were both stopped only look like a tie.
    let is_open = |it: &&Matchup| it.gains() || !it.loses() && !was_stopped(program, it.ours);
    let open = matchups.iter().filter(is_open);
    match open.max_by(|a, b| a.speed.mean.total_cmp(&b.speed.mean)) {
        None => format!("Keep {rival}: every other backend is slower, or had to be stopped."),
        Some(best) if best.gains() => format!(
            "Keep {rival}: {} is faster, but not every run of it ended.",
            best.ours.backend
        ),
        Some(best) => format!(
            "A tie, so keep {rival}: the best of the rest, {}, is between {} and {} as fast {}.",
            best.ours.backend,
            speed(best.speed.low),
            speed(best.speed.high),
            describe(best.race.situation)
        ),
    }
}

fn after_no_gain(program: &Program, own: &Command) -> (String, Command) {
    if program.margin.is_some() {
        let line = job_line(program, &own.0[0], None);
        return ("The line for a job script:".to_owned(), line);
    }
    let mut again = Command::default().with([&own.0[0], "bench", "--until-decided"]);
    for flag in ["--backends", "--load", "--cpu-list"] {
        again = again.with(
            own.value_of(flag)
                .into_iter()
                .flat_map(|value| [flag, value]),
        );
    }
    let again = again.with(["--"]).with(&program.program);
    ("Next, to look for a small difference:".to_owned(), again)
}

/// The worst backend's name, and a sentence on it.
fn avoid<'a>(program: &Program, matchups: &[Matchup<'a>]) -> Option<(&'a str, String)> {
    let slow = matchups
        .iter()
        .filter(|it| it.loses() && it.speed.mean * SLOW <= 1.0);
    let worst = slow.min_by(|a, b| a.speed.mean.total_cmp(&b.speed.mean))?;
    let sentence = format!(
        "Avoid {}: it takes {}{} as long {}.",
        worst.ours.backend,
        over(program, worst.ours),
        speed(worst.speed.mean.recip()),
        describe(worst.race.situation)
    );
    Some((&worst.ours.backend, sentence))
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
