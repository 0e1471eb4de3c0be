//! What each lane holds, and how a round gets into a lane and out of it.

use super::cards::{Card, Heap, Middle};
use super::dice::Dice;
use super::rounds::{Entry, Exit, LONGEST_ROUND, Rounds};
use super::talons::Talons;
use super::vector::{Conditions, Each, MOST_LANES, Wide};
use crate::duo::MAX_PLAYERS;
use fearless_simd::prelude::*;

/// In place of the winner's column.
const NOBODY: u16 = u16::MAX;

pub(super) struct Table<S: Simd> {
    pub(super) simd: S,
    pub(super) players: usize,
    pub(super) columns: [Seat<S>; MAX_PLAYERS],
    pub(super) middle: Middle<S>,
    pub(super) talons: Talons<S>,
    /// A lane plays until these two meet. A win brings the limit forward.
    pub(super) turns: Each<S>,
    pub(super) limit: Each<S>,
    pub(super) winner: Each<S>,
    /// The seat in each lane's first column, unless the lane is free.
    anchors: [Option<u8>; MOST_LANES],
}

#[derive(Clone, Copy)]
pub(super) struct Seat<S: Simd> {
    pub(super) hand: Heap<S>,
    /// The turns that it has yet to sit out.
    pub(super) pauses: Each<S>,
    /// A `Builtin`, as a number.
    pub(super) strategy: Each<S>,
    pub(super) dice: Dice<S>,
}

impl<S: Simd> Table<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, players: usize) -> Self {
        let (zero, empty) = (Each::<S>::splat(simd, 0), Heap::empty(simd));
        let seat = Seat {
            hand: empty,
            pauses: zero,
            strategy: zero,
            dice: Dice(Wide::of(zero)),
        };
        Self {
            simd,
            players,
            columns: [seat; MAX_PLAYERS],
            middle: Middle {
                discards: empty,
                top: Card {
                    face: zero,
                    colour: zero,
                },
                colour: zero,
                attacks: zero,
            },
            talons: Talons::new(simd),
            turns: zero,
            limit: zero,
            winner: zero,
            anchors: [None; MOST_LANES],
        }
    }

    /// Returns whether any lane has a round.
    #[inline(always)]
    pub(super) fn replace_ended(&mut self, rounds: &mut impl Rounds) -> bool {
        let mut held = Heap::empty(self.simd);
        for seat in &self.columns[..self.players] {
            held.add(seat.hand.once);
            held.add(seat.hand.twice);
        }
        let mut free = 0;
        for lane in self.turns.simd_eq(self.limit).list() {
            if let Some(anchor) = self.anchors[lane].take() {
                rounds.end(lane, self.exit(lane, anchor.into(), &held));
            }
            match rounds.next(lane) {
                Some(entry) => self.enter(lane, &entry),
                None => free += 1,
            }
        }
        free < Each::<S>::LEN
    }

    #[inline(always)]
    fn enter(&mut self, lane: usize, entry: &Entry<'_>) {
        let &Entry {
            state,
            layout,
            strategies,
            dice,
            anchor,
        } = entry;
        // The seats that come before the one to move sit out a turn, which is not counted.
        let players = self.players;
        let wait = wrap(state.seat + players - anchor, players);
        debug_assert!(wait == 0 || !state.top.is_attack(), "they would serve it");
        for (index, column) in self.columns.iter_mut().enumerate().take(players) {
            let seat = wrap(anchor + index, players);
            column.hand.put(lane, layout.hands[seat]);
            column.pauses[lane] =
                layout.pauses[seat].min(LONGEST_ROUND) as u16 + u16::from(index < wait);
            column.strategy[lane] = strategies[seat] as u16;
            if let Some((streams, rotation)) = dice {
                column.dice.0[lane] = streams.strategy(rotation, seat).key();
            }
        }
        self.middle.discards.put(lane, layout.discards);
        self.middle.top.put(lane, state.top.card());
        self.middle.colour[lane] = state.top.colour() as u16;
        self.middle.attacks[lane] = (state.pending_draw() / 2 + state.pending_pause()) as u16;
        self.talons.put(lane, &layout.talon);
        self.turns[lane] = (wait as u16).wrapping_neg();
        self.limit[lane] = (state.max_turns - state.turns).min(LONGEST_ROUND) as u16;
        (self.winner[lane], self.anchors[lane]) = (NOBODY, Some(anchor as u8));
    }

    #[inline(always)]
    fn exit(&self, lane: usize, anchor: usize, held: &Heap<S>) -> Exit {
        let column = Some(self.winner[lane]).filter(|&column| column != NOBODY);
        Exit {
            winner: column.map(|column| wrap(anchor + usize::from(column), self.players)),
            turns: self.turns[lane].into(),
            held: held.get(lane),
        }
    }
}

/// `seat` modulo `players`, for a seat that has gone round the table once at most.
#[inline(always)]
fn wrap(seat: usize, players: usize) -> usize {
    seat.min(seat.wrapping_sub(players))
}
