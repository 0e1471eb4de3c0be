//! The public facts that change with every turn.

use super::Top;
use crate::duo::cards::Mask;

#[derive(Clone, Copy)]
pub(crate) struct State {
    /// Whose turn it is.
    pub(crate) seat: usize,
    /// How many turns have been completed.
    pub(crate) turns: u32,
    pub(crate) max_turns: u32,
    pub(crate) top: Top,
    /// How many doubles or blocks were added to the one that began the pending penalty.
    pub(crate) answers: u32,
}

impl State {
    #[inline(always)]
    pub(crate) fn opening(top: Top, dealer: usize, max_turns: u32) -> Self {
        Self {
            seat: dealer,
            turns: 0,
            max_turns,
            top,
            answers: 0,
        }
    }

    #[inline(always)]
    pub(crate) fn pending_draw(self) -> u32 {
        2 * self.pending(Mask::DOUBLES)
    }

    #[inline(always)]
    pub(crate) fn pending_pause(self) -> u32 {
        self.pending(Mask::BLOCKS)
    }

    #[inline(always)]
    fn pending(self, kind: Mask) -> u32 {
        u32::from(self.top.fits() == kind) * (1 + self.answers)
    }
}
