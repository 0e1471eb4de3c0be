//! `croupier storm`.

use super::args::{SeedArg, count, duration};
use super::invocation;
use super::output;
use super::publish::JsonArg;
use super::registry::{BackendsArg, Registry};
use super::status::Status;
use crate::record::storm::Storm;
use crate::record::{Body, Record};
use crate::signals::Interrupt;
use crate::storm::{self, Plan};
use crate::sys::process::Pid;
use regex::bytes::Regex;
use std::ffi::OsString;
use std::process::Command;
use std::time::Duration;

/// Storm a table on each backend with signals, or any other program
///
/// It fails on a hang, a crash or accounts that do not balance.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  croupier storm --backends adaptive --queued\n  croupier storm --count seat -- croupier ship 4"
)]
pub(super) struct Args {
    #[command(flatten)]
    backends: BackendsArg,
    /// How many bursts to send
    #[arg(long, value_name = "N", default_value = "200", value_parser = count(0..=1_000_000_000u64))]
    bursts: u64,
    /// Signals in a burst, sent back to back
    #[arg(long, value_name = "N", default_value = "100", value_parser = count(1..=1_000_000_000u64))]
    burst_size: u64,
    /// The rest between bursts
    #[arg(long, value_name = "DURATION", default_value = "2ms", value_parser = duration(Duration::ZERO..=Duration::from_hours(1)))]
    gap: Duration,
    /// Send SIGRTMIN, which queues, in place of SIGUSR1, which merges
    #[arg(long)]
    queued: bool,
    /// Count COMMAND's lines, on standard output and error, that match
    #[arg(long, value_name = "REGEX", requires = "command", value_parser = Regex::new)]
    count: Option<Regex>,
    /// Give COMMAND this long to set itself up
    #[arg(long, value_name = "DURATION", requires = "command", default_value = "300ms", value_parser = duration(Duration::ZERO..=Duration::from_hours(1)))]
    settle: Duration,
    /// Storm this running process, and report only what was sent
    #[arg(long, conflicts_with_all = ["command", "backends", "count"], allow_negative_numbers = true, value_parser = pid)]
    pid: Option<Pid>,
    /// Send SIGINT to --pid after the storm
    #[arg(long, requires = "pid", conflicts_with_all = ["command", "backends"])]
    stop: bool,
    #[command(flatten)]
    seed: SeedArg,
    #[command(flatten)]
    json: JsonArg,
    /// A program to start, storm and then stop with SIGINT
    #[arg(last = true, conflicts_with = "backends")]
    command: Vec<OsString>,
}

fn pid(text: &str) -> Result<Pid, String> {
    text.trim()
        .parse()
        .ok()
        .and_then(Pid::new)
        .ok_or("expected one process's id, 1 or above".into())
}

pub(super) fn run(args: &Args, registry: &Registry) -> anyhow::Result<Status> {
    let entries = args.backends.select(registry)?;
    let publisher = args.json.check()?;
    let interrupt = Interrupt::listen()?;
    let &Args {
        queued,
        bursts,
        burst_size,
        gap,
        ..
    } = args;
    let plan = Plan {
        queued,
        bursts,
        burst_size,
        gap,
        interrupt: interrupt.latch().clone(),
    };
    let mut seed = None;
    let targets = if let Some(pid) = args.pid {
        vec![storm::storm_pid(pid, &plan, args.stop)]
    } else if let [program, arguments @ ..] = &args.command[..] {
        let words: Vec<_> = args
            .command
            .iter()
            .map(|word| word.to_string_lossy())
            .collect();
        let mut command = Command::new(program);
        command.args(arguments);
        let named = (invocation::quoted(&words), command);
        vec![storm::storm_program(
            named,
            &plan,
            args.settle,
            args.count.as_ref(),
        )]
    } else {
        let seed = *seed.insert(args.seed.or_drawn());
        let progress = output::progress(entries.len() as u64);
        let tables = progress
            .wrap_iter(entries.iter())
            .take_while(|_| interrupt.signal().is_none());
        tables
            .map(|entry| storm::storm_table(entry.name(), seed, &plan))
            .collect()
    };
    let status = match interrupt.signal() {
        None if targets.iter().any(|target| target.failure.is_some()) => Status::Failed,
        signal => signal.into(),
    };
    let complete = !matches!(status, Status::Interrupted(_));
    let storm = Storm {
        queued,
        bursts,
        burst_size,
        gap_ns: gap.as_nanos() as u64,
        seed,
        targets,
    };
    publisher.publish(&Record::new(
        Body::Storm(storm),
        complete,
        invocation::command_line(),
    ))?;
    Ok(status)
}
