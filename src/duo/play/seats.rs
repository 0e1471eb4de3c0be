//! The seats when every strategy is a [`Builtin`] and nobody watches: the fast case.

use super::Entrant;
use crate::duo::engine::{Dice, Fault, Move, PerSeat, Players, Streams, View};
use crate::duo::strategy::Builtin;
use crate::sys::cpu::Bits;

pub(crate) struct BuiltinSeats {
    pub(in crate::duo) builtins: PerSeat<Builtin>,
    pub(in crate::duo) dice: PerSeat<Dice>,
}

impl BuiltinSeats {
    /// With dice that are fit only for a strategy that rolls none.
    #[inline(always)]
    pub(crate) fn all(builtin: Builtin) -> Self {
        Self {
            builtins: PerSeat([builtin; _]),
            dice: PerSeat(std::array::from_fn(|_| Dice::new(0))),
        }
    }

    #[inline(always)]
    pub(crate) fn new(entrants: &[&Entrant], streams: Streams, rotation: usize) -> Self {
        let mut seats = Self::all(Builtin::Sleepy);
        for (seat, entrant) in entrants.iter().enumerate() {
            seats.dice[seat] = streams.strategy(rotation, seat);
            if let Some(builtin) = entrant.as_builtin() {
                seats.builtins[seat] = builtin;
            }
        }
        seats
    }
}

impl Players for BuiltinSeats {
    #[inline(always)]
    fn choose(&mut self, view: View<'_>, bits: impl Bits) -> Result<Move, Fault> {
        let seat = view.seat();
        Ok(self.builtins[seat].decide(&view, &mut self.dice[seat], bits))
    }
}
