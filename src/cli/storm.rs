//! `croupier storm`.

use super::args::{SeedArg, count, duration};
use super::backends::{self, BackendsArg, Scope};
use super::invocation;
use super::output;
use super::overwrite::Inputs;
use super::publish::PublishArgs;
use super::status::{Status, allow_for_hangup, usage};
use crate::kinds::Harness;
use crate::record::{Body, Record};
use crate::signals::Interrupt;
use crate::storm::record::Storm;
use crate::storm::{self, Plan, Program};
use crate::sys::any_signal::AnySignal;
use clap::ArgGroup;
use regex::bytes::Regex;
use rustix::process::Pid;
use std::ffi::OsString;
use std::process::Command;
use std::time::Duration;

const SETTLE: Duration = Duration::from_millis(300);
const TIMEOUT: Duration = Duration::from_secs(5);
const READY_TIMEOUT: Duration = Duration::from_secs(15);

/// Send bursts of signals to a ship table on each backend, or to any program
///
/// It fails on a hang, a crash, a signal that is never taken or accounts that do not balance.
#[derive(clap::Args)]
#[command(
    mut_arg("backends", |arg| arg.help(backends::help(Scope::Ship))),
    after_help = "Examples:\n  croupier storm --backends adaptive --queued\n  croupier storm --count seat -- croupier ship 4\n  croupier storm --signal HUP --stop-signal TERM --ready listening -- ./daemon",
    group = ArgGroup::new("other").args(["command", "pid"])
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
    /// Send this to COMMAND or --pid: HUP, RTMIN+1 or a number. SIGRTMIN is 34 in glibc, but a
    /// program built with musl needs 35 [default: USR1]
    #[arg(
        long,
        requires = "other",
        conflicts_with = "backends",
        allow_negative_numbers = true
    )]
    signal: Option<AnySignal>,
    /// Stop COMMAND's process group, or --pid, with this [default: INT]
    #[arg(
        long,
        value_name = "SIGNAL",
        requires = "other",
        conflicts_with = "backends",
        allow_negative_numbers = true
    )]
    stop_signal: Option<AnySignal>,
    /// Start once COMMAND prints a line, on standard output or error, that matches
    #[arg(long, value_name = "REGEX", requires = "command", conflicts_with_all = ["pid", "backends"], value_parser = Regex::new)]
    ready: Option<Regex>,
    /// Give COMMAND this long to set itself up [default: 300ms, or nothing after --ready]
    #[arg(long, value_name = "DURATION", requires = "command", value_parser = duration(Duration::ZERO..=Duration::from_hours(1)))]
    settle: Option<Duration>,
    /// Count COMMAND's lines, on standard output and error, that match
    #[arg(long, value_name = "REGEX", requires = "command", value_parser = Regex::new)]
    count: Option<Regex>,
    /// Fail unless at least N lines match --count
    #[arg(long, value_name = "N", requires = "count", conflicts_with_all = ["pid", "backends"], value_parser = count(0..=u64::MAX))]
    expect_count: Option<u64>,
    /// Fail unless COMMAND exits with N; dying of the stop signal counts as 128 plus its number
    #[arg(long, value_name = "N", requires = "command", conflicts_with_all = ["pid", "backends"], allow_negative_numbers = true, value_parser = count(0..=u8::MAX))]
    expect_status: Option<u8>,
    /// How long a process may take over one signal, or to stop [default: 5s, and 15s for --ready]
    #[arg(long, value_name = "DURATION", value_parser = duration(Duration::from_millis(1)..=Duration::from_hours(1)))]
    timeout: Option<Duration>,
    /// Storm this running process
    #[arg(long, conflicts_with_all = ["command", "backends", "count"], allow_negative_numbers = true, value_parser = pid)]
    pid: Option<Pid>,
    /// Send the stop signal to --pid after the storm
    #[arg(long, requires = "pid", conflicts_with_all = ["command", "backends"])]
    stop: bool,
    #[command(flatten)]
    seed: SeedArg,
    #[command(flatten)]
    publish: PublishArgs,
    /// A program to start, storm and then stop
    #[arg(last = true, conflicts_with = "backends")]
    command: Vec<OsString>,
}

