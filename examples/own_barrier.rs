//! Your own barrier in the race: `cargo run --release --example own_barrier -- bench`.

use croupier::{Backend, Harness};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Acquire};
use std::{process::ExitCode, thread};

/// One thread's handle to a barrier that counts arrivals and yields until all have come.
struct Yielding {
    arrivals: Arc<AtomicUsize>,
    threads: usize,
    /// The count at which this thread's round is complete. Per-thread state needs no atomics.
    goal: usize,
}

impl Backend for Yielding {
    const NAME_IN_CODE: Option<&'static str> = Some("own_barrier::Yielding");

    fn team(threads: usize) -> Vec<Self> {
        let arrivals = Arc::new(AtomicUsize::new(0));
        (0..threads)
            .map(|_| Self {
                arrivals: Arc::clone(&arrivals),
                threads,
                goal: 0,
            })
            .collect()
    }

    fn wait(&mut self) -> bool {
        self.goal += self.threads;
        // AcqRel and Acquire: whoever sees the full count sees what each thread did before it arrived.
        let is_last = self.arrivals.fetch_add(1, AcqRel) + 1 == self.goal;
        while self.arrivals.load(Acquire) < self.goal {
            thread::yield_now();
        }
        is_last
    }
}

fn main() -> ExitCode {
    Harness::new().backend::<Yielding>("yielding").run()
}
