//! Which structure suits which mix, and where the lead changes, in sentences.

use crate::grouping::grouped_by;
use crate::race::Situation;
use crate::race::judge::choice::Choice;
use crate::race::judge::lead::{self, Change, Exception};
use crate::race::judge::{Matchup, Race};
use crate::trial::Parameter;
use crate::units::speed;

/// More of either would crowd the answer, and the grid shows them all.
const MOST_MIXES: usize = 3;
const MOST_CHANGES: usize = 2;

pub(super) fn by_mix<'a>(choice: &Choice<'a>, races: &[&'a Race<'a>]) -> Vec<String> {
    let Some(exceptions) = lead::exceptions(choice, races) else {
        return Vec::new();
    };
    let varies = |it: &&Parameter| {
        races
            .iter()
            .any(|race| race.situation.get(it) != races[0].situation.get(it))
    };
    let mix = |it: &&Exception| {
        let parameters = it.mix.values.iter().map(|it| it.0).filter(varies);
        let labels = Vec::from_iter(parameters.map(|parameter| label(&it.mix, parameter)));
        format!("{} ({})", labels.join(", "), speed(it.speed))
    };
    let sentence = |own: Vec<&Exception>| {
        let mut mixes = Vec::from_iter(own.iter().take(MOST_MIXES).map(mix));
        mixes.extend((own.len() > MOST_MIXES).then(|| format!("{} more", own.len() - MOST_MIXES)));
        format!("But use {} for {}.", own[0].name, mixes.join(" and for "))
    };
    match exceptions.is_empty() {
        true => vec!["No mix is better served by another.".to_owned()],
        false => grouped_by(&exceptions, |it| it.name)
            .into_iter()
            .map(sentence)
            .collect(),
    }
}

pub(super) fn changes<'a>(races: &[&'a Race<'a>]) -> Vec<String> {
    let sentence = |Change { parameter, leads }| {
        let [low, high] = leads.map(
            |Matchup {
                 race,
                 ours,
                 speed: lead,
                 ..
             }| {
                format!(
                    "{} ({}, by {})",
                    ours.name(),
                    label(race.situation, parameter),
                    speed(lead.mean)
                )
            },
        );
        format!(
            "The lead passes from {low} to {high}, in {}.",
            leads[0].race.situation.without(parameter)
        )
    };
    lead::changes(races)
        .into_iter()
        .take(MOST_CHANGES)
        .map(sentence)
        .collect()
}

fn label(situation: &Situation, parameter: &Parameter) -> String {
    situation
        .label(parameter)
        .unwrap_or_else(|| format!("no --{}", parameter.flag))
}
