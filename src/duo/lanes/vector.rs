//! Numbers and conditions with an element for each lane.

use fearless_simd::{mask16x32, prelude::*, u8x16, u8x64, u16x32, u64x8};
use std::ops::{Index, IndexMut};

pub(crate) const LANES: usize = 32;

/// A small number for each lane, or 14 bits for the cards of one colour.
pub(super) type Each<S> = u16x32<S>;

/// The lanes for which something holds.
pub(super) type Which<S> = mask16x32<S>;

pub(super) trait EachExt<S: Simd> {
    fn is_zero(self) -> Which<S>;
    /// For numbers below 2^15, which AVX2 compares in one instruction.
    fn is_below(self, other: impl SimdInto<Each<S>, S>) -> Which<S>;
    /// Zero in the other lanes.
    fn only_in(self, lanes: Which<S>) -> Self;
    fn except_in(self, lanes: Which<S>) -> Self;
    /// `fallback` where it is zero.
    fn or(self, fallback: Self) -> Self;
    fn lowest_bit(self) -> Self;
    /// For numbers below 16.
    fn power_of_two(self) -> Self;
}

impl<S: Simd> EachExt<S> for Each<S> {
    #[inline(always)]
    fn is_zero(self) -> Which<S> {
        self.simd_eq(0)
    }

    #[inline(always)]
    fn is_below(self, other: impl SimdInto<Self, S>) -> Which<S> {
        (self.cast_signed()).simd_lt(other.simd_into(self.simd).cast_signed())
    }

    #[inline(always)]
    fn only_in(self, lanes: Which<S>) -> Self {
        self & lanes.to_vector().cast_unsigned()
    }

    #[inline(always)]
    fn except_in(self, lanes: Which<S>) -> Self {
        self.only_in(!lanes)
    }

    #[inline(always)]
    fn or(self, fallback: Self) -> Self {
        self | fallback.only_in(self.is_zero())
    }

    #[inline(always)]
    fn lowest_bit(self) -> Self {
        self & !(self - 1)
    }

    #[inline(always)]
    fn power_of_two(self) -> Self {
        // AVX2 cannot shift 16-bit lanes by different counts, so each byte is looked up.
        let powers = u8x16::load_array(
            self.simd,
            [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0],
        );
        let indexes = (self * 0x0101 ^ 0x0800).to_bytes();
        u8x64::block_splat(powers)
            .swizzle_dyn_within_blocks(indexes)
            .bitcast()
    }
}

/// 1 in these lanes, and 0 in the others.
#[inline(always)]
pub(super) fn one_in<S: Simd>(lanes: Which<S>) -> Each<S> {
    (-lanes.to_vector()).cast_unsigned()
}

/// The lanes' numbers, in rising order.
#[inline(always)]
pub(super) fn list<S: Simd>(lanes: Which<S>) -> impl Iterator<Item = usize> {
    let mut bits = lanes.to_bitmask() as u32;
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lane)
    })
}

/// An array of four. Unlike `array::from_fn`, it is sure to be inlined, which vector code depends on.
macro_rules! four {
    (|$index:ident| $element:expr) => {
        four!($index, $element, 0 1 2 3)
    };
    ($index:ident, $element:expr, $($value:literal)*) => {
        [$({ let $index: usize = $value; $element }),*]
    };
}
pub(super) use four;

/// 64 bits for each lane. Part `n` has every fourth lane from `n` on, so that moving between this and
/// [`Each`] takes shifts and no shuffles.
#[derive(Clone, Copy)]
pub(super) struct Wide<S: Simd>(pub(super) [u64x8<S>; 4]);

impl<S: Simd> Wide<S> {
    #[inline(always)]
    pub(super) fn of(small: Each<S>) -> Self {
        let packed: u64x8<S> = small.bitcast();
        Self(four!(|part| packed >> (16 * part as u32) & 0xffff))
    }

    /// The four 16-bit quarters of each number, the lowest first.
    #[inline(always)]
    pub(super) fn quarters(self) -> [Each<S>; 4] {
        let [a, b, c, d] = self.0;
        let ([a, c], [b, d]) = (exchange(a, c, 32), exchange(b, d, 32));
        let ([a, b], [c, d]) = (exchange(a, b, 16), exchange(c, d, 16));
        [a.bitcast(), b.bitcast(), c.bitcast(), d.bitcast()]
    }
}

/// Swaps the odd fields of `first` with the even ones of `second`: a step in transposing.
#[inline(always)]
fn exchange<S: Simd>(first: u64x8<S>, second: u64x8<S>, width: u32) -> [u64x8<S>; 2] {
    let even = u64::MAX / ((1 << width) + 1);
    [
        first & even | second << width & !even,
        first >> width & even | second & !even,
    ]
}

impl<S: Simd> Index<usize> for Wide<S> {
    type Output = u64;

    #[inline(always)]
    fn index(&self, lane: usize) -> &u64 {
        &self.0[lane % 4][lane / 4]
    }
}

impl<S: Simd> IndexMut<usize> for Wide<S> {
    #[inline(always)]
    fn index_mut(&mut self, lane: usize) -> &mut u64 {
        &mut self.0[lane % 4][lane / 4]
    }
}
