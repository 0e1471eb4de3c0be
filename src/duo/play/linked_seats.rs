//! The seats when one linked strategy meets built-in ones, nobody watches and a fault ends the run.
//!
//! That is how an author tunes a strategy, so the round is compiled for its type: no call is dynamic,
//! and if it does not listen, no event is built.

use super::player::{Marker, guarded};
use super::setup::Play;
use super::{BuiltinSeats, Entry, Setup};
use crate::duo::cards::Cards;
use crate::duo::engine::{Deal, Event, Fault, Layout, Move, Outcome, PerSeat, Players, View};
use crate::duo::strategy::Strategy;
use crate::sys::cpu::{self, Bits};

struct LinkedSeats<'a, S> {
    builtins: BuiltinSeats,
    /// Where there is one, it plays in place of the seat's built-in strategy.
    linked: PerSeat<Option<S>>,
    /// The lowest of those seats.
    first: usize,
    /// Its seat is the one last called, which a panic is blamed on.
    marker: Marker<'a>,
}

/// Plays a round, with a strategy from `make` in each seat that has no built-in one.
pub(super) fn play<S: Strategy>(
    setup: &Setup<'_>,
    deal: &Deal,
    make: impl Fn() -> S,
) -> Result<Outcome, Fault> {
    let own = (0..setup.players.len()).filter(|&seat| setup.players[seat].is_own());
    let mut seats = LinkedSeats {
        builtins: setup.builtins(deal),
        linked: PerSeat(std::array::from_fn(|_| None)),
        first: own.clone().next().unwrap_or(0),
        marker: Marker {
            tracker: setup.tracker,
            seat: 0,
        },
    };
    let mut outcome = seats.guard(|seats| {
        for seat in own.clone() {
            seats.marker.enter_seat(seat, Entry::Factory);
            seats.linked[seat] = Some(make());
        }
        cpu::dispatch(Play(setup, deal, seats))
    });
    // One at a time, since a second panic during the first would abort.
    for seat in own {
        let dropped = seats.guard(|seats| {
            seats.marker.enter_seat(seat, Entry::Drop);
            drop(seats.linked[seat].take());
            Ok(())
        });
        outcome = outcome.and_then(|outcome| dropped.map(|()| outcome));
    }
    outcome
}

impl<S> LinkedSeats<'_, S> {
    #[inline(always)]
    fn guard<T>(&mut self, call: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Result<T, Fault> {
        guarded(self.marker, || Ok(call(self))).unwrap_or_else(|offence| {
            let (seat, offence) = (self.marker.seat, *offence);
            Err(Fault { seat, offence })
        })
    }
}

/// A call counts as under way until the next, since the engine's own steps take nanoseconds.
impl<S: Strategy> Players for LinkedSeats<'_, S> {
    #[inline(always)]
    fn choose(&mut self, view: View<'_>, bits: impl Bits) -> Result<Move, Fault> {
        let seat = view.seat();
        let Some(strategy) = &mut self.linked[seat] else {
            return self.builtins.choose(view, bits);
        };
        self.marker.enter_seat(seat, Entry::Choose);
        Ok(strategy.choose(&view, &mut self.builtins.dice[seat]))
    }

    #[inline(always)]
    fn observe(&mut self, event: Event, _: Cards, after: &Layout) -> Result<(), Fault> {
        // A strategy without state is the same in every seat, so if it fails, it fails in the first.
        // Not telling the tracker of the others lets an empty `observe` compile to nothing.
        self.marker.enter_seat(self.first, Entry::Observe);
        for seat in self.first..after.players {
            if let Some(strategy) = &mut self.linked[seat] {
                if size_of::<S>() > 0 {
                    self.marker.enter_seat(seat, Entry::Observe);
                }
                strategy.observe(&event);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::duo::{Builtin, Dice, Entrant};

    /// Its moves depend on all that it has heard, and now and then it fails, in each way there is.
    #[derive(Default)]
    struct Moody {
        heard: usize,
    }

    impl Strategy for Moody {
        fn choose(&mut self, view: &View<'_>, dice: &mut Dice) -> Move {
            self.heard += dice.below(7);
            match self.heard % 199 {
                0 => Move::play(view.top()),
                1 => panic!("in choose"),
                mood if mood % 2 == 0 => Builtin::Eager.choose(view, dice),
                _ => Builtin::Tactician.choose(view, dice),
            }
        }

        fn observe(&mut self, event: &Event) {
            self.heard += event.seat + 3 * event.drew;
            assert!(self.heard != 250, "in observe");
        }
    }

    impl Drop for Moody {
        fn drop(&mut self) {
            assert!(self.heard % 23 != 5, "in drop");
        }
    }

    #[test]
    fn a_round_ends_as_its_transcript_does_faults_included() {
        let moody = Entrant::new("moody", Moody::default);
        let eager = &Entrant::builtins()[3];
        let mut endings = Vec::new();
        for number in 0..400 {
            let players = &[eager, &moody, &moody, eager, &moody][..2 + number as usize % 4];
            let (setup, deal) = (
                Setup::new(players, 200),
                Deal::new(1, number, players.len()),
            );
            let inlined = format!("{:?}", setup.play(&deal).map(|(outcome, _)| outcome));
            assert_eq!(inlined, format!("{:?}", setup.transcribe(&deal).outcome));
            endings.push(inlined);
        }
        for kind in ["Ok(", "in choose", "in observe", "in drop"] {
            assert!(endings.iter().any(|it| it.contains(kind)), "{kind}");
        }
    }
}
