//! Up to how much work the choice between two backends matters.

use super::choice::Choice;
use super::{Matchup, Sweep};
use crate::race::WORK;

pub(crate) struct Crossover<'a> {
    pub(crate) sweep: Sweep<'a>,
    pub(crate) ours: &'a str,
    pub(crate) theirs: &'a str,
    /// By rising work, until the two draw level.
    pub(crate) apart: Vec<Matchup<'a>>,
    pub(crate) end: End,
}

#[derive(Clone, Copy)]
pub(crate) enum End {
    LevelFrom(f64),
    /// At the most work that was run, the gap is closing at a rate that ends it here.
    LevelFromAbout(f64),
    StillApart,
    TooNoisy,
}

impl<'a> Crossover<'a> {
    /// Between the choice and the baseline, or its best rival if it is the baseline itself. None unless
    /// both have enough trials in two of the races.
    pub(crate) fn new(sweep: Sweep<'a>, choice: &Choice<'a>) -> Option<Self> {
        let baseline = Some(sweep[0].baseline.name()).filter(|&name| name != choice.name);
        let (ours, theirs) = (choice.name, baseline.unwrap_or(choice.rivals[0]));
        let margin = sweep[0].test.margin;
        let mut apart = Vec::from_iter(Matchup::across(&sweep, ours, theirs));
        let gap = |Matchup { speed, .. }| speed.mean.max(speed.mean.recip()) - 1.0;
        let work = |matchup: Matchup| matchup.race.situation.get(&WORK);
        let &[.., before, last] = &apart[..] else {
            return None;
        };
        let mut end = match gap(last) {
            _ if !last.is_clear() => End::TooNoisy,
            // What a round saves stays about the same, so its share falls as the work grows.
            left if left < gap(before).min(1.0) => End::LevelFromAbout(work(last) * left / margin),
            _ => End::StillApart,
        };
        while let Some(level) = apart.pop_if(|it| gap(*it) <= margin) {
            end = End::LevelFrom(work(level));
        }
        Some(Self {
            sweep,
            ours,
            theirs,
            apart,
            end,
        })
    }

    /// The work up to which the choice matters.
    pub(crate) fn reach(&self) -> f64 {
        match self.end {
            End::LevelFrom(work) | End::LevelFromAbout(work) => work,
            End::StillApart | End::TooNoisy => f64::INFINITY,
        }
    }
}
