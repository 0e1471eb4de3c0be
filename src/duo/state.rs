//! The public facts that change with every turn.

use super::lead::Lead;
use super::mask::Mask;

#[derive(Clone, Copy)]
pub(super) struct State {
    /// Whose turn it is.
    pub(super) seat: usize,
    /// How many turns have been completed.
    pub(super) turns: u32,
    pub(super) max_turns: u32,
    pub(super) lead: Lead,
    /// How many doubles or blocks were added to the one that began the pending penalty.
    pub(super) answers: u32,
}

impl State {
    #[inline(always)]
    pub(super) fn opening(lead: Lead, dealer: usize, max_turns: u32) -> Self {
        Self {
            seat: dealer,
            turns: 0,
            max_turns,
            lead,
            answers: 0,
        }
    }

    #[inline(always)]
    pub(super) fn pending_draw(self) -> u32 {
        2 * self.pending(Mask::DOUBLES)
    }

    #[inline(always)]
    pub(super) fn pending_pause(self) -> u32 {
        self.pending(Mask::BLOCKS)
    }

    #[inline(always)]
    fn pending(self, kind: Mask) -> u32 {
        u32::from(self.lead.fits() == kind) * (1 + self.answers)
    }
}
