//! The top of the discard pile, and the rule of what fits on it.

use crate::duo::cards::{Card, Colour, Face, Mask};

/// The top card (bits 0 to 5), the colour named with it (6 and 7), and whether its penalty has been
/// served (8). That is all that decides what fits, so it serves as the index of a table.
#[derive(Clone, Copy)]
pub(crate) struct Top(u32);

const SERVED: u32 = 1 << 8;
const TOPS: usize = 1 << 9;

impl Top {
    /// The card that starts the discard pile. A special has no effect there.
    #[inline(always)]
    pub(crate) fn turned_up(card: Card) -> Self {
        Self::played(Mask::card(card), card.colour()).served()
    }

    /// The top after the only card in `card`. For the empty set it is harmless nonsense.
    #[inline(always)]
    pub(crate) fn played(card: Mask, wish: Colour) -> Self {
        Self(card.0.trailing_zeros() | (wish as u32) << 6)
    }

    #[inline(always)]
    pub(crate) fn served(self) -> Self {
        Self(self.0 | SERVED)
    }

    #[inline(always)]
    pub(crate) const fn card(self) -> Card {
        Card::from_index(self.0 % 64)
    }

    /// The colour in force.
    #[inline(always)]
    pub(crate) const fn colour(self) -> Colour {
        match self.card().face() {
            Face::Change => Colour::from_index(self.0 >> 6),
            _ => self.card().colour(),
        }
    }

    /// The cards that may be played now.
    #[inline(always)]
    pub(crate) fn fits(self) -> Mask {
        static TABLE: [Mask; TOPS] = {
            let mut table = [Mask::NONE; TOPS];
            let mut index = 0;
            while index < TOPS {
                table[index] = Top(index as u32).fits_by_the_rules();
                index += 1;
            }
            table
        };
        TABLE[self.0 as usize]
    }

    /// Whether a draw or a pause is pending: the only time that a joker does not fit.
    #[inline(always)]
    pub(crate) fn is_attack(self) -> bool {
        !self
            .fits()
            .meets(Mask::card(Card::new(Colour::Blue, Face::Joker)))
    }

    const fn fits_by_the_rules(self) -> Mask {
        let pending = self.0 & SERVED == 0;
        let ordinary = Mask::colour(self.colour()).0 | Mask::WILD.0;
        match self.card().face() {
            Face::Double if pending => Mask::DOUBLES,
            Face::Block if pending => Mask::BLOCKS,
            number @ Face::Number(_) => Mask(ordinary | Mask::face(number).0),
            _ => Mask(ordinary),
        }
    }
}
