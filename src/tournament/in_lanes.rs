//! Plays deals between built-in strategies in vector lanes. A lane takes a whole deal, round after round.

use super::schedule::{Schedule, Seating};
use super::tally::Tally;
use super::totals::Totals;
use crate::duo::{
    Builtin, Deal, Entrant, Entry, Exit, Game, Lanes, MAX_PLAYERS, MOST_LANES, Outcome, Rounds,
    Setup, State,
};
use crate::sys::cpu::Vectors;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Idle lanes cost as much as busy ones, and deals differ in length. So fewer deals than this are
/// quicker one at a time.
pub(super) const FEWEST_DEALS: u64 = 2 * MOST_LANES as u64;

/// A table whose strategies can all be played in lanes.
pub(super) struct InLanes {
    vectors: Vectors,
    /// By entrant.
    strategies: Vec<Builtin>,
    /// The entrant that always has the first column, and the strategies of the rest, with no repeats.
    anchor: usize,
    others: Vec<Builtin>,
    /// Whether a round has had to be played twice. Relaxed: it changes only which engine plays.
    has_replayed: AtomicBool,
}

impl InLanes {
    pub(super) fn new(vectors: Vectors, entrants: &[Entrant]) -> Option<Self> {
        let strategies = entrants.iter().map(Entrant::as_builtin);
        let strategies: Vec<_> = strategies.collect::<Option<_>>()?;
        // The costliest strategy that would then be in no other column.
        let saving = |&entrant: &usize| {
            let own = strategies[entrant];
            let is_alone = strategies.iter().filter(|&&it| it == own).count() == 1;
            let is_middling = matches!(own, Builtin::Eager | Builtin::Random);
            (is_alone, own == Builtin::Tactician, is_middling)
        };
        let anchor = (0..strategies.len()).max_by_key(saving)?;
        let mut others = strategies.clone();
        others.remove(anchor);
        others.sort_by_key(|&it| it as u8);
        others.dedup();
        Some(Self {
            vectors,
            strategies,
            anchor,
            others,
            has_replayed: AtomicBool::new(false),
        })
    }

    pub(super) fn pays_for(&self, deals: &Range<u64>) -> bool {
        deals.end - deals.start >= FEWEST_DEALS && !self.has_replayed.load(Relaxed)
    }

    pub(super) fn play(&self, schedule: &Schedule, deals: Range<u64>) -> Totals {
        let mut columns = vec![&self.others[..]; self.strategies.len()];
        columns[0] = &self.strategies[self.anchor..=self.anchor];
        let mut deals = Deals {
            schedule,
            table: self,
            anchor: (columns[0] != columns[1]).then_some(self.anchor),
            to_come: deals,
            lanes: [const { None }; MOST_LANES],
            totals: Totals::default(),
        };
        self.vectors.run(Lanes {
            columns: &columns,
            rounds: &mut deals,
        });
        deals.totals
    }
}

struct Deals<'a> {
    schedule: &'a Schedule,
    table: &'a InLanes,
    /// None if all play alike. The dealer then has the first column, and need not wait for its turn.
    anchor: Option<usize>,
    to_come: Range<u64>,
    lanes: [Option<Lane<'a>>; MOST_LANES],
    totals: Totals,
}

/// A deal that is under way.
struct Lane<'a> {
    seating: Seating<'a>,
    /// In the order of the circle.
    strategies: [Builtin; 2 * MAX_PLAYERS],
    rotation: usize,
    game: Option<Game>,
    cards: Deal,
    tally: Tally,
}

impl Rounds for Deals<'_> {
    #[inline(always)]
    fn next(&mut self, lane: usize) -> Option<Entry<'_>> {
        let lane = match &mut self.lanes[lane] {
            Some(lane) => lane,
            free => {
                let seating = self.schedule.seating(self.to_come.next()?);
                free.insert(Lane {
                    strategies: seating.circle.0.map(|it| self.table.strategies[it]),
                    rotation: 0,
                    game: seating.game(),
                    cards: seating.cards(),
                    tally: Tally::default(),
                    seating,
                })
            }
        };
        let setup = lane.setup();
        let (dealer, rotation) = (setup.dealer, setup.rotation);
        let seat_of = |entrant| lane.seating.circle.seat_of(rotation, entrant);
        Some(Entry {
            state: State::opening(lane.cards.top, dealer, setup.max_turns),
            layout: &lane.cards.layout,
            strategies: &lane.strategies[rotation..],
            dice: Some((lane.cards.streams, rotation)),
            anchor: self.anchor.map_or(dealer, seat_of),
        })
    }

    #[inline(always)]
    fn end(&mut self, lane: usize, exit: Exit) {
        let slot = &mut self.lanes[lane];
        let lane = slot.as_mut().expect("the round came from there");
        let mut outcome = exit.outcome();
        if outcome.winner.is_none() && outcome.turns < self.schedule.rules.max_turns {
            self.table.has_replayed.store(true, Relaxed);
            outcome = lane.replay();
        }
        if !lane.go_on(outcome, &mut self.totals) {
            *slot = None;
        }
    }
}

