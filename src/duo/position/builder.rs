//! Describing a position, and refusing one that no round could reach.

use super::Position;
use crate::duo::MAX_TURNS;
use crate::duo::cards::{Card, Cards, Colour, Face, Mask};
use crate::duo::engine::{Dice, Layout, PerSeat, State, Talon, Top};
use crate::duo::play::check_players;

/// The error of describing a position that breaks the rules.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("impossible position: {0}")]
pub struct Impossible(String);

/// Describes a [`Position`]. [`Position::builder`] makes one.
#[derive(Clone, Debug)]
#[must_use]
pub struct PositionBuilder {
    top: Card,
    hands: Vec<Cards>,
    buried: Cards,
    colour: Colour,
    seat: usize,
    pending_draw: u32,
    pending_pause: u32,
    pauses: Vec<u32>,
    scores: Vec<u32>,
    turn: u32,
    max_turns: u32,
    seed: u64,
}

macro_rules! setters {
    ($($(#[$doc:meta])* $field:ident: $type:ty,)*) => {$(
        $(#[$doc])*
        pub fn $field(self, $field: $type) -> Self {
            Self { $field, ..self }
        }
    )*};
}

impl PositionBuilder {
    pub(super) fn new(top: Card, hands: Vec<Cards>) -> Self {
        Self {
            top,
            buried: Cards::default(),
            colour: top.colour(),
            seat: 0,
            pending_draw: 0,
            pending_pause: 0,
            pauses: vec![0; hands.len()],
            scores: vec![0; hands.len()],
            turn: 1,
            max_turns: 1000,
            seed: 0,
            hands,
        }
    }

    setters! {
        /// The discard pile below its top card.
        buried: Cards,
        /// The colour that was named, if the top card is a change.
        colour: Colour,
        /// The seat to move.
        seat: usize,
        /// 2 for each double that is pending. The top card is one, and the rest are buried.
        pending_draw: u32,
        /// 1 for each block that is pending. The top card is one, and the rest are buried.
        pending_pause: u32,
        /// This turn's number, from 1.
        turn: u32,
        /// The turn limit, which is otherwise 1,000.
        max_turns: u32,
        /// Decides the order of the talon.
        seed: u64,
    }

    /// The turns that each seat has yet to sit out.
    pub fn pauses(self, pauses: impl IntoIterator<Item = u32>) -> Self {
        let pauses = pauses.into_iter().collect();
        Self { pauses, ..self }
    }

    /// Each seat's score in the game.
    pub fn scores(self, scores: impl IntoIterator<Item = u32>) -> Self {
        let scores = scores.into_iter().collect();
        Self { scores, ..self }
    }

    /// The position.
    ///
    /// # Errors
    ///
    /// If it needs a third copy of a card, a hand is empty, the seat to move is pausing, a penalty has
    /// no cards behind it, or a number is out of range.
    pub fn build(self) -> Result<Position, Impossible> {
        let discards = self.buried.with([self.top].into_iter().collect());
        self.check_seats().map_err(Impossible)?;
        self.check_cards(discards).map_err(Impossible)?;

        let held = self.hands.iter().copied();
        let talon = held.fold(Cards::DECK.without(discards), Cards::without);
        let pending = self.pending_draw / 2 + self.pending_pause;
        let top = Top::played(Mask::card(self.top), self.colour);
        Ok(Position {
            state: State {
                seat: self.seat,
                turns: self.turn - 1,
                max_turns: self.max_turns,
                top: if pending > 0 { top } else { top.served() },
                answers: pending.saturating_sub(1),
            },
            layout: Layout {
                players: self.hands.len(),
                hands: per_seat(&self.hands),
                pauses: per_seat(&self.pauses),
                scores: per_seat(&self.scores),
                talon: Talon::of(talon, Dice::seeded(self.seed)),
                discards,
            },
        })
    }

    fn check_seats(&self) -> Result<(), String> {
        let (seat, turn, max_turns) = (self.seat, self.turn, self.max_turns);
        let players = self.hands.len();
        check_players(players).map_err(|error| error.to_string())?;
        Err(if seat >= players {
            format!("there is no seat {seat} among {players}")
        } else if [self.pauses.len(), self.scores.len()] != [players; 2] {
            format!("it takes a pause and a score for each of the {players} seats")
        } else if self.pauses[seat] > 0 {
            format!("seat {seat} is pausing, and so has nothing to decide")
        } else if self.pauses.iter().any(|&pause| pause > MAX_TURNS) || max_turns > MAX_TURNS {
            format!("neither a round nor a pause lasts over {MAX_TURNS} turns")
        } else if !(1..=max_turns).contains(&turn) {
            format!("the turn must be 1 to {max_turns}, not {turn}")
        } else if let Some(seat) = self.hands.iter().position(|hand| hand.is_empty()) {
            format!("seat {seat} has no cards, so the round is over")
        } else {
            return Ok(());
        })
    }

    fn check_cards(&self, discards: Cards) -> Result<(), String> {
        let (top, colour) = (self.top, self.colour);
        let (draw, pause) = (self.pending_draw, self.pending_pause);
        let copies = |card: Card| {
            let heaps = self.hands.iter().chain([&self.buried]);
            heaps.map(|heap| heap.count(card)).sum::<usize>() + usize::from(card == top)
        };
        let lacks = |face: Face, needed: u32| {
            let played = discards.within(Mask::face(face)).len() as u32;
            needed > 0 && (top.face() != face || played < needed)
        };
        let third_copy = Mask::ALL.cards().find(|&card| copies(card) > 2);
        Err(if let Some(card) = third_copy {
            let copies = copies(card);
            format!("{card} is there {copies} times, and the deck has two")
        } else if colour != top.colour() && top.face() != Face::Change {
            format!("{colour} cannot be in force on {top}, which is no change")
        } else if draw % 2 == 1 || lacks(Face::Double, draw / 2) {
            format!("a draw of {draw} takes a double for every 2, one on top and the rest buried")
        } else if lacks(Face::Block, pause) {
            format!("a pause of {pause} takes as many blocks, one on top and the rest buried")
        } else {
            return Ok(());
        })
    }
}

fn per_seat<T: Copy + Default>(values: &[T]) -> PerSeat<T> {
    let mut seats = PerSeat::default();
    seats.0[..values.len()].copy_from_slice(values);
    seats
}
