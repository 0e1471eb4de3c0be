//! `croupier ship`.

use super::args::{Format, SeedArg, count, duration};
use super::backends::Scope;
use super::output::{self, is_closed_pipe, is_lost_terminal};
use super::status::{Status, usage};
use crate::kinds::Harness;
use crate::race::Role;
use crate::report::ship::{self, LiveTable};
use crate::ship::table::{self, PlayerOptions, Render, Settings, TableError};
use crate::ship::{Event, PLAYERS};
use crate::sys::affinity;
use crate::sys::terminal::is_in_foreground;
use crate::trial::real_time;
use std::env;
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::time::Duration;

/// Play My Ship Sails, one thread to a player
///
/// SIGUSR1 or SIGRTMIN seats a player, and SIGINT, SIGTERM or SIGHUP stops the table.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  croupier ship 4 --auto --games 2 --seed 7\n  croupier ship 7 --auto --games 1 --pace 25ms"
)]
pub(super) struct Args {
    /// Seats at the table, from 4 to 7
    #[arg(value_parser = count(PLAYERS), allow_negative_numbers = true)]
    players: usize,
    #[arg(help = format!("One of {}", Scope::Ship.choices()))]
    #[arg(long, value_name = "NAME", default_value = "adaptive")]
    backend: String,
    /// Exit after this many games [default: play until stopped]
    #[arg(long, value_name = "K", value_parser = count(1..=u64::MAX))]
    games: Option<u64>,
    /// Seat players without waiting for signals
    #[arg(long)]
    auto: bool,
    /// Rest this long between rounds, and on a terminal show the hands as they change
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

pub(super) fn run(args: &Args, harness: &Harness) -> anyhow::Result<Status> {
    let entry = Scope::Ship.find(harness, &args.backend)?[0];
    if entry.identity.role == Role::Floor {
        let cpus = affinity::main_thread_cpus()?.len();
        real_time::admit_spinning(entry.name(), args.players, cpus).map_err(usage)?;
    }
    let on_terminal = io::stdout().is_terminal();
    let can_redraw = on_terminal && env::var_os("TERM").is_none_or(|name| name != "dumb");
    let is_live = can_redraw && args.format == Format::Text && !args.pace.is_zero();
    let settings = Settings {
        players: args.players,
        backend: entry.name().to_owned(),
        seater: entry.seater.expect("it was found for the ship"),
        seed: args.seed.or_drawn(),
        games: args.games,
        auto: args.auto,
        options: PlayerOptions {
            pace: args.pace,
            trace: args.trace || is_live,
        },
    };
    let render: Render = match args.format {
        Format::Text => text(args, is_live),
        Format::Jsonl => Box::new(|event| serde_json::to_string(event).expect("plain data") + "\n"),
    };
    // A descriptor of its own, so that an abandoned writer does not hold the lock of `io::stdout`.
    let out = io::stdout().as_fd().try_clone_to_owned()?;
    match table::run(&settings, out.into(), render) {
        Err(TableError::Output(error)) if is_closed_pipe(&error) => {}
        Err(TableError::Output(error)) if on_terminal && is_lost_terminal(&error) => {}
        outcome => outcome?,
    }
    Ok(Status::Done)
}

fn text(args: &Args, is_live: bool) -> Render {
    let (auto, trace) = (args.auto, args.trace);
    let mut live = is_live.then(|| LiveTable::new(args.players, args.pace));
    let mut width = output::width(io::stdout());
    Box::new(move |event| {
        let line = match event {
            Event::Passed { .. } if !trace => String::new(),
            _ => width.item(&ship::text(event, auto)) + "\n",
        };
        let Some(live) = &mut live else { return line };
        // The window may have been resized, and the job moved to the background.
        width = output::width(io::stdout());
        let screen = is_in_foreground(io::stdout()).then_some(width);
        live.show(event, &line, screen)
    })
}
