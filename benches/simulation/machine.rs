//! The simulated machine. Times are in nanoseconds.
//!
//! Unless a record describes another, it has two sockets, each of 16 groups of 8 cores.

use std::fmt;
use std::sync::OnceLock;

pub(crate) const MICROSECOND: u64 = 1000;

pub(crate) const CPUS: usize = 256;
const GROUP: usize = 8;
const SOCKET: usize = CPUS / 2;

/// A load or a store that hits in the core's own cache.
pub(crate) const HIT: u64 = 1;

/// A line can hand out a copy to another reader this often. Writers must wait for the whole transfer.
pub(crate) const READ_INTERVAL: u64 = 10;

/// A writer keeps its line this long, which lets the instruction straight after the write hit.
pub(crate) const HOLD: u64 = 2;

/// What `croupier machine` can measure.
pub(crate) struct Costs {
    /// The CPUs that threads may use, in rising order.
    pub(crate) cpus: Vec<usize>,
    /// The time to move a line between two CPUs, by their numbers.
    pub(crate) distances: Vec<Vec<u64>>,
    /// A read-modify-write that hits in the core's own cache.
    pub(crate) locked_hit: u64,
    pub(crate) pause: u64,
    pub(crate) system_call: u64,
    /// What waking one sleeper costs the waker, and how long the sleeper then usually takes to run.
    pub(crate) waking: u64,
    pub(crate) wake: u64,
}

static COSTS: OnceLock<Costs> = OnceLock::new();

pub(crate) fn costs() -> &'static Costs {
    COSTS.get_or_init(Costs::usual)
}

impl Costs {
    /// The distances are those that core-to-core-latency measured on an EPYC 7R13.
    fn usual() -> Self {
        let distance = |a, b| match () {
            () if a == b => 0,
            () if a / GROUP == b / GROUP => 23,
            () if a / SOCKET == b / SOCKET => 107,
            () => 197,
        };
        let from = |a| (0..CPUS).map(|b| distance(a, b)).collect();
        Self {
            cpus: (0..CPUS).collect(),
            distances: (0..CPUS).map(from).collect(),
            locked_hit: 5,
            pause: 25,
            system_call: 300,
            waking: MICROSECOND,
            wake: 5 * MICROSECOND,
        }
    }

    /// Before anything is simulated.
    pub(crate) fn install(self) {
        assert!(COSTS.set(self).is_ok(), "a process simulates one machine");
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Placement {
    /// As a scheduler places unpinned threads.
    Spread,
    /// As a program does that pins them.
    Packed,
}

impl Placement {
    /// Each thread's CPU, in rising order, which suits the barriers that go by index.
    pub(crate) fn cpus(self, threads: usize) -> Vec<usize> {
        let cpu = |thread| match self {
            Self::Spread => thread * CPUS / threads,
            Self::Packed => thread,
        };
        (0..threads).map(cpu).collect()
    }
}

impl fmt::Display for Placement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Spread => "with the threads spread over the machine",
            Self::Packed => "with the threads on neighbouring cores",
        })
    }
}

/// A seeded linear congruential generator.
pub(crate) struct Random(u64);

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        Self(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    pub(crate) fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        ((self.0 >> 32) * bound) >> 32
    }

    /// Within a quarter of `usual`, and once in a hundred five times as long.
    pub(crate) fn wake(&mut self, usual: u64) -> u64 {
        match self.below(100) {
            0 => 5 * usual,
            _ => 3 * usual / 4 + self.below(usual / 2),
        }
    }
}
