//! Numbers and conditions with an element for each lane.

use fearless_simd::{prelude::*, u8x16};
use std::ops::{Index, IndexMut};

/// AVX-512 has this many, AVX2 half and NEON a quarter.
pub(crate) const MOST_LANES: usize = 32;

/// A small number for each lane, or 14 bits for the cards of one colour.
pub(super) type Each<S> = <S as Simd>::u16s;

/// The lanes for which something holds.
pub(super) type Which<S> = <S as Simd>::mask16s;

/// 64 bits for every fourth lane.
pub(super) type Long<S> = <S as Simd>::u64s;

/// What the rules need of an [`Each`], beyond arithmetic.
pub(super) trait Numbers<S: Simd>: SimdInt<S, Element = u16> {
    #[inline(always)]
    fn is_zero(self) -> Self::Mask {
        self.simd_eq(0)
    }

    /// For numbers below 2^15, which AVX2 compares in one instruction.
    #[inline(always)]
    fn is_below(self, other: impl SimdInto<Self, S>) -> Self::Mask {
        (self.cast_signed()).simd_lt(other.simd_into(self.token()).cast_signed())
    }

    /// Zero in the other lanes.
    fn only_in(self, lanes: Self::Mask) -> Self;

    /// `fallback` where it is zero.
    #[inline(always)]
    fn or(self, fallback: Self) -> Self {
        self | fallback.only_in(self.is_zero())
    }

    #[inline(always)]
    fn lowest_bit(self) -> Self {
        self & !(self - 1)
    }

    /// For numbers below 16.
    fn power_of_two(self) -> Self;
}

impl<S: Simd<u16s = V>, V: SimdInt<S, Element = u16, Mask = S::mask16s, ByteVector = S::u8s>>
    Numbers<S> for V
{
    #[inline(always)]
    fn only_in(self, lanes: Which<S>) -> Self {
        self & lanes.to_vector().bitcast::<Self>()
    }

    #[inline(always)]
    fn power_of_two(self) -> Self {
        // AVX2 cannot shift 16-bit lanes by different counts, so each byte is looked up.
        let powers = u8x16::load_array(
            self.token(),
            [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0],
        );
        let indexes = ((self * 0x0101) ^ 0x0800).to_bytes();
        S::u8s::block_splat(powers)
            .swizzle_dyn_within_blocks(indexes)
            .bitcast()
    }
}

/// What the rules need of a [`Which`], beyond logic.
pub(super) trait Conditions<S: Simd>: SimdMask<S, Ints = S::i16s> {
    /// 1 in these lanes, and 0 in the others.
    #[inline(always)]
    fn to_one(self) -> Each<S> {
        (-self.to_vector()).cast_unsigned()
    }

    /// The lanes' numbers, in rising order.
    #[inline(always)]
    fn list(self) -> impl Iterator<Item = usize> {
        let mut bits = self.to_bitmask();
        std::iter::from_fn(move || {
            let lane = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
            Some(lane)
        })
    }
}

impl<S: Simd, M: SimdMask<S, Ints = S::i16s>> Conditions<S> for M {}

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
pub(super) struct Wide<S: Simd>(pub(super) [Long<S>; 4]);

impl<S: Simd> Wide<S> {
    #[inline(always)]
    pub(super) fn of(small: Each<S>) -> Self {
        let packed: Long<S> = small.bitcast();
        Self(four!(|part| packed >> (16 * part as u32) & 0xffff))
    }

    /// The four 16-bit quarters of each number, the lowest first.
    #[inline(always)]
    pub(super) fn quarters(self) -> [Each<S>; 4] {
        let [a, b, c, d] = self.0;
        let ([a, c], [b, d]) = (exchange::<S>(a, c, 32), exchange::<S>(b, d, 32));
        let ([a, b], [c, d]) = (exchange::<S>(a, b, 16), exchange::<S>(c, d, 16));
        [a.bitcast(), b.bitcast(), c.bitcast(), d.bitcast()]
    }
}

/// Swaps the odd fields of `first` with the even ones of `second`: a step in transposing.
#[inline(always)]
fn exchange<S: Simd>(first: Long<S>, second: Long<S>, width: u32) -> [Long<S>; 2] {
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
