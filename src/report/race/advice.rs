//! What to use, its worst case and what to avoid, in sentences.

use super::{crossover, grid, lead, rate};
use crate::race::judge::avoid::{Avoid, Symptom};
use crate::race::judge::choice::{Choice, Reason, TooFew, worst_starvation};
use crate::race::judge::crossover::Crossover;
use crate::race::judge::doubt::{self, Doubt};
use crate::race::judge::{Race, Standings};
use crate::report::document::Finding;
use crate::stats::MIN_TRIALS;
use crate::trial::{FAIRNESS, LONGEST_WAIT};
use crate::units::{and_list, figure, percent, speed, time};

/// The races of one kind of primitive, and what the judge makes of them.
pub(super) struct Advice<'a> {
    pub(super) standings: &'a Standings<'a>,
    pub(super) choice: Result<Choice<'a>, TooFew>,
    pub(super) crossovers: Vec<Crossover<'a>>,
}

impl<'a> Advice<'a> {
    /// There must be a race.
    pub(super) fn new(standings: &'a Standings) -> Self {
        let choice = Choice::new(standings);
        let crossover = |sweep| Crossover::new(sweep, choice.as_ref().ok()?);
        let crossovers = Vec::from_iter(standings.sweeps().into_iter().filter_map(crossover));
        Self {
            standings,
            choice,
            crossovers,
        }
    }

    pub(super) fn finding(&self) -> Finding {
        let (standings, crossovers) = (self.standings, self.crossovers.iter());
        let (races, noun) = (standings.main_races(), standings.races[0].kind().noun);
        let longest = crossovers.max_by(|a, b| a.reach().total_cmp(&b.reach()));
        let mut advice = match &self.choice {
            Err(TooFew::Rivals) => vec![format!(
                "No advice, since it takes two sound {noun}s to compare."
            )],
            Err(TooFew::Trials) => vec![format!("No advice from fewer than {MIN_TRIALS} trials.")],
            Ok(choice) if races[0].kind().is_structure => {
                [recommendation(choice), worst_case(choice)]
                    .into_iter()
                    .chain(lead::by_mix(choice, &races))
                    .chain(lead::changes(&races))
                    .chain(beyond_speed(choice, &races))
                    .collect()
            }
            Ok(choice) => [recommendation(choice), worst_case(choice), avoid(choice)]
                .into_iter()
                .chain(beyond_speed(choice, &races))
                .collect(),
        };
        advice.extend(rate::keeping_up(&races));
        advice.extend(longest.map(crossover::sentence));
        advice.extend(caveat(standings).filter(|_| self.choice.is_ok()));

        // A terminal keeps the rows that the advice speaks of.
        let is_sweeps = standings.is_all_sweeps();
        let mut spoken_of =
            Vec::from_iter(self.choice.iter().map(|it| it.worst_case().race.situation));
        if let Some(longest) = longest.filter(|_| is_sweeps) {
            spoken_of.extend(longest.sweep.iter().map(|race| race.situation));
        }
        Finding {
            subject: noun,
            grid: Some(grid::of(standings, &races, is_sweeps, &spoken_of)),
            advice,
        }
    }
}

fn recommendation(choice: &Choice) -> String {
    let name = match &choice.matchups[0].ours.backend.name_in_code {
        Some(in_code) if in_code != choice.name => format!("{} ({in_code})", choice.name),
        _ => choice.name.to_owned(),
    };
    match choice.reason {
        Reason::Fastest => format!("Use {name} on this machine."),
        Reason::TiesWith(other) => format!("Use {name} on this machine: {other} does no better."),
        Reason::CloseTo(other, lead) => {
            let lead = speed(lead);
            format!("Use {name} on this machine: {other} is only {lead} as fast overall.")
        }
        Reason::Undecided(other) => {
            format!("No clear choice: {name} leads {other}, but noise could explain it.")
        }
    }
}

fn worst_case(choice: &Choice) -> String {
    let worst = choice.worst_case();
    let doubt = match worst.is_clear() {
        true => "",
        false if worst.is_tie() => ", which is a tie",
        false if (0.8..1.25).contains(&worst.speed.mean) => ", which is within the noise",
        false => ", but the trials vary too much to be sure",
    };
    let (rival, place) = (worst.theirs.name(), worst.race.situation);
    let speed = speed(worst.speed.mean);
    format!("At worst it is {speed} as fast as {rival}{doubt} ({place}).")
}

fn avoid(choice: &Choice) -> String {
    let Some(avoid) = Avoid::of(choice) else {
        return "None of the others needs avoiding.".to_owned();
    };
    let (names, worst) = (avoid.names, avoid.worst);
    let subject = if names.len() > 1 { names[0] } else { "it" };
    let is_always = avoid.is_collapse
        || worst.race.situation.is_paced()
        || worst.race.kind().left_to_std.is_some();
    let when = if is_always { "" } else { " for short rounds" };
    let symptom = avoid.symptom.map_or_else(String::new, symptom);
    let (names, place) = (and_list(&names), worst.race.situation);
    let slowness = speed(worst.speed.mean);
    format!("Avoid {names}{when}: {subject} takes {slowness} as long ({place}){symptom}.")
}

fn symptom(symptom: Symptom) -> String {
    match symptom {
        Symptom::Sidelined(cores) => {
            let share = 100.0 * cores;
            format!(", and its threads get only {share:.1}% of one core")
        }
        Symptom::Switches { theirs, ours } => {
            let [theirs, ours] = [theirs, ours].map(figure);
            format!(", with {theirs} context switches a round against {ours}")
        }
        Symptom::CpuTime(ratio) => format!(", with {} the CPU time", speed(ratio)),
    }
}

/// What speed does not show about a lock, since one that starves a thread is often the fastest.
fn beyond_speed(choice: &Choice, races: &[&Race]) -> impl Iterator<Item = String> {
    let name = choice.name;
    let cells = || races.iter().filter_map(|race| race.cell(name));
    let own = |metric| cells().filter_map(move |cell| cell.metric(metric));
    let figures = (own(&FAIRNESS).reduce(f64::min)).zip(own(&LONGEST_WAIT).reduce(f64::max));
    let figures = figures.map(|(fairness, wait)| {
        let (fairness, wait) = (percent(fairness), time(wait));
        format!("With {name}, every thread had at least {fairness} of an even share, and the longest wait was {wait}.")
    });
    let starvation = worst_starvation(races).map(|(cell, share)| {
        let (name, share, place) = (cell.name(), percent(share), &cell.situation);
        format!("{name} starves a thread, with {share} of its share ({place}).")
    });
    let unshipped = races[0].kind().left_to_std.and_then(|noun| match name {
        "std" => Some(format!("croupier ships no {noun}, since std's does well.")),
        _ => {
            let most = speed(choice.best_case_against("std")?.speed.mean);
            Some(format!(
                "croupier ships no {noun}; here std's takes up to {most} as long."
            ))
        }
    });
    [figures, starvation, unshipped].into_iter().flatten()
}

/// The warnings scroll by, and go to another stream, so the gravest is repeated.
pub(in crate::report) fn caveat(standings: &Standings) -> Option<String> {
    let doubts = doubt::all(standings.results, standings.run);
    let source = match doubts.iter().any(|it| matches!(it, Doubt::DebugBuild)) {
        true => "a debug build, whose times mislead",
        false if standings.results.cut_short => "part of a run",
        false => return None,
    };
    Some(format!("All this is from {source}."))
}
