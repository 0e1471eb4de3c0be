//! The one command to run next.

use super::advice::Advice;
use crate::race::judge::{Race, choice::TooFew};
use crate::race::{IMBALANCE, LOAD, Situation, WORK};
use crate::report::command::Command;

/// Whatever is most in doubt, or else what the run did not cover. There must be some advice.
pub(super) fn of(by_kind: &[Advice]) -> (String, Command) {
    let is_in_doubt = |it: &&Advice| it.choice.iter().any(|it| it.in_doubt().is_some());
    let advice = by_kind.iter().find(is_in_doubt).unwrap_or(&by_kind[0]);
    let (purpose, command) = step(advice);
    (format!("Next, to {purpose}:"), command)
}

fn step(advice: &Advice) -> (&'static str, Command) {
    let standings = advice.standings;
    let (own, results) = (Command::of_run(standings.run), standings.results);
    let stress = |name: &str| own.sibling("stress").with(["--backends", name]);
    if let Some(faulty) = results.faulty.first() {
        let command = stress(&faulty.backend).with(["--workloads", &faulty.workload]);
        return ("find that fault again", command);
    }
    if results.cut_short && results.failure.is_none() {
        return ("finish the run", own);
    }
    let first = standings.races[0].situation;
    let choice = match &advice.choice {
        Ok(choice) => choice,
        Err(TooFew::Rivals) => {
            let command = again(&own, first, Some("all"), None);
            return ("race it against the others", command);
        }
        Err(TooFew::Trials) => {
            let command = again(&own, first, None, None);
            return ("get a verdict", command.with(["--until-decided"]));
        }
    };
    let is_idle = |race: &Race| race.situation.get(&LOAD) == 0.0;
    if let Some(matchup) = choice.in_doubt() {
        let pair = format!("{},{}", choice.name, matchup.theirs.name());
        let command = again(&own, matchup.race.situation, Some(&pair), None);
        ("settle it", command.with(["--until-decided"]))
    } else if first.kind.is_structure || first.is_paced() {
        let command = stress(choice.name).with(["--workloads", &first.workload]);
        ("check that it is right, before you rely on it", command)
    } else if !standings.is_all_sweeps() {
        let command = again(&own, first, None, Some("5us,50us,500us"));
        ("try your own threads and work", command)
    } else if let Some(cores) = standings.run.cores()
        && standings.races.iter().all(is_idle)
    {
        let work = |race: &&Race| WORK.unit.typed(race.situation.get(&WORK));
        let works = Vec::from_iter(standings.sweeps()[0].iter().map(work)).join(",");
        let command = again(&own, &first.with(&LOAD, cores.ceil()), None, Some(&works));
        ("see whether that holds beside busy threads", command)
    } else {
        ("hunt for faults before you rely on it", stress(choice.name))
    }
}

/// `bench` on one situation, under the conditions of the `own` command but for any `rivals` and `works`.
pub(in crate::report) fn again(
    own: &Command,
    place: &Situation,
    rivals: Option<&str>,
    works: Option<&str>,
) -> Command {
    let mut command = own
        .sibling("bench")
        .with_flag("--backends", rivals.or(own.value_of("--backends")))
        .with(["--workloads", &place.workload]);
    let has_work = place.get(&WORK) > 0.0 || works.is_some();
    for &(parameter, value) in &place.values {
        let is_idle = [&WORK, &IMBALANCE].contains(&parameter) && (value == 0.0 || !has_work);
        let usual =
            (!is_idle && !(parameter.label)(value).is_empty()).then(|| parameter.unit.typed(value));
        let value = works.filter(|_| *parameter == WORK).or(usual.as_deref());
        command = command.with_flag(&format!("--{}", parameter.flag), value);
    }
    let command = command.with_flag("--cpu-list", own.value_of("--cpu-list"));
    command.with(own.0.iter().find(|word| *word == "--pin"))
}
