//! `croupier bench -- COMMAND`.

use super::Args;
use crate::bench::Allowance;
use crate::cli::status::{Status, allow_for_hangup, tell_error, usage};
use crate::cli::{invocation, output};
use crate::program::{self, Backend, Failure, Input, Progress, Request};
use crate::record::bench::Situation;
use crate::record::{Body, Record};
use crate::report::bench::describe;
use crate::signals::Interrupt;
use crate::trial::real_time;
use indicatif::ProgressBar;
use std::time::Duration;

const STEPS: u64 = 1000;

/// A race that will take longer than this says so first.
const LONG: Duration = Duration::from_mins(2);

pub(super) fn run(args: Args) -> anyhow::Result<Status> {
    let parse = |name: &String| name.parse::<Backend>().map_err(usage);
    let named = args
        .backends
        .names()
        .map(|names| names.iter().map(parse).collect());
    let backends: Option<Vec<_>> = named.transpose()?;
    if backends
        .iter()
        .flatten()
        .filter(|one| one.is_untouched())
        .count()
        > 1
    {
        return Err(usage(
            "pthread and omp-default are both the program as it is; name one of them",
        ));
    }
    let baseline = args.baseline.as_ref().map(parse).transpose()?;
    let machine = Allowance::current()?;
    let until_decided = args.until_decided();
    let loads = args.load.map_or(vec![0, machine.cpus.len()], |list| list.0);
    if loads.iter().any(|&load| load > 0) {
        real_time::admit_busy_threads("give --load 0").map_err(usage)?;
    }
    let publisher = args.publish.check()?;
    let request = Request {
        words: args.command,
        backends,
        baseline,
        loads,
        trials: args.trials,
        until_decided,
        same_output: args.same_output,
        seed: args.seed.or_drawn(),
        machine,
        // Before signals are blocked, so that Ctrl-C ends the wait for a pipe.
        input: Input::of_this_process()?,
    };

    let interrupt = Interrupt::listen()?;
    let bar = output::progress(STEPS).with_message("a first run, and a profile");
    bar.tick();
    let show = |progress| show_progress(&bar, progress);
    let (record, failure) = program::race(&request, interrupt.latch(), &show);
    drop(bar);

    let (status, is_complete) = match &failure {
        None => (Status::Done, true),
        Some(Failure::Interrupted) => (interrupt.signal().into(), false),
        Some(failure) if record.cells.is_empty() => {
            tell_failure(failure);
            return Ok(Status::Failed);
        }
        Some(_) => (Status::Failed, false),
    };
    let record = Record::new(
        Body::Program(record),
        is_complete,
        invocation::command_line(),
    );
    allow_for_hangup(publisher.publish(&record), interrupt.signal())?;
    // Last, since it matters more than what was measured before it.
    failure
        .iter()
        .filter(|_| status == Status::Failed)
        .for_each(tell_failure);
    Ok(status)
}

fn show_progress(bar: &ProgressBar, progress: Progress) {
    match progress {
        Progress::Planned(least) if least > LONG => {
            let minutes = least.as_secs() / 60;
            let note = format!(
                "this will take some {minutes} minutes or more. Ctrl-C keeps what has been measured; \
                a smaller input, or fewer --backends, is quicker"
            );
            bar.suspend(|| output::note(&note));
        }
        Progress::Planned(_) => bar.reset_eta(),
        Progress::Ran { load, done } => {
            bar.set_message(describe(&Situation::of_program(load)));
            bar.set_position((done * STEPS as f64) as u64);
        }
    }
}

fn tell_failure(failure: &Failure) {
    tell_error(&anyhow::anyhow!("{failure}"));
    for (heading, lines) in failure.last_lines().iter().flat_map(|last| last.streams()) {
        output::tell(&format!("{heading}:"));
        lines
            .iter()
            .for_each(|line| output::tell(&format!("  {line}")));
    }
}
