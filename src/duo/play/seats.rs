//! A round as a job, and its seats when every strategy is a [`Builtin`] and nobody watches.

use crate::duo::engine::{
    Deal, Dice, Fault, Move, Outcome, PerSeat, Players, Round, State, Streams, View,
};
use crate::duo::strategy::Builtin;
use crate::sys::cpu::{Bits, Job};

pub(crate) struct BuiltinSeats {
    builtins: PerSeat<Builtin>,
    pub(super) dice: PerSeat<Dice>,
}

impl BuiltinSeats {
    #[inline(always)]
    pub(crate) fn new(
        builtins: impl Iterator<Item = Option<Builtin>>,
        streams: Streams,
        rotation: usize,
    ) -> Self {
        let mut seats = Self {
            builtins: PerSeat([Builtin::Sleepy; _]),
            dice: PerSeat(std::array::from_fn(|_| Dice::new(0))),
        };
        for (seat, builtin) in builtins.enumerate() {
            seats.dice[seat] = streams.strategy(rotation, seat);
            if let Some(builtin) = builtin {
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

/// How a round begins.
pub(crate) struct Opening<'a> {
    pub(super) deal: &'a Deal,
    pub(super) dealer: usize,
    pub(super) max_turns: u32,
    pub(super) scores: &'a PerSeat<u32>,
}

/// A whole round, as a job for the processor's best instructions.
pub(crate) struct Play<'a, P>(pub(crate) &'a Opening<'a>, pub(crate) &'a mut P);

impl<P: Players> Job for Play<'_, P> {
    type Output = Result<Outcome, Fault>;

    #[inline(always)]
    fn run(self, bits: impl Bits) -> Self::Output {
        let Self(opening, players) = self;
        let state = State::opening(opening.deal.top, opening.dealer, opening.max_turns);
        let layout = &mut opening.deal.layout.clone();
        layout.scores = *opening.scores;
        Round { state, layout }.play_out(players, bits)
    }
}
