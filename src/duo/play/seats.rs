//! Connects the engine to the strategies in the seats.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Entrant, Kind, Turn};
use crate::duo::cards::Cards;
use crate::duo::engine::{
    Dice, Event, Fault, Layout, Move, Offence, PerSeat, Players, Streams, View,
};
use crate::duo::strategy::{Stateless, Strategy};
use crate::sys::cpu::Bits;

/// The seats when every strategy is [`Stateless`] and nobody watches: the fast case.
pub(crate) struct StatelessSeats {
    stateless: PerSeat<Stateless>,
    dice: PerSeat<Dice>,
}

impl StatelessSeats {
    #[inline(always)]
    pub(crate) fn new(entrants: &[&Entrant], streams: Streams, rotation: usize) -> Self {
        let mut seats = Self {
            stateless: PerSeat::default(),
            dice: PerSeat(std::array::from_fn(|_| Dice::new(0))),
        };
        for (seat, entrant) in entrants.iter().enumerate() {
            seats.dice[seat] = streams.strategy(rotation, seat);
            if let Kind::Stateless(stateless) = entrant.kind {
                seats.stateless[seat] = stateless;
            }
        }
        seats
    }
}

impl Players for StatelessSeats {
    #[inline(always)]
    fn choose(&mut self, view: View<'_>, bits: impl Bits) -> Result<Move, Fault> {
        let seat = view.seat();
        Ok(self.stateless[seat].choose(&view, &mut self.dice[seat], bits))
    }
}

/// The seats in general: any strategies, and perhaps a transcript.
pub(crate) struct AnySeats<'a> {
    stateless: StatelessSeats,
    /// Where there is one, it plays in place of the seat's stateless strategy.
    boxed: PerSeat<Option<Box<dyn Strategy>>>,
    transcript: Option<&'a mut Vec<Turn>>,
}

impl<'a> AnySeats<'a> {
    pub(crate) fn new(
        entrants: &[&Entrant],
        stateless: StatelessSeats,
        transcript: Option<&'a mut Vec<Turn>>,
    ) -> Result<Self, Fault> {
        let mut boxed = PerSeat::default();
        for (seat, entrant) in entrants.iter().enumerate() {
            if let Kind::Factory(make) = &entrant.kind {
                boxed[seat] = Some(guarded(seat, &**make)?);
            }
        }
        Ok(Self {
            stateless,
            boxed,
            transcript,
        })
    }
}

impl Players for AnySeats<'_> {
    #[inline(always)]
    fn choose(&mut self, view: View<'_>, bits: impl Bits) -> Result<Move, Fault> {
        let seat = view.seat();
        match &mut self.boxed[seat] {
            Some(strategy) => guarded(seat, || {
                strategy.choose(&view, &mut self.stateless.dice[seat])
            }),
            None => self.stateless.choose(view, bits),
        }
    }

    #[inline(always)]
    fn observe(&mut self, event: Event, drawn: Cards, after: &Layout) -> Result<(), Fault> {
        if let Some(transcript) = &mut self.transcript {
            transcript.push(Turn::new(event, drawn, after));
        }
        for seat in 0..after.players {
            if let Some(strategy) = &mut self.boxed[seat] {
                guarded(seat, || strategy.observe(&event))?;
            }
        }
        Ok(())
    }
}

/// Calls a strategy's code, and blames a panic on its seat.
#[inline(always)]
fn guarded<T>(seat: usize, call: impl FnOnce() -> T) -> Result<T, Fault> {
    // A fault ends the round, so a strategy that was left half-updated is never asked again.
    catch_unwind(AssertUnwindSafe(call)).map_err(|payload| {
        let message = (payload.downcast_ref::<&str>().copied())
            .or_else(|| payload.downcast_ref::<String>().map(String::as_str))
            .unwrap_or("no message");
        Fault {
            seat,
            offence: Offence::Panicked(message.to_owned()),
        }
    })
}
