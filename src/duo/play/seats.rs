//! The seats when every strategy is a [`Builtin`] and nobody watches: the fast case.

use super::{Entrant, Kind};
use crate::duo::engine::{Dice, Fault, Move, PerSeat, Players, Streams, View};
use crate::duo::strategy::Builtin;
use crate::sys::cpu::Bits;

pub(crate) struct BuiltinSeats {
    builtins: PerSeat<Builtin>,
    pub(super) dice: PerSeat<Dice>,
}

impl BuiltinSeats {
    #[inline(always)]
    pub(crate) fn new(entrants: &[&Entrant], streams: Streams, rotation: usize) -> Self {
        let mut seats = Self {
            builtins: PerSeat([Builtin::Sleepy; _]),
            dice: PerSeat(std::array::from_fn(|_| Dice::new(0))),
        };
        for (seat, entrant) in entrants.iter().enumerate() {
            seats.dice[seat] = streams.strategy(rotation, seat);
            if let Kind::Builtin(builtin) = entrant.kind {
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
