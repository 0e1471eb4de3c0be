//! Does one barrier keep up when busy neighbours come and go in the middle of its run?
//!
//! Prints the time per round in each window of a run whose load is switched on and off.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread;
use std::time::{Duration, Instant};

const WINDOW: Duration = Duration::from_millis(400);
const WINDOWS_IN_A_PHASE: usize = 4;
const PHASES_BUSY: [bool; 5] = [false, true, false, true, false];

fn main() {
    let mut arguments = std::env::args().skip(1);
    // `cargo bench` passes `--bench`, and perhaps a filter that is meant for another benchmark.
    if arguments.len() == 0 || !arguments.all(|word| word == "--bench" || word == "recovery") {
        return;
    }
    let cores = thread::available_parallelism().map_or(1, usize::from);
    println!(
        "Microseconds per round in windows of {WINDOW:?}, idle and beside {cores} busy threads"
    );
    for threads in [cores.max(2), 2 * cores.max(2)] {
        let (ours, stds) = (
            croupier::Barrier::new(threads),
            std::sync::Barrier::new(threads),
        );
        let ours = timeline(threads, cores, || ours.wait().is_leader());
        let stds = timeline(threads, cores, || stds.wait().is_leader());
        println!("\n{threads} threads{:>24}{:>36}", "adaptive", "std");
        for (busy, (ours, stds)) in PHASES_BUSY.iter().zip(ours.iter().zip(&stds)) {
            println!(
                "{} {ours:7.2?} {stds:7.2?}",
                if *busy { "busy" } else { "idle" }
            );
        }
    }
}

/// Relaxed throughout: the counts only steer the run, and the barrier orders `last`.
fn timeline(threads: usize, cores: usize, wait: impl Fn() -> bool + Sync) -> Vec<Vec<f64>> {
    let (over, last, rounds) = (
        AtomicBool::new(false),
        AtomicU64::new(u64::MAX),
        AtomicU64::new(0),
    );
    thread::scope(|scope| {
        for worker in 0..threads {
            let (over, last, rounds, wait) = (&over, &last, &rounds, &wait);
            scope.spawn(move || {
                let mut round = 0;
                while round < last.load(Relaxed) {
                    round += 1;
                    // Seldom, so that sharing the count does not slow the rounds.
                    if worker == 0 && round.is_multiple_of(32) {
                        rounds.store(round, Relaxed);
                        if over.load(Relaxed) {
                            last.store(round, Relaxed);
                        }
                    }
                    wait();
                }
            });
        }
        let window = |_| {
            let (start, before) = (Instant::now(), rounds.load(Relaxed));
            thread::sleep(WINDOW);
            start.elapsed().as_secs_f64() * 1e6 / (rounds.load(Relaxed) - before) as f64
        };
        let phase = |busy| {
            beside(if busy { cores } else { 0 }, || {
                (0..WINDOWS_IN_A_PHASE).map(window).collect()
            })
        };
        let times = PHASES_BUSY.map(phase).into();
        over.store(true, Relaxed);
        times
    })
}

fn beside<T>(busy_threads: usize, measure: impl FnOnce() -> T) -> T {
    let over = AtomicBool::new(false);
    thread::scope(|scope| {
        for _ in 0..busy_threads {
            scope.spawn(|| while !std::hint::black_box(&over).load(Relaxed) {});
        }
        let measured = measure();
        over.store(true, Relaxed);
        measured
    })
}
