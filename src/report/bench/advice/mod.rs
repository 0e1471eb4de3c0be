//! What to do about a run: what to use, its worst case, what to avoid, and what to run next.

mod avoid;
mod choice;
mod locks;
mod next;
#[cfg(test)]
mod tests;

use super::crossover::Crossover;
use super::grid;
use super::naming::describe;
use super::results::{Race, Results, Sweep};
use crate::backend;
use crate::record::bench::Kind;
use crate::report::document::{Answer, Finding};
use crate::report::units::speed;
use crate::stats::MIN_TRIALS;
use choice::{Choice, Reason, TooFew};

/// The races of one kind of primitive, and what comes of them.
pub(super) struct KindAdvice<'a> {
    pub(super) results: &'a Results<'a>,
    choice: Result<Choice<'a>, TooFew>,
    /// Between the choice and the baseline, or its best rival if it is the baseline itself.
    pub(super) crossovers: Vec<Crossover<'a>>,
}

impl<'a> KindAdvice<'a> {
    /// The results must have a race.
    pub(super) fn new(results: &'a Results) -> Self {
        let choice = Choice::new(results);
        let crossover = |sweep: Sweep<'a>| {
            let choice = choice.as_ref().ok()?;
            let baseline = Some(&*sweep[0].baseline.backend).filter(|&name| name != choice.name);
            let pair = [choice.name, baseline.unwrap_or(choice.rivals[0])];
            Crossover::new(sweep, pair, results.margin())
        };
        let crossovers = results.sweeps().into_iter().filter_map(crossover).collect();
        Self {
            results,
            choice,
            crossovers,
        }
    }
}

/// There must be at least one kind.
pub(super) fn answer(by_kind: &[KindAdvice]) -> Answer {
    let is_open = |it: &&KindAdvice| {
        (it.choice.as_ref()).is_ok_and(|choice| next::in_doubt(it.results, choice).is_some())
    };
    let first = by_kind.iter().find(is_open).unwrap_or(&by_kind[0]);
    Answer {
        findings: by_kind.iter().map(finding).collect(),
        next: next::of(first.results, &first.choice),
    }
}

fn finding(advice: &KindAdvice) -> Finding {
    let KindAdvice {
        results,
        choice,
        crossovers,
    } = advice;
    let (races, kind) = (results.main_races(), results.races[0].kind());
    let longest = crossovers
        .iter()
        .max_by(|a, b| a.reach().total_cmp(&b.reach()));
    let mut advice = match choice {
        Err(TooFew::Rivals) => {
            vec![format!(
                "No advice, since it takes two sound {}s to compare.",
                kind.noun()
            )]
        }
        Err(TooFew::Trials) => vec![format!("No advice from fewer than {MIN_TRIALS} trials.")],
        Ok(choice) => vec![
            recommendation(choice),
            worst_case(choice),
            avoid::sentence(choice, results.cores()),
        ],
    };
    if let (Ok(choice), Kind::Lock) = (choice, kind) {
        advice.extend(locks::sentences(choice, &races));
    }
    advice.extend(longest.map(Crossover::sentence));
    advice.extend(caveat(results).filter(|_| choice.is_ok()));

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
    Finding {
        subject: kind.noun(),
        grid,
        advice,
    }
}

fn recommendation(choice: &Choice) -> String {
    let cell = choice.matchups[0].ours;
    let in_code = cell.name_in_code.as_deref();
    let built_in = backend::name_in_code(choice.name).filter(|_| cell.role.kind() == Kind::Barrier);
    let name = match in_code.or(built_in) {
        Some(in_code) => format!("{} ({in_code})", choice.name),
        None => choice.name.to_owned(),
    };
    match choice.reason {
        Reason::Fastest => format!("Use {name} on this machine."),
        Reason::TiesWith(other) => format!("Use {name} on this machine: {other} does no better."),
        Reason::CloseTo(other, lead) => {
            format!(
                "Use {name} on this machine: {other} is only {} as fast overall.",
                speed(lead)
            )
        }
        Reason::Undecided(other) => {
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
