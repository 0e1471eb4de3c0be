//! The channel's buffer, and the only code that touches a message in it.
//!
//! Each slot has a stamp that says which lap of the buffer last filled it. The receiver watches the stamp
//! and not a shared count, so a small message reaches it in one cache line. It never writes to a slot
//! that it empties, but counts what it has taken, which the sender reads only when the buffer seems full.
//!
//! Each end learns that the other sleeps or is gone from a flag on the very word that it swaps. So
//! either it sees the flag, or whoever raises the flag sees the swap.
#![allow(unsafe_code)]

use crate::sync::shim::UnsafeCell;
use crate::sync::shim::atomic::{AtomicU8, AtomicU64};
use crate::sync::unread::drop_all;
use crate::sync::wait::Padded;
use std::mem::MaybeUninit;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire};
use std::sync::mpsc::{TryRecvError, TrySendError};

/// In a stamp: it flips with each lap. The sender is never two laps ahead.
const LAP: u8 = 1;
/// In a stamp: the receiver may be asleep until this slot is filled.
const RECEIVER_SLEEPS: u8 = 2;
/// In a stamp: one end is gone, and this slot is where the messages stop.
const END: u8 = 4;

/// Below the count of messages taken: the sender may be asleep until there is room.
const SENDER_SLEEPS: u64 = 1;
/// It does not wrap: at a billion messages a second, 63 bits last 290 years.
const ONE_MESSAGE: u64 = 2;

struct Slot<T> {
    stamp: AtomicU8,
    message: UnsafeCell<MaybeUninit<T>>,
}

/// It drops no message, since a reader that is closed leaves none.
struct Buffer<T> {
    slots: Box<[Slot<T>]>,
    taken: Padded<AtomicU64>,
}

// SAFETY: messages only move from one thread to another, and each slot belongs to one end at a time.
unsafe impl<T: Send> Sync for Buffer<T> {}

/// Where one end's next message is.
#[derive(Clone, Copy)]
struct Cursor {
    /// The messages so far, in units of `ONE_MESSAGE`.
    count: u64,
    index: usize,
    lap: u8,
}

impl Cursor {
    const START: Self = Self {
        count: 0,
        index: 0,
        lap: LAP,
    };

    #[inline]
    fn advance(&mut self, capacity: usize) {
        self.count += ONE_MESSAGE;
        self.index += 1;
        if self.index == capacity {
            (self.index, self.lap) = (0, self.lap ^ LAP);
        }
    }

    #[inline]
    fn is_filled(self, stamp: u8) -> bool {
        stamp & LAP == self.lap
    }
}

/// Whether an operation found that the other end may be asleep, and must now be woken.
#[must_use]
pub(super) struct MustWake(pub(super) bool);

pub(super) struct Writer<T> {
    buffer: Arc<Buffer<T>>,
    next: Cursor,
    /// The count at which the buffer is full, unless more has been taken since it was last read.
    full_at: u64,
    is_closed: bool,
}

pub(super) struct Reader<T> {
    buffer: Arc<Buffer<T>>,
    next: Cursor,
}

pub(super) fn buffer<T>(capacity: usize) -> (Writer<T>, Reader<T>) {
    let slot = |_| Slot {
        stamp: AtomicU8::new(0),
        message: UnsafeCell::new(MaybeUninit::uninit()),
    };
    let buffer = Arc::new(Buffer {
        slots: (0..capacity).map(slot).collect(),
        taken: Padded(AtomicU64::new(0)),
    });
    let writer = Writer {
        buffer: Arc::clone(&buffer),
        next: Cursor::START,
        full_at: buffer.full_at(0),
        is_closed: false,
    };
    let next = Cursor::START;
    (writer, Reader { buffer, next })
}

impl<T> Buffer<T> {
    #[inline]
    fn full_at(&self, taken: u64) -> u64 {
        (taken & !SENDER_SLEEPS) + self.slots.len() as u64 * ONE_MESSAGE
    }
}

impl<T> Writer<T> {
    pub(super) fn messages(&self) -> u64 {
        self.next.count / ONE_MESSAGE
    }

    #[inline]
    pub(super) fn put(&mut self, message: T) -> Result<MustWake, TrySendError<T>> {
        if self.is_closed {
            return Err(TrySendError::Disconnected(message));
        }
        if self.next.count == self.full_at {
            self.full_at = self.buffer.full_at(self.taken());
            if self.next.count == self.full_at {
                return Err(TrySendError::Full(message));
            }
        }
        let slot = &self.buffer.slots[self.next.index];
        // SAFETY: the reader has counted the slot's last message as taken, and does not look into it
        // again before the stamp changes.
        (slot.message).with_mut(|place| unsafe { place.write(MaybeUninit::new(message)) });
        // Release: publishes the message. Acquire: pairs with `announce_sleep`, so the wake is not missed.
        let stamp = slot.stamp.swap(self.next.lap, AcqRel);
        if stamp & END != 0 {
            self.is_closed = true;
            // SAFETY: it was written just now, and the reader was closed without it.
            let message = (slot.message).with(|place| unsafe { (*place).assume_init_read() });
            return Err(TrySendError::Disconnected(message));
        }
        self.next.advance(self.buffer.slots.len());
        Ok(MustWake(stamp & RECEIVER_SLEEPS != 0))
    }

