//! What to do about a run: what to use, its worst case, what to avoid, and what to run next.

mod avoid;
mod choice;
mod next;
#[cfg(test)]
mod tests;

pub(super) use choice::{Choice, Lack};

use super::crossover::Crossover;
use super::grid;
use super::naming::describe;
use super::results::{Race, Results};
use crate::backend;
use crate::report::document::Answer;
use crate::report::units::speed;
use crate::stats::MIN_TRIALS;
use choice::Ground;

/// The results must have a race.
pub(super) fn answer(
    results: &Results,
    choice: &Result<Choice, Lack>,
    crossovers: &[Crossover],
) -> Answer {
    let longest = crossovers
        .iter()
        .max_by(|a, b| a.reach().total_cmp(&b.reach()));
    let mut advice = match choice {
        Err(Lack::Rivals) => {
            vec!["No advice, since it takes two sound barriers to compare.".to_owned()]
        }
        Err(Lack::Trials) => vec![format!("No advice from fewer than {MIN_TRIALS} trials.")],
        Ok(choice) => vec![
            recommendation(choice),
            worst_case(choice),
            avoid::sentence(choice, results.cores()),
        ],
    };
    advice.extend(longest.map(Crossover::sentence));
    advice.extend(caveat(results).filter(|_| choice.is_ok()));

    let races = results.main_races();
    let mut grid = grid::of(results, &races, results.is_all_sweeps());
    // The rows that the advice speaks of, and then those in which the choice matters most.
    let worst = choice.as_ref().ok().map(|choice| choice.worst_case().race);
    let spoken_of: Vec<_> = match longest.filter(|_| results.is_all_sweeps()) {
        Some(crossover) => crossover.sweep.iter().copied().chain(worst).collect(),
        None => worst.into_iter().collect(),
    };
    grid::fit_one_screen(&mut grid, &races, |race: &Race| {
        match spoken_of
            .iter()
            .any(|other| other.situation == race.situation)
        {
            true => f64::INFINITY,
            false => grid::spread(race),
        }
    });
    Answer {
        grid,
        advice,
        next: next::of(results, choice),
    }
}

fn recommendation(choice: &Choice) -> String {
    let cell = choice.meetings[0].ours;
    let in_code = cell.name_in_code.as_deref();
    let name = match in_code.or(backend::name_in_code(choice.name)) {
        Some(in_code) => format!("{} ({in_code})", choice.name),
        None => choice.name.to_owned(),
    };
    match choice.ground {
        Ground::Fastest => format!("Use {name} on this machine."),
        Ground::TiesWith(other) => format!("Use {name} on this machine: {other} does no better."),
        Ground::Undecided(other) => {
            format!("No clear choice: {name} leads {other}, but noise could explain it.")
        }
    }
}

fn worst_case(choice: &Choice) -> String {
    let worst = choice.worst_case();
    format!(
        "At worst it is {} as fast as {}{} ({}).",
        speed(worst.speed.mean),
        worst.theirs.backend,
        if worst.is_clear() {
            ""
        } else {
            ", which may be a tie"
        },
        describe(worst.race.situation)
    )
}

/// The warnings scroll by, and go to another stream, so the gravest is repeated.
fn caveat(results: &Results) -> Option<String> {
    let is_debug = results
        .run
        .host
        .as_ref()
        .is_some_and(|host| host.debug_build);
    let doubt = match is_debug {
        true => "a debug build, whose times mislead",
        false if !results.run.complete => "part of a run",
        false => return None,
    };
    Some(format!("All this is from {doubt}."))
}
