//! `searcher`: information-set Monte Carlo.
//!
//! It guesses the hidden cards, tries each of its moves in that world, lets `tactician` finish the
//! round for everybody, and repeats. All moves meet the same worlds, so luck cancels between them,
//! and the weaker half is dropped after each stage, so the budget goes to the close calls.

use std::cmp::Reverse;
use std::fmt;

use super::Strategy;
use super::belief::Belief;
use super::playouts::{Candidate, Playouts, Search};
use crate::duo::cards::{Colour, Face, Mask};
use crate::duo::engine::{Dice, Event, Move, PerSeat, View};
use crate::sys::cpu::{self, Bits, Job, Vectors};

/// The budget for one decision.
const PLAYOUTS: usize = 1300;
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
        self.search(view, dice, Vectors::chosen())
    }

    fn observe(&mut self, event: &Event) {
        self.beliefs[event.seat].update(event);
    }
}

impl Searcher {
    pub(in crate::duo) fn search(
        &self,
        view: &View<'_>,
        dice: &mut Dice,
        vectors: Option<Vectors>,
    ) -> Move {
        cpu::dispatch(Search {
            beliefs: &self.beliefs,
            view,
            dice,
            vectors,
        })
    }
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
            let worlds = PLAYOUTS / stages / alive;
            Playouts::new(&mut self, &mut candidates[..alive], worlds, bits).play();
            // Stable, so that ties fall the same way in every version of the standard library.
            candidates[..alive].sort_by_key(|candidate| Reverse(candidate.wins));
            alive = alive.div_ceil(2);
        }
        candidates[0].choice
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
