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

    pub(crate) fn quick(mut self) -> Quick {
        Quick(self.0.next_u64())
    }

    /// Uniform in `0..bound`, with a bias of at most `bound` in 2^64.
    #[inline]
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        split(self.0.next_u64(), bound as u64).0 as usize
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

/// Wang Yi's wyrand, for timed loops. Its state is one word, where xoshiro's four would crowd the registers.
pub(crate) struct Quick(u64);

impl Quick {
    #[inline(always)]
    pub(crate) fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0xa076_1d64_78bd_642f);
        let product = u128::from(self.0) * u128::from(self.0 ^ 0xe703_7ed1_a0b4_28db);
        (product >> 64) as u64 ^ product as u64
    }
}

/// Splits random `bits` into a number in `0..bound`, and bits of which the highest are still random.
#[inline(always)]
pub(crate) fn split(bits: u64, bound: u64) -> (u64, u64) {
    let product = u128::from(bits) * u128::from(bound);
    ((product >> 64) as u64, product as u64)
}

/// A value's term in a checksum. Unlike the values themselves, those of 1 and 4 do not add up to those of 2 and 3.
#[inline(always)]
pub(crate) fn term(value: u64) -> u64 {
    value.wrapping_mul(value.wrapping_add(3))
}
