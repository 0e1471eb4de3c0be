//! The simulated machine: two sockets, each of 16 groups of 8 cores. Times are in nanoseconds.

use std::fmt;

pub(crate) const MICROSECOND: u64 = 1000;

pub(crate) const CPUS: usize = 256;
const GROUP: usize = 8;
const SOCKET: usize = CPUS / 2;

/// A load or a store that hits in the core's own cache, and a read-modify-write that does.
pub(crate) const HIT: u64 = 1;
pub(crate) const LOCKED_HIT: u64 = 5;

/// A line can hand out a copy to another reader this often. Writers must wait for the whole transfer.
pub(crate) const READ_INTERVAL: u64 = 10;

/// A writer keeps its line this long, which lets the instruction straight after the write hit.
pub(crate) const HOLD: u64 = 2;

pub(crate) const PAUSE: u64 = 25;
pub(crate) const SYSTEM_CALL: u64 = 300;
/// What waking one sleeper costs the waker, and how long the sleeper then usually takes to run.
pub(crate) const WAKING: u64 = MICROSECOND;
pub(crate) const WAKE: u64 = 5 * MICROSECOND;

/// The time to move a line between two cores, as core-to-core-latency measured it on an EPYC 7R13.
pub(crate) fn distance(a: usize, b: usize) -> u64 {
    match () {
        () if a == b => 0,
        () if a / GROUP == b / GROUP => 23,
        () if a / SOCKET == b / SOCKET => 107,
        () => 197,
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
