//! `croupier stress`.

use super::args::{List, SeedArg, count, duration, list};
use super::parameters::workload_names;
use super::status::{Status, allow_for_hangup, usage};
use super::targets::TargetArgs;
use super::{invocation, output};
use crate::kinds::{Entry, Harness, Target};
use crate::race::{MAX_THREADS, Workload};
use crate::report::command::Command;
use crate::report::render::terminal::Width;
use crate::signals::Interrupt;
use crate::stress::{Finding, Hunt, Tried};
use crate::sys::affinity;
use crate::trial::{Failure, Parameter, real_time};
use crate::units::counted;
use std::io;
use std::time::Duration;

pub(super) const THREADS: [usize; 6] = [2, 3, 4, 7, 16, 1];

/// Hunt for faults in backends, with random delays, changing teams and competing load
///
/// It checks that queues, maps and channels with many ends are linearizable. It finds early releases and joins, wrong leaders, stale
/// data, lost or repeated messages, overlaps and torn reads in a lock, and hangs. It ends at the first fault.
/// If you have registered backends, it takes only those unless you name others.
#[derive(clap::Args)]
#[command(
    mut_arg("workloads", |arg| arg.help(format!("Any of {} [default: all]", workload_names(workloads)))),
    after_help = "Examples:\n  croupier stress --backends adaptive --threads 2,4,16 --time 1s\n  croupier stress map --keys 8 --time 1s"
)]
pub(super) struct Args {
    #[command(flatten)]
    targets: TargetArgs,

    /// Thread counts to go through, up to 1024; a backend skips those that it cannot take [default: 2,3,4,7,16,1]
    #[arg(long, value_name = "LIST", value_parser = list(count(1..=MAX_THREADS)))]
    threads: Option<List<usize>>,
    /// How long to hunt in each backend on each workload
    #[arg(long, value_name = "DURATION", default_value = "3s", value_parser = duration(Duration::from_millis(1)..=Duration::from_hours(7 * 24)))]
    time: Duration,
    #[command(flatten)]
    seed: SeedArg,
}

pub(super) fn workloads(entry: &Entry) -> Vec<&'static Workload> {
    entry.checks.iter().map(|it| it.0).collect()
}

pub(super) fn hunt(hunt: &Hunt, target: &Target, counts: &[usize]) -> Result<Tried, Finding> {
    let own = target
        .entry
        .checks
        .iter()
        .find(|it| it.0 == target.workload);
    hunt.run(own.expect("it is a target").1, counts, &target.choices)
}

pub(super) fn run(args: &Args, harness: &Harness) -> anyhow::Result<Status> {
    let targets = args.targets.targets(harness, workloads)?;
    let counts = |target: &Target| match &args.threads {
        Some(List(named)) => target.threads(named),
        None => target.threads(&target.nearest_threads(&THREADS)),
    };
    let Some(most) = targets.iter().flat_map(counts).flatten().max() else {
        let reason = targets
            .iter()
            .find_map(|it| Some(format!("{it} {}", counts(it).err()?)));
        let reason =
            reason.unwrap_or("none of those backends is stressed on those workloads".to_owned());
        return Err(usage(format!("nothing to stress: {reason}")));
    };
    let (seed, cpus) = (args.seed.or_drawn(), affinity::main_thread_cpus()?);
    real_time::admit_busy_threads("stress needs them, so use `bench --load 0`").map_err(usage)?;
    real_time::outrank_workers(most, cpus.len()).map_err(usage)?;
    if cpus.len() == 1 {
        output::note("on one core no two instructions overlap, so some faults cannot show");
    }
    let interrupt = Interrupt::listen()?;
    let settings = Hunt {
        seed,
        time: args.time,
        cpus: &cpus,
        interrupt: interrupt.latch(),
    };
    let width = output::width(io::stdout());
    output::stream(&format!("Stress, seed {seed}\n"))?;
    for target in &targets {
        let line = match counts(target).map(|counts| hunt(&settings, target, &counts)) {
            Err(takes) => format!("skipped, since it {takes}"),
            Ok(Ok(tried)) => pass(target, tried),
            // Its threads may still be spinning, and would distort any further hunt.
            Ok(Err(finding)) if finding.failure.is_fault() => {
                let again = again(&invocation::program(), target, &finding, args.time);
                let again =
                    output::fitted(&format!("Try the same conditions again: {again}"), width);
                output::print(&format!("{}{again}\n", fault(target, &finding, width)))?;
                return Ok(Status::Failed);
            }
            Ok(Err(Finding {
                failure: Failure::Interrupted,
                ..
            })) => break,
            Ok(Err(Finding {
                failure, threads, ..
            })) => {
                let threads = counted(threads as u64, "thread");
                anyhow::bail!("{target} was not stressed with {threads}: {failure}");
            }
        };
        let shown = output::stream(&(output::fitted(&format!("{target}: {line}"), width) + "\n"));
        allow_for_hangup(shown.map_err(Into::into), interrupt.signal())?;
    }
    Ok(interrupt.signal().into())
}

fn pass(target: &Target, tried: Tried) -> String {
    let noun = if target.entry.kind.is_structure {
        "operation"
    } else {
        "round"
    };
    let (rounds, teams) = (counted(tried.rounds, noun), counted(tried.teams, "team"));
    format!(
        "no fault in {rounds} of {teams}. Checked {}.",
        target.checked()
    )
}

/// Whole lines, with any proof.
pub(super) fn fault(target: &Target, finding: &Finding, width: Width) -> String {
    let Finding { failure, load, .. } = finding;
    let threads = counted(finding.threads as u64, "thread");
    let text = format!("{target}: FAILED with {threads} beside {load} busy: {failure}");
    let text = String::from_iter(text.lines().map(|line| output::fitted(line, width) + "\n"));
    match failure {
        Failure::Wrong { proof, .. } if !proof.is_empty() => {
            format!("{text}\n  {}\n\n", proof.join("\n  "))
        }
        _ => text,
    }
}

pub(super) fn again(program: &str, target: &Target, finding: &Finding, time: Duration) -> Command {
    let is_said = |(own, values): &&(&Parameter, Vec<f64>)| {
        values.iter().any(|&it| !(own.label)(it).is_empty())
    };
    let values = target
        .choices
        .iter()
        .filter(is_said)
        .flat_map(|(own, values)| {
            let values = Vec::from_iter(values.iter().map(|&value| own.unit.typed(value)));
            [format!("--{}", own.flag), values.join(",")]
        });
    Command::default()
        .with([program, "stress"])
        .with(["--backends", target.entry.name()])
        .with(["--workloads", target.workload.name])
        .with(values)
        .with(["--threads", &finding.threads.to_string()])
        .with(["--seed", &finding.seed.to_string()])
        .with(["--time", &humantime::format_duration(time).to_string()])
}
