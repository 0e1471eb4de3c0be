//! The queue's head or tail, as one word.

use super::table::INDEX_BITS;
use crate::sync::shim::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

/// From the top bit down it has the next position, the segment of the position before
/// that, the credit and `CLOSED`.
///
/// The position wraps, which misleads only a thread that is held up within one claim for exactly 2^32 others.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Cursor(pub(super) u64);

/// In the tail: all the senders are gone, or all the receivers.
const CLOSED: u64 = 1;

/// How many more claims fit this segment and are known to be allowed. They need no look at the other cursor.
pub(super) const MOST_CREDIT: u32 = (1 << (31 - INDEX_BITS)) - 1;

impl Cursor {
    #[inline]
    pub(super) fn new(position: u32, segment: u32, credit: u32) -> Self {
        Self(u64::from(position) << 32 | u64::from(segment << (32 - INDEX_BITS) | credit << 1))
    }

    #[inline]
    pub(super) fn position(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline]
    pub(super) fn segment(self) -> u32 {
        self.0 as u32 >> (32 - INDEX_BITS)
    }

    #[inline]
    pub(super) fn credit(self) -> u32 {
        self.0 as u32 >> 1 & MOST_CREDIT
    }

    #[inline]
    pub(super) fn is_closed(self) -> bool {
        self.0 & CLOSED != 0
    }

    /// After a claim, for which it must have credit.
    #[inline]
    pub(super) fn next(self) -> Self {
        Self(
            self.0
                .wrapping_add(Self::new(1, 0, 0).0 - Self::new(0, 0, 1).0),
        )
    }

    /// With no credit, so that the next claim sees it.
    pub(super) fn closed(self) -> Self {
        Self(Self::new(self.position(), self.segment(), 0).0 | CLOSED)
    }

    /// It is right unless one of them is out of date, when it may be anything.
    #[inline]
    pub(super) fn ahead_of(self, other: Self) -> i64 {
        (self.position().wrapping_sub(other.position()) as i32).into()
    }
}

/// SeqCst, like every change to a cursor: `Crowd` needs that, and so does a refusal that is true at one instant.
#[inline]
pub(super) fn read(cursor: &AtomicU64) -> Cursor {
    Cursor(cursor.load(SeqCst))
}
