//! Which backend to use. Only the record counts, and ours gets no favour.

use super::locks;
use crate::record::bench::{Cell, Kind};
use crate::report::bench::matchup::Matchup;
use crate::report::bench::results::Results;
use statrs::statistics::Statistics;

/// These need no dependency, so in this order they win a tie.
const NO_DEPENDENCY: [&str; 2] = ["std", "pthread"];

/// A backend that no situation shows to be slower may still trail by this much overall, and tie.
const WIDEST_TIE: f64 = 1.1;

/// Locks trade places by more than noise with the work and the machine, so it takes this much of a
/// lead overall to be advised before std's.
const LEAD_OVER_STD_MUTEX: f64 = 1.25;

pub(super) struct Choice<'a> {
    pub(super) name: &'a str,
    /// The other candidates, the best first.
    pub(super) rivals: Vec<&'a str>,
    pub(super) reason: Reason<'a>,
    /// Against each rival in each race.
    pub(super) matchups: Vec<Matchup<'a>>,
}

pub(super) enum Reason<'a> {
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
pub(super) enum TooFew {
    Rivals,
    Trials,
}

impl<'a> Choice<'a> {
    pub(super) fn new(results: &'a Results) -> Result<Self, TooFew> {
        let mut races = results.main_races();
        races.retain(|race| race.candidates().len() > 1);
        let first = races.first().ok_or(TooFew::Rivals)?.candidates();
        // A run that was cut short may end in a race with too few trials.
        races.retain(|race| race.compare(race.baseline, race.baseline).is_some());
        if races.is_empty() {
            return Err(TooFew::Trials);
        }
        // One that hung has lost a cell, and is no candidate.
        let overall = |cell: &&'a Cell| {
            let times = races
                .iter()
                .map(|race| Some(race.cell(&cell.backend)?.time()));
            let times: Vec<_> = times.collect::<Option<_>>()?;
            Some((cell.backend.as_str(), times.geometric_mean()))
        };
        let failure = results.bench.failure.as_deref().unwrap_or_default();
        let mut field: Vec<_> = first.iter().filter_map(overall).collect();
        field.retain(|(name, _)| !failure.starts_with(&format!("backend {name} failed")));
        field.sort_by(|a, b| a.1.total_cmp(&b.1));
        let starves = |name: &str| {
            (races.iter()).any(|race| race.cell(name).is_some_and(|it| locks::starves(it, race)))
        };
        let mut fair = field.clone();
        fair.retain(|(name, _)| !starves(name));
        let contenders = if fair.is_empty() { &field } else { &fair };
        let (&[(leader, best), ref others @ ..], 2..) = (&contenders[..], field.len()) else {
            return Err(TooFew::Rivals);
        };
        let std_mutex = others.iter().find(|&&(name, time)| {
            races[0].kind() == Kind::Lock && name == "std" && time < LEAD_OVER_STD_MUTEX * best
        });

        let matters =
            |matchup: Matchup| matchup.gains() && matchup.speed.mean > 1.0 + results.margin();
        let mut unbeaten = others.to_vec();
        unbeaten.retain(|&(rival, _)| !Matchup::across(&races, leader, rival).any(matters));
        let ties = |name: &str| {
            (unbeaten.iter()).any(|&(rival, time)| rival == name && time < WIDEST_TIE * best)
        };
        let at_hand = NO_DEPENDENCY
            .into_iter()
            .find(|&name| name == leader || ties(name));
        let (name, reason) = match (std_mutex, at_hand, unbeaten.first()) {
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
        let matchups = rivals
            .iter()
            .flat_map(|rival| Matchup::across(&races, name, rival));
        let matchups: Vec<_> = matchups.collect();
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

    pub(super) fn worst_case(&self) -> Matchup<'a> {
        let matchups = self.matchups.iter().copied();
        let worst = matchups.min_by(|a, b| a.speed.mean.total_cmp(&b.speed.mean));
        worst.expect("a choice has met a rival")
    }
}
