//! `searcher`: information-set Monte Carlo.
//!
//! It guesses the hidden cards, tries each of its moves in that world, lets `tactician` finish the
//! round for everybody, and repeats. All moves meet the same worlds, so luck cancels between them,
//! and the weaker half is dropped after each stage, so the budget goes to the close calls.

use std::cmp::Reverse;
use std::fmt;

use super::belief::Belief;
use super::{Strategy, tactician};
use crate::duo::cards::{Cards, Colour, Face, Mask};
use crate::duo::engine::{Dice, Event, Fault, Layout, Move, PerSeat, Players, Round, Talon, View};
use crate::sys::cpu::{self, Bits, Job};

/// The budget for one decision.
const PLAYOUTS: usize = 1300;
/// A playout that lasts this many turns counts as lost.
const HORIZON: u32 = 300;
/// 14 cards of the colour, 3 of the number, 6 more wild ones, and 3 more colours for the change.
const MAX_MOVES: usize = 26;

/// The built-in `searcher`. It remembers the turns of one round, so pass each event on to it.
#[derive(Default)]
pub struct Searcher {
    beliefs: PerSeat<Belief>,
}

impl fmt::Debug for Searcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Searcher").finish_non_exhaustive()
    }
}

impl Strategy for Searcher {
    fn choose(&mut self, view: &View<'_>, dice: &mut Dice) -> Move {
        cpu::dispatch(Search {
            beliefs: &self.beliefs,
            view,
            dice,
        })
    }

    fn observe(&mut self, event: &Event) {
        self.beliefs[event.seat].update(event);
    }
}

/// One decision.
struct Search<'a> {
    beliefs: &'a PerSeat<Belief>,
    view: &'a View<'a>,
    dice: &'a mut Dice,
}

#[derive(Clone, Copy)]
struct Candidate {
    choice: Move,
    wins: u32,
}

impl Job for Search<'_> {
    type Output = Move;

    #[inline(always)]
    fn run(mut self, bits: impl Bits) -> Move {
        let mut candidates = [Candidate {
            choice: Move::PASS,
            wins: 0,
        }; MAX_MOVES];
        let mut alive = 0;
        for choice in moves(self.view) {
            candidates[alive].choice = choice;
            alive += 1;
        }

        let stages = alive.next_power_of_two().ilog2() as usize;
        for _ in 0..stages {
            for _ in 0..PLAYOUTS / stages / alive {
                let world = self.guess(bits);
                for candidate in &mut candidates[..alive] {
                    candidate.wins += u32::from(self.wins(candidate.choice, world.clone(), bits));
                }
            }
            // Stable, so that ties fall the same way in every version of the standard library.
            candidates[..alive].sort_by_key(|candidate| Reverse(candidate.wins));
            alive = alive.div_ceil(2);
        }
        candidates[0].choice
    }
}

impl Search<'_> {
    /// Deals the unseen cards to the other hands and the talon.
    #[inline(always)]
    fn guess(&mut self, bits: impl Bits) -> Layout {
        let view = self.view;
        let mut pool = view.unseen();
        let mut hands = PerSeat::<Cards>::default();
        for seat in 0..view.players() {
            hands[seat] = if seat == view.seat() {
                view.hand()
            } else {
                self.beliefs[seat].sample(view.hand_size(seat), &mut pool, self.dice, bits)
            };
        }
        view.imagine(hands, Talon::of(pool, Dice::new(self.dice.roll())))
    }

    #[inline(always)]
    fn wins(&self, first: Move, mut world: Layout, bits: impl Bits) -> bool {
        let mut state = self.view.state();
        state.max_turns = state.max_turns.min(state.turns + HORIZON);
        let layout = &mut world;
        let outcome = Round { state, layout }.play_out(&mut Playout(Some(first)), bits);
        outcome.is_ok_and(|outcome| outcome.winner == Some(state.seat))
    }
}

/// Every way to play a card, and a pass if that would save a card which is worth more later.
fn moves(view: &View<'_>) -> impl Iterator<Item = Move> {
    let playable = view.playable().distinct();
    let plays = playable.cards().flat_map(|card| {
        let wishes = if card.face() == Face::Change { 4 } else { 1 };
        let colours = Colour::ALL.into_iter().take(wishes);
        colours.map(move |colour| Move::play(card).naming(colour))
    });
    let may_save = !playable.meets(!(Mask::WILD | Mask::CHANGES)) && view.hand().len() > 1;
    plays.chain(may_save.then_some(Move::PASS))
}

/// Makes the move under test, and then plays as `tactician` in every seat.
struct Playout(Option<Move>);

impl Players for Playout {
    #[inline(always)]
    fn choose(&mut self, view: View<'_>, _: impl Bits) -> Result<Move, Fault> {
        Ok(match self.0.take() {
            Some(first) => first,
            None => tactician::choose(&view),
        })
    }
}
