//! The x86-64 path: `popcnt`, `tzcnt` and `pdep`.

use std::arch::x86_64::{__cpuid, _pdep_u64};
use std::sync::LazyLock;

use super::{Bits, Job, Portable};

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
        static SLOW_PDEP: LazyLock<bool> =
            LazyLock::new(|| has_slow_pdep(__cpuid(0).ebx.to_le_bytes(), __cpuid(1).eax));
        if *SLOW_PDEP {
            self.run_with(job, Portable)
        } else {
            self.run_with(job, self)
        }
    }

    fn run_with<J: Job>(self, job: J, bits: impl Bits) -> J::Output {
        #[target_feature(enable = "popcnt,bmi1,bmi2")]
        fn accelerated<J: Job>(job: J, bits: impl Bits) -> J::Output {
            job.run(bits)
        }
        // SAFETY: `self` exists, so `detect` found all three features.
        unsafe { accelerated(job, bits) }
    }
}

/// Before Zen 3, which is family 0x19, AMD's and Hygon's processors run `pdep` as microcode that
/// takes several cycles for each set bit. `vendor` is the start of the vendor's name.
fn has_slow_pdep(vendor: [u8; 4], signature: u32) -> bool {
    let family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
    matches!(&vendor, b"Auth" | b"Hygo") && family < 0x19
}

impl Bits for Bmi2 {
    #[inline(always)]
    fn nth_set(self, mask: u64, rank: u32) -> u64 {
        // SAFETY: `self` exists, so `detect` found BMI2.
        unsafe { _pdep_u64(1u64.wrapping_shl(rank), mask) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_processors_before_zen_3_avoid_pdep() {
        let (zen_1, zen_2, dhyana) = (0x0080_0f12, 0x0083_0f10, 0x0090_0f01);
        assert!(has_slow_pdep(*b"Auth", zen_1) && has_slow_pdep(*b"Auth", zen_2));
        assert!(has_slow_pdep(*b"Hygo", dhyana));
        let (zen_3, zen_5, skylake) = (0x00a0_0f11, 0x00b0_0f21, 0x0005_0654);
        assert!(!has_slow_pdep(*b"Auth", zen_3) && !has_slow_pdep(*b"Auth", zen_5));
        assert!(!has_slow_pdep(*b"Genu", skylake));
    }
}
