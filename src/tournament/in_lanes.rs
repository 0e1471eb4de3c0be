//! Plays deals between built-in strategies in vector lanes. A lane takes a whole deal, round after round.

use super::schedule::{Schedule, Seating};
use super::tally::Tally;
use super::totals::Totals;
use crate::duo::{
    Builtin, BuiltinSeats, Deal, Entrant, Entry, Game, LANES, Lanes, MOST_TURNS, Outcome, Rounds,
    Setup, State,
};
use std::ops::Range;
use std::slice;

/// Idle lanes cost as much as busy ones, so fewer deals than this are quicker one at a time.
pub(super) const FEWEST_DEALS: u64 = 8;

/// How a table's strategies are spread over the lanes' columns.
pub(super) struct InLanes {
    lanes: Lanes,
    /// The entrant that always has the first column, unless all play alike, and its strategy.
    anchor: Option<usize>,
    first: Builtin,
    /// The strategies of the rest, with no repeats.
    others: Vec<Builtin>,
}

impl InLanes {
    /// None unless every entrant is a [`Builtin`].
    pub(super) fn new(lanes: Lanes, entrants: &[Entrant]) -> Option<Self> {
        let mut others: Vec<_> = entrants
            .iter()
            .map(Entrant::as_builtin)
            .collect::<Option<_>>()?;
        // The dearest strategy that would then be in no other column.
        let saving = |&entrant: &usize| {
            let own = others[entrant];
            let is_alone = others.iter().filter(|&&it| it == own).count() == 1;
            (
                is_alone,
                own == Builtin::Tactician,
                matches!(own, Builtin::Eager | Builtin::Random),
            )
        };
        let anchor = (0..others.len()).max_by_key(saving)?;
        let first = others.remove(anchor);
        others.sort_by_key(|&it| it as u8);
        others.dedup();
        Some(Self {
            lanes,
            anchor: (others != [first]).then_some(anchor),
            first,
            others,
        })
    }

    pub(super) fn play(&self, schedule: &Schedule, deals: Range<u64>) -> Totals {
        let mut columns = vec![&self.others[..]; schedule.entrants.len()];
        columns[0] = slice::from_ref(&self.first);
        let mut deals = Deals {
            schedule,
            anchor: self.anchor,
            to_come: deals,
            lanes: [const { None }; LANES],
            seats: BuiltinSeats::all(self.first),
            totals: Totals::default(),
        };
        self.lanes.play(&columns, &mut deals);
        deals.totals
    }
}

struct Deals<'a> {
    schedule: &'a Schedule,
    anchor: Option<usize>,
    to_come: Range<u64>,
    lanes: [Option<Lane<'a>>; LANES],
    /// Those of the round that was handed out last.
    seats: BuiltinSeats,
    totals: Totals,
}

/// A deal that is under way.
struct Lane<'a> {
    seating: Seating<'a>,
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
            free => free.insert(Lane::new(self.schedule.seating(self.to_come.next()?))),
        };
        let setup = lane.setup();
        self.seats = setup.builtins(&lane.cards);
        let seat_of = |entrant| lane.seating.circle.seat_of(lane.rotation, entrant);
        Some(Entry {
            state: State::opening(lane.cards.top, setup.dealer, setup.max_turns),
            layout: &lane.cards.layout,
            seats: &self.seats,
            anchor: self.anchor.map_or(setup.dealer, seat_of),
        })
    }

    #[inline(always)]
    fn end(&mut self, lane: usize, outcome: Outcome) {
        let slot = &mut self.lanes[lane];
        let lane = slot.as_mut().expect("the round came from there");
        let outcome = match outcome.turns {
            MOST_TURNS => lane.replay(),
            _ => outcome,
        };
        if !lane.go_on(outcome, &mut self.totals) {
            *slot = None;
        }
    }
}

impl<'a> Lane<'a> {
    #[inline(always)]
    fn new(seating: Seating<'a>) -> Self {
        Self {
            rotation: 0,
            game: seating.game(),
            cards: seating.cards(),
            tally: Tally::default(),
            seating,
        }
    }

    #[inline(always)]
    fn setup(&self) -> Setup<'_> {
        let first = self.seating.setup(self.rotation, None);
        self.game.as_ref().map_or(first, |game| game.next(first))
    }

    /// For a round that outlasts what a lane can count.
    #[cold]
    fn replay(&self) -> Outcome {
        self.setup()
            .play(&self.cards)
            .expect("built-in moves are legal")
            .0
    }

    /// Counts a round, and returns whether the deal has another.
    #[inline(always)]
    fn go_on(&mut self, outcome: Outcome, totals: &mut Totals) -> bool {
        let Self {
            seating,
            rotation,
            game,
            cards,
            tally,
        } = self;
        tally.add_round(seating, *rotation, outcome, totals);
        let mut winner = outcome.winner;
        if let Some(game) = game {
            game.score(outcome);
            if let Some(next) = game.deal() {
                *cards = next;
                return true;
            }
            winner = game.winner();
        }
        tally.add_contest(seating, *rotation, winner, totals);
        *rotation += 1;
        if *rotation == seating.schedule.entrants.len() {
            tally.close(seating, totals);
            return false;
        }
        if game.is_some() {
            (*game, *cards) = (seating.game(), seating.cards());
        }
        true
    }
}
