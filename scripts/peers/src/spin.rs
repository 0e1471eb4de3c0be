//! The floor: one counter and a bare spin loop.

use croupier::Backend;
use std::hint::spin_loop;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

#[derive(Default)]
#[repr(align(128))]
struct Arrivals(AtomicU64);

pub(crate) struct Spin {
    arrivals: Arc<Arrivals>,
    threads: u64,
    goal: u64,
}

impl Backend for Spin {
    const SPINS_ONLY: bool = true;

    fn team(threads: usize) -> Vec<Self> {
        let arrivals = Arc::default();
        let handle = |_| Self {
            arrivals: Arc::clone(&arrivals),
            threads: threads as u64,
            goal: 0,
        };
        (0..threads).map(handle).collect()
    }

    fn wait(&mut self) -> bool {
        self.goal += self.threads;
        // AcqRel and Acquire: the full count carries what each thread did before it arrived.
        if self.arrivals.0.fetch_add(1, AcqRel) + 1 == self.goal {
            return true;
        }
        while self.arrivals.0.load(Acquire) < self.goal {
            spin_loop();
        }
        false
    }
}
