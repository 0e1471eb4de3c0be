//! Cards, and sets of them as bits.

mod card;
mod mask;
mod parse;
mod set;

pub use card::{Card, Colour, Face};
pub use parse::ParseError;
pub use set::{Cards, CardsIter};

pub(super) use mask::Mask;
pub(super) use parse::words;
