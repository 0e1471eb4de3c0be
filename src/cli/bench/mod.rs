//! `croupier bench`.

mod program;

use super::args::{List, SeedArg, Selection, count, duration, list, margin, percent, selection};
use super::invocation;
use super::output;
use super::publish::PublishArgs;
use super::registry::{BackendsArg, Registry, Scope};
use super::status::{Status, allow_for_hangup, usage};
use crate::bench::workload::{self, Workload};
use crate::bench::{self, Allowance, MAX_THREADS, MAX_TRIALS, Plan, Request, UntilDecided};
use crate::record::bench::Situation;
use crate::record::{Body, Record};
use crate::report::bench::describe;
use crate::report::units;
use crate::signals::Interrupt;
use crate::sys::affinity;
use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::time::Duration;

/// Race the backends, and say which to use and up to how much work it matters
///
/// With no options it races barriers, in under a minute. `--workloads all` adds channels, thread pools
/// and locks, in under four. Ctrl-C shows and saves what has been measured.
///
/// Given a COMMAND, it races that program as it is: its pthread barriers on pthread, adaptive, futex
/// and std, or its OpenMP runtime on omp-default, omp-active and omp-passive.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  croupier bench --threads 4 --work 5us,50us,500us --imbalance 20%\n  croupier bench --workloads channel,stream,fork-join,lock\n  croupier bench --backends std,pthread --threads 2 --load 0 --until-decided\n  croupier bench --same-output -- ./solver input.dat"
)]
pub(super) struct Args {
    #[arg(help = format!("Any of {}, or all [default: barrier and ship, or what the named backends can run]", workload::names()))]
    #[arg(long, value_name = "LIST", value_parser = selection(workload::find))]
    workloads: Option<Selection<&'static Workload>>,
    #[command(flatten)]
    backends: BackendsArg,
    /// Thread counts, up to 1024; ship takes 4 to 7, and stream 2 [default: to fit the cores, and to outnumber them]
    #[arg(long, value_name = "LIST", value_parser = list(count(1..=MAX_THREADS)))]
    threads: Option<List<usize>>,
    /// Numbers of busy threads that compete for the cores [default: none, and one to a core]
    #[arg(long, value_name = "LIST", value_parser = list(count(0..=MAX_THREADS)))]
    load: Option<List<usize>>,
    /// Computation by each thread between waits. Several give speed against work, in one situation unless you name more [default: none]
    #[arg(long, value_name = "LIST", value_parser = list(duration(Duration::ZERO..=Duration::from_secs(1))))]
    work: Option<List<Duration>>,
    /// How far each piece of work may be above or below --work
    #[arg(long, value_name = "PERCENT", default_value = "0%", value_parser = percent(100.0))]
    imbalance: f64,
    /// Confine the run to these CPUs, such as 0,2-3
    #[arg(long, value_name = "LIST", value_parser = list(cpu_range))]
    cpu_list: Option<List<RangeInclusive<usize>>>,
    /// Pin each worker to one core, in turn
    #[arg(long)]
    pin: bool,
    /// Timed trials to a cell, or with --until-decided the most; an interval takes 6 [default: 20 idle, 36 beside busy threads; for a COMMAND, 6 to 30]
    #[arg(long, value_name = "N", value_parser = count(1..=MAX_TRIALS))]
    trials: Option<usize>,
    /// The length of a trial [default: 22ms idle, 50ms beside busy threads]
    #[arg(long, value_name = "DURATION", value_parser = duration(Duration::from_millis(1)..=Duration::from_mins(10)))]
    trial_time: Option<Duration>,
    /// Go on until each situation has a winner, or its fastest are equal within --margin
    #[arg(long)]
    until_decided: bool,
    /// The difference in speed that still counts as equal
    #[arg(long, value_name = "PERCENT", default_value = "5%", requires = "until_decided", value_parser = margin)]
    margin: f64,
    /// The longest that --until-decided may take, for the whole run
    #[arg(long, value_name = "DURATION", default_value = "3m", requires = "until_decided", value_parser = duration(Duration::from_millis(1)..=Duration::from_hours(24)))]
    max_time: Duration,
    /// The backend that speeds are relative to, which is then raced too [default: pthread for barriers, otherwise std]
    #[arg(long, value_name = "NAME")]
    baseline: Option<String>,
    #[command(flatten)]
    seed: SeedArg,
    #[command(flatten)]
    publish: PublishArgs,
    /// Require the same standard output from every run of COMMAND
    #[arg(long, requires = "command")]
    same_output: bool,
    /// A program of your own to race, in place of the workloads
    #[arg(last = true, conflicts_with_all = ["workloads", "threads", "work", "imbalance", "pin", "trial_time"])]
    command: Vec<OsString>,
}

