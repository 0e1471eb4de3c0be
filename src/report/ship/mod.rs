//! My Ship Sails, for people: a line to each event, and on a terminal the live table.

mod live;

pub(crate) use live::LiveTable;

use crate::ship::{Accounts, Event};
use crate::units::counted;

/// With `auto`, no signal seats a player.
pub(crate) fn text(event: &Event, auto: bool) -> String {
    match event {
        Event::Ready {
            pid,
            players,
            backend,
            seed,
        } => {
            let seating = if auto {
                String::new()
            } else {
                format!("`kill -USR1 {pid}` seats a player, ")
            };
            format!(
                "Table for {players}, pid {pid}, backend {backend}, seed {seed}: {seating}`kill -INT {pid}` stops the table."
            )
        }
        Event::Seated { game, seat, hand } => format!("Game {game}, seat {seat}: {hand}"),
        Event::TableFull => "The table is full.".into(),
        Event::Passed {
            game,
            round,
            seat,
            card,
        } => {
            format!("Game {game}, round {round}, seat {seat} passes {card}")
        }
        Event::Sails { game, seat, hand } => {
            format!("Game {game}, seat {seat}: My ship sails! {hand}")
        }
        Event::Finished {
            game,
            rounds,
            winners,
        } => {
            let seats: Vec<_> = winners.iter().map(|seat| format!("seat {seat}")).collect();
            let (seats, rounds) = (seats.join(" and "), counted(*rounds, "round"));
            format!("Game {game} won by {seats} after {rounds}.")
        }
        &Event::Stopped(Accounts {
            arrivals,
            seated,
            turned_away,
            games,
        }) => format!(
            "Stopped after {}: {arrivals} arrived, {seated} seated, {turned_away} turned away.",
            counted(games, "game")
        ),
    }
}
