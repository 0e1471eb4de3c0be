//! The queue of a bounded or an unbounded channel. No operation waits for a thread that has stalled, short of
//! the allocator.
//!
//! It is an endless array, as in Kotlin's `BufferedChannel`. A sender *claims*
//! a position by moving the tail, and then fills its slot. A receiver claims one by moving the head, which
//! never passes the tail. If its slot stays empty for long, it *skips* the slot, and that sender claims
//! another. A skipped slot lies behind the head, so the distance from head to tail is exactly the room in use.
#![allow(unsafe_code)]

use super::cursor::{Cursor, MOST_CREDIT, read};
use super::hand::{self, Hand, Outcome, Refusal};
use super::segments::{Place, Segments, Slot, patiently};
use crate::sync::shim::atomic::{AtomicU8, AtomicU64};
use crate::sync::shim::{Hint, MODEL, pause};
use crate::sync::wait::{Padded, Supply};
use std::hint::black_box;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, SeqCst};

/// A slot's stamps, after `CLEAR`.
const FILLED: u8 = 1;
const SKIPPED: u8 = 2;

const MOST_DOUBLINGS: u64 = 10;

/// A thread that has lost a race for a cursor pauses so long at first, and twice as long each further time.
const PAUSES: u32 = 32;
const MOST_PAUSES: u32 = 1024;

/// Up to this capacity, most operations need the other side's cursor too, so both are on one cache line.
const TINY: u32 = if MODEL { 1 } else { 8 };

pub(super) struct Queue<T> {
    /// The head, and the tail of a tiny queue.
    near: Padded<[AtomicU64; 2]>,
    /// The tail of any other. In a tiny queue it never has credit.
    far: Padded<AtomicU64>,
    capacity: u32,
    /// Of the receivers' patience: one for each skip in a row, since those mean that senders are slow, and not stalled.
    /// Relaxed: it only steers a guess.
    doublings: Hint,
    segments: Segments<T>,
}

// SAFETY: messages only move from one thread to another, and each slot belongs to one thread at a time.
unsafe impl<T: Send> Sync for Queue<T> {}

impl<T> Queue<T> {
    #[track_caller]
    pub(super) fn new(capacity: Option<usize>) -> Self {
        let segments = Segments::new(capacity);
        // Memory is taken as the queue fills, when it would be too late for a panic.
        let can_be_had = |capacity| {
            let mut slots = Vec::<Slot<T>>::new();
            let is_reserved =
                capacity <= segments.most_messages() && slots.try_reserve_exact(capacity).is_ok();
            black_box(slots);
            is_reserved
        };
        if let Some(capacity) = capacity.filter(|&it| !can_be_had(it)) {
            let bytes = size_of::<T>();
            panic!("a channel cannot have room for {capacity} messages of {bytes} bytes");
        }
        // A cursor names a segment from its second slot on. It starts close to the wrap, so that most runs cross it.
        let start = Cursor::new(segments.slots().wrapping_neg() + 1, segments.take(), 0);
        // SAFETY: nobody claims the first slot.
        unsafe { segments.place(start.segment(), 0).finish() };
        Self {
            near: Padded([start.0; 2].map(AtomicU64::new)),
            far: Padded(AtomicU64::new(start.0)),
            capacity: capacity.unwrap_or(segments.most_messages()) as u32,
            doublings: Hint::new(0),
            segments,
        }
    }

    /// The usual case of `push`, which is worth inlining. The hand stays full in any other.
    #[inline(always)]
    pub(super) fn push_on_credit(&self, hand: &mut Hand<T>) {
        if let Some(place) = self.claim_on_credit(&self.far) {
            // SAFETY: it was claimed just now.
            unsafe { fill(place, hand) };
        }
    }

    /// The same for `pop`.
    #[inline(always)]
    pub(super) fn pop_on_credit(&self, hand: &mut Hand<T>) -> bool {
        let place = self.claim_on_credit(self.head());
        // SAFETY: it was claimed just now.
        place
            .map(|place| unsafe { empty(place, hand, &self.doublings) })
            .is_some()
    }

