//! `croupier stress`.

use super::args::{List, SeedArg, Selection, count, duration, list, selection};
use super::invocation;
use super::output;
use super::registry::{BackendsArg, Registry, Scope};
use super::status::{Status, allow_for_hangup, usage};
use crate::bench::MAX_THREADS;
use crate::bench::workload::{self, Workload};
use crate::record::bench::Kind;
use crate::report::units::counted;
use crate::signals::Interrupt;
use crate::stress::{Finding, Hunt, Subject, Tried};
use crate::sys::affinity;
use crate::trial::{Failure, real_time};
use std::time::Duration;
use std::{fmt, io};

/// Hunt for faults in backends, with random delays, changing teams and competing load
///
/// It finds early releases and joins, wrong leaders, stale data, lost or repeated messages, overlaps
/// in a lock and hangs, and ends at the first.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  croupier stress --backends adaptive --threads 2,4,16 --time 1s"
)]
pub(super) struct Args {
    #[command(flatten)]
    backends: BackendsArg,
    #[arg(help = format!("Any of {}. A barrier runs only the first [default: all]", workload::names()))]
    #[arg(long, value_name = "LIST", value_parser = selection(workload::find))]
    workloads: Option<Selection<&'static Workload>>,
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
    backend: &'a str,
    subject: &'a Subject,
    counts: Vec<usize>,
}

/// A name has one way to stand in for a barrier, and its other kinds are told apart by their workloads.
impl fmt::Display for Target<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.subject.workload {
            workload if workload.kind == Kind::Barrier => f.write_str(self.backend),
            workload => write!(f, "{} on {}", self.backend, workload.name),
        }
    }
}

fn targets<'a>(args: &Args, registry: &'a Registry) -> anyhow::Result<Vec<Target<'a>>> {
    let named = args.workloads.as_ref().and_then(|named| named.0.as_ref());
    let mut targets = Vec::new();
    for entry in args.backends.select(registry, Scope::All)? {
        let is_wanted = |it: &&Subject| named.is_none_or(|named| named.contains(&it.workload));
        targets.extend(entry.subjects.iter().filter(is_wanted).map(|subject| {
            let mut counts = args.threads.0.clone();
            counts.retain(|threads| subject.workload.threads.contains(threads));
            Target {
                backend: entry.name(),
                subject,
                counts,
            }
        }));
    }
    let reason = match targets.first() {
        _ if targets.iter().any(|target| !target.counts.is_empty()) => return Ok(targets),
        Some(first) => format!("{first} {}", first.subject.workload.takes()),
        None => "none of those backends is stressed on those workloads".to_owned(),
    };
    Err(usage(format!("nothing to stress: {reason}")))
}

pub(super) fn run(args: &Args, registry: &Registry) -> anyhow::Result<Status> {
    let targets = targets(args, registry)?;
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
        let Target {
            subject, counts, ..
        } = target;
        let line = match hunt.run(subject, counts) {
            Ok(_) if counts.is_empty() => format!("skipped, since it {}", subject.workload.takes()),
            Ok(Tried { episodes, rounds }) => {
                format!(
                    "no fault in {} of {}",
                    counted(rounds, "round"),
                    counted(episodes, "team")
                )
            }
            Err(Finding {
                failure: Failure::Interrupted,
                ..
            }) => break,
            // The machine's limits are no fault of the backend's.
            Err(Finding {
                failure: failure @ (Failure::Spawn(_) | Failure::Pin(_)),
                threads,
                ..
            }) => {
                let threads = counted(threads as u64, "thread");
                anyhow::bail!("{target} was not stressed with {threads}: {failure}");
            }
            // Its threads may still be spinning, and would distort any further hunt.
            Err(finding) => {
                return output::print(&fitted(&failure(target, &finding, args.time)))
                    .map(|()| Status::Failed);
            }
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

fn failure(target: &Target, finding: &Finding, time: Duration) -> String {
    let Finding {
        failure,
        seed,
        threads,
        load,
    } = finding;
    let time = humantime::format_duration(time).to_string();
    let [program, count, seed] = [invocation::program(), threads.to_string(), seed.to_string()];
    let again = [
        &program,
        "stress",
        "--backends",
        target.backend,
        "--workloads",
        target.subject.workload.name,
        "--threads",
        &count,
        "--seed",
        &seed,
        "--time",
        &time,
    ];
    format!(
        "{target}: FAILED with {} beside {load} busy: {failure}\nTry the same conditions again: {}\n",
        counted(*threads as u64, "thread"),
        invocation::quoted(&again)
    )
}
