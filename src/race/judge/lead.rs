//! Which structure suits which mix, and where the lead changes. A mix is a value for each of a workload's own parameters.

use super::choice::Choice;
use super::{Matchup, Race};
use crate::grouping::{distinct, grouped_by, sorted_by};
use crate::race::{Cell, LOAD, Situation, THREADS};
use crate::trial::Parameter;
use statrs::statistics::Statistics;

/// A mix for which another backend is better than the choice.
pub(crate) struct Exception<'a> {
    pub(crate) mix: Situation,
    pub(crate) name: &'a str,
    /// Over all the mix's thread counts and loads.
    pub(crate) speed: f64,
}

/// Two races that differ in one parameter, in each of which the leader clearly beats the other's.
pub(crate) struct Change<'a> {
    pub(crate) parameter: &'static Parameter,
    /// At the lower value, and at the higher.
    pub(crate) leads: [Matchup<'a>; 2],
}

fn mix(race: &Race) -> Situation {
    race.situation.without(&THREADS).without(&LOAD)
}

/// None if there is only one mix.
pub(crate) fn exceptions<'a>(
    choice: &Choice<'a>,
    races: &[&'a Race<'a>],
) -> Option<Vec<Exception<'a>>> {
    let best = |races: &Vec<&'a Race<'a>>| {
        let exception = |&name: &&'a str| {
            let matchups = Vec::from_iter(Matchup::across(races, name, choice.name));
            let speed = matchups.iter().map(|it| it.speed.mean).geometric_mean();
            let is_better =
                matchups.iter().any(Matchup::gains) && speed > 1.0 + races[0].test.margin;
            is_better.then(|| Exception {
                mix: mix(races[0]),
                name,
                speed,
            })
        };
        choice
            .rivals
            .iter()
            .filter_map(exception)
            .max_by(|a, b| a.speed.total_cmp(&b.speed))
    };
    let mixes = grouped_by(races.iter().copied(), mix);
    (mixes.len() > 1).then(|| mixes.iter().filter_map(best).collect())
}

/// The sharpest change along each parameter, the sharpest first.
pub(crate) fn changes<'a>(races: &[&'a Race<'a>]) -> Vec<Change<'a>> {
    let parameters = distinct(
        races
            .iter()
            .flat_map(|it| &it.situation.values)
            .map(|it| it.0),
    );
    let sharpest = |parameter| {
        let lines = grouped_by(races.iter().copied(), |it| it.situation.without(parameter));
        let changes = lines
            .into_iter()
            .filter_map(|line| first_change(parameter, line));
        changes.max_by(|a, b| a.sharpness().total_cmp(&b.sharpness()))
    };
    sorted_by(parameters.into_iter().filter_map(sharpest), |it| {
        -it.sharpness()
    })
}

/// Between the nearest two values that show one.
fn first_change<'a>(parameter: &'static Parameter, line: Vec<&'a Race<'a>>) -> Option<Change<'a>> {
    let line = sorted_by(line, |it| it.situation.get(parameter));
    let mut pairs = (1..line.len()).flat_map(|apart| line.iter().zip(&line[apart..]));
    pairs.find_map(|(&low, &high)| {
        let leads = [lead(low, leader(high)?)?, lead(high, leader(low)?)?];
        Some(Change { parameter, leads })
    })
}

fn leader<'a>(race: &Race<'a>) -> Option<&'a Cell> {
    race.candidates()
        .into_iter()
        .min_by(|a, b| a.time().total_cmp(&b.time()))
}

fn lead<'a>(race: &'a Race<'a>, over: &Cell) -> Option<Matchup<'a>> {
    Matchup::new(race, leader(race)?, race.cell(over.name())?).filter(Matchup::gains)
}

impl Change<'_> {
    fn sharpness(&self) -> f64 {
        self.leads[0].speed.mean.min(self.leads[1].speed.mean)
    }
}
