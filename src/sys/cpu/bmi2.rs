//! The x86-64 path: `popcnt`, `tzcnt` and `pdep`.

use std::arch::x86_64::_pdep_u64;

use super::{Bits, Job};

/// Proof that the processor has POPCNT, BMI1 and BMI2: only `detect` makes one.
#[derive(Clone, Copy)]
pub(super) struct Bmi2(());

impl Bmi2 {
    pub(super) fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("popcnt")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2");
        present.then_some(Self(()))
    }

    pub(super) fn run<J: Job>(self, job: J) -> J::Output {
        #[target_feature(enable = "popcnt,bmi1,bmi2")]
        fn accelerated<J: Job>(job: J, bits: Bmi2) -> J::Output {
            job.run(bits)
        }
        // SAFETY: `self` exists, so `detect` found all three features.
        unsafe { accelerated(job, self) }
    }
}

impl Bits for Bmi2 {
    #[inline(always)]
    fn nth_set(self, mask: u64, rank: u32) -> u64 {
        // SAFETY: `self` exists, so `detect` found BMI2.
        unsafe { _pdep_u64(1u64.wrapping_shl(rank), mask) }
    }
}
