//! The player threads of one game at the live table.

use super::Exchange;
use super::sink::Sink;
use super::{Card, Event, Finish, Game, Player, Surroundings};
use crate::sys::limits::spawn_named;
use crate::trial::{Ending, Lobby};
use crossbeam::channel::{self, Receiver, Sender};
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

/// A seat at a new game, ready to be played on some thread.
type Chair = Box<dyn FnOnce(Game, &mut AtTable) -> Finish + Send>;

/// Lays out the chairs of a game. This is where a backend is picked, outside the player's loop.
#[derive(Clone, Copy)]
pub(crate) struct Seater(fn(usize) -> Vec<Chair>);

impl Seater {
    pub(crate) fn over<E: Exchange>() -> Self {
        Self(|players| {
            let ending = Arc::new(Ending::default());
            let chair = |(seat, exchange): (usize, E)| -> Chair {
                let ending = Arc::clone(&ending);
                Box::new(move |game, at| {
                    Player {
                        seat,
                        exchange,
                        ending: &ending,
                    }
                    .play(game, at)
                })
            };
            (0..).zip(E::circle(players)).map(chair).collect()
        })
    }
}

/// How players behave besides playing.
#[derive(Clone, Copy)]
pub(crate) struct PlayerOptions {
    pub(crate) pace: Duration,
    pub(crate) trace: bool,
}

/// A player's surroundings at the live table.
struct AtTable {
    game: u64,
    seat: usize,
    options: PlayerOptions,
    lobby: Arc<Lobby>,
    sink: Sink,
}

impl AtTable {
    fn attend(mut self, dealt: Game, chair: Chair) -> Departure {
        let (game, seat, hand) = (self.game, self.seat, dealt.hand(self.seat).sorted());
        self.sink.emit(Event::Seated { game, seat, hand });
        if !self.lobby.wait_for_start() {
            return Departure::Cancelled;
        }
        let finish = chair(dealt, &mut self);
        if finish.sails() {
            let hand = finish.hand.sorted();
            self.sink.emit(Event::Sails { game, seat, hand });
        }
        Departure::Played(seat, finish)
    }
}

impl Surroundings for AtTable {
    #[inline]
    fn should_stop(&self) -> bool {
        self.lobby.is_stopping()
    }

    #[inline]
    fn passed(&mut self, round: u64, card: Card) {
        if self.options.trace {
            self.sink.emit(Event::Passed {
                game: self.game,
                round,
                seat: self.seat,
                card,
            });
        }
        if !self.options.pace.is_zero() {
            self.lobby.rest(self.options.pace);
        }
    }

    #[inline]
    fn lingers(&self) -> bool {
        !self.options.pace.is_zero()
    }
}

/// A player's last word to the dealer.
pub(super) enum Departure {
    Played(usize, Finish),
    /// The table stopped before the game started.
    Cancelled,
    Panicked,
}

pub(super) struct Seated {
    pub(super) game: Game,
    pub(super) lobby: Arc<Lobby>,
    pub(super) departures: Receiver<Departure>,
    depart: Sender<Departure>,
    chairs: std::vec::IntoIter<Chair>,
    threads: Vec<JoinHandle<()>>,
    departed: usize,
    finishes: Vec<Option<Finish>>,
}

impl Seated {
    pub(super) fn nobody(seater: Seater, players: usize, game: Game) -> Self {
        let (depart, departures) = channel::unbounded();
        Self {
            game,
            lobby: Arc::default(),
            departures,
            depart,
            chairs: seater.0(players).into_iter(),
            threads: Vec::new(),
            departed: 0,
            finishes: vec![None; players],
        }
    }

    /// Starts a player's thread, which shows its hand and waits in the lobby.
    pub(super) fn seat(
        &mut self,
        seat: usize,
        options: PlayerOptions,
        sink: &Sink,
    ) -> io::Result<()> {
        let too_few = || io::Error::other("the backend made too few handles");
        let chair = self.chairs.next().ok_or_else(too_few)?;
        let (game, depart) = (self.game, self.depart.clone());
        let at = AtTable {
            game: game.number,
            seat,
            options,
            lobby: Arc::clone(&self.lobby),
            sink: sink.clone(),
        };
        let thread = spawn_named(&format!("player {seat}"), move || {
            let departure = panic::catch_unwind(AssertUnwindSafe(|| at.attend(game, chair)));
            // Nobody listens any more only if the table has given this game up.
            _ = depart.send(departure.unwrap_or(Departure::Panicked));
        })?;
        self.threads.push(thread);
        Ok(())
    }

    pub(super) fn note(&mut self, departure: &Departure) {
        self.departed += 1;
        if let &Departure::Played(seat, finish) = departure {
            self.finishes[seat] = Some(finish);
        }
    }

    pub(super) fn all_departed(&self) -> bool {
        self.departed == self.threads.len()
    }

    /// Joins the departed players, and returns how they finished if they all played.
    pub(super) fn join(self) -> Option<Vec<Finish>> {
        for thread in self.threads {
            let joined = thread.join();
            joined.expect("a player's thread catches its own panic");
        }
        self.finishes.into_iter().collect()
    }
}
