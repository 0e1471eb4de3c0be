//! How would the barrier and a team's wait do on many cores? A deterministic simulation of cache-line transfers.
//!
//! It compiles the library's own source over a simulated shim, as loom does over its own, and races
//! them against textbook barriers. No figure that it prints was measured.

mod machine;
mod rivals;
mod world;

/// The library, less its shim. Its unit tests come along, and are never called.
#[allow(unused, unreachable_pub)]
#[path = "../../src/sync"]
mod sync {
    pub(crate) mod barrier;
    #[path = "../../benches/simulation/shim.rs"]
    pub(crate) mod shim;
    pub(crate) mod team;
    pub(crate) mod wait;
}

use machine::{Placement, Random};
use rivals::{Barrier, Central, Dissemination, Hurdles, OneWord, Tree};
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use sync::team::tree as team;

/// Enough for the barrier's history to start and its tree to settle.
const WARM_UP: u64 = 12;

/// The microseconds a round that the `hurdles` crate publishes, by threads.
const PUBLISHED: [(usize, f64); 4] = [(4, 0.57), (8, 1.45), (16, 2.86), (32, 3.85)];

impl Barrier for sync::barrier::Barrier {
    fn new(threads: usize) -> Self {
        Self::new(threads)
    }

    fn wait(&self, _: usize, _: u64) {
        self.wait();
    }
}

/// Where a `Team`'s members meet, without its threads.
struct Team(team::Tree<()>, Vec<Mutex<team::Seat>>);

impl Barrier for Team {
    fn new(threads: usize) -> Self {
        let seats = (0..threads).map(|index| team::Seat::new(index).into());
        Self(
            team::Tree::new(threads, sync::shim::machine(), ()),
            seats.collect(),
        )
    }

    fn wait(&self, thread: usize, _: u64) {
        self.0.wait(&mut self.1[thread].lock().unwrap(), &());
    }
}

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    // `cargo bench` passes `--bench`, and perhaps a filter that is meant for another benchmark.
    if arguments.len() == 0 || !arguments.all(|word| word == "--bench" || word == "simulation") {
        return ExitCode::SUCCESS;
    }
    let mut misses = calibrate();
    for placement in [Placement::Spread, Placement::Packed] {
        misses.extend(race(placement));
    }
    misses.iter().for_each(|miss| eprintln!("missed: {miss}"));
    ExitCode::from(u8::from(!misses.is_empty()))
}

fn calibrate() -> Vec<String> {
    println!("| threads | `hurdles`, published µs | simulated µs | ratio |");
    println!("| ---: | ---: | ---: | ---: |");
    let mut misses = Vec::new();
    for (threads, published) in PUBLISHED {
        let simulated = time::<Hurdles>(threads, Placement::Spread);
        let ratio = simulated / published;
        println!("| {threads} | {published:.2} | {simulated:.2} | {ratio:.2} |");
        if !(0.5..=2.0).contains(&ratio) {
            misses.push(format!(
                "the model is not within 2x of hurdles at {threads} threads"
            ));
        }
    }
    misses
}

fn race(placement: Placement) -> Vec<String> {
    println!("\nSimulated µs a round, {placement}:\n");
    println!(
        "| cores | `Barrier` | `Team` | one word | central | combining tree | dissemination | `Barrier` over the best | `Team` over the best |"
    );
    println!("{}|", "| ---: ".repeat(9));
    let (mut misses, mut per_core) = (Vec::new(), f64::INFINITY);
    for cores in [2, 4, 8, 16, 64, 256] {
        let times = [
            time::<sync::barrier::Barrier>,
            time::<Team>,
            time::<OneWord>,
            time::<Central>,
            time::<Tree>,
            time::<Dissemination>,
        ]
        .map(|time| time(cores, placement));
        let [ours, team, _, central, tree, dissemination] = times;
        let best = central.min(tree).min(dissemination);
        let times = times.map(|time| format!("{time:.2}")).join(" | ");
        println!(
            "| {cores} | {times} | {:.2}x | {:.2}x |",
            ours / best,
            team / best
        );
        if cores >= 64 && team > 1.5 * best {
            misses.push(format!(
                "a team is not within 1.5x of the best on {cores} cores, {placement}"
            ));
        }
        if cores >= 8 && ours > central {
            misses.push(format!(
                "slower than the central barrier on {cores} cores, {placement}"
            ));
        }
        // From 16, since the step from 8 leaves a group of cores for the slower links between them.
        if cores > 16 && ours / cores as f64 > per_core {
            misses.push(format!("worse than linear on {cores} cores, {placement}"));
        }
        per_core = ours / cores as f64;
    }
    misses
}

/// Simulated microseconds a round, with one thread to a core. Every round is checked.
fn time<B: Barrier>(threads: usize, placement: Placement) -> f64 {
    let rounds = (2000 / threads as u64).max(20);
    // Relaxed: only one simulated CPU runs at a time. The count is not simulated, and costs no time.
    let (barrier, arrivals) = (B::new(threads), AtomicU64::new(0));
    let spans = world::run(placement.cpus(threads), |thread| {
        let (mut start, mut random) = (0, Random::new(thread as u64));
        for round in 1..=WARM_UP + rounds {
            // A little jitter, or the threads would fall into one lucky or unlucky order.
            world::elapse(random.below(10));
            arrivals.fetch_add(1, Relaxed);
            barrier.wait(thread, round);
            assert!(
                arrivals.load(Relaxed) >= round * threads as u64,
                "early release"
            );
            if round == WARM_UP {
                start = world::now();
            }
        }
        world::now() - start
    });
    spans.iter().sum::<u64>() as f64 / (threads as u64 * rounds) as f64 / 1000.0
}
