//! Dealing out a loop's items.
//!
//! Each member with a core has a contiguous share, so a repeated loop finds its data in the same cache. It takes
//! batches from its own share, and then from the others'. A share's batches start at one item and double,
//! in case the first items are slow, and shrink again towards its end, so that all members finish together.

use crate::sync::shim::Hint;
use crate::sync::shim::atomic::AtomicU64;
use crate::sync::wait::Padded;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// Batches stop shrinking at this many items, or at this part of a small share. Smaller ones would
/// have two members pass a cache line to and fro for a few quick items.
const SMALLEST_BATCH: u64 = 16;
const SMALLEST_PART: u64 = 32;

/// And they stop growing at this many, or at this part of a large share, since slow items in the middle of a
/// batch are not balanced.
const LARGEST_BATCH: u64 = 1024;
const LARGEST_PART: u64 = 32;

/// The part of `whole` that falls to `member`. Shares differ by at most one, and the first are the longer.
#[inline]
pub(super) fn share_of(whole: Range<usize>, member: usize, members: usize) -> Range<usize> {
    let (each, spare) = (whole.len() / members, whole.len() % members);
    let start = |member: usize| whole.start + member * each + member.min(spare);
    start(member)..start(member + 1)
}

struct Share {
    /// The items that nobody has taken, which are its last.
    left: AtomicU64,
    /// Relaxed: it only sizes a batch.
    length: Hint,
}

pub(super) struct Shares {
    shares: Box<[Padded<Share>]>,
    /// A batch is at most what is left, shifted by this: half a fair part if all members came to one share.
    shrink: u32,
}

/// Some items of a share, counted back from its end, since a taker does not yet know which loop they are of.
pub(super) struct Batch {
    from_end: usize,
    length: usize,
}

impl Batch {
    #[inline]
    pub(super) fn within(self, share: &Range<usize>) -> Range<usize> {
        let start = share.end - self.from_end;
        start..start + self.length
    }
}

impl Shares {
    pub(super) fn new(members: usize, cores: usize) -> Self {
        let share = |_| Share {
            left: AtomicU64::new(0),
            length: Hint::new(0),
        };
        Self {
            shares: (0..members.min(cores)).map(share).map(Padded).collect(),
            shrink: (2 * members).ilog2(),
        }
    }

    #[inline]
    pub(super) fn count(&self) -> usize {
        self.shares.len()
    }

    /// All must be empty.
    #[inline]
    pub(super) fn deal(&self, items: usize) {
        for (member, share) in self.shares.iter().enumerate() {
            let length = share_of(0..items, member, self.count()).len() as u64;
            share.length.store(length, Relaxed);
            // Release: whoever takes a batch sees the loop that it belongs to.
            share.left.store(length, Release);
        }
    }

    #[inline]
    pub(super) fn take(&self, member: usize) -> Option<Batch> {
        let length = self.shares[member].length.load(Relaxed);
        let smallest = SMALLEST_BATCH.min(length / SMALLEST_PART);
        let largest = LARGEST_BATCH.max(length / LARGEST_PART);
        self.take_some(member, |left| {
            let grown = largest.min(length.saturating_sub(left) + 1);
            grown.min(smallest.max(left >> self.shrink)).clamp(1, left)
        })
    }

    pub(super) fn take_all(&self, member: usize) -> Option<Batch> {
        self.take_some(member, |left| left)
    }

    #[inline]
    fn take_some(&self, member: usize, size: impl Fn(u64) -> u64) -> Option<Batch> {
        let less = |left| (left > 0).then(|| left - size(left));
        // Acquire: pairs with `deal`. Relaxed on failure: nothing was taken.
        let left = (self.shares[member]
            .left
            .fetch_update(Acquire, Relaxed, less))
        .ok()?;
        Some(Batch {
            from_end: left as usize,
            length: size(left) as usize,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn batches_grow_and_shrink_and_cover_their_share_in_order() {
        let shares = Shares::new(2, 2);
        shares.deal(1001);
        let batches = std::iter::from_fn(|| Some(shares.take(1)?.within(&(501..1001))));
        let batches = Vec::from_iter(batches);
        assert!(batches.iter().cloned().flatten().eq(501..1001));
        let lengths = Vec::from_iter(batches.iter().map(Range::len));
        let expected = [
            1, 2, 4, 8, 16, 32, 64, 93, 70, 52, 39, 29, 22, 17, 15, 15, 15, 6,
        ];
        assert_eq!(lengths, expected);
    }

    #[test]
    fn no_batch_is_a_large_part_of_a_long_share() {
        let shares = Shares::new(2, 2);
        for (items, largest) in [(20_000, 1024), (1 << 21, 1 << 15)] {
            shares.deal(items);
            let lengths = std::iter::from_fn(|| Some(shares.take(0)?.length));
            assert_eq!(lengths.max(), Some(largest));
        }
    }

    #[test]
    fn shares_are_contiguous_at_any_size() {
        let shares = |whole: Range<usize>| [0, 1, 2].map(|it| share_of(whole.clone(), it, 3));
        assert_eq!(shares(10..18), [10..13, 13..16, 16..18]);
        assert_eq!(shares(7..8), [7..8, 8..8, 8..8]);
        assert_eq!(shares(0..usize::MAX)[2].end, usize::MAX);
        assert!(
            shares(Range { start: 9, end: 2 })
                .iter()
                .all(Range::is_empty)
        );
    }
}
