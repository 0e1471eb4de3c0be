//! `croupier ship`.

use super::args::{Format, SeedArg, count, duration};
use super::output::is_closed_pipe;
use super::registry::{self, Registry};
use super::status::{Status, is_lost_terminal, usage};
use crate::record::bench::Role;
use crate::report::units::counted;
use crate::ship::table::{self, PlayerOptions, Render, Settings, TableError};
use crate::ship::{Accounts, Event, PLAYERS};
use crate::sys::affinity;
use crate::trial::real_time;
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::time::Duration;

/// Play My Ship Sails, one thread to a player
///
/// SIGUSR1 or SIGRTMIN seats a player, and SIGINT, SIGTERM or SIGHUP stops the table.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  croupier ship 4 --auto --games 2 --seed 7")]
pub(super) struct Args {
    /// Seats at the table, from 4 to 7
    #[arg(value_parser = count(PLAYERS), allow_negative_numbers = true)]
    players: usize,
    #[arg(help = format!("One of {}", registry::choices()))]
    #[arg(long, value_name = "NAME", default_value = "adaptive")]
    backend: String,
    /// Exit after this many games [default: play until stopped]
    #[arg(long, value_name = "K", value_parser = count(1..=u64::MAX))]
    games: Option<u64>,
    /// Seat players without waiting for signals
    #[arg(long)]
    auto: bool,
    /// Rest this long between rounds
    #[arg(long, value_name = "DURATION", default_value = "0s", value_parser = duration(Duration::ZERO..=Duration::from_hours(24)))]
    pace: Duration,
    /// Show every pass
    #[arg(long)]
    trace: bool,
    /// How events are printed
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
    #[command(flatten)]
    seed: SeedArg,
}

pub(super) fn run(args: &Args, registry: &Registry) -> anyhow::Result<Status> {
    let entry = registry.find(&args.backend)?;
    if entry.contender.role == Role::Floor {
        let cpus = affinity::main_thread_cpus()?.len();
        real_time::admit_spinning(entry.name(), args.players, cpus).map_err(usage)?;
    }
    let settings = Settings {
        players: args.players,
        backend: entry.name().to_owned(),
        seater: entry.seater,
        seed: args.seed.or_drawn(),
        games: args.games,
        auto: args.auto,
        options: PlayerOptions {
            pace: args.pace,
            trace: args.trace,
        },
    };
    let auto = args.auto;
    let render: Render = match args.format {
        Format::Text => Box::new(move |event| text(event, auto) + "\n"),
        Format::Jsonl => Box::new(|event| serde_json::to_string(event).expect("plain data") + "\n"),
    };
    // A descriptor of its own, so that an abandoned writer does not hold the lock of `io::stdout`.
    let out = io::stdout().as_fd().try_clone_to_owned()?;
    let on_terminal = out.is_terminal();
    match table::run(&settings, out.into(), render) {
        Err(TableError::Output(error)) if is_closed_pipe(&error) => {}
        Err(TableError::Output(error)) if on_terminal && is_lost_terminal(&error) => {}
        outcome => outcome?,
    }
    Ok(Status::Done)
}

fn text(event: &Event, auto: bool) -> String {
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
            format!(
                "Game {game} won by {} after {}.",
                seats.join(" and "),
                counted(*rounds, "round")
            )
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
