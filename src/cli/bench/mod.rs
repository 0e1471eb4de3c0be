//! `croupier bench`.

mod args;

pub(super) use args::Args;

use super::args::List;
use super::backends::Scope;
use super::overwrite::Inputs;
use super::publish::Publisher;
use super::status::{Status, allow_for_hangup, tell_error, usage};
use super::{invocation, output};
use crate::kinds::{Harness, plan};
use crate::program::record::Program;
use crate::program::{self, Backend, Failure, Input};
use crate::race::judge::gate::{Finding, Verdict};
use crate::race::{self, Allowance, IMBALANCE, LOAD, Progress, THREADS, WORK};
use crate::record::{Body, Record};
use crate::signals::Interrupt;
use crate::sys::affinity;
use crate::trial::real_time;
use crate::units;
use std::ops::RangeInclusive;
use std::time::Duration;

const STEPS: u64 = 1000;
/// A race that will take longer than this says so first.
const LONG: Duration = Duration::from_mins(4);

pub(super) fn run(args: &Args, harness: &Harness) -> anyhow::Result<Status> {
    if let Some(List(ranges)) = &args.cpu_list {
        confine_to(ranges)?;
    }
    let machine = Allowance::current()?;
    let (publisher, interrupt, body) = match args.command[..] {
        [] => race_workloads(args, harness, &machine)?,
        _ => match race_program(args, machine)? {
            Ok(raced) => raced,
            Err(failure) => {
                tell_failure(&failure);
                return Ok(Status::Failed);
            }
        },
    };
    let results = body.results().expect("it is a race");
    let status = match Verdict::of(results).map(|verdict| verdict.finding) {
        _ if results.cut_short && results.failure.is_none() && interrupt.signal().is_some() => {
            interrupt.signal().into()
        }
        Some(Finding::Slower) => Status::Regression,
        Some(Finding::Unjudged) => Status::Failed,
        _ if results.failure.is_some() => Status::Failed,
        _ => Status::Done,
    };
    let complete = results.is_complete();
    let record = Record::new(body, complete, invocation::command_line());
    let published = publisher.publish(&record);
    if args.fail_on_regression && publisher.takes_stdout() {
        output::tell(crate::report::document(&record).headline());
    }
    status.despite(allow_for_hangup(published, interrupt.signal()))
}

/// A race that is over, and what it takes to conclude it.
type Raced = (Publisher, Interrupt, Body);

fn race_workloads(args: &Args, harness: &Harness, machine: &Allowance) -> anyhow::Result<Raced> {
    let names = args.backends.names();
    for name in names.into_iter().flatten().chain(&args.baseline) {
        Scope::All.find(harness, name)?;
    }
    let request = plan::Request {
        rules: args.rules(),
        backends: names.map(<[_]>::to_vec),
        wants_all_backends: args.backends.is_given(),
        workloads: args.workloads.named(),
        values: args.parameters.0.clone(),
        trial_time: args.trial_time,
    };
    let values = |of| request.values_of(of).unwrap_or_default();
    let has = |of| values(of).iter().any(|&it| it > 0.0);
    if has(&IMBALANCE) && !has(&WORK) {
        return Err(usage(
            "--imbalance varies the work, so it needs --work, such as --work 50us",
        ));
    } else if args.fail_on_regression && args.baseline.is_none() {
        return Err(usage(
            "--fail-on-regression needs --baseline NAME, the backend that the others must keep up with",
        ));
    }
    let plan = plan::new(harness, &request, machine).map_err(usage)?;
    if args.until_decided && plan.time() > args.max_time {
        return Err(usage(format!(
            "the first trials alone take {}; give a longer --max-time, or fewer situations",
            units::time(plan.time().as_nanos() as f64)
        )));
    }
    let counts = |of| plan.races.iter().map(move |it| it.situation.count(of));
    let most = |of| counts(of).max().unwrap_or(0);
    if most(&LOAD) > 0 {
        real_time::admit_busy_threads("give --load 0").map_err(usage)?;
    }
    real_time::outrank_workers(most(&THREADS), machine.cpus.len()).map_err(usage)?;
    let (publisher, interrupt) = (
        args.publish.check(Inputs::among(&args.command))?,
        Interrupt::listen()?,
    );
    let results = race::run(&plan, machine, interrupt.latch(), &progress(""));
    Ok((publisher, interrupt, Body::Bench(results)))
}

