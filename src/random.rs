//! Seeded random streams for the ship and the harness.
//!
//! A seed gives the same ship games in every release, so nothing here may change what it draws.

use rand_xoshiro::rand_core::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

#[derive(Clone)]
pub(crate) struct Stream(Xoshiro256PlusPlus);

impl Stream {
    /// The stream that `seed` has for `path`. Different paths give unrelated streams.
    pub(crate) fn new(seed: u64, path: &[u64]) -> Self {
        let mix = |key: u64, step: &u64| SplitMix64::seed_from_u64(key).next_u64() ^ step;
        Self(Xoshiro256PlusPlus::seed_from_u64(
            path.iter().fold(seed, mix),
        ))
    }

    /// A seed for something else, small enough for any JSON reader.
    pub(crate) fn seed(&mut self) -> u64 {
        self.0.next_u64() >> 11
    }

    /// Uniform in `0..bound`, with a bias of at most `bound` in 2^64.
    #[inline]
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.0.next_u64()) * bound as u128) >> 64) as usize
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}
