//! Barriers whose speeds differ by a known amount, on which `scripts/error_rates.sh` tries `bench`.

use croupier::{Backend, Barrier, Harness};
use std::process::ExitCode;
use std::sync::Arc;

/// Waits `PERCENT` times more in every 100 rounds, and so takes that much longer.
struct Slower<const PERCENT: u32> {
    barrier: Arc<Barrier>,
    owed: u32,
}

impl<const PERCENT: u32> Backend for Slower<PERCENT> {
    fn team(threads: usize) -> Vec<Self> {
        let barrier = Arc::new(Barrier::new(threads));
        let handle = |_| Self {
            barrier: Arc::clone(&barrier),
            owed: 0,
        };
        (0..threads).map(handle).collect()
    }

    fn wait(&mut self) -> bool {
        self.owed += PERCENT;
        if self.owed >= 100 {
            self.owed -= 100;
            self.barrier.wait();
        }
        self.barrier.wait().is_leader()
    }
}

fn main() -> ExitCode {
    Harness::new()
        .backend::<Slower<0>>("plain")
        .backend::<Slower<0>>("twin")
        .backend::<Slower<10>>("slower-10")
        .backend::<Slower<12>>("slower-12")
        .backend::<Slower<50>>("slower-50")
        .run()
}
