//! Sets of distinct cards, one bit each.

use std::hint::select_unpredictable;
use std::ops::{BitAnd, BitOr, Not};

use super::{Card, Colour, Face};

/// A set of distinct cards. Each colour has 16 bits, of which it uses 14.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Mask(pub(crate) u64);

impl Mask {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const ALL: Self = Self(0x3fff_3fff_3fff_3fff);
    const JOKERS: Self = Self::face(Face::Joker);
    pub(crate) const DOUBLES: Self = Self::face(Face::Double);
    pub(crate) const BLOCKS: Self = Self::face(Face::Block);
    pub(crate) const CHANGES: Self = Self::face(Face::Change);
    /// The cards that fit on anything.
    pub(crate) const WILD: Self = Self(Self::JOKERS.0 | Self::BLOCKS.0);
    pub(crate) const NUMBERS: Self = Self(0x03ff_03ff_03ff_03ff);

    #[inline(always)]
    pub(crate) const fn card(card: Card) -> Self {
        Self(1u64.wrapping_shl(card.index()))
    }

    #[inline(always)]
    pub(crate) const fn colour(colour: Colour) -> Self {
        Self(0x3fff << (16 * colour as u32))
    }

    #[inline(always)]
    pub(crate) const fn face(face: Face) -> Self {
        Self(0x0001_0001_0001_0001 << face.rank())
    }

    #[inline(always)]
    pub(crate) const fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub(crate) const fn len(self) -> u32 {
        self.0.count_ones()
    }

    #[inline(always)]
    pub(crate) const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The set of just the lowest card, or the empty set.
    #[inline(always)]
    pub(crate) const fn lowest(self) -> Self {
        Self(self.0 & self.0.wrapping_neg())
    }

    /// This set, or `fallback` if it is empty.
    #[inline(always)]
    pub(crate) fn or(self, fallback: Self) -> Self {
        select_unpredictable(self.is_empty(), fallback, self)
    }

    /// This set if `condition` holds, and otherwise the empty set.
    #[inline(always)]
    pub(crate) fn only_if(self, condition: bool) -> Self {
        select_unpredictable(condition, self, Self::NONE)
    }

    /// The number cards that share their number with one of these, but not its colour.
    #[inline(always)]
    pub(crate) fn numbers_in_other_colours(self) -> Self {
        let Self(bits) = self & Self::NUMBERS;
        Self(bits.rotate_left(16) | bits.rotate_left(32) | bits.rotate_left(48))
    }

    #[inline(always)]
    pub(crate) fn first(self) -> Option<Card> {
        (!self.is_empty()).then(|| Card::from_index(self.0.trailing_zeros()))
    }

    /// The cards in rising order.
    #[inline(always)]
    pub(crate) fn cards(mut self) -> impl Iterator<Item = Card> + Clone {
        std::iter::from_fn(move || {
            let card = self.first()?;
            self.0 &= self.0 - 1;
            Some(card)
        })
    }
}

impl BitAnd for Mask {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Mask {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The complement includes the unused bits, so it is only fit for intersecting.
impl Not for Mask {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}