    #[inline]
    fn taken(&self) -> u64 {
        // Acquire: pairs with `Reader::publish`, after which the slots that it counts may be written.
        self.buffer.taken.load(Acquire)
    }

    #[inline]
    pub(super) fn has_room(&self) -> bool {
        self.next.count < self.buffer.full_at(self.taken())
    }

    /// Has the reader wake this end once there is room, and returns whether there is already.
    pub(super) fn announce_sleep(&self) -> bool {
        // Release: pairs with `Reader::publish`, so the wake is not missed. Acquire: as in `taken`.
        let taken = self.buffer.taken.fetch_or(SENDER_SLEEPS, AcqRel);
        self.next.count < self.buffer.full_at(taken)
    }

    pub(super) fn close(&mut self) -> MustWake {
        self.is_closed = true;
        // AcqRel: as in `put`. The slot may hold a message of the last lap, whose stamp stays.
        let stamp = self.buffer.slots[self.next.index]
            .stamp
            .fetch_or(END, AcqRel);
        MustWake(stamp & RECEIVER_SLEEPS != 0)
    }
}

impl<T> Reader<T> {
    pub(super) fn messages(&self) -> u64 {
        self.next.count / ONE_MESSAGE
    }

    #[inline]
    pub(super) fn take(&mut self) -> Result<(T, MustWake), TryRecvError> {
        // Acquire: pairs with the `swap` in `put`, and with `Writer::close`.
        let stamp = self.stamp().load(Acquire);
        match self.take_if_filled(stamp) {
            Some(message) => Ok((message, self.publish())),
            None if stamp & END != 0 => Err(TryRecvError::Disconnected),
            None => Err(TryRecvError::Empty),
        }
    }

    #[inline]
    fn stamp(&self) -> &AtomicU8 {
        &self.buffer.slots[self.next.index].stamp
    }

    /// `stamp` must have been acquired from the next slot.
    #[inline]
    fn take_if_filled(&mut self, stamp: u8) -> Option<T> {
        // SAFETY: the stamp says that this lap's message is there.
        self.next
            .is_filled(stamp)
            .then(|| unsafe { self.take_next() })
    }

    /// # Safety
    ///
    /// The next slot must have been seen filled.
    #[inline]
    unsafe fn take_next(&mut self) -> T {
        let slot = &self.buffer.slots[self.next.index];
        self.next.advance(self.buffer.slots.len());
        // SAFETY: the cursor has moved past it, and the writer leaves the slot alone until that is published.
        (slot.message).with(|place| unsafe { (*place).assume_init_read() })
    }

    #[inline]
    fn publish(&self) -> MustWake {
        // Release: gives the slots back. Acquire: pairs with `Writer::announce_sleep`.
        MustWake(self.buffer.taken.swap(self.next.count, AcqRel) & SENDER_SLEEPS != 0)
    }

    /// Whether `take` has a message, or the news that none will come.
    #[inline]
    pub(super) fn has_news(&self) -> bool {
        // Acquire: as in `take`.
        self.is_news(self.stamp().load(Acquire))
    }

    /// Has the writer wake this end once there is news, and returns whether there is already.
    pub(super) fn announce_sleep(&self) -> bool {
        // Release: pairs with the `swap` in `put`, so the wake is not missed. Acquire: as in `take`.
        self.is_news(self.stamp().fetch_or(RECEIVER_SLEEPS, AcqRel))
    }

    #[inline]
    fn is_news(&self, stamp: u8) -> bool {
        self.next.is_filled(stamp) || stamp & END != 0
    }

    /// Returns the unread messages. The writer gets each later one back.
    pub(super) fn close(&mut self) -> (Unread<'_, T>, MustWake) {
        let (slots, mut end) = (&self.buffer.slots, self.next);
        // The writer gets no room until the first empty slot is marked, so it cannot pass the mark.
        // Acquire: as in `take`. Release: a writer that sees the mark sees what came before it.
        while end.is_filled(slots[end.index].stamp.fetch_or(END, AcqRel)) {
            end.advance(slots.len());
        }
        let mut unread = Unread {
            reader: self,
            end: end.count,
            first: None,
        };
        // In a full buffer the mark is on the first message's slot, and the writer needs room to find it.
        unread.first = unread.next();
        let must_wake = unread.reader.publish();
        (unread, must_wake)
    }
}

/// Drops a closed reader's messages in order, where they lie. The writer touches none of their slots.
pub(super) struct Unread<'a, T> {
    reader: &'a mut Reader<T>,
    /// The count after the last.
    end: u64,
    first: Option<T>,
}

impl<T> Iterator for Unread<'_, T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        let is_left = self.reader.next.count < self.end;
        // SAFETY: `close` has seen each slot before the end filled.
        (self.first.take()).or_else(|| is_left.then(|| unsafe { self.reader.take_next() }))
    }
}

impl<T> Drop for Unread<'_, T> {
    fn drop(&mut self) {
        drop_all(self);
    }
}