    pub(super) fn push(&self, hand: &mut Hand<T>) -> Outcome {
        loop {
            // SAFETY: it was claimed just now.
            unsafe { fill(self.claim_room()?, hand) };
            match (hand.is_some(), self.doublings.load(Relaxed)) {
                (false, 0) => return Ok(()),
                (false, _) => {
                    self.doublings.store(0, Relaxed);
                    return Ok(());
                }
                (true, so_far) => (self.doublings).store(MOST_DOUBLINGS.min(so_far + 1), Relaxed),
            }
        }
    }

    /// The hand stays empty if it has skipped a slot, which makes room as a message would.
    pub(super) fn pop(&self, hand: &mut Hand<T>) -> Outcome {
        // SAFETY: it was claimed just now.
        unsafe { empty(self.claim_message()?, hand, &self.doublings) };
        Ok(())
    }

    /// None if there is no credit, or another thread was quicker.
    #[inline]
    fn claim_on_credit(&self, cursor: &AtomicU64) -> Option<Place<T>> {
        let old = Some(read(cursor)).filter(|it| it.credit() > 0)?;
        self.claim(cursor, old, old)
    }

    #[inline]
    fn claim_room(&self) -> Result<Place<T>, Refusal> {
        let room = |tail: Cursor| match i64::from(self.capacity) - tail.ahead_of(read(self.head()))
        {
            _ if tail.is_closed() => Err(Refusal::Closed),
            ..=0 => Err(Refusal::ForNow),
            room => Ok(room),
        };
        Ok(self.claim_anyhow(self.tail(), room)?.1)
    }

    #[inline]
    fn claim_message(&self) -> Result<Place<T>, Refusal> {
        let messages = |head| {
            // A look at the tail pays only if it gives credit for more.
            if self.peek(head, 0) == Some(true) && self.peek(head, 1) == Some(false) {
                return Ok(1);
            }
            match read(self.tail()) {
                tail if tail.ahead_of(head) > 0 => Ok(tail.ahead_of(head)),
                tail if tail.is_closed() => Err(Refusal::Closed),
                _ => Err(Refusal::ForNow),
            }
        };
        let (head, place) = self.claim_anyhow(self.head(), messages)?;
        if self.left_in_segment(head) == self.segments.slots() {
            self.segments.give_back(head.segment());
        }
        Ok(place)
    }

    /// Gets as much credit as is `allowed`, and the next segment, if those are needed. It also returns the
    /// cursor as it was.
    #[inline]
    fn claim_anyhow(
        &self,
        cursor: &AtomicU64,
        allowed: impl Fn(Cursor) -> Result<i64, Refusal>,
    ) -> Result<(Cursor, Place<T>), Refusal> {
        let mut pauses = PAUSES;
        loop {
            let old = read(cursor);
            let mut funded = old;
            if old.credit() == 0 {
                let left = self.left_in_segment(old);
                let credit = match allowed(old) {
                    Ok(claims) => claims.min(left.min(MOST_CREDIT).into()) as u32,
                    // So far out of date that the difference has wrapped, it would mislead.
                    Err(_) if read(cursor) != old => continue,
                    Err(refusal) => return Err(refusal),
                };
                let segment = match left == self.segments.slots() {
                    true => (self.segments).after(old.segment(), || read(self.tail()) == old),
                    false => Some(old.segment()),
                };
                let Some(segment) = segment else { continue };
                funded = Cursor::new(old.position(), segment, credit);
            }
            if let Some(place) = self.claim(cursor, old, funded) {
                return Ok((old, place));
            }
            // The winner gets a few more claims from its own cache.
            pause(pauses);
            pauses = MOST_PAUSES.min(2 * pauses);
        }
    }

    /// `funded` is `old` with credit, and with the segment of its position.
    #[inline]
    fn claim(&self, cursor: &AtomicU64, old: Cursor, funded: Cursor) -> Option<Place<T>> {
        // SeqCst: see `read`. It also hands the segment on to later claims.
        let moved = cursor.compare_exchange(old.0, funded.next().0, SeqCst, SeqCst);
        (moved.is_ok()).then(|| self.segments.place(funded.segment(), old.position()))
    }

    /// From the cursor's position to the end of that position's segment.
    #[inline]
    fn left_in_segment(&self, cursor: Cursor) -> u32 {
        let slots = self.segments.slots();
        slots - (cursor.position() & (slots - 1))
    }

