//! `croupier bench`.

mod args;
mod program;

pub(super) use args::Args;

use super::backends::Scope;
use super::overwrite::Inputs;
use super::publish::Publisher;
use super::status::{Status, allow_for_hangup, usage};
use super::{invocation, output, progress};
use crate::kinds::{Harness, plan};
use crate::race::{self, Allowance, IMBALANCE, LOAD, THREADS, WORK};
use crate::record::{Body, Record};
use crate::signals::Interrupt;
use crate::trial::real_time;
use crate::units;

pub(super) fn run(args: &Args, harness: &Harness) -> anyhow::Result<Status> {
    let machine = args.cpus.confine()?;
    let (publisher, interrupt, body) = match args.program.is_given() {
        false => race_workloads(args, harness, &machine)?,
        true => match program::race(args, &machine)? {
            Some(raced) => raced,
            None => return Ok(Status::Failed),
        },
    };
    let results = body.results().expect("it is a race");
    let status = Status::of_race(results, interrupt.signal());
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
        workloads: args.workloads.named(harness)?,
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
        args.publish.check(Inputs::among([""; 0]))?,
        Interrupt::listen()?,
    );
    let results = race::run(&plan, machine, interrupt.latch(), &progress::shown(""));
    Ok((publisher, interrupt, Body::Bench(results)))
}
