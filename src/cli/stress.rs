//! `croupier stress`.

use super::args::{List, SeedArg, count, duration, list};
use super::backends::{BackendsArg, Scope};
use super::parameters::{ParameterArgs, WorkloadsArg, workload_names};
use super::status::{Status, allow_for_hangup, usage};
use super::{invocation, output};
use crate::kinds::{self, Entry, Harness, barrier};
use crate::race::{MAX_THREADS, Workload};
use crate::report::command::Command;
use crate::signals::Interrupt;
use crate::stress::{Check, Finding, Hunt, Tried};
use crate::sys::affinity;
use crate::trial::{Failure, Parameter, real_time};
use crate::units::counted;
use std::time::Duration;
use std::{fmt, io};

/// Hunt for faults in backends, with random delays, changing teams and competing load
///
/// It finds early releases and joins, wrong leaders, stale data, lost or repeated messages, overlaps
/// and torn reads in a lock, and hangs, and ends at the first.
#[derive(clap::Args)]
#[command(
    mut_arg("workloads", |arg| arg.help(format!("Any of {}. A barrier runs only the first [default: all]", workload_names()))),
    after_help = "Example:\n  croupier stress --backends adaptive --threads 2,4,16 --time 1s"
)]
pub(super) struct Args {
    #[command(flatten)]
    backends: BackendsArg,
    #[command(flatten)]
    workloads: WorkloadsArg,

    #[command(flatten)]
    parameters: ParameterArgs<false>,

    /// Thread counts to go through, up to 1024; a backend skips those that it cannot take
    #[arg(long, value_name = "LIST", default_value = "2,3,4,7,16,1", value_parser = list(count(1..=MAX_THREADS)))]
    threads: List<usize>,
    /// How long to hunt in each backend on each workload
    #[arg(long, value_name = "DURATION", default_value = "3s", value_parser = duration(Duration::from_millis(1)..=Duration::from_hours(7 * 24)))]
    time: Duration,
    #[command(flatten)]
    seed: SeedArg,
}

/// One backend on one workload, with the thread counts that it can take.
struct Target<'a> {
    entry: &'a Entry,
    workload: &'static Workload,
    check: Check,
    counts: Vec<usize>,
}

/// A name has one way to stand in for a barrier, and its other kinds are told apart by their workloads.
impl fmt::Display for Target<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self.entry.kind == barrier::KIND {
            true => f.write_str(self.entry.name()),
            false => write!(f, "{} on {}", self.entry.name(), self.workload.name),
        }
    }
}

impl Args {
    fn targets<'a>(&self, harness: &'a Harness) -> anyhow::Result<Vec<Target<'a>>> {
        let (named, mut targets) = (self.workloads.named(), Vec::new());
        for entry in self.backends.select(harness, Scope::All)? {
            for &(workload, check) in &entry.checks {
                let mut counts = self.threads.0.clone();
                counts.retain(|threads| workload.threads.contains(threads));
                targets.push(Target {
                    entry,
                    workload,
                    check,
                    counts,
                });
            }
        }
        if let Some(named) = named {
            targets.retain(|it| named.contains(&it.workload));
        }
        for (parameter, _) in &self.parameters.0 {
            let takes_it = |it: &Target| it.workload.parameters.contains(parameter);
            if !targets.iter().any(takes_it) {
                return Err(usage(kinds::unused(parameter)));
            }
        }
        let reason = match targets.first() {
            _ if targets.iter().any(|target| !target.counts.is_empty()) => return Ok(targets),
            Some(first) => format!("{first} {}", first.workload.takes()),
            None => "none of those backends is stressed on those workloads".to_owned(),
        };
        Err(usage(format!("nothing to stress: {reason}")))
    }

    /// The values to draw from, for each of the workload's own parameters.
    fn values(&self, workload: &Workload) -> Vec<(&'static Parameter, &[f64])> {
        let values = |&own: &&'static Parameter| {
            let named = self.parameters.0.iter().find(|it| it.0 == own);
            (own, named.map_or(own.usual, |it| &it.1))
        };
        workload.parameters.iter().map(values).collect()
    }
}

pub(super) fn run(args: &Args, harness: &Harness) -> anyhow::Result<Status> {
    let targets = args.targets(harness)?;
    let (seed, cpus) = (args.seed.or_drawn(), affinity::main_thread_cpus()?);
    real_time::admit_busy_threads("stress needs them, so use `bench --load 0`").map_err(usage)?;
    let most = args.threads.0.iter().copied().max().unwrap_or(0);
    real_time::outrank_workers(most, cpus.len()).map_err(usage)?;
    let interrupt = Interrupt::listen()?;
    let hunt = Hunt {
        seed,
        time: args.time,
        cpus: &cpus,
        interrupt: interrupt.latch(),
    };
    output::stream(&format!("Stress, seed {seed}\n"))?;
    for target in &targets {
        let (workload, counts) = (target.workload, &target.counts);
        let line = match hunt.run(target.check, counts, &args.values(workload)) {
            Ok(_) if counts.is_empty() => format!("skipped, since it {}", workload.takes()),
            Ok(Tried { episodes, rounds }) => {
                let (rounds, teams) = (counted(rounds, "round"), counted(episodes, "team"));
                format!("no fault in {rounds} of {teams}")
            }
            Err(finding) => match &finding.failure {
                Failure::Interrupted => break,
                // The machine's limits are no fault of the backend's.
                failure @ (Failure::Spawn(_) | Failure::Pin(_)) => {
                    let threads = counted(finding.threads as u64, "thread");
                    anyhow::bail!("{target} was not stressed with {threads}: {failure}");
                }
                // Its threads may still be spinning, and would distort any further hunt.
                Failure::Fault { .. } => {
                    output::print(&fitted(&failure(target, &finding, args)))?;
                    return Ok(Status::Failed);
                }
            },
        };
        let shown = output::stream(&fitted(&format!("{target}: {line}")));
        allow_for_hangup(shown.map_err(Into::into), interrupt.signal())?;
    }
    Ok(interrupt.signal().into())
}

fn fitted(text: &str) -> String {
    let line = |line| output::fitted(line, output::width(io::stdout())) + "\n";
    text.lines().map(line).collect()
}

fn failure(target: &Target, finding: &Finding, args: &Args) -> String {
    let values = args.values(target.workload);
    let values = values.into_iter().flat_map(|(own, values)| {
        let values = Vec::from_iter(values.iter().map(|&value| own.unit.typed(value)));
        [format!("--{}", own.flag), values.join(",")]
    });
    let again = Command::default()
        .with([&invocation::program(), "stress"])
        .with(["--backends", target.entry.name()])
        .with(["--workloads", target.workload.name])
        .with(values)
        .with(["--threads", &finding.threads.to_string()])
        .with(["--seed", &finding.seed.to_string()])
        .with(["--time", &humantime::format_duration(args.time).to_string()]);
    let Finding { failure, load, .. } = finding;
    let threads = counted(finding.threads as u64, "thread");
    format!(
        "{target}: FAILED with {threads} beside {load} busy: {failure}\nTry the same conditions again: {again}\n"
    )
}