/// The inner error comes from the runs before the first trial.
fn race_program(args: &Args, machine: Allowance) -> anyhow::Result<Result<Raced, Failure>> {
    let parse = |name: &String| name.parse::<Backend>().map_err(usage);
    let parse_all = |names: &[String]| names.iter().map(parse).collect();
    let backends: Option<Vec<_>> = args.backends.names().map(parse_all).transpose()?;
    let untouched = backends.iter().flatten().filter(|it| it.is_untouched());
    if untouched.count() > 1 {
        return Err(usage(
            "pthread and omp-default are both the program as it is; name one of them",
        ));
    }
    let loads = match &args.parameters.0[..] {
        [] if args.fail_on_regression => vec![0],
        [] => vec![0, machine.cpus.len()],
        [(only, loads)] if **only == LOAD => loads.iter().map(|&load| load as usize).collect(),
        given => {
            let other = given.iter().find(|it| *it.0 != LOAD);
            let flag = other.map_or("", |it| it.0.flag);
            return Err(usage(format!(
                "--{flag} is for our own workloads, and cannot be used with a COMMAND"
            )));
        }
    };
    if loads.iter().any(|&load| load > 0) {
        real_time::admit_busy_threads("give --load 0").map_err(usage)?;
    }
    let baseline = args.baseline.as_ref().map(parse).transpose()?;
    let publisher = args.publish.check(Inputs::among(&args.command))?;
    let request = program::Request {
        words: args.command.clone(),
        backends,
        baseline,
        loads,
        rules: args.rules(),
        same_output: args.same_output,
        machine,
        // Before signals are blocked, so that Ctrl-C ends the wait for a pipe.
        input: Input::of_this_process()?,
    };
    let interrupt = Interrupt::listen()?;
    let progress = progress("a first run, and a profile");
    let program = match program::race(&request, interrupt.latch(), &progress) {
        Ok(program) => program,
        Err(Failure::Interrupted) => {
            let mut program = Program::of(&args.command);
            program.results.cut_short = true;
            program
        }
        Err(failure) => return Ok(Err(failure)),
    };
    Ok(Ok((publisher, interrupt, Body::Program(program))))
}

fn tell_failure(failure: &Failure) {
    tell_error(&anyhow::anyhow!("{failure}"));
    for (heading, lines) in failure.last_lines().iter().flat_map(|last| last.streams()) {
        output::tell(&format!("{heading}:"));
        for line in lines {
            output::tell(&format!("  {line}"));
        }
    }
}

/// Shows a bar until it is dropped.
fn progress(before_trials: &'static str) -> impl Fn(Progress) {
    let bar = output::progress(STEPS).with_message(before_trials);
    bar.tick();
    move |progress| match progress {
        Progress::Planned(least) => {
            if least > LONG {
                let minutes = least.as_secs() / 60;
                let note = format!(
                    "this will take some {minutes} minutes or more. Ctrl-C keeps what has been measured"
                );
                bar.suspend(|| output::note(&note));
            }
            bar.reset_eta();
        }
        Progress::Ran(situation, done) => {
            bar.set_message(situation.to_string());
            bar.set_position((done * STEPS as f64) as u64);
        }
    }
}

/// Sets the main thread's mask, which every later thread inherits and the barrier reads.
fn confine_to(ranges: &[RangeInclusive<usize>]) -> anyhow::Result<()> {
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
