//! Cards, and sets of them as bits.

mod card;
mod mask;
mod set;

pub use card::{Card, Colour, Face};
pub use set::Cards;

pub(super) use mask::Mask;
