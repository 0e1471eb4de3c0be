//! A card, a set and a heap for each lane: `Card`, `Mask` and `Cards`, with a vector to each colour.

use super::vector::{Conditions, Each, Numbers, Which, four};
use crate::duo::cards::{self, Cards, Mask};
use fearless_simd::prelude::*;
use std::ops::{Add, BitAnd};

/// Faces, as the bits of any one colour.
pub(super) const ALL: u16 = Mask::ALL.0 as u16;
pub(super) const NUMBERS: u16 = Mask::NUMBERS.0 as u16;
pub(super) const WILD: u16 = Mask::WILD.0 as u16;
pub(super) const DOUBLE: u16 = Mask::DOUBLES.0 as u16;
pub(super) const BLOCK: u16 = Mask::BLOCKS.0 as u16;
pub(super) const CHANGE: u16 = Mask::CHANGES.0 as u16;

#[derive(Clone, Copy)]
pub(super) struct Card<S: Simd> {
    /// One bit, or none for no card.
    pub(super) face: Each<S>,
    pub(super) colour: Each<S>,
}

impl<S: Simd> Card<S> {
    #[inline(always)]
    pub(super) fn from_index(index: Each<S>, present: Which<S>) -> Self {
        Self {
            face: (index & 15).power_of_two().only_in(present),
            colour: index >> 4,
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, lane: usize) -> Mask {
        Mask(u64::from(self.face[lane]) << (16 * self.colour[lane]))
    }

    #[inline(always)]
    pub(super) fn put(&mut self, lane: usize, card: cards::Card) {
        (self.face[lane], self.colour[lane]) = (1 << (card.index() % 16), card.colour() as u16);
    }

    #[inline(always)]
    pub(super) fn alone(self) -> Set<S> {
        Set::in_colour(self.face, self.colour)
    }
}

/// Distinct cards, by colour.
#[derive(Clone, Copy)]
pub(super) struct Set<S: Simd>(pub(super) [Each<S>; 4]);

impl<S: Simd> Set<S> {
    #[inline(always)]
    pub(super) fn in_colour(faces: Each<S>, colour: Each<S>) -> Self {
        Self(four!(|c| faces.only_in(colour.simd_eq(c as u16))))
    }

    #[inline(always)]
    pub(super) fn with_faces(self, faces: Each<S>) -> Self {
        Self(four!(|c| self.0[c] | faces))
    }

    #[inline(always)]
    pub(super) fn only_in(self, lanes: Which<S>) -> Self {
        Self(four!(|c| self.0[c].only_in(lanes)))
    }

    /// The faces that it has in any colour.
    #[inline(always)]
    pub(super) fn faces(self) -> Each<S> {
        self.0[0] | self.0[1] | (self.0[2] | self.0[3])
    }

    #[inline(always)]
    pub(super) fn of_colour(self, colour: Each<S>) -> Each<S> {
        Self(four!(|c| self.0[c].only_in(colour.simd_eq(c as u16)))).faces()
    }

    #[inline(always)]
    fn get(&self, lane: usize) -> Mask {
        let [a, b, c, d] = four!(|c| u64::from(self.0[c][lane]) << (16 * c));
        Mask(a | b | c | d)
    }

    #[inline(always)]
    fn put(&mut self, lane: usize, cards: Mask) {
        for c in 0..4 {
            self.0[c][lane] = (cards.0 >> (16 * c)) as u16;
        }
    }
}

impl<S: Simd> BitAnd for Set<S> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(four!(|c| self.0[c] & other.0[c]))
    }
}

/// Cards of which there may be two copies. `twice` is a subset of `once`.
#[derive(Clone, Copy)]
pub(super) struct Heap<S: Simd> {
    pub(super) once: Set<S>,
    pub(super) twice: Set<S>,
}

