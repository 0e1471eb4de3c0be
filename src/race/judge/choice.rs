//! Which backend to use. Only the record counts, and ours gets no favour.

use super::{Matchup, Race, Standings};
use crate::grouping::sorted_by;
use crate::race::Cell;
use crate::trial::{FAIRNESS, LONGEST_WAIT};
use statrs::statistics::Statistics;

/// These need no dependency, so in this order they win a tie.
const NO_DEPENDENCY: [&str; 2] = ["std", "pthread"];

/// A backend that no situation shows to be slower may still trail by this much overall, and tie.
const WIDEST_TIE: f64 = 1.1;

/// Locks trade places by more than noise with the work and the machine, so it takes this much of a
/// lead overall to be advised before std's.
const LEAD_OVER_STD: f64 = 1.25;
/// A backend starves a thread if it gives it under this part of an even share, where another gives it
/// more than this, and twice as much. Where none does better, it is the scheduler that starves it.
const STARVING: f64 = 0.25;

pub(crate) struct Choice<'a> {
    pub(crate) name: &'a str,
    /// The other candidates, the best first.
    pub(crate) rivals: Vec<&'a str>,
    pub(crate) reason: Reason<'a>,
    /// Against each rival in each race.
    pub(crate) matchups: Vec<Matchup<'a>>,
}

pub(crate) enum Reason<'a> {
    /// It is the fastest overall, and somewhere clearly beats each rival.
    Fastest,
    /// This other is as good.
    TiesWith(&'a str),
    /// This other is so many times as fast overall, which is too little to matter.
    CloseTo(&'a str, f64),
    /// It leads this other, but only by what noise could explain.
    Undecided(&'a str),
}

/// Why there is no choice.
pub(crate) enum TooFew {
    Rivals,
    Trials,
}

impl<'a> Choice<'a> {
    pub(crate) fn new(standings: &'a Standings) -> Result<Self, TooFew> {
        let mut races = standings.main_races();
        races.retain(|race| race.candidates().len() > 1);
        let first = races.first().ok_or(TooFew::Rivals)?.candidates();
        // A run that was cut short may end in a race with too few trials.
        races.retain(|race| Matchup::new(race, race.baseline, race.baseline).is_some());
        if races.is_empty() {
            return Err(TooFew::Trials);
        }
        // One that skips a situation is no candidate.
        let overall = |cell: &&'a Cell| {
            let time = |race: &&Race| Some(race.cell(cell.name())?.time());
            let times: Vec<_> = races.iter().map(time).collect::<Option<_>>()?;
            Some((cell.name(), times.geometric_mean()))
        };
        let (kind, margin) = (races[0].kind(), races[0].test.margin);
        let mut field: Vec<_> = first.iter().filter_map(overall).collect();
        for faulty in &standings.results.faulty {
            field.retain(|&(name, _)| {
                name != faulty.backend || kind.workload(&faulty.workload).is_none()
            });
        }
        let field = sorted_by(field, |it| it.1);
        let starvation = |name: &str, race: &Race| starved_share(race.cell(name)?, race);
        let mut fair = field.clone();
        // Only a lock's thread holds a turn. What starves any other is mostly the lack of a core, which is only reported.
        let has_turns = kind.metrics.contains(&&LONGEST_WAIT);
        fair.retain(|(name, _)| {
            !has_turns || races.iter().all(|race| starvation(name, race).is_none())
        });
        let contenders = if fair.is_empty() { &field } else { &fair };
        let (&[(leader, best), ref others @ ..], 2..) = (&contenders[..], field.len()) else {
            return Err(TooFew::Rivals);
        };
        let close_std = others.iter().find(|&&(name, time)| {
            kind.left_to_std.is_some() && name == "std" && time < LEAD_OVER_STD * best
        });

        let matters = |matchup: Matchup| matchup.gains() && matchup.speed.mean > 1.0 + margin;
        let mut unbeaten = others.to_vec();
        unbeaten.retain(|&(rival, _)| !Matchup::across(&races, leader, rival).any(matters));
        let ties = |name: &str| {
            (unbeaten.iter()).any(|&(rival, time)| rival == name && time < WIDEST_TIE * best)
        };
        let is_level = |&name: &&str| name == leader || ties(name);
        let at_hand = NO_DEPENDENCY.into_iter().find(is_level);
        let (name, reason) = match (close_std, at_hand, unbeaten.first()) {
            (Some(&(name, time)), ..) if !ties(name) => {
                (name, Reason::CloseTo(leader, time / best))
            }
            (_, Some(name), _) if name != leader => (name, Reason::TiesWith(leader)),
            (.., Some(&(rival, _))) if ties(rival) => (leader, Reason::TiesWith(rival)),
            (.., Some(&(rival, _))) => (leader, Reason::Undecided(rival)),
            (.., None) => (leader, Reason::Fastest),
        };
        let rivals = field.into_iter().map(|(rival, _)| rival);
        let rivals: Vec<_> = rivals.filter(|&rival| rival != name).collect();
        let against = |rival: &&'a str| Matchup::across(&races, name, rival);
        let matchups = Vec::from_iter(rivals.iter().flat_map(against));
        if matchups.is_empty() {
            return Err(TooFew::Trials);
        }
        Ok(Self {
            name,
            rivals,
            reason,
            matchups,
        })
    }

    pub(crate) fn worst_case(&self) -> Matchup<'a> {
        let worst = self.matchups.iter().copied().min_by(Matchup::by_speed);
        worst.expect("a choice has met a rival")
    }

    /// The matchup that more trials could turn against the choice.
    pub(crate) fn in_doubt(&self) -> Option<Matchup<'a>> {
        let matchup = match self.reason {
            Reason::Undecided(rival) => self.best_case_against(rival),
            _ => Some(self.worst_case())
                .filter(|it| it.speed.mean * (1.0 + it.race.test.margin) < 1.0),
        };
        matchup.filter(|it| !it.is_clear() && !it.race.test.is_sequential)
    }

    pub(crate) fn best_case_against(&self, rival: &str) -> Option<Matchup<'a>> {
        let own = self.matchups.iter().filter(|it| it.theirs.name() == rival);
        own.copied().max_by(Matchup::by_speed)
    }
}

/// The cell that starves a thread the most, with that thread's part of an even share.
pub(crate) fn worst_starvation<'a>(races: &[&Race<'a>]) -> Option<(&'a Cell, f64)> {
    let starving = races.iter().flat_map(|race| {
        (race.cells.iter()).filter_map(|&cell| Some((cell, starved_share(cell, race)?)))
    });
    starving.min_by(|a, b| a.1.total_cmp(&b.1))
}

fn starved_share(cell: &Cell, race: &Race) -> Option<f64> {
    let best = race.cells.iter().filter_map(|cell| cell.metric(&FAIRNESS));
    let best = best.fold(0.0, f64::max);
    let starves = |&share: &f64| best > STARVING && share < STARVING.min(best / 2.0);
    cell.metric(&FAIRNESS).filter(starves)
}
