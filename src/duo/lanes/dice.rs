//! The dice of one seat in each lane. They roll the very numbers that `Dice` does.

use super::vector::{Conditions, Each, Long, Which, Wide, four};
use crate::duo::engine;
use fearless_simd::prelude::*;

#[derive(Clone, Copy)]
pub(super) struct Dice<S: Simd>(pub(super) Wide<S>);

/// 64 random bits, in quarters, the lowest first.
#[derive(Clone, Copy)]
pub(super) struct Roll<S: Simd>([Each<S>; 4]);

impl<S: Simd> Dice<S> {
    /// The other lanes keep their dice as they were.
    #[inline(always)]
    pub(super) fn roll(&mut self, lanes: Which<S>) -> Roll<S> {
        let (Wide(keys), Wide(rolls)) = (self.0, Wide::<S>::of(lanes.to_one()));
        let next = four!(|part| keys[part] + engine::Dice::STEP);
        self.0 = Wide(four!(|part| rolls[part]
            .simd_eq(0)
            .select(keys[part], next[part])));
        let bits = four!(|part| folded_product::<S>(next[part], next[part] ^ engine::Dice::MIX));
        Roll(Wide::<S>(bits).quarters())
    }
}

impl<S: Simd> Roll<S> {
    /// The high 32 bits, scaled to `0..bound`. `bound` is below 256, so a byte at a time fits in a lane.
    #[inline(always)]
    pub(super) fn below(self, bound: Each<S>) -> Each<S> {
        let [_, _, low, high] = self.0;
        let mut scaled = ((low & 0xff) * bound) >> 8;
        for byte in [low >> 8, high & 0xff, high >> 8] {
            scaled = (scaled + byte * bound) >> 8;
        }
        scaled
    }

    #[inline(always)]
    pub(super) fn colour(self) -> Each<S> {
        self.0[0] & 3
    }
}

/// The two halves of the 128-bit product, xored. Vectors multiply only 32 bits by 32.
#[inline(always)]
fn folded_product<S: Simd>(a: Long<S>, b: Long<S>) -> Long<S> {
    const LOW: u64 = 0xffff_ffff;
    let ([a_low, a_high], [b_low, b_high]) = ([a & LOW, a >> 32], [b & LOW, b >> 32]);
    let bottom = a_low * b_low;
    let cross = a_low * b_high + (bottom >> 32);
    let middle = a_high * b_low + (cross & LOW);
    let high = a_high * b_high + (cross >> 32) + (middle >> 32);
    high ^ (middle << 32 | bottom & LOW)
}