impl<S: Simd> Heap<S> {
    #[inline(always)]
    pub(super) fn empty(simd: S) -> Self {
        let none = Set([Each::<S>::splat(simd, 0); 4]);
        Self {
            once: none,
            twice: none,
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, lane: usize) -> Cards {
        Cards::of(self.once.get(lane), self.twice.get(lane))
    }

    #[inline(always)]
    pub(super) fn put(&mut self, lane: usize, cards: Cards) {
        self.once.put(lane, cards.distinct());
        self.twice.put(lane, cards.pairs());
    }

    #[inline(always)]
    pub(super) fn within(self, cards: Set<S>) -> Self {
        Self {
            once: self.once & cards,
            twice: self.twice & cards,
        }
    }

    /// Adds one copy of each of `cards`.
    #[inline(always)]
    pub(super) fn add(&mut self, cards: Set<S>) {
        self.twice = Set(four!(|c| self.twice.0[c] | self.once.0[c] & cards.0[c]));
        self.once = Set(four!(|c| self.once.0[c] | cards.0[c]));
    }

    /// Removes one copy of each of `cards`.
    #[inline(always)]
    pub(super) fn remove(&mut self, cards: Set<S>) {
        self.once = Set(four!(|c| self.once.0[c] & !cards.0[c] | self.twice.0[c]));
        self.twice = Set(four!(|c| self.twice.0[c] & !cards.0[c]));
    }

    #[inline(always)]
    pub(super) fn len_by_colour(self) -> [Each<S>; 4] {
        four!(|c| self.once.0[c].count_ones() + self.twice.0[c].count_ones())
    }

    #[inline(always)]
    pub(super) fn len(self) -> Each<S> {
        sum(self.len_by_colour())
    }

    /// The card that `Cards::pick` takes for the same roll: all first copies come before the second ones.
    #[inline(always)]
    pub(super) fn pick(self, roll: super::dice::Roll<S>) -> Card<S> {
        let Self {
            once: Set(once),
            twice: Set(twice),
        } = self;
        let (firsts, seconds) = (
            four!(|c| once[c].count_ones()),
            four!(|c| twice[c].count_ones()),
        );
        let mut rank = roll.below(sum(firsts) + sum(seconds));

        // A binary search: for the copy, for the colour, and for the face.
        let is_first = is_among(&mut rank, sum(firsts));
        let faces = four!(|c| is_first.select(once[c], twice[c]));
        let counts = four!(|c| is_first.select(firsts[c], seconds[c]));
        let is_low = is_among(&mut rank, counts[0] + counts[1]);
        let is_even = is_among(&mut rank, is_low.select(counts[0], counts[2]));
        let mut face = is_even.select(
            is_low.select(faces[0], faces[2]),
            is_low.select(faces[1], faces[3]),
        );
        for lower_half in [0x00ff, 0x0f0f] {
            let lower = face & lower_half;
            face = is_among(&mut rank, lower.count_ones()).select(lower, face ^ lower);
        }
        // Four faces are left, and stepping over them is quicker than halving.
        for step in 0..3 {
            face &= face - Each::<S>::splat(face.token(), step).is_below(rank).to_one();
        }
        let face = face.lowest_bit();
        let (two, one) = (
            Each::<S>::splat(face.token(), 2),
            Each::<S>::splat(face.token(), 1),
        );
        Card {
            face,
            colour: two.only_in(!is_low) | one.only_in(!is_even),
        }
    }
}

/// Whether `rank` is among the first `count`. If not, it becomes the rank among the rest.
#[inline(always)]
fn is_among<S: Simd, V: Numbers<S>>(rank: &mut V, count: V) -> V::Mask {
    let is_among = rank.is_below(count);
    *rank = rank.min(*rank - count);
    is_among
}

#[inline(always)]
pub(super) fn sum<V: Add<Output = V>>([a, b, c, d]: [V; 4]) -> V {
    a + b + (c + d)
}

/// What lies between the seats.
pub(super) struct Middle<S: Simd> {
    pub(super) discards: Heap<S>,
    pub(super) top: Card<S>,
    /// The colour in force.
    pub(super) colour: Each<S>,
    /// How many doubles or blocks are waiting to be served.
    pub(super) attacks: Each<S>,
}