    /// Whether the slot so far `ahead` of the head is filled, which unlike a look at the tail costs the senders
    /// nothing. It may be wrong if `head` is out of date. None where it would be unsafe, or no cheaper.
    #[inline]
    fn peek(&self, head: Cursor, ahead: u32) -> Option<bool> {
        let is_inside = (ahead + 1..self.segments.slots()).contains(&self.left_in_segment(head));
        let stamp = (is_inside && !self.is_tiny())
            .then(|| (self.segments).peek(head.segment(), head.position() + ahead))?;
        Some(stamp? == FILLED)
    }

    #[inline]
    fn is_tiny(&self) -> bool {
        self.capacity <= TINY
    }

    #[inline]
    fn head(&self) -> &AtomicU64 {
        &self.near[0]
    }

    #[inline]
    fn tail(&self) -> &AtomicU64 {
        if self.is_tiny() {
            &self.near[1]
        } else {
            &self.far
        }
    }

    /// Refuses every later send.
    pub(super) fn close(&self) {
        // SeqCst: see `read`.
        _ = (self.tail()).fetch_update(SeqCst, SeqCst, |tail| Some(Cursor(tail).closed().0));
    }

    /// With the sends that are in progress.
    pub(super) fn len(&self) -> usize {
        loop {
            let (head, tail) = (read(self.head()), read(self.tail()));
            if read(self.head()) == head {
                return tail.ahead_of(head) as usize;
            }
        }
    }
}

/// The hand is full again if the slot has been skipped.
///
/// # Safety
///
/// The caller must have claimed the slot for sending.
#[inline(always)]
unsafe fn fill<T>(place: Place<T>, hand: &mut Hand<T>) {
    // SAFETY: its receiver neither reads nor finishes it before the `swap`.
    let slot = unsafe { place.slot() };
    // SAFETY: the same.
    (slot.message).with_mut(|it| unsafe { it.cast::<T>().write(hand::empty(hand)) });
    // Release: publishes the message. Acquire: a receiver that has skipped the slot is done with it.
    if slot.stamp.swap(FILLED, AcqRel) == SKIPPED {
        // SAFETY: it was written just now, and its receiver has left the slot to this thread.
        unsafe { place.empty_into(hand) };
    }
}

/// The hand stays empty if it skips the slot.
///
/// # Safety
///
/// The caller must have claimed the slot for receiving.
#[inline(always)]
unsafe fn empty<T>(place: Place<T>, hand: &mut Hand<T>, doublings: &Hint) {
    // SAFETY: its sender finishes it only after it is skipped.
    let stamp = unsafe { &place.slot().stamp };
    // Acquire: pairs with the `swap` in `fill`.
    if stamp.load(Acquire) == FILLED || !skip_if_stalled::<T>(stamp, doublings.load(Relaxed)) {
        // SAFETY: the slot is filled, so its sender is done with it.
        unsafe { place.empty_into(hand) };
    }
}

/// Returns false once the slot is filled.
#[cold]
fn skip_if_stalled<T>(stamp: &AtomicU8, doublings: u64) -> bool {
    // Acquire: pairs with the `swap` in `fill`, as this one does both ways.
    !patiently::<T>(doublings, || stamp.load(Acquire) == FILLED)
        && stamp.swap(SKIPPED, AcqRel) != FILLED
}

/// What receivers wait for, and what senders do. Once the queue is closed, both are endless.
pub(super) struct Messages<'a, T>(pub(super) &'a Queue<T>);
pub(super) struct Room<'a, T>(pub(super) &'a Queue<T>);

impl<T> Supply for Messages<'_, T> {
    #[inline]
    fn amount(&self) -> u32 {
        let (head, tail) = (read(self.0.head()), read(self.0.tail()));
        match tail.is_closed() {
            true => u32::MAX,
            false => tail.ahead_of(head) as u32,
        }
    }

    #[inline]
    fn glance(&self) -> bool {
        let head = read(self.0.head());
        head.credit() > 0 || self.0.peek(head, 0).unwrap_or_else(|| self.amount() > 0)
    }

    fn capacity(&self) -> u32 {
        self.0.capacity
    }
}

impl<T> Supply for Room<'_, T> {
    #[inline]
    fn amount(&self) -> u32 {
        match read(self.0.tail()) {
            tail if tail.is_closed() => u32::MAX,
            tail => (i64::from(self.0.capacity) - tail.ahead_of(read(self.0.head()))) as u32,
        }
    }

    fn capacity(&self) -> u32 {
        self.0.capacity
    }
}
