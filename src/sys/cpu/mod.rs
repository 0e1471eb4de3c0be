//! Runs bit-twiddling code with the best instructions that this processor has.
//!
//! A default build may not assume `popcnt` or `pdep`. So a [`Job`] is compiled with and without
//! them, and [`dispatch`] picks a build at run time. All give the same results.

#[cfg(target_arch = "x86_64")]
mod bmi2;
#[cfg_attr(
    not(any(target_arch = "x86_64", target_arch = "aarch64")),
    allow(unused)
)]
mod vectors;

pub(crate) use vectors::{VectorJob, Vectors};

/// The operations that the compiler cannot map to a special instruction by itself.
pub(crate) trait Bits: Copy {
    /// The set bit of `mask` that has `rank` set bits below it, or 0 if there is none.
    /// `rank` counts modulo 64.
    fn nth_set(self, mask: u64, rank: u32) -> u64;
}

/// Plain arithmetic, for any processor.
#[derive(Clone, Copy)]
pub(crate) struct Portable;

impl Bits for Portable {
    #[inline(always)]
    fn nth_set(self, mut mask: u64, rank: u32) -> u64 {
        if rank % 64 >= mask.count_ones() {
            return 0;
        }
        for _ in 0..rank % 64 {
            mask &= mask - 1;
        }
        mask & mask.wrapping_neg()
    }
}

/// Work for [`dispatch`]. Only code inlined into `run` gains the faster instructions, so `run`
/// and its hot callees are `#[inline(always)]`.
pub(crate) trait Job {
    type Output;

    fn run(self, bits: impl Bits) -> Self::Output;
}

/// Runs the fastest build of `job` that this processor supports.
pub(crate) fn dispatch<J: Job>(job: J) -> J::Output {
    #[cfg(target_arch = "x86_64")]
    if let Some(bmi2) = bmi2::Bmi2::detect() {
        return bmi2.run(job);
    }
    job.run(Portable)
}

#[cfg(test)]
mod tests {
    use super::*;

    struct NthSet(u64, u32);

    impl Job for NthSet {
        type Output = u64;

        fn run(self, bits: impl Bits) -> u64 {
            bits.nth_set(self.0, self.1)
        }
    }

    #[test]
    fn every_path_finds_the_same_bit_as_a_scan() {
        let scattered = (1..200u64).map(|n| n.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        for mask in scattered.chain([0, 1, 1 << 63, u64::MAX]) {
            for rank in (0..70).chain([u32::MAX]) {
                let mut set = (0..64).map(|i| 1 << i).filter(|bit| mask & bit != 0);
                let expected = set.nth(rank as usize % 64).unwrap_or(0);
                assert_eq!(Portable.nth_set(mask, rank), expected);
                assert_eq!(dispatch(NthSet(mask, rank)), expected);
            }
        }
    }
}