impl Args {
    fn until_decided(&self) -> Option<UntilDecided> {
        self.until_decided.then_some(UntilDecided {
            margin: self.margin,
            cap: self.max_time,
        })
    }
}

fn cpu_range(text: &str) -> Result<RangeInclusive<usize>, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let cpu = |text: &str| text.trim().parse().ok();
    let range = cpu(first).zip(cpu(last)).map(|(first, last)| first..=last);
    range
        .filter(|range| !range.is_empty())
        .ok_or("expected CPU numbers or ranges, such as 0,2-3".into())
}

pub(super) fn run(mut args: Args, registry: &Registry) -> anyhow::Result<Status> {
    if let Some(List(ranges)) = args.cpu_list.take() {
        confine_to(ranges)?;
    }
    match args.command[..] {
        [] => race_workloads(args, registry),
        _ => program::run(args),
    }
}

fn race_workloads(args: Args, registry: &Registry) -> anyhow::Result<Status> {
    let until_decided = args.until_decided();
    let mut entries = args.backends.select(registry, Scope::All)?;
    if !args.backends.is_given() && args.workloads.is_none() {
        entries.retain(|entry| entry.contender.is_in_default_run);
    }
    let namesakes = args.baseline.map(|name| registry.find(&name, Scope::All));
    let namesakes = namesakes.transpose()?.unwrap_or_default();
    let baseline = namesakes.first().copied();
    if baseline.is_some_and(|new| entries.iter().all(|entry| entry.name() != new.name())) {
        entries.extend(namesakes);
    }
    let works = args.work.map(|list| list.0);
    if args.imbalance > 0.0 && works.iter().flatten().all(Duration::is_zero) {
        return Err(usage(
            "--imbalance varies the work, so it needs --work, such as --work 50us",
        ));
    }
    let request = Request {
        contenders: entries
            .iter()
            .map(|entry| entry.contender.clone())
            .collect(),
        names_contenders: args.backends.names().is_some(),
        workloads: (args.workloads).map(|named| named.0.unwrap_or(workload::ALL.iter().collect())),
        threads: args.threads.map(|list| list.0),
        loads: args.load.map(|list| list.0),
        trials: args.trials,
        trial_time: args.trial_time,
        works,
        imbalance: args.imbalance,
        pinned: args.pin,
        until_decided,
    };
    let plan = Plan::new(&request, Allowance::current()?);
    if plan.is_empty() {
        return Err(usage(format!(
            "nothing to measure: {}",
            plan.skips.join("; ")
        )));
    }
    if let Some(entry) = baseline.filter(|entry| !plan.races(entry.name())) {
        let (name, mut reasons) = (entry.name(), plan.skips.join("; "));
        if !reasons.contains(name) {
            reasons = format!("it is a {}", entry.contender.kind().noun());
        }
        return Err(usage(format!("--baseline {name} would not run: {reasons}")));
    }
    if args.until_decided && plan.time() > args.max_time {
        return Err(usage(format!(
            "the first trials alone take {}; give a longer --max-time, or fewer situations",
            units::time(plan.time().as_nanos() as f64)
        )));
    }
    plan.prepare_for_real_time().map_err(usage)?;
    let publisher = args.publish.check()?;

    let interrupt = Interrupt::listen()?;
    let longest = request.until_decided.map_or(plan.time(), |until| until.cap);
    let progress = output::progress(longest.as_micros() as u64);
    let advance = |situation: &Situation, time: Duration| {
        progress.set_message(describe(situation));
        progress.inc(time.as_micros() as u64);
    };
    let (mut bench, complete) =
        bench::run(&plan, args.seed.or_drawn(), interrupt.latch(), &advance);
    drop(progress);
    bench.baseline = baseline.map(|entry| entry.name().to_owned());

    let status = if bench.failure.is_some() {
        Status::Failed
    } else {
        interrupt.signal().filter(|_| !complete).into()
    };
    let published = publisher.publish(&Record::new(
        Body::Bench(bench),
        complete,
        invocation::command_line(),
    ));
    allow_for_hangup(published, interrupt.signal())?;
    Ok(status)
}

/// Sets the main thread's mask, which every later thread inherits and the barrier reads.
fn confine_to(ranges: Vec<RangeInclusive<usize>>) -> anyhow::Result<()> {
    let allowed = affinity::main_thread_cpus()?;
    let wanted = || ranges.iter().cloned().flatten();
    if let Some(cpu) = wanted().find(|cpu| !allowed.contains(cpu)) {
        let runs = allowed.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        });
        let allowed = runs.collect::<Vec<_>>().join(",");
        return Err(usage(format!(
            "--cpu-list: CPU {cpu} is not available; expected CPUs among {allowed}"
        )));
    }
    Ok(affinity::confine_to(&wanted().collect::<Vec<_>>())?)
}
