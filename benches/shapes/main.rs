//! Is `croupier::Barrier` ever the wrong choice? Races it on the shapes that real programs have.
//!
//! `cargo bench --bench shapes -- --help` lists the options. It prints a Markdown table.

mod program;
mod shapes;
mod system;

use clap::Parser;
use program::{Cost, run};
use shapes::{SHAPES, Shape};
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;
use std::io;
use std::time::Duration;

#[derive(Parser)]
struct Args {
    /// Run only the shapes whose names hold one of these
    filters: Vec<String>,
    /// Paired trials of each shape
    #[arg(long, default_value = "20", value_parser = clap::value_parser!(u32).range(2..))]
    trials: u32,
    /// How long the rival takes for one trial
    #[arg(long, default_value = "50ms", value_parser = humantime::parse_duration)]
    trial_time: Duration,
    /// Run beside a busy thread on each core
    #[arg(long)]
    busy: bool,
    /// Race std's barrier in place of pthread's
    #[arg(long)]
    std: bool,
    /// Passed by `cargo bench`; without it, as under `cargo test`, nothing is run
    #[arg(long, hide = true)]
    bench: bool,
}

type Run = fn(&Shape, usize, u64) -> io::Result<Cost>;

fn main() -> io::Result<()> {
    let args = Args::parse();
    let is_wanted = |shape: &&Shape| {
        let mut filters = args.filters.iter();
        args.filters.is_empty() || filters.any(|filter| shape.name.contains(filter))
    };
    let shapes: Vec<_> = SHAPES.iter().filter(is_wanted).collect();
    if !args.bench || shapes.is_empty() {
        return Ok(());
    }
    let (name, rival): (_, Run) = match args.std {
        true => ("std", run::<std::sync::Barrier>),
        false => ("pthread", run::<system::PthreadBarrier>),
    };
    system::calibrate();
    let _load = args.busy.then(system::Load::start).transpose()?;
    println!("| shape | threads | `{name}`, µs a round | speed | 95% interval | CPU time |");
    println!("| --- | ---: | ---: | ---: | ---: | ---: |");
    for shape in shapes {
        for &threads in shape.threads {
            let figures = race(shape, threads, rival, &args);
            let figures = figures.unwrap_or_else(|error| format!("not run: {error} | | |"));
            println!("| {} | {threads} | {figures} |", shape.name);
        }
    }
    Ok(())
}

/// Both barriers do the same rounds, and take turns at going first.
fn race(shape: &Shape, threads: usize, rival: Run, args: &Args) -> io::Result<String> {
    let rounds = rounds_in(args.trial_time, |rounds| rival(shape, threads, rounds))?;
    let (mut times, mut speeds, mut cpus) = (Vec::new(), Vec::new(), Vec::new());
    for trial in 0..args.trials {
        let mut order: [Run; 2] = [run::<croupier::Barrier>, rival];
        order.rotate_left(trial as usize % 2);
        let mut costs = [
            order[0](shape, threads, rounds)?,
            order[1](shape, threads, rounds)?,
        ];
        costs.rotate_left(trial as usize % 2);
        let [ours, theirs] = costs;
        times.push(theirs.wall.as_secs_f64() * 1e6 / rounds as f64);
        speeds.push(theirs.wall.div_duration_f64(ours.wall).ln());
        cpus.push(ours.cpu.div_duration_f64(theirs.cpu));
    }
    let trials = f64::from(args.trials);
    let t = StudentsT::new(0.0, 1.0, trials - 1.0).expect("two trials give a degree of freedom");
    let margin = t.inverse_cdf(0.975) * speeds.iter().std_dev() / trials.sqrt();
    let [low, speed, high] = [-margin, 0.0, margin].map(|end| (speeds.iter().mean() + end).exp());
    let (time, cpu) = (times.geometric_mean(), cpus.geometric_mean());
    Ok(format!(
        "{time:.1} | {speed:.2}x | {low:.2} to {high:.2} | {cpu:.2}x"
    ))
}

fn rounds_in(time: Duration, run: impl Fn(u64) -> io::Result<Cost>) -> io::Result<u64> {
    let mut rounds = 12;
    loop {
        let share = run(rounds)?.wall.div_duration_f64(time);
        if share > 0.5 {
            return Ok((rounds as f64 / share).max(12.0) as u64);
        }
        rounds *= 2;
    }
}
