//! The seats when one linked strategy meets built-in ones, nobody watches and a fault ends the run.
//!
//! That is how an author tunes a strategy, so the round is compiled for its type: no call is dynamic,
//! and if it does not listen, no event is built.

use super::player::{Agent, Inlined, Marker, Place, Player, guarded};
use super::seats::Play;
use super::{BuiltinSeats, Entry};
use crate::duo::MAX_PLAYERS;
use crate::duo::cards::Cards;
use crate::duo::engine::{
    Dice, Event, Fault, Layout, Move, Offence, Outcome, PerSeat, Players, View,
};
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

/// Makes a linked strategy afresh for each round.
pub(super) struct Factory<F>(pub(super) F);

impl<S: Strategy + 'static, F: Fn() -> S + Send + Sync> Agent for Factory<F> {
    fn player(&self, _: &Place<'_>) -> Box<dyn Player> {
        Box::new(Linked(self.0()))
    }

    fn play_inlined(&self, round: Inlined<'_>) -> Option<Result<Outcome, Fault>> {
        Some(play(round, &self.0))
    }
}

struct Linked<S>(S);

impl<S: Strategy> Player for Linked<S> {
    fn choose(
        &mut self,
        news: &[Event],
        view: &View<'_>,
        dice: &mut Dice,
        marker: Marker<'_>,
    ) -> Result<Move, Box<Offence>> {
        self.observe(news, marker);
        marker.enter(Entry::Choose);
        Ok(self.0.choose(view, dice))
    }

    #[inline]
    fn observe(&mut self, news: &[Event], marker: Marker<'_>) {
        marker.enter(Entry::Observe);
        news.iter().for_each(|event| self.0.observe(event));
    }
}

/// Plays a round, with a strategy from `make` in each seat that has no built-in one.
fn play<S: Strategy>(round: Inlined<'_>, make: impl Fn() -> S) -> Result<Outcome, Fault> {
    let own = (0..MAX_PLAYERS).filter(|&seat| round.is_own[seat]);
    let mut seats = LinkedSeats {
        builtins: round.builtins,
        linked: PerSeat(std::array::from_fn(|_| None)),
        first: own.clone().next().unwrap_or(0),
        marker: Marker {
            tracker: round.tracker,
            seat: 0,
        },
    };
    let mut outcome = seats.guard(|seats| {
        for seat in own.clone() {
            seats.marker.enter_seat(seat, Entry::Factory);
            seats.linked[seat] = Some(make());
        }
        cpu::dispatch(Play(&round.opening, seats))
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
    use crate::duo::{Builtin, Deal, Entrant, Setup};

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
