//! The command line, one file to a command.

mod args;
mod bench;
mod compare;
mod completions;
mod destination;
mod duo;
mod exec;
mod export;
mod input;
mod invocation;
mod output;
mod publish;
mod registry;
mod report;
mod rescue;
mod ship;
mod status;
mod storm;
mod stress;
mod timing;

use crate::backend::{Backend, ChannelBackend, ForkJoinBackend, LockBackend, Visitor};
use clap::Parser;
use registry::Registry;
use status::Status;
use std::process::ExitCode;

/// Races barriers, channels, thread pools and locks, and plays card games whose results can be checked.
#[derive(Parser)]
#[command(
    name = "croupier",
    version,
    after_help = "Example:\n  croupier stress --time 100ms"
)]
enum Command {
    Bench(bench::Args),
    Exec(exec::Args),
    Ship(ship::Args),
    Storm(storm::Args),
    Stress(stress::Args),
    #[command(flatten)]
    Duo(duo::Command),
    Report(report::Args),
    Compare(compare::Args),
    Completions(completions::Args),
}

/// The whole `croupier` command line, to which a program can add its own backends and strategies.
#[derive(Default)]
#[must_use]
pub struct Harness {
    registry: Registry,
    roster: crate::duo::Roster,
}

impl Harness {
    /// A harness with the built-in backends and strategies.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a barrier to those that `bench`, `stress`, `ship` and `storm` know.
    ///
    /// # Panics
    ///
    /// If `name` is taken by another barrier, in any letter case, or could not be typed in a list of names.
    #[track_caller]
    pub fn backend<B: Backend>(mut self, name: &str) -> Self {
        self.registry.barrier::<B>(name);
        self
    }

    /// Adds a channel to those that `bench` and `stress` know.
    ///
    /// # Panics
    ///
    /// As [`backend`](Self::backend) does, if another channel has the name.
    #[track_caller]
    pub fn channel<C: ChannelBackend>(mut self, name: &str) -> Self {
        self.registry.channel::<C>(name);
        self
    }

    /// Adds a thread pool to those that `bench` and `stress` know.
    ///
    /// # Panics
    ///
    /// As [`backend`](Self::backend) does, if another thread pool has the name.
    #[track_caller]
    pub fn fork_join<F: ForkJoinBackend>(mut self, name: &str) -> Self {
        self.registry.fork_join::<F>(name);
        self
    }

    /// Adds a lock to those that `bench` and `stress` know.
    ///
    /// # Panics
    ///
    /// As [`backend`](Self::backend) does, if another lock has the name.
    #[track_caller]
    pub fn lock<L: LockBackend>(mut self, name: &str) -> Self {
        self.registry.lock::<L>(name);
        self
    }

    /// Runs the command that the process was started with, and returns its exit status.
    ///
    /// Call it from `main` before starting any thread: commands that take signals block them, and
    /// only threads that start afterwards inherit the mask.
    #[must_use]
    pub fn run(self) -> ExitCode {
        status::conclude(match Command::try_parse_from(invocation::arguments()) {
            Ok(command) => self.dispatch(command),
            Err(error) => status::of_parse_error(&error),
        })
    }

    fn dispatch(&self, command: Command) -> anyhow::Result<Status> {
        match command {
            Command::Bench(args) => bench::run(args, &self.registry),
            Command::Exec(args) => exec::run(&args),
            Command::Ship(args) => ship::run(&args, &self.registry),
            Command::Storm(args) => storm::run(&args, &self.registry),
            Command::Stress(args) => stress::run(&args, &self.registry),
            Command::Report(args) => report::run(&args),
            Command::Compare(args) => compare::run(&args),
            Command::Completions(args) => completions::run(&args),
            Command::Duo(command) => duo::run(command, &self.roster),
        }
    }
}