impl Lane<'_> {
    #[inline(always)]
    fn setup(&self) -> Setup<'_> {
        let first = self.seating.setup(self.rotation, None);
        self.game.as_ref().map_or(first, |game| game.next(first))
    }

    /// For a round that outlasts what a lane can count.
    #[cold]
    fn replay(&self) -> Outcome {
        let played = self.setup().play(&self.cards);
        played.expect("built-in moves are legal").0
    }

    /// Counts a round, and returns whether the deal has another.
    #[inline(always)]
    fn go_on(&mut self, outcome: Outcome, totals: &mut Totals) -> bool {
        let (seating, tally) = (&self.seating, &mut self.tally);
        tally.add_round(seating, self.rotation, outcome, totals);
        let mut winner = outcome.winner;
        if let Some(game) = &mut self.game {
            game.score(outcome);
            if let Some(next) = game.deal() {
                self.cards = next;
                return true;
            }
            winner = game.winner();
        }
        tally.add_contest(seating, self.rotation, winner, totals);
        self.rotation += 1;
        if self.rotation == seating.schedule.entrants.len() {
            tally.close(seating, totals);
            return false;
        }
        if self.game.is_some() {
            (self.game, self.cards) = (seating.game(), seating.cards());
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::duo::LONGEST_ROUND;
    use crate::tournament::referee::Referee;
    use crate::tournament::schedule::Rules;

    /// Returns the totals, which are the same whichever engine plays.
    fn play(names: &str, deals: Range<u64>, max_turns: u32, target: Option<u32>) -> Totals {
        let entrants = Vec::from_iter(names.split(' ').map(|name| Entrant::builtin(name).unwrap()));
        let schedule = &Schedule {
            strikes: Vec::new(),
            loser: Some(entrants[0].name().to_owned()),
            entrants,
            rules: Rules {
                seed: 5,
                max_turns,
                target,
                may_forfeit: false,
            },
            offset: 0,
        };
        let mut referee = Referee {
            schedule,
            worker: 0,
            tracker: None,
            sink: None,
            text: Vec::new(),
        };
        let mut totals = Totals::default();
        for deal in deals.clone() {
            referee.play_deal(deal, &mut totals).unwrap();
        }
        for (kind, vectors) in Vectors::all() {
            let in_lanes = InLanes::new(vectors, &schedule.entrants).unwrap();
            assert_eq!(
                in_lanes.play(schedule, deals.clone()),
                totals,
                "{names}, {kind}"
            );
        }
        totals
    }

    #[test]
    fn rounds_and_games_are_counted_as_the_referee_counts_them() {
        for names in [
            "eager eager",
            "eager tactician eager",
            "malicious eager random eager sleepy tactician tactician",
        ] {
            let rounds = play(names, 3..80, 60, None);
            assert!(rounds.unfinished > 0 && rounds.unfinished < rounds.rounds);
            let games = play(names, 1000..1037, 1000, Some(300));
            assert!(games.rounds > games.wins.iter().sum());
        }
        assert!(
            !play("eager tactician", 0..40, 1000, None)
                .examples
                .losses
                .is_empty()
        );
        assert_eq!(play("sleepy malicious", 0..2, 9, Some(1)).rounds, 800);
    }

    #[test]
    fn a_round_may_outlast_what_a_lane_can_count() {
        for max_turns in [LONGEST_ROUND, LONGEST_ROUND + 1, 70_000] {
            assert_eq!(
                play("sleepy malicious", 0..1, max_turns, None).turns,
                2 * u64::from(max_turns)
            );
        }
    }
}
