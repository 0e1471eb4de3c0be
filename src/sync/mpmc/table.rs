//! A table that only grows, and whose entries never move. So a thread may use any index that it has ever
//! heard of, with no lock and no hazard pointer.
#![allow(unsafe_code)]

use crate::sync::shim::atomic::{AtomicPtr, AtomicU32};
use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, SeqCst};

/// An index has this many bits, and is never the highest number that those hold.
pub(super) const INDEX_BITS: u32 = 24;

/// It has room for at least so many.
pub(super) const MOST_ENTRIES: usize = (1 << (INDEX_BITS - 1)) - 1;

pub(super) struct Table<E> {
    /// As many as are usually needed, which take one load to reach.
    first: Box<[E]>,
    /// The rest. Bucket `b` has 2^b of them.
    buckets: [AtomicPtr<E>; INDEX_BITS as usize - 1],
    len: AtomicU32,
    make: fn() -> E,
}

impl<E> Table<E> {
    pub(super) fn new(usual: u16, make: fn() -> E) -> Self {
        Self {
            first: (0..usual).map(|_| make()).collect(),
            buckets: std::array::from_fn(|_| AtomicPtr::new(ptr::null_mut())),
            len: AtomicU32::new(0),
            make,
        }
    }

    /// Adds an entry, and returns its index.
    pub(super) fn push(&self) -> u32 {
        let with_room = |len| {
            if len as usize >= self.first.len() {
                self.allocate(self.locate(len).0);
            }
            Some(len + 1)
        };
        // SeqCst: whoever reads a length sees the buckets below it, and misses no entry whose SeqCst change came first.
        let (Ok(index) | Err(index)) = self.len.fetch_update(SeqCst, SeqCst, with_room);
        index
    }

    /// The bucket of an index beyond the first entries, and its place there.
    fn locate(&self, index: u32) -> (usize, usize) {
        let number = index as usize - self.first.len() + 1;
        (number.ilog2() as usize, number - (1 << number.ilog2()))
    }

    fn allocate(&self, bucket: usize) {
        let place = &self.buckets[bucket];
        // Acquire, here and below: the length that is then stored must publish the bucket, whoever made it.
        if place.load(Acquire).is_null() {
            let entries = Box::into_raw(Box::from_iter((0..1 << bucket).map(|_| (self.make)())));
            let null = ptr::null_mut();
            if (place.compare_exchange(null, entries.cast(), AcqRel, Acquire)).is_err() {
                // SAFETY: it comes from `into_raw`, and no other thread has seen it.
                drop(unsafe { Box::<[E]>::from_raw(entries) });
            }
        }
    }

    #[inline]
    pub(super) fn get(&self, index: u32) -> &E {
        (self.first.get(index as usize)).unwrap_or_else(|| self.get_from_bucket(index))
    }

    #[inline(never)]
    fn get_from_bucket(&self, index: u32) -> &E {
        let (bucket, place) = self.locate(index);
        // Acquire: pairs with `allocate`.
        let entries = self.buckets[bucket].load(Acquire);
        assert!(!entries.is_null());
        // SAFETY: `locate` gives a place within the bucket, which lives as long as the table.
        unsafe { &*entries.add(place) }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &E> {
        // SeqCst: see `push`.
        (0..self.len.load(SeqCst)).map(|index| self.get(index))
    }
}

impl<E> Drop for Table<E> {
    fn drop(&mut self) {
        // Relaxed: no other thread has the table any more.
        let buckets = self.buckets.iter().map(|it| it.load(Relaxed)).enumerate();
        for (bucket, entries) in buckets.take_while(|it| !it.1.is_null()) {
            // SAFETY: `allocate` made it, with this length.
            drop(unsafe { Box::from_raw(ptr::slice_from_raw_parts_mut(entries, 1 << bucket)) });
        }
    }
}
