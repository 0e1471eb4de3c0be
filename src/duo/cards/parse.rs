//! Cards from their names, in any letter case and with spare spaces.

use super::{Card, Cards, Colour, Face, Mask};
use std::str::FromStr;

/// The error of parsing a [`Card`], [`Cards`], a [`Colour`] or a [`Move`](crate::duo::Move).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not {expected}")]
pub struct ParseError {
    text: String,
    expected: &'static str,
}

impl ParseError {
    /// A long text is cut short, since it may be all that a faulty bot printed.
    pub(crate) fn new(text: &str, expected: &'static str) -> Self {
        let text = text.trim().chars().take(60).collect();
        Self { text, expected }
    }
}

/// The colour and the face of a card may be apart by a hyphen or by spaces.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| c.is_whitespace() || matches!(c, '-' | ',' | '\u{feff}'));
    words.filter(|word| !word.is_empty())
}

impl Colour {
    pub(crate) fn named(word: &str) -> Option<Self> {
        (Self::ALL.into_iter()).find(|colour| colour.name().eq_ignore_ascii_case(word))
    }
}

impl Card {
    pub(crate) fn named(colour: &str, face: &str) -> Option<Self> {
        let rank = (Face::NAMES.iter()).position(|name| name.eq_ignore_ascii_case(face))?;
        let colour = Colour::named(colour)?;
        Some(Self::from_index(16 * colour as u32 + rank as u32))
    }
}

/// As it prints: `red`.
impl FromStr for Colour {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::named(text.trim()).ok_or_else(|| ParseError::new(text, "blue, red, green or yellow"))
    }
}

/// As it prints: `red-5` or `blue-joker`.
impl FromStr for Card {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let card = match Vec::from_iter(words(text))[..] {
            [colour, face] => Self::named(colour, face),
            _ => None,
        };
        card.ok_or_else(|| ParseError::new(text, "a card, such as red-5 or blue-joker"))
    }
}

/// Cards apart by spaces or commas: `red-5 red-5 blue-joker`.
impl FromStr for Cards {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let mut cards = Self::default();
        for name in Vec::from_iter(words(text)).chunks(2) {
            let card: Card = name.join("-").parse()?;
            if cards.count(card) == 2 {
                return Err(ParseError::new(&name.join("-"), "in the deck three times"));
            }
            cards.add(Mask::card(card));
        }
        Ok(cards)
    }
}
