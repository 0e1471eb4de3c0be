//! The command line, one file to a command.

mod args;
mod destination;
mod duo;
mod output;
mod status;

use clap::Parser;
use status::Status;
use std::process::ExitCode;

/// Races thread barriers, and plays card games whose results can be checked.
#[derive(Parser)]
#[command(name = "croupier", version)]
enum Command {
    #[command(flatten)]
    Duo(duo::Command),
}

/// The whole `croupier` command line, to which a program can add its own backends and strategies.
#[derive(Default)]
#[must_use]
pub struct Harness {
    roster: crate::duo::Roster,
}

impl Harness {
    /// A harness with the built-in backends and strategies.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs the command that the process was started with, and returns its exit status.
    ///
    /// Call it from `main` before starting any thread: commands that take signals block them, and
    /// only threads that start afterwards inherit the mask.
    #[must_use]
    pub fn run(self) -> ExitCode {
        status::conclude(match Command::try_parse_from(args::arguments()) {
            Ok(command) => self.dispatch(command),
            Err(error) => status::of_parse_error(&error),
        })
    }

    fn dispatch(&self, command: Command) -> anyhow::Result<Status> {
        match command {
            Command::Duo(command) => duo::run(command, &self.roster),
        }
    }
}
