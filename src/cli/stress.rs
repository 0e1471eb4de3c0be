//! `croupier stress`.

use super::args::{List, SeedArg, count, duration, list};
use super::invocation;
use super::output;
use super::registry::{BackendsArg, Entry, Registry};
use super::status::{Status, allow_for_hangup, usage};
use crate::bench::MAX_THREADS;
use crate::report::units::counted;
use crate::signals::Interrupt;
use crate::stress::{Finding, Hunt, Tried};
use crate::sys::affinity;
use crate::trial::{Failure, real_time};
use std::io;
use std::time::Duration;

/// Hunt for faults in backends, with random delays, changing teams and competing load
///
/// It finds early release, lapped threads, wrong numbers of leaders, stale data and hangs, and ends
/// at the first.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  croupier stress --backends adaptive --threads 2,4,16 --time 1s"
)]
pub(super) struct Args {
    #[command(flatten)]
    backends: BackendsArg,
    /// Thread counts to go through, up to 1024; a backend skips those that it cannot take
    #[arg(long, value_name = "LIST", default_value = "2,3,4,7,16,1", value_parser = list(count(1..=MAX_THREADS)))]
    threads: List<usize>,
    /// How long to hunt in each backend
    #[arg(long, value_name = "DURATION", default_value = "3s", value_parser = duration(Duration::from_millis(1)..=Duration::from_hours(7 * 24)))]
    time: Duration,
    #[command(flatten)]
    seed: SeedArg,
}

pub(super) fn run(args: &Args, registry: &Registry) -> anyhow::Result<Status> {
    let mut subjects = Vec::new();
    for entry in args.backends.select(registry)? {
        let counts = args
            .threads
            .0
            .iter()
            .copied()
            .filter(|threads| entry.subject.threads().contains(threads));
        subjects.push((entry, counts.collect::<Vec<_>>()));
    }
    if subjects.iter().all(|(_, counts)| counts.is_empty()) {
        let (first, _) = subjects[0];
        let (name, takes) = (first.name(), takes(first));
        return Err(usage(format!("nothing to stress: {name} {takes}")));
    }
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
    for (entry, counts) in subjects {
        let name = entry.name();
        let line = match hunt.run(&entry.subject, &counts) {
            Ok(_) if counts.is_empty() => format!("skipped, since it {}", takes(entry)),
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
                anyhow::bail!("{name} was not stressed with {threads}: {failure}");
            }
            // Its threads may still be spinning, and would distort any further hunt.
            Err(finding) => {
                return output::print(&fitted(&failure(name, &finding, args.time)))
                    .map(|()| Status::Failed);
            }
        };
        let shown = output::stream(&fitted(&format!("{name}: {line}")));
        allow_for_hangup(shown.map_err(Into::into), interrupt.signal())?;
    }
    Ok(interrupt.signal().into())
}

fn fitted(text: &str) -> String {
    let line = |line| output::fitted(line, output::width(io::stdout())) + "\n";
    text.lines().map(line).collect()
}

fn takes(entry: &Entry) -> String {
    let (least, most) = entry.subject.threads().into_inner();
    format!("takes {least} to {most} threads")
}

fn failure(name: &str, finding: &Finding, time: Duration) -> String {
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
        name,
        "--threads",
        &count,
        "--seed",
        &seed,
        "--time",
        &time,
    ];
    format!(
        "{name}: FAILED with {} beside {load} busy: {failure}\nTry the same conditions again: {}\n",
        counted(*threads as u64, "thread"),
        invocation::quoted(&again)
    )
}
