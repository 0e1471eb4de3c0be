//! Whether any variant of a program is worth a change from the program as it is.

use super::avoid::SLOW;
use super::{Matchup, Race, Standings};
use crate::grouping::grouped_by;
use crate::race::Cell;
use crate::stats::{Mean, Test};

/// A variant that may be this many times as fast is worth the trials that would show it.
const PROMISING: f64 = 1.25;

pub(crate) struct Advice<'a> {
    /// The program as it is, or the baseline if that did not run.
    pub(crate) incumbent: &'a Cell,
    pub(crate) change: Change<'a>,
    /// Where another variant is at its slowest, if that is slow enough to warn of.
    pub(crate) avoid: Option<Matchup<'a>>,
}

/// Those that keep the incumbent have the best of the rest.
pub(crate) enum Change<'a> {
    /// With the variant against the incumbent in each situation.
    To(Vec<Matchup<'a>>),
    /// It is faster, but not every run of it ended.
    Unreliable(Matchup<'a>),
    Tied(Matchup<'a>),
    Undecided(Matchup<'a>),
    AllSlower,
    /// Not every run of the incumbent ended, in this cell. That is nothing to keep.
    IncumbentHangs(&'a Cell),
}

impl<'a> Advice<'a> {
    /// None if there are too few trials or variants.
    pub(crate) fn of(standings: &'a Standings) -> Option<Self> {
        let matchups = Vec::from_iter(standings.races.iter().flat_map(matchups));
        let incumbent = matchups.first()?.theirs;
        // One that costs nothing anywhere comes before any that gains more somewhere.
        let is_safe = |own: &[Matchup]| !own.iter().any(Matchup::loses);
        let overall = |own: &[Matchup]| own.iter().map(|it| it.speed.mean.ln()).sum::<f64>();
        let gains = |own: &[Matchup]| own.iter().any(is_worth_a_change);
        let mut variants = grouped_by(matchups.iter().copied(), |it| it.ours.name());
        variants.retain(|own| gains(own) && !own.iter().any(|it| it.ours.was_stopped()));
        let chosen = variants
            .into_iter()
            .max_by(|a, b| (is_safe(a).cmp(&is_safe(b))).then(overall(a).total_cmp(&overall(b))));

        let is_slow = |it: &Matchup| it.loses() && it.speed.mean * SLOW <= 1.0;
        let slow = matchups.iter().copied().filter(is_slow);
        let chosen_name = chosen.as_ref().map(|own| own[0].ours.name());
        let slowest = slow.min_by(Matchup::by_speed);
        let avoid = slowest.filter(|it| Some(it.ours.name()) != chosen_name);
        let change = chosen.map_or_else(|| no_change(&matchups), Change::To);
        Some(Self {
            incumbent,
            change,
            avoid,
        })
    }
}

pub(crate) fn is_untouched(cell: &Cell) -> bool {
    cell.situation.kind.baselines.contains(&cell.name())
}

/// Whether the fastest variant of one race is ahead of the untouched program, and may be far ahead, but would not yet be advised.
pub(in crate::race) fn is_promising(cells: &[Cell], test: Test) -> bool {
    let speed = |it: &Cell| {
        test.speed(
            it.times(),
            cells.iter().find(|it| is_untouched(it))?.times(),
        )
    };
    let speeds = cells
        .iter()
        .filter(|it| !it.was_stopped())
        .filter_map(speed);
    let best = speeds.max_by(|a, b| a.mean.total_cmp(&b.mean));
    best.is_some_and(|speed| {
        speed.mean > 1.0 + test.margin && speed.high >= PROMISING && !is_sure_gain(speed, test)
    })
}

fn is_worth_a_change(matchup: &Matchup) -> bool {
    is_sure_gain(matchup.speed, matchup.race.test)
}

/// A gain that only just shows often fails to show again, so it counts only in a run that looks for one.
fn is_sure_gain(speed: Mean, test: Test) -> bool {
    speed.low > 1.0 + if test.is_sequential { 0.0 } else { test.margin }
}

/// Each variant against the incumbent.
fn matchups<'a>(race: &'a Race<'a>) -> impl Iterator<Item = Matchup<'a>> {
    let untouched = race
        .kind()
        .baselines
        .iter()
        .find_map(|name| race.cell(name));
    let incumbent = untouched.unwrap_or(race.baseline);
    let others = race
        .candidates()
        .into_iter()
        .filter(|it| it.name() != incumbent.name());
    others.filter_map(move |cell| Matchup::new(race, cell, incumbent))
}

fn no_change<'a>(matchups: &[Matchup<'a>]) -> Change<'a> {
    if let Some(hung) = matchups.iter().find(|it| it.theirs.was_stopped()) {
        return Change::IncumbentHangs(hung.theirs);
    }
    let is_open = |it: &Matchup| it.gains() || !it.loses() && !it.ours.was_stopped();
    let open = || matchups.iter().copied().filter(is_open);
    let not_tied = open().filter(|it| is_worth_a_change(it) || !it.is_tie());
    match not_tied.max_by(Matchup::by_speed) {
        Some(best) if is_worth_a_change(&best) => Change::Unreliable(best),
        Some(best) => Change::Undecided(best),
        None => open()
            .max_by(Matchup::by_speed)
            .map_or(Change::AllSlower, Change::Tied),
    }
}
