//! Connects the engine to the strategies in the seats.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Entrant, Entry, Kind, Tracker, Turn};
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

/// A strategy that was made for this round.
struct Boxed<'a> {
    strategy: Box<dyn Strategy>,
    tracker: Option<&'a Tracker>,
}

/// The seats in general: any strategies, and perhaps a transcript.
pub(crate) struct AnySeats<'a> {
    stateless: StatelessSeats,
    /// Where there is one, it plays in place of the seat's stateless strategy.
    boxed: PerSeat<Option<Boxed<'a>>>,
    transcribe: Option<&'a mut dyn FnMut(Turn)>,
}

impl<'a> AnySeats<'a> {
    pub(crate) fn new(
        stateless: StatelessSeats,
        transcribe: Option<&'a mut dyn FnMut(Turn)>,
    ) -> Self {
        Self {
            stateless,
            boxed: PerSeat::default(),
            transcribe,
        }
    }

    /// Makes the strategies that have a factory. Call `dismiss` afterwards, even if this fails.
    pub(crate) fn fill(
        &mut self,
        entrants: &[&Entrant],
        tracker: Option<&'a Tracker>,
    ) -> Result<(), Fault> {
        for (seat, entrant) in entrants.iter().enumerate() {
            if let Kind::Factory(make) = &entrant.kind {
                let tracker = tracker.filter(|_| entrant.is_own());
                let strategy = guarded(seat, Entry::Factory, tracker, &**make)?;
                self.boxed[seat] = Some(Boxed { strategy, tracker });
            }
        }
        Ok(())
    }

    /// Drops every strategy, which runs its code too, and returns the first fault.
    pub(crate) fn dismiss(&mut self) -> Result<(), Fault> {
        let mut dismissed = Ok(());
        for (seat, boxed) in self.boxed.0.iter_mut().enumerate() {
            if let Some(Boxed { strategy, tracker }) = boxed.take() {
                dismissed = dismissed.and(guarded(seat, Entry::Drop, tracker, || drop(strategy)));
            }
        }
        dismissed
    }
}

impl Players for AnySeats<'_> {
    #[inline(always)]
    fn choose(&mut self, view: View<'_>, bits: impl Bits) -> Result<Move, Fault> {
        let seat = view.seat();
        match &mut self.boxed[seat] {
            Some(Boxed { strategy, tracker }) => guarded(seat, Entry::Choose, *tracker, || {
                strategy.choose(&view, &mut self.stateless.dice[seat])
            }),
            None => self.stateless.choose(view, bits),
        }
    }

    #[inline(always)]
    fn observe(&mut self, event: Event, drawn: Cards, after: &Layout) -> Result<(), Fault> {
        if let Some(transcribe) = &mut self.transcribe {
            transcribe(Turn::new(event, drawn, after));
        }
        for seat in 0..after.players {
            if let Some(Boxed { strategy, tracker }) = &mut self.boxed[seat] {
                guarded(seat, Entry::Observe, *tracker, || strategy.observe(&event))?;
            }
        }
        Ok(())
    }
}

/// Calls a strategy's code in sight of the tracker, and blames a panic on its seat.
#[inline(always)]
fn guarded<T>(
    seat: usize,
    entry: Entry,
    tracker: Option<&Tracker>,
    call: impl FnOnce() -> T,
) -> Result<T, Fault> {
    let mark = || tracker.inspect(|tracker| tracker.mark(seat, entry));
    mark();
    // A fault ends the round, so a strategy that was left half-updated is never asked again.
    let returned = catch_unwind(AssertUnwindSafe(call));
    mark();
    returned.map_err(|payload| {
        let message = (payload.downcast_ref::<&str>().copied())
            .or_else(|| payload.downcast_ref::<String>().map(String::as_str))
            .unwrap_or("no message");
        Fault {
            seat,
            offence: Offence::Panicked(message.to_owned()),
        }
    })
}
