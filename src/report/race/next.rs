//! The one command to run next.

use super::advice::Advice;
use crate::race::judge::choice::TooFew;
use crate::race::{IMBALANCE, LOAD, Situation, WORK};
use crate::report::command::Command;

/// Whatever is most in doubt, or else what the run did not cover. There must be some advice.
pub(super) fn of(by_kind: &[Advice]) -> (String, Command) {
    let in_doubt = |it: &Advice| {
        it.choice
            .as_ref()
            .is_ok_and(|choice| choice.in_doubt().is_some())
    };
    let Advice {
        standings, choice, ..
    } = by_kind
        .iter()
        .find(|it| in_doubt(it))
        .unwrap_or(&by_kind[0]);
    let (own, results) = (Command::of_run(standings.run), standings.results);
    let stress = |name: &str| Command::default().with([&own.0[0], "stress", "--backends", name]);
    let first = standings.races[0].situation;
    let is_idle = standings
        .races
        .iter()
        .all(|race| race.situation.get(&LOAD) == 0.0);
    let (purpose, command) = match (results.faulty.first(), choice) {
        (Some(faulty), _) => (
            "find that fault again",
            stress(&faulty.backend).with(["--workloads", &faulty.workload]),
        ),
        _ if results.cut_short && results.failure.is_none() => ("finish the run", own.clone()),
        (_, Err(TooFew::Rivals)) => (
            "race it against the others",
            again(&own, first, &[("--backends", "all")]),
        ),
        (_, Err(TooFew::Trials)) => (
            "get a verdict",
            again(&own, first, &[]).with(["--until-decided"]),
        ),
        (_, Ok(choice)) => match (choice.in_doubt(), standings.run.cores()) {
            (Some(matchup), _) => {
                let pair = format!("{},{}", choice.name, matchup.theirs.name());
                let command = again(&own, matchup.race.situation, &[("--backends", &pair)]);
                ("settle it", command.with(["--until-decided"]))
            }
            _ if !standings.is_all_sweeps() => (
                "try your own threads and work",
                again(&own, first, &[("--work", "5us,50us,500us")]),
            ),
            (_, Some(cores)) if is_idle => {
                let sweep = standings.sweeps().swap_remove(0).into_iter();
                let works =
                    Vec::from_iter(sweep.map(|it| WORK.unit.typed(it.situation.get(&WORK))));
                let busy = again(
                    &own,
                    &first.with(&LOAD, cores.ceil()),
                    &[("--work", &works.join(","))],
                );
                ("see whether that holds beside busy threads", busy)
            }
            _ => ("hunt for faults before you rely on it", stress(choice.name)),
        },
    };
    (format!("Next, to {purpose}:"), command)
}

/// `bench` on one situation, under the conditions of the `own` command, with `flags` in place of those.
fn again(own: &Command, situation: &Situation, flags: &[(&str, &str)]) -> Command {
    let given = |flag: &str| {
        flags
            .iter()
            .find(|it| it.0 == flag)
            .map(|it| it.1.to_owned())
    };
    let kept = |flag: &str| (flag.to_owned(), own.value_of(flag).map(str::to_owned));
    let has_work = situation.get(&WORK) > 0.0 || given("--work").is_some();
    let parameters = situation.values.iter().map(|&(parameter, value)| {
        let is_idle = [&WORK, &IMBALANCE].contains(&parameter) && (value == 0.0 || !has_work);
        (
            format!("--{}", parameter.flag),
            (!is_idle).then(|| parameter.unit.typed(value)),
        )
    });
    let workload = ("--workloads".to_owned(), Some(situation.workload.clone()));
    let usual = [kept("--backends"), workload]
        .into_iter()
        .chain(parameters)
        .chain([kept("--cpu-list")]);
    let words = usual.filter_map(|(flag, value)| Some([flag.clone(), given(&flag).or(value)?]));
    let command = Command::default()
        .with([&own.0[0], "bench"])
        .with(words.flatten());
    command.with(own.0.iter().find(|word| *word == "--pin"))
}
