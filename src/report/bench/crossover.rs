//! Up to how much work the choice between two backends matters.

use super::matchup::Matchup;
use super::naming::describe;
use super::results::{Sweep, without_work};
use crate::report::units::{and_list, round_time, speed};

pub(super) struct Crossover<'a> {
    pub(super) sweep: Sweep<'a>,
    ours: &'a str,
    theirs: &'a str,
    /// By rising work, until the two draw level.
    apart: Vec<Matchup<'a>>,
    end: End,
}

#[derive(Clone, Copy)]
enum End {
    LevelFrom(f64),
    /// At the most work that was run, the gap is closing at a rate that ends it here.
    LevelFromAbout(f64),
    StillApart,
    TooNoisy,
}

impl<'a> Crossover<'a> {
    /// None unless both have enough trials in two of the races.
    pub(super) fn new(sweep: Sweep<'a>, [ours, theirs]: [&'a str; 2], margin: f64) -> Option<Self> {
        let mut apart = Vec::from_iter(Matchup::across(&sweep, ours, theirs));
        let gap = |Matchup { speed, .. }| speed.mean.max(speed.mean.recip()) - 1.0;
        let &[.., before, last] = &apart[..] else {
            return None;
        };
        let mut end = match gap(last) {
            _ if !last.is_clear() => End::TooNoisy,
            // What a round saves stays about the same, so its share falls as the work grows.
            left if left < gap(before).min(1.0) => {
                End::LevelFromAbout(work_ns(last) * left / margin)
            }
            _ => End::StillApart,
        };
        while let Some(level) = apart.pop_if(|it| gap(*it) <= margin) {
            end = End::LevelFrom(work_ns(level));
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
    pub(super) fn reach(&self) -> f64 {
        match self.end {
            End::LevelFrom(work) | End::LevelFromAbout(work) => work,
            End::StillApart | End::TooNoisy => f64::INFINITY,
        }
    }

    pub(super) fn sentence(&self) -> String {
        let Self { ours, theirs, .. } = self;
        let place = describe(&without_work(self.sweep[0].situation));
        let Some(points) = self.points() else {
            return format!("{ours} is level with {theirs} at any of this work ({place}).");
        };
        let end = match self.end {
            End::LevelFrom(work) => format!("level from {}", round_time(work)),
            End::LevelFromAbout(work) => {
                let unit = 10f64.powf(work.log10().floor());
                let about = round_time((work / unit).ceil() * unit);
                format!("so probably level from about {about}")
            }
            End::StillApart => "not yet level".to_owned(),
            End::TooNoisy => "though noise could explain the last".to_owned(),
        };
        format!("Against {theirs}, {ours} is {points}; {end} ({place}).")
    }

    /// `6.10x at 1 µs of work and 1.60x at 10 µs`: at most three, and none without work if it can.
    fn points(&self) -> Option<String> {
        let points = match &self.apart[..] {
            [first, rest @ ..] if work_ns(*first) == 0.0 && !rest.is_empty() => rest,
            all => all,
        };
        let last = points.len().checked_sub(1)?;
        let mut chosen = vec![0, last / 2, last];
        chosen.dedup();
        let point = |index: usize| {
            let ratio = speed(points[index].speed.mean);
            match (index, work_ns(points[index])) {
                (_, 0.0) => format!("{ratio} with no work"),
                (0, work) => format!("{ratio} at {} of work", round_time(work)),
                (_, work) => format!("{ratio} at {}", round_time(work)),
            }
        };
        Some(and_list(&Vec::from_iter(chosen.into_iter().map(point))))
    }
}

fn work_ns(matchup: Matchup) -> f64 {
    matchup.race.situation.work_ns as f64
}
