//! `croupier machine`.

use super::args::{SeedArg, trial_time, trials};
use super::cpu_list::CpuListArg;
use super::overwrite::Inputs;
use super::publish::PublishArgs;
use super::status::{Status, allow_for_hangup, usage};
use super::{invocation, progress};
use crate::machine::{self, Request, Survey, Topology};
use crate::race;
use crate::record::{Body, Record};
use crate::signals::Interrupt;
use crate::sys::scheduling::RealTime;
use crate::trial::real_time;
use std::time::Duration;

/// Measure what waiting costs on this machine
///
/// It times each way of waking a thread, a cache line's trip between cores, atomics and false sharing, in under
/// 40 seconds. It ends with how long to spin, how far to pad, and the least work that is worth a second thread.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  croupier machine --trials 6 --trial-time 1ms\n  croupier machine --cpu-list 0,8 --html machine.html"
)]
pub(super) struct Args {
    #[command(flatten)]
    cpus: CpuListArg,
    /// Timed trials to a cell; an interval takes 6 [default: 6 to 21]
    #[arg(long, value_name = "N", value_parser = trials())]
    trials: Option<usize>,
    /// The length of a trial [default: 2ms to 40ms]
    #[arg(long, value_name = "DURATION", value_parser = trial_time())]
    trial_time: Option<Duration>,
    #[command(flatten)]
    seed: SeedArg,
    #[command(flatten)]
    publish: PublishArgs,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Status> {
    let mut allowance = args.cpus.confine()?;
    let topology = Topology::current(&allowance.cpus);
    allowance.cpus = topology.filling_order();
    let request = Request {
        seed: args.seed.or_drawn(),
        trials: args.trials,
        trial_time: args.trial_time,
        topology: &topology,
        cores: allowance.cores(),
        is_real_time: RealTime::inherited().is_some(),
    };
    let contenders = machine::contenders();
    let plan = machine::plan(&contenders, &request);
    real_time::outrank_workers(request.cores, allowance.cpus.len()).map_err(usage)?;
    let publisher = args.publish.check(Inputs::among([""; 0]))?;
    let interrupt = Interrupt::listen()?;
    let results = race::run(&plan, &allowance, interrupt.latch(), &progress::shown(""));

    let status = Status::of_race(&results, interrupt.signal());
    let complete = results.is_complete();
    let body = Body::Machine(Survey::new(results, topology));
    let published = publisher.publish(&Record::new(body, complete, invocation::command_line()));
    status.despite(allow_for_hangup(published, interrupt.signal()))
}
