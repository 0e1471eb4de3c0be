//! `croupier bench`.

use super::args::{List, SeedArg, Selection, count, duration, list, percent, selection};
use super::invocation;
use super::output;
use super::publish::JsonArg;
use super::registry::{BackendsArg, Registry};
use super::status::{Status, allow_for_hangup, usage};
use crate::bench::workload::{self, Workload};
use crate::bench::{self, MAX_THREADS, Machine, Plan, Request};
use crate::record::bench::Situation;
use crate::record::{Body, Record};
use crate::report::bench::describe;
use crate::signals::Interrupt;
use crate::sys::affinity;
use std::ops::RangeInclusive;
use std::time::Duration;

/// Race the backends, and say which is fastest, by how much and how surely
///
/// With no options it takes under a minute. Ctrl-C shows and saves what has been measured.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  croupier bench --workloads barrier --threads 4 --load 0 --work 50us --imbalance 20%"
)]
pub(super) struct Args {
    #[arg(help = format!("Any of {}", workload::names(", ")))]
    #[arg(long, value_name = "LIST", default_value = "all", value_parser = selection(workload::find))]
    workloads: Selection<&'static Workload>,
    #[command(flatten)]
    backends: BackendsArg,
    /// Thread counts, up to 1024; ship takes 4 to 7 [default: to fit the cores, and to outnumber them]
    #[arg(long, value_name = "LIST", value_parser = list(count(1..=MAX_THREADS)))]
    threads: Option<List<usize>>,
    /// Numbers of busy threads that compete for the cores [default: none, and one to a core]
    #[arg(long, value_name = "LIST", value_parser = list(count(0..=MAX_THREADS)))]
    load: Option<List<usize>>,
    /// Computation by each thread between waits
    #[arg(long, value_name = "DURATION", default_value = "0s", value_parser = duration(Duration::ZERO..=Duration::from_secs(1)))]
    work: Duration,
    /// How far each piece of work may be above or below --work
    #[arg(long, value_name = "PERCENT", default_value = "0%", value_parser = percent(100.0))]
    imbalance: f64,
    /// Confine the run to these CPUs, such as 0,2-3
    #[arg(long, value_name = "LIST", value_parser = list(cpu_range))]
    cpu_list: Option<List<RangeInclusive<usize>>>,
    /// Pin each worker to one core, in turn
    #[arg(long)]
    pin: bool,
    /// Timed trials to a cell; an interval takes 6 [default: 20 idle, 36 beside busy threads]
    #[arg(long, value_name = "N", value_parser = count(1..=10_000usize))]
    trials: Option<usize>,
    /// The length of a trial [default: 22ms idle, 50ms beside busy threads]
    #[arg(long, value_name = "DURATION", value_parser = duration(Duration::from_millis(1)..=Duration::from_mins(10)))]
    trial_time: Option<Duration>,
    #[command(flatten)]
    seed: SeedArg,
    #[command(flatten)]
    json: JsonArg,
}

fn cpu_range(text: &str) -> Result<RangeInclusive<usize>, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let cpu = |text: &str| text.trim().parse().ok();
    let range = cpu(first).zip(cpu(last)).map(|(first, last)| first..=last);
    range
        .filter(|range| !range.is_empty())
        .ok_or("expected CPU numbers or ranges, such as 0,2-3".into())
}

pub(super) fn run(args: Args, registry: &Registry) -> anyhow::Result<Status> {
    let entries = args.backends.select(registry)?;
    if args.imbalance > 0.0 && args.work.is_zero() {
        return Err(usage(
            "--imbalance varies the work, so it needs --work, such as --work 50us",
        ));
    }
    if let Some(List(ranges)) = args.cpu_list {
        confine_to(ranges)?;
    }
    let request = Request {
        contenders: entries
            .iter()
            .map(|entry| entry.contender.clone())
            .collect(),
        workloads: args.workloads.0,
        threads: args.threads.map(|list| list.0),
        loads: args.load.map(|list| list.0),
        trials: args.trials,
        trial_time: args.trial_time,
        work: args.work,
        imbalance: args.imbalance,
        pinned: args.pin,
    };
    let plan = Plan::new(&request, Machine::current()?);
    if plan.is_empty() {
        return Err(usage(format!(
            "nothing to measure: {}",
            plan.notes.join("; ")
        )));
    }
    plan.prepare_for_real_time().map_err(usage)?;
    let publisher = args.json.check()?;

    let interrupt = Interrupt::listen()?;
    let progress = output::progress(plan.time().as_micros() as u64);
    let advance = |situation: &Situation, time: Duration| {
        progress.set_message(describe(situation));
        progress.inc(time.as_micros() as u64);
    };
    let (bench, complete) = bench::run(&plan, args.seed.or_drawn(), interrupt.latch(), &advance);
    drop(progress);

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
