//! What a player decides on a turn, and what everybody sees happen.

use std::fmt;
use std::str::FromStr;

use crate::duo::cards::{Card, Colour, Face, Mask, ParseError, words};

/// A strategy's decision: one card, or none.
#[derive(Clone, Copy)]
pub struct Move {
    /// At most one card.
    pub(crate) card: Mask,
    pub(crate) wish: Colour,
}

impl Move {
    /// Plays nothing: draws a card, or serves the pending draw or pause. It is always legal.
    pub const PASS: Self = Self {
        card: Mask::NONE,
        wish: Colour::Blue,
    };

    /// Plays `card`. A change names its own colour, unless [`naming`](Self::naming) picks another.
    pub const fn play(card: Card) -> Self {
        Self {
            card: Mask::card(card),
            wish: card.colour(),
        }
    }

    /// Names `colour` if the card is a change, and has no effect otherwise.
    #[must_use]
    pub const fn naming(self, colour: Colour) -> Self {
        Self {
            card: self.card,
            wish: colour,
        }
    }

    /// The card played, or `None` for a pass.
    #[inline(always)]
    pub fn card(self) -> Option<Card> {
        self.card.first()
    }

    /// The colour named, if the card is a change.
    #[inline(always)]
    pub fn wish(self) -> Option<Colour> {
        (self.card()?.face() == Face::Change).then_some(self.wish)
    }
}

/// As a bot answers: `pass`, `red-5`, or `green-change red`.
impl FromStr for Move {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let (mut words, play) = (words(text), |colour, face| {
            Card::named(colour, face).map(Self::play)
        });
        let choice = match [(); 4].map(|()| words.next()) {
            [Some(word), None, ..] => word.eq_ignore_ascii_case("pass").then_some(Self::PASS),
            [Some(colour), Some(face), None, _] => play(colour, face),
            [Some(colour), Some(face), Some(wish), None] => play(colour, face)
                .zip(Colour::named(wish))
                .map(|(it, wish)| it.naming(wish)),
            _ => None,
        };
        choice
            .ok_or_else(|| ParseError::new(text, "a move, such as pass, red-5 or green-change red"))
    }
}

impl PartialEq for Move {
    fn eq(&self, other: &Self) -> bool {
        (self.card(), self.wish()) == (other.card(), other.wish())
    }
}

impl Eq for Move {}

impl fmt::Debug for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.card(), self.wish()) {
            (None, _) => write!(f, "pass"),
            (Some(card), None) => write!(f, "{card}"),
            (Some(card), Some(wish)) => write!(f, "{card} naming {wish}"),
        }
    }
}

/// The four kinds of turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// Played a card.
    Play,
    /// Played nothing, and so had to draw one card.
    Draw,
    /// Served a pending draw, perhaps while pausing.
    Penalty,
    /// Sat the turn out.
    Pause,
}

impl Action {
    pub(crate) fn name(self) -> &'static str {
        ["play", "draw", "penalty", "pause"][self as usize]
    }
}

/// What everybody at the table saw of one turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// The turn's number, from 1.
    pub turn: u32,
    /// Whose turn it was.
    pub seat: usize,
    /// What the player did.
    pub action: Action,
    /// The card played.
    pub played: Option<Card>,
    /// The colour named, if the card was a change.
    pub wish: Option<Colour>,
    /// How many cards were drawn: fewer than were due if the cards ran out.
    pub drew: usize,
    /// Whether the discard pile became a new talon.
    pub reshuffled: bool,
    /// How many more cards were due than were left to draw.
    pub(crate) forgiven: usize,
    /// What the player was allowed to play; nothing if it was pausing already.
    pub(crate) allowed: Mask,
}

impl Event {
    /// Whether the player could have played `card` on this turn, had it held one. Most players
    /// who draw have no such card.
    pub fn would_have_fitted(&self, card: Card) -> bool {
        self.allowed.meets(Mask::card(card))
    }
}
