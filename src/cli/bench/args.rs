//! The flags of `croupier bench`.

use super::program::ProgramArgs;
use crate::cli::args::{SeedArg, duration, margin, trial_time, trials};
use crate::cli::backends::BackendsArg;
use crate::cli::cpu_list::CpuListArg;
use crate::cli::parameters::{ParameterArgs, WorkloadsArg, workload_names};
use crate::cli::publish::PublishArgs;
use crate::race::Rules;
use clap::ArgGroup;
use std::time::Duration;

/// Race the backends, and say which to use and up to how much work it matters
///
/// With no options it races barriers, in under a minute. `--workloads all` adds channels, thread pools, loops,
/// locks, queues and maps, in under four. Ctrl-C shows and saves what has been measured.
///
/// Given a COMMAND, it shows where the time of that program's threads goes, and races the variants that
/// could speed it up with no rebuild. With --command, it races commands of your own against each other.
#[derive(clap::Args)]
#[command(
    mut_arg("workloads", |arg| arg.help(format!("Any of {}, or all [default: what the registered or named backends can run, or else barrier and ship]", workload_names(|it| it.runners.iter().map(|it| it.0).collect())))),
    group = ArgGroup::new("judged").args(["until_decided", "fail_on_regression"]).multiple(true),
    after_help = "Examples:\n  croupier bench --threads 4 --work 5us,50us,500us --imbalance 20%\n  croupier bench rwlock --reads 80%,99%\n  croupier bench map --keys 1e5 --zipf 0,0.99\n  croupier bench --backends std,pthread --threads 2 --load 0 --until-decided\n  croupier bench -- ./solver input.dat\n  croupier bench --command 'old=./old in.txt' --command 'new=./new in.txt'\n  croupier bench --prepare 'rm -f f.xz' --parameter t=1,2,4 -- xz -k -T{t} f"
)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    pub(super) workloads: WorkloadsArg,

    #[command(flatten)]
    pub(super) backends: BackendsArg,

    #[command(flatten)]
    pub(super) parameters: ParameterArgs<true>,

    #[command(flatten)]
    pub(super) cpus: CpuListArg,
    /// Pin each worker to one core, in turn
    #[arg(long)]
    pub(super) pin: bool,
    /// Timed trials to a cell, or with --until-decided the most; an interval takes 6 [default: 20 idle, 36 beside busy threads; for a COMMAND, 6 to 30]
    #[arg(long, value_name = "N", value_parser = trials())]
    pub(super) trials: Option<usize>,
    /// The length of a trial [default: 22ms idle, 50ms beside busy threads]
    #[arg(long, value_name = "DURATION", value_parser = trial_time())]
    pub(super) trial_time: Option<Duration>,
    /// Go on until each situation has a winner, or its fastest are equal within --margin
    #[arg(long)]
    pub(super) until_decided: bool,
    /// The difference in speed that still counts as equal, for --until-decided and --fail-on-regression
    #[arg(long, value_name = "PERCENT", default_value = "5%", requires = "judged", value_parser = margin)]
    pub(super) margin: f64,
    /// The longest that --until-decided may take, for the whole run
    #[arg(long, value_name = "DURATION", default_value = "3m", requires = "until_decided", value_parser = duration(Duration::from_millis(1)..=Duration::from_hours(24)))]
    pub(super) max_time: Duration,
    /// The backend that speeds are relative to, which is then raced too [default: pthread for barriers, rayon for loops, crossbeam for channels with many ends, otherwise std]
    #[arg(long, value_name = "NAME")]
    pub(super) baseline: Option<String>,
    /// Exit with 3 if a backend is over --margin slower than --baseline, and with 1 unless all are shown not to be. The default --load is then 0
    #[arg(long)]
    pub(super) fail_on_regression: bool,

    #[command(flatten)]
    pub(super) seed: SeedArg,
    #[command(flatten)]
    pub(super) publish: PublishArgs,
    #[command(flatten)]
    pub(super) program: ProgramArgs,
}

impl Args {
    pub(super) fn rules(&self) -> Rules {
        Rules {
            seed: self.seed.or_drawn(),
            trials: self.trials,
            pinned: self.pin,
            baseline: self.baseline.clone(),
            margin: self.margin,
            until_decided: self.until_decided.then_some(self.max_time),
            is_gate: self.fail_on_regression,
        }
    }
}
