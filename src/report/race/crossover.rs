//! Up to how much work the choice matters, in a sentence.

use crate::race::WORK;
use crate::race::judge::Matchup;
use crate::race::judge::crossover::{Crossover, End};
use crate::units::{and_list, round_time, speed};

pub(super) fn sentence(crossover: &Crossover) -> String {
    let Crossover { ours, theirs, .. } = crossover;
    let place = crossover.sweep[0].situation.without(&WORK);
    let Some(points) = points(&crossover.apart) else {
        return format!("{ours} is level with {theirs} at any of this work ({place}).");
    };
    let end = match crossover.end {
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
fn points(apart: &[Matchup]) -> Option<String> {
    let points = match apart {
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

fn work_ns(matchup: Matchup) -> f64 {
    matchup.race.situation.get(&WORK)
}
