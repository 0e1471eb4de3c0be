//! The command line, one file to a command.

mod args;
mod backends;
mod bench;
mod compare;
mod completions;
mod cpu_list;
mod destination;
mod duo;
mod exec;
mod freeze;
mod help;
mod in_tests;
mod input;
mod invocation;
mod machine;
mod output;
mod overwrite;
mod parameters;
mod progress;
mod publish;
mod report;
mod rescue;
mod ship;
mod status;
mod storm;
mod stress;
mod targets;
mod timing;

pub use in_tests::CheckFailed;

use crate::kinds::Harness;
use clap::{CommandFactory, FromArgMatches, Parser};
use status::Status;
use std::process::ExitCode;

/// Says what is right and what is fastest in threaded code, also when cores are short or busy
#[derive(Parser)]
#[command(
    name = "croupier",
    version,
    after_help = "Examples:\n  croupier bench -- python3 solve.py\n  croupier bench rwlock\n  croupier duo-tournament"
)]
enum Command {
    Bench(bench::Args),
    Exec(exec::Args),
    Machine(machine::Args),
    Ship(ship::Args),
    Storm(storm::Args),
    Stress(stress::Args),
    Freeze(freeze::Args),
    #[command(flatten)]
    Duo(duo::Command),
    Report(report::Args),
    Compare(compare::Args),
    Completions(completions::Args),
}

impl Harness {
    /// Runs the command that the process was started with, and returns its exit status.
    ///
    /// Call it from `main` before starting any thread: commands that take signals block them, and
    /// only threads that start afterwards inherit the mask.
    #[must_use]
    pub fn run(self) -> ExitCode {
        let words = invocation::arguments();
        // Laying out the help would slow the start of every program under `exec`, so only a failed parse does it.
        let command = Command::try_parse_from(&words).or_else(|_| {
            let matches = help::grouped(Command::command()).try_get_matches_from(&words)?;
            Command::from_arg_matches(&matches)
        });
        status::conclude(match command {
            Ok(command) => self.dispatch(command),
            Err(error) => status::of_parse_error(&error),
        })
    }

    fn dispatch(&self, command: Command) -> anyhow::Result<Status> {
        match command {
            Command::Bench(args) => bench::run(&args, self),
            Command::Exec(args) => exec::run(&args),
            Command::Machine(args) => machine::run(&args),
            Command::Ship(args) => ship::run(&args, self),
            Command::Storm(args) => storm::run(&args, self),
            Command::Stress(args) => stress::run(&args, self),
            Command::Freeze(args) => freeze::run(&args, self),
            Command::Report(args) => report::run(&args),
            Command::Compare(args) => compare::run(&args),
            Command::Completions(args) => completions::run(&args),
            Command::Duo(command) => duo::run(command, &self.roster),
        }
    }
}
