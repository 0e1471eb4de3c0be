//! `croupier freeze`.

use super::args::{List, SeedArg, count, list};
use super::overwrite::Inputs;
use super::parameters::workload_names;
use super::publish::PublishArgs;
use super::status::{Status, allow_for_hangup, usage};
use super::targets::{TargetArgs, prefer};
use super::{invocation, output};
use crate::freeze::Plan;
use crate::freeze::record::{Cell, Freeze};
use crate::grouping::distinct;
use crate::kinds::{Entry, Harness, Target};
use crate::race::{MAX_THREADS, Workload};
use crate::record::{Body, Record};
use crate::signals::Interrupt;
use crate::trial::{Bystanders, Failure, real_time};
use crate::units::and_list;
use anyhow::{anyhow, bail};

/// Test whether structures are lock-free, by freezing one thread inside an operation
///
/// It counts the freezes in which another thread could not go on, and says where the frozen one stood.
/// If you have registered backends, it takes only those unless you name others.
#[derive(clap::Args)]
#[command(
    mut_arg("workloads", |arg| arg.help(format!("Any of {} [default: those of your own backends, or else queue and map]", workload_names(workloads)))),
    mut_arg("items", |arg| arg.hide(true)),
    mut_arg("skew", |arg| arg.hide(true)),
    after_help = "Examples:\n  croupier freeze queue --freezes 100\n  croupier freeze --backends michael-scott --require-lock-free"
)]
pub(super) struct Args {
    #[command(flatten)]
    targets: TargetArgs,

    /// Thread counts, from 2 [default: 2, or 3 where producers and consumers are apart]
    #[arg(long, value_name = "LIST", value_parser = list(count(2..=MAX_THREADS)))]
    threads: Option<List<usize>>,
    /// How many times to freeze each backend, at each thread count
    #[arg(long, value_name = "N", default_value = "300", value_parser = count(1..=1_000_000u64))]
    freezes: u64,
    /// Exit with 1 if any freeze blocks a thread outside the allocator, or makes a queue falsely full or empty
    #[arg(long)]
    require_lock_free: bool,
    #[command(flatten)]
    seed: SeedArg,
    #[command(flatten)]
    publish: PublishArgs,
}

pub(super) fn workloads(entry: &Entry) -> Vec<&'static Workload> {
    entry.freezers.iter().map(|it| it.0).collect()
}

/// With sides, it takes a third thread to show one producer or consumer holding up another.
pub(super) fn usual_threads(target: &Target) -> Vec<usize> {
    target.nearest_threads(&[2 + usize::from(target.has_sides())])
}

/// A fault is in the cell. The error is what ends the whole run.
pub(super) fn freeze(plan: &Plan, target: &Target, threads: usize) -> (Cell, anyhow::Result<()>) {
    let mut cell = Cell {
        workload: target.workload.name.to_owned(),
        backend: target.entry.name().to_owned(),
        threads,
        ..Cell::default()
    };
    let mut freezers = target.entry.freezers.iter();
    let (_, freezer) = (freezers.find(|it| it.0 == target.workload)).expect("it is a target");
    let outcome = match freezer.run(plan, &target.choices, &mut cell) {
        Ok(()) | Err(Failure::Interrupted) => Ok(()),
        Err(failure) if failure.is_fault() => {
            cell.failure = Some(failure.to_string());
            Ok(())
        }
        Err(failure) => Err(anyhow!("{target} was not frozen: {failure}")),
    };
    (cell, outcome)
}

impl Args {
    /// Each target at each of its thread counts.
    fn cells<'a, 'b>(
        &self,
        targets: &'a [Target<'b>],
    ) -> anyhow::Result<Vec<(&'a Target<'b>, usize)>> {
        let (mut cells, mut skips) = (Vec::new(), Vec::new());
        for target in targets {
            for threads in self
                .threads
                .clone()
                .map_or_else(|| usual_threads(target), |it| it.0)
            {
                match target.threads(&[threads]) {
                    Ok(_) => cells.push((target, threads)),
                    Err(takes) => skips.push(format!(
                        "{target} {takes}, so it is not frozen at {threads}"
                    )),
                }
            }
        }
        let backends = self.targets.backends.names().into_iter().flatten();
        let backends = backends.filter(|name| !targets.iter().any(|it| it.entry.is_named(name)));
        skips.extend(backends.map(|name| format!("{name} would not be frozen on those workloads")));
        let workloads = self.targets.workloads.names();
        let workloads =
            workloads.filter(|&name| !targets.iter().any(|it| it.workload.name == name));
        skips.extend(workloads.map(|name| format!("no backend would be frozen on {name}")));

        if cells.is_empty() {
            skips.push(
                "freeze takes queue, map, fan-in, mpmc, lock, rwlock and workloads of your own"
                    .to_owned(),
            );
            return Err(usage(format!("nothing to freeze: {}", skips.join("; "))));
        }
        // A gate must not pass what it has not tried.
        if self.require_lock_free && !skips.is_empty() {
            return Err(usage(skips.join("; ")));
        }
        skips.iter().for_each(|it| output::note(it));
        Ok(cells)
    }
}

pub(super) fn run(args: &Args, harness: &Harness) -> anyhow::Result<Status> {
    let mut targets = args.targets.targets(harness, workloads)?;
    if !args.targets.workloads.is_given() && !args.targets.backends.is_given() {
        prefer(&mut targets, |it| {
            it.entry.kind.is_structure || !it.entry.is_built_in
        });
    }
    let wanted = args.cells(&targets)?;
    real_time::admit_busy_threads("a blocked thread may be one").map_err(usage)?;
    real_time::outrank_workers(0, 1).map_err(usage)?;
    let publisher = args.publish.check(Inputs::among([""; 0]))?;
    let interrupt = Interrupt::listen()?;
    let plan = Plan {
        seed: args.seed.or_drawn(),
        freezes: args.freezes,
        interrupt: interrupt.latch(),
    };

    let (mut cells, mut outcome) = (Vec::new(), Ok(()));
    let progress = output::progress(wanted.len() as u64);
    for &(target, threads) in progress.wrap_iter(wanted.iter()) {
        progress.set_message(target.to_string());
        let (bystanders, cell) = (Bystanders::now(), freeze(&plan, target, threads));
        outcome = match cell.0.failure.is_some() && !bystanders.halt_the_rest() {
            true => Err(anyhow!("{target} has left threads that cannot be halted")),
            false => cell.1,
        };
        cells.extend(Some(cell.0).filter(|it| it.freezes > 0 || !it.seems_lock_free()));
        if outcome.is_err() || interrupt.signal().is_some() {
            break;
        }
    }
    drop(progress);

    let has_fault = cells.iter().any(|it| it.failure.is_some());
    let refuted = cells
        .iter()
        .filter(|it| args.require_lock_free && !it.seems_lock_free());
    let refuted = Vec::from_iter(refuted.map(|it| format!("{} on {}", it.backend, it.workload)));
    let cut_short = outcome.is_err() || interrupt.signal().is_some();
    let body = Body::Freeze(Freeze {
        seed: Some(plan.seed),
        cut_short,
        cells,
    });
    let record = Record::new(body, !cut_short && !has_fault, invocation::command_line());
    allow_for_hangup(publisher.publish(&record), interrupt.signal())?;
    outcome?;
    if !refuted.is_empty() {
        bail!(
            "--require-lock-free is not met by {}",
            and_list(&distinct(&refuted))
        );
    }
    Ok(if has_fault {
        Status::Failed
    } else {
        interrupt.signal().into()
    })
}
