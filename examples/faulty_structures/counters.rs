//! A workload of one's own.

use croupier::Workload;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Relaxed: the count carries no other data.
#[derive(Clone, Default)]
pub(crate) struct Counter<const IS_ATOMIC: bool>(Arc<AtomicU64>);

impl<const IS_ATOMIC: bool> Workload for Counter<IS_ATOMIC> {
    fn handles(threads: usize) -> Vec<Self> {
        vec![Self::default(); threads]
    }

    fn run(&mut self, _random: u64) {
        match IS_ATOMIC {
            true => _ = self.0.fetch_add(1, Relaxed),
            false => self.0.store(self.0.load(Relaxed) + 1, Relaxed),
        }
    }

    fn check(handles: Vec<Self>, runs: &[u64]) -> Result<(), String> {
        match (handles[0].0.load(Relaxed), runs.iter().sum::<u64>()) {
            (count, runs) if count == runs => Ok(()),
            (count, runs) => Err(format!("it counted {count} of {runs}")),
        }
    }
}
