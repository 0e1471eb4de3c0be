//! The one command to run next.

use super::choice::{Choice, Reason, TooFew};
use crate::record::bench::Situation;
use crate::report::bench::matchup::Matchup;
use crate::report::bench::results::{Race, Results};
use crate::report::command::Command;
use crate::report::units::{round_percent, round_time};

/// Whatever is most in doubt, or else what the run did not cover.
pub(super) fn of(results: &Results, choice: &Result<Choice, TooFew>) -> (String, Command) {
    let own = results.own_command();
    let program = Command::default().with(&own.0[..1]);
    let bench = |race: &Race, flags: &[(&str, &str)]| again(&own, race.situation, flags);
    let first = results.races.first().expect("an answer has a race");
    let (purpose, command) = match choice {
        _ if !results.run.complete && results.bench.failure.is_none() => {
            ("finish the run", own.clone())
        }
        Err(TooFew::Rivals) => (
            "race it against the others",
            bench(first, &[("--backends", "all")]),
        ),
        Err(TooFew::Trials) => ("get a verdict", bench(first, &[]).with(["--until-decided"])),
        Ok(choice) => match (
            in_doubt(results, choice),
            results.is_all_sweeps(),
            results.cores(),
        ) {
            (Some(matchup), ..) => {
                let pair = format!("{},{}", choice.name, matchup.theirs.backend);
                let command = bench(matchup.race, &[("--backends", &pair)]);
                ("settle it", command.with(["--until-decided"]))
            }
            (None, false, _) => (
                "try your own threads and work",
                bench(first, &[("--work", "5us,50us,500us")]),
            ),
            (None, true, Some(cores))
                if results.races.iter().all(|race| race.situation.load == 0) =>
            {
                let works = results.sweeps().swap_remove(0).into_iter();
                let works = Vec::from_iter(works.map(|race| work(race.situation))).join(",");
                let load = cores.ceil().to_string();
                let flags = [("--work", &*works), ("--load", &*load)];
                (
                    "see whether that holds beside busy threads",
                    bench(first, &flags),
                )
            }
            _ => (
                "hunt for faults before you rely on it",
                program.with(["stress", "--backends", choice.name]),
            ),
        },
    };
    (format!("Next, to {purpose}:"), command)
}

/// The matchup that more trials could turn against the choice.
pub(super) fn in_doubt<'a>(results: &Results, choice: &Choice<'a>) -> Option<Matchup<'a>> {
    let worst = choice.worst_case();
    let matchup = match choice.reason {
        Reason::Undecided(rival) => {
            let own = choice.matchups.iter().filter(|m| m.theirs.backend == rival);
            own.copied()
                .max_by(|a, b| a.speed.mean.total_cmp(&b.speed.mean))
        }
        _ => Some(worst).filter(|_| worst.speed.mean * (1.0 + results.margin()) < 1.0),
    };
    matchup.filter(|matchup| !matchup.is_clear() && results.bench.margin.is_none())
}

/// `bench` on one situation, under the conditions of the `own` command, with `flags` in place of those.
fn again(own: &Command, situation: &Situation, flags: &[(&str, &str)]) -> Command {
    let has_work = situation.work_ns > 0 || flags.iter().any(|&(flag, _)| flag == "--work");
    let kept = |flag| (flag, own.value_of(flag).map(str::to_owned));
    let usual = [
        kept("--backends"),
        ("--workloads", Some(situation.workload.clone())),
        ("--threads", Some(situation.threads.to_string())),
        ("--load", Some(situation.load.to_string())),
        ("--work", has_work.then(|| work(situation))),
        (
            "--imbalance",
            (has_work && situation.imbalance > 0.0).then(|| round_percent(situation.imbalance)),
        ),
        kept("--cpu-list"),
    ];
    let mut command = Command::default().with([&own.0[0], "bench"]);
    for (flag, value) in usual {
        let given = flags
            .iter()
            .find(|given| given.0 == flag)
            .map(|given| given.1);
        command = command.with(
            given
                .or(value.as_deref())
                .into_iter()
                .flat_map(|value| [flag, value]),
        );
    }
    command.with(own.0.iter().find(|word| *word == "--pin"))
}

fn work(situation: &Situation) -> String {
    round_time(situation.work_ns as f64)
        .replace(' ', "")
        .replace('µ', "u")
}
