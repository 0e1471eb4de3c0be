//! One stage of a search: each candidate move is tried in each of some guessed worlds.

use super::belief::Belief;
use super::{Builtin, tactician};
use crate::duo::MAX_PLAYERS;
use crate::duo::cards::Cards;
use crate::duo::engine::{Dice, Fault, Layout, Move, PerSeat, Players, Round, State, Talon, View};
use crate::duo::lanes::{Entry, Exit, Lanes, MOST_LANES, Rounds};
use crate::sys::cpu::{Bits, Vectors};

/// One decision.
pub(super) struct Search<'a> {
    pub(super) beliefs: &'a PerSeat<Belief>,
    pub(super) view: &'a View<'a>,
    pub(super) dice: &'a mut Dice,
    pub(super) vectors: Option<Vectors>,
}

/// A playout that lasts this many turns counts as lost.
const HORIZON: u32 = 300;
/// How far down a world's talon is shuffled once, for all its playouts.
const USUAL_DRAWS: usize = 20;

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) choice: Move,
    pub(super) wins: u32,
}

pub(super) struct Playouts<'a, 'b, B> {
    search: &'a mut Search<'b>,
    bits: B,
    state: State,
    candidates: &'a mut [Candidate],
    worlds_left: usize,
    /// The world in which the candidates from `next` on have yet to be tried.
    world: Layout,
    next: usize,
    /// That world after the move that was handed out last.
    after: Layout,
    /// The candidate in each lane.
    lanes: [usize; MOST_LANES],
}

impl<'a, 'b, B: Bits> Playouts<'a, 'b, B> {
    #[inline(always)]
    pub(super) fn new(
        search: &'a mut Search<'b>,
        candidates: &'a mut [Candidate],
        worlds: usize,
        bits: B,
    ) -> Self {
        let mut state = search.view.state();
        state.max_turns = state.max_turns.min(state.turns + HORIZON);
        let blank = (search.view).imagine(PerSeat::default(), Talon::full(Dice::new(0)));
        Self {
            search,
            bits,
            state,
            next: candidates.len(),
            candidates,
            worlds_left: worlds,
            world: blank.clone(),
            after: blank,
            lanes: [0; MOST_LANES],
        }
    }

    /// Adds each candidate's wins to it.
    #[inline(always)]
    pub(super) fn play(mut self) {
        if let Some(vectors) = self.search.vectors {
            let columns = &[&[Builtin::Tactician][..]; MAX_PLAYERS][..self.world.players];
            return vectors.run(Lanes {
                columns,
                rounds: &mut self,
            });
        }
        while let Some(Entry { state, .. }) = self.next(0) {
            let round = Round {
                state,
                layout: &mut self.after,
            };
            let outcome = round.play_out(&mut Tacticians, self.bits);
            self.count(0, outcome.expect("built-in moves are legal").winner);
        }
    }

    #[inline(always)]
    fn count(&mut self, lane: usize, winner: Option<usize>) {
        self.candidates[self.lanes[lane]].wins += u32::from(winner == Some(self.state.seat));
    }

    /// Deals the unseen cards to the other hands and the talon.
    #[inline(always)]
    fn guess(&mut self) {
        let Search {
            beliefs,
            view,
            dice,
            ..
        } = self.search;
        let mut pool = view.unseen();
        let mut hands = PerSeat::<Cards>::default();
        for seat in 0..view.players() {
            hands[seat] = if seat == view.seat() {
                view.hand()
            } else {
                beliefs[seat].sample(view.hand_size(seat), &mut pool, dice, self.bits)
            };
        }
        self.world = view.imagine(hands, Talon::of(pool, Dice::new(dice.roll())));
        self.world.talon.prepare(USUAL_DRAWS);
    }
}

impl<B: Bits> Rounds for Playouts<'_, '_, B> {
    /// The round after a candidate's move, unless that move ends it.
    #[inline(always)]
    fn next(&mut self, lane: usize) -> Option<Entry<'_>> {
        loop {
            if self.next == self.candidates.len() {
                self.worlds_left = self.worlds_left.checked_sub(1)?;
                self.guess();
                self.next = 0;
            }
            let candidate = &mut self.candidates[self.next];
            self.lanes[lane] = self.next;
            self.next += 1;

            self.after.clone_from(&self.world);
            let mut round = Round {
                state: self.state,
                layout: &mut self.after,
            };
            let taken = round.take_turn(&mut Forced(candidate.choice), self.bits);
            taken.expect("the candidates are legal");
            let state = round.state;
            if !self.after.hands[self.state.seat].is_empty() {
                return Some(Entry {
                    state,
                    layout: &self.after,
                    strategies: &[Builtin::Tactician; MAX_PLAYERS],
                    dice: None,
                    anchor: state.seat,
                });
            }
            candidate.wins += 1;
        }
    }

    #[inline(always)]
    fn end(&mut self, lane: usize, exit: Exit) {
        self.count(lane, exit.winner);
    }
}

struct Forced(Move);

impl Players for Forced {
    #[inline(always)]
    fn choose(&mut self, _: View<'_>, _: impl Bits) -> Result<Move, Fault> {
        Ok(self.0)
    }
}

struct Tacticians;

impl Players for Tacticians {
    #[inline(always)]
    fn choose(&mut self, view: View<'_>, _: impl Bits) -> Result<Move, Fault> {
        Ok(tactician::choose(&view))
    }
}