/// Never 0 or below, which `kill` takes to mean whole groups of processes.
fn pid(text: &str) -> Result<Pid, &'static str> {
    let number = text.trim().parse().ok().filter(|&number| number > 0);
    let pid = number.and_then(Pid::from_raw);
    pid.ok_or("expected one process's id, 1 or above")
}

impl Args {
    /// The record, as yet without its targets.
    fn settings(&self) -> anyhow::Result<Storm> {
        let signal = self.signal.unwrap_or(Storm::default_signal(self.queued));
        let stop_signal = self.stop_signal.unwrap_or(Storm::DEFAULT_STOP_SIGNAL);
        let stops = self.pid.is_none() || self.stop;
        if self.queued && !signal.queues() {
            return Err(usage(format!(
                "{signal} does not queue; leave out --queued, or give --signal RTMIN or above"
            )));
        } else if stops && signal == stop_signal {
            return Err(usage(format!(
                "a process cannot both survive {signal} and stop on it; \
                 --signal and --stop-signal must differ"
            )));
        } else if !stops && self.stop_signal.is_some() {
            return Err(usage("--stop-signal is sent to --pid only with --stop"));
        }
        let tables = self.pid.is_none() && self.command.is_empty();
        Ok(Storm {
            queued: signal.queues(),
            signal: Some(signal),
            stop_signal: Some(stop_signal),
            expect_status: self.expect_status,
            expect_count: self.expect_count,
            bursts: self.bursts,
            burst_size: self.burst_size,
            gap_ns: self.gap.as_nanos() as u64,
            seed: tables.then(|| self.seed.or_drawn()),
            targets: Vec::new(),
        })
    }

    fn program(&self) -> Option<Program> {
        let (program, arguments) = self.command.split_first()?;
        let mut command = Command::new(program);
        command.args(arguments);
        let words = Vec::from_iter(self.command.iter().map(|word| word.to_string_lossy()));
        let settle = self.settle.or(self.ready.is_none().then_some(SETTLE));
        Some(Program {
            name: invocation::quoted(&words),
            command,
            ready: self.ready.clone(),
            ready_timeout: self.timeout.unwrap_or(READY_TIMEOUT),
            settle: settle.unwrap_or_default(),
            count: self.count.clone(),
        })
    }
}

pub(super) fn run(args: &Args, harness: &Harness) -> anyhow::Result<Status> {
    let entries = args.backends.select(harness, Scope::Ship)?;
    let mut record = args.settings()?;
    let publisher = args.publish.check(Inputs::among(&args.command))?;
    let interrupt = Interrupt::listen()?;
    let plan = Plan {
        settings: &record,
        timeout: args.timeout.unwrap_or(TIMEOUT),
        interrupt: interrupt.latch(),
    };
    let mut targets = Vec::new();
    targets.extend(args.pid.map(|pid| storm::storm_pid(pid, &plan, args.stop)));
    if let Some(program) = args.program() {
        targets.push(storm::storm_program(program, &plan));
    }
    if let Some(seed) = record.seed {
        let progress = output::progress(entries.len() as u64);
        let tables = progress
            .wrap_iter(entries.iter())
            .take_while(|_| interrupt.signal().is_none());
        targets.extend(tables.map(|entry| storm::storm_table(entry.name(), seed, &plan)));
    }
    let status = match interrupt.signal() {
        None if targets.iter().any(|target| target.failure.is_some()) => Status::Failed,
        signal => signal.into(),
    };
    let complete = !matches!(status, Status::Interrupted(_));
    record.targets = targets;
    let record = Record::new(Body::Storm(record), complete, invocation::command_line());
    allow_for_hangup(publisher.publish(&record), interrupt.signal())?;
    Ok(status)
}
