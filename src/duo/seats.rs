//! Connects the engine to the strategies in the seats.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::cards::Cards;
use super::dice::{Dice, Streams};
use super::entrant::{Entrant, Mind};
use super::error::{Fault, Offence};
use super::layout::{Layout, PerSeat};
use super::round::Players;
use super::strategy::{Reflex, Strategy};
use super::transcript::Turn;
use super::turn::{Event, Move};
use super::view::View;
use crate::sys::cpu::Bits;

/// The seats when every strategy is a [`Reflex`] and nobody watches: the fast case.
pub(super) struct Reflexes {
    reflexes: PerSeat<Reflex>,
    dice: PerSeat<Dice>,
}

impl Reflexes {
    #[inline(always)]
    pub(super) fn new(entrants: &[&Entrant], streams: Streams, rotation: usize) -> Self {
        let mut seats = Self {
            reflexes: PerSeat::default(),
            dice: PerSeat(std::array::from_fn(|_| Dice::new(0))),
        };
        for (seat, entrant) in entrants.iter().enumerate() {
            seats.dice[seat] = streams.strategy(rotation, seat);
            if let Mind::Reflex(reflex) = entrant.mind {
                seats.reflexes[seat] = reflex;
            }
        }
        seats
    }
}

impl Players for Reflexes {
    #[inline(always)]
    fn choose(&mut self, view: View<'_>, bits: impl Bits) -> Result<Move, Fault> {
        let seat = view.seat();
        Ok(self.reflexes[seat].choose(&view, &mut self.dice[seat], bits))
    }
}

/// The seats in general: any strategies, and perhaps a transcript.
pub(super) struct Company<'a> {
    reflexes: Reflexes,
    /// Where there is one, it plays in place of the seat's reflex.
    guests: PerSeat<Option<Box<dyn Strategy>>>,
    transcript: Option<&'a mut Vec<Turn>>,
}

impl<'a> Company<'a> {
    pub(super) fn new(
        entrants: &[&Entrant],
        reflexes: Reflexes,
        transcript: Option<&'a mut Vec<Turn>>,
    ) -> Result<Self, Fault> {
        let mut guests = PerSeat::default();
        for (seat, entrant) in entrants.iter().enumerate() {
            if let Mind::Factory(make) = &entrant.mind {
                guests[seat] = Some(guarded(seat, &**make)?);
            }
        }
        Ok(Self {
            reflexes,
            guests,
            transcript,
        })
    }
}

impl Players for Company<'_> {
    #[inline(always)]
    fn choose(&mut self, view: View<'_>, bits: impl Bits) -> Result<Move, Fault> {
        let seat = view.seat();
        match &mut self.guests[seat] {
            Some(guest) => guarded(seat, || guest.choose(&view, &mut self.reflexes.dice[seat])),
            None => self.reflexes.choose(view, bits),
        }
    }

    #[inline(always)]
    fn observe(&mut self, event: Event, drawn: Cards, after: &Layout) -> Result<(), Fault> {
        if let Some(transcript) = &mut self.transcript {
            transcript.push(Turn::new(event, drawn, after));
        }
        for seat in 0..after.players {
            if let Some(guest) = &mut self.guests[seat] {
                guarded(seat, || guest.observe(&event))?;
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
