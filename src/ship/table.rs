//! The live table: the dealer's thread, between the signal thread and the players.

use super::arrivals::Arrivals;
use super::dealer::{Dealer, Step};
use super::hangup::HangupWatch;
use super::replay::{self, Mismatch};
use super::seated::{Departure, Seated};
use super::sink::{self, Sink};
use super::{Event, Game, Seater};
use crate::signals::Latch;
use crate::sys::limits::CannotStartThread;
use crossbeam::channel::{self, select_biased};
use std::fs::File;
use std::time::Duration;
use std::{io, process};

pub(crate) use super::seated::PlayerOptions;
pub(crate) use super::sink::Render;

/// How long after a stop the output may take.
const LAST_OUTPUT: Duration = Duration::from_secs(1);

/// Players that have not left after this many ticks are stuck in a faulty backend. Counted in ticks,
/// so that time spent under SIGSTOP is not held against them.
const PATIENCE: (u32, Duration) = (50, Duration::from_millis(100));

pub(crate) struct Settings {
    pub(crate) players: usize,
    pub(crate) backend: String,
    pub(crate) seater: Seater,
    pub(crate) seed: u64,
    pub(crate) games: Option<u64>,
    pub(crate) auto: bool,
    pub(crate) options: PlayerOptions,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum TableError {
    #[error("{0}")]
    Spawn(io::Error),
    #[error("cannot write the table's output: {0}")]
    Output(io::Error),
    #[error("a player panicked")]
    Panicked,
    #[error("the players did not stop: the backend hangs")]
    Hung,
    #[error("the backend is faulty: {0}")]
    Wrong(#[from] Mismatch),
}

/// Runs the table until its games are played or it is stopped. Call it before starting any thread.
pub(crate) fn run(settings: &Settings, out: File, render: Render) -> Result<(), TableError> {
    let stop = Latch::new();
    let (arrivals, listener) = Arrivals::listen(&stop).map_err(TableError::Spawn)?;
    let raise = stop.clone();
    let _watch = HangupWatch::start(&out, move || raise.raise())
        .map_err(|error| TableError::Spawn(CannotStartThread(error).into()))?;
    let (sink, writer) = sink::open(out, render, &stop).map_err(TableError::Spawn)?;

    sink.emit(Event::Ready {
        pid: process::id(),
        players: settings.players,
        backend: settings.backend.clone(),
        seed: settings.seed,
    });
    let mut table = Table {
        settings,
        dealer: Dealer::new(settings.players, settings.auto, settings.games),
        seated: None,
        arrivals,
        sink,
        stop: stop.clone(),
    };
    let dealt = table.deal().inspect_err(|_| stop.raise());
    let cleared = table.clear();

    // Only once the listener has ended is the count of arrivals final.
    drop(listener);
    table.dealer.arrive(table.arrivals.take());
    // A normal end waits for a slow reader, and a stop must be heard during that wait too.
    let _listener =
        (!stop.is_raised()).then(|| Arrivals::listen(&stop).inspect_err(|_| stop.raise()));
    table.sink.emit(Event::Stopped(table.dealer.close()));
    drop(table.sink);
    writer.wait(&stop);
    let written = writer.finish(LAST_OUTPUT);
    dealt.and(cleared).and(written.map_err(TableError::Output))
}

struct Table<'a> {
    settings: &'a Settings,
    dealer: Dealer,
    /// None until the game's first player arrives.
    seated: Option<Seated>,
    arrivals: Arrivals,
    sink: Sink,
    stop: Latch,
}

impl Table<'_> {
    fn deal(&mut self) -> Result<(), TableError> {
        while !self.stop.is_raised() {
            self.dealer.arrive(self.arrivals.take());
            let seated = self.seated.as_ref();
            let departures = seated.map_or_else(channel::never, |it| it.departures.clone());
            // Departures first, or a flood of arrivals would keep a finished game from ending.
            if let Ok(departure) = departures.try_recv() {
                self.see_off(&departure)?;
                continue;
            }
            match self.dealer.next_step() {
                Step::Seat { game, seat } => self.seat(game, seat)?,
                Step::TurnAway(count) => self.sink.repeat(Event::TableFull, count),
                Step::Close => break,
                Step::Wait => select_biased! {
                    recv(self.stop.raised()) -> _ => {}
                    recv(departures) -> departure => {
                        self.see_off(&departure.expect("`Seated` keeps a sender"))?;
                    }
                    recv(self.arrivals.wakes) -> _ => {}
                },
            }
        }
        Ok(())
    }

    fn seat(&mut self, number: u64, seat: usize) -> Result<(), TableError> {
        let (settings, seed) = (self.settings, self.settings.seed);
        let nobody = || Seated::nobody(settings.seater, settings.players, Game { seed, number });
        let seated = self.seated.get_or_insert_with(nobody);
        let started = seated.seat(seat, settings.options, &self.sink);
        started.map_err(TableError::Spawn)?;
        if self.dealer.seat_taken() {
            seated.lobby.start();
        }
        Ok(())
    }

    /// After the last departure, joins the players and announces the game if it was won.
    fn see_off(&mut self, departure: &Departure) -> Result<(), TableError> {
        let last = self.seated.take_if(|seated| {
            seated.note(departure);
            seated.all_departed()
        });
        let played = last.and_then(|seated| Some((seated.game, seated.join()?)));
        if matches!(departure, Departure::Panicked) {
            return Err(TableError::Panicked);
        }
        let Some((game, finishes)) = played else {
            return Ok(());
        };
        replay::check(game, &finishes)?;
        let winners = Vec::from_iter((0..finishes.len()).filter(|&seat| finishes[seat].sails()));
        if !winners.is_empty() {
            self.sink.emit(Event::Finished {
                game: game.number,
                rounds: finishes[0].end.wait,
                winners,
            });
            self.dealer.game_won();
        }
        Ok(())
    }

    /// Stops whoever is seated, and joins them.
    fn clear(&mut self) -> Result<(), TableError> {
        let (mut ticks, tick) = PATIENCE;
        let mut cleared = Ok(());
        while let Some(seated) = self.seated.as_ref().filter(|seated| !seated.all_departed()) {
            seated.lobby.stop();
            match seated.departures.recv_timeout(tick) {
                Ok(departure) => cleared = cleared.and(self.see_off(&departure)),
                Err(_) if ticks == 0 => return cleared.and(Err(TableError::Hung)),
                Err(_) => ticks -= 1,
            }
        }
        cleared
    }
}
