//! Fitting a default plan into a minute for each kind of primitive, and four in all.

use crate::race::{Race, WORK};
use crate::stats::MIN_TRIALS;
use std::time::Duration;

const MOST_CELLS: usize = 50;
/// The trials of a minute, which leave the rest to starting and checking them.
pub(super) const BUDGET: Duration = Duration::from_secs(49);
/// No block starts after this much of it, however slow the machine turns out to be.
const DEADLINE: Duration = Duration::from_secs(57);
const MOST_MINUTES: u32 = 4;
/// Each kind ends by repeating its first race with this much work, which shows up to how much the choice matters.
const PROBES: [f64; 3] = [1e3, 1e4, 1e5];
/// Trials to a probe, and to each race before `--until-decided` first looks.
pub(super) const FEW_TRIALS: usize = 10;

pub(super) fn deadline(kinds: usize) -> Duration {
    DEADLINE * MOST_MINUTES.min(kinds as u32)
}

/// Whether one kind's races keep to their share, in a run of so many kinds.
pub(super) fn fits(races: &[Race], kinds: usize) -> bool {
    let budget = BUDGET * MOST_MINUTES / MOST_MINUTES.max(kinds as u32);
    races.iter().map(Race::time).sum::<Duration>() <= budget
}

/// Runs fewer trials, and if that is not enough, no probes and then fewer situations, from the last.
/// Returns how many cells are left out.
pub(super) fn fit(races: &mut Vec<Race>, has_probes: bool, kinds: usize) -> usize {
    let cells = |races: &[Race]| races.iter().map(|race| race.contenders.len()).sum();
    let wanted: usize = cells(races);
    while races.len() > 1 && cells(races) > MOST_CELLS {
        races.pop();
    }
    let situations = races.len();
    if has_probes && let Some(first) = races.first().filter(|it| it.contenders.len() > 1) {
        let probe = |work| Race {
            situation: first.situation.with(&WORK, work),
            trials: FEW_TRIALS,
            ..first.clone()
        };
        races.extend(PROBES.map(probe));
    }
    while !fits(races, kinds)
        && let Some(race) = races.iter_mut().max_by_key(|race| race.trials)
        && race.trials > MIN_TRIALS
    {
        race.trials -= 1;
    }
    if !fits(races, kinds) {
        races.truncate(situations);
    }
    while races.len() > 1 && !fits(races, kinds) {
        races.pop();
    }
    wanted - cells(&races[..situations.min(races.len())])
}
