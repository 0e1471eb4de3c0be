//! The queue's memory: a linked list of segments, each an array of slots that are used once.
//!
//! A segment is known by the index of its header, which outlives its slots. So a thread that is out of
//! date can still read a link safely, and a version in the link keeps it from changing one.
#![allow(unsafe_code)]

use super::hand::Hand;
use super::table::{INDEX_BITS, MOST_ENTRIES, Table};
use crate::sync::shim::atomic::{AtomicPtr, AtomicU8, AtomicU64};
use crate::sync::shim::{MODEL, UnsafeCell, now};
use crate::sync::wait::{Padded, quick_looks};
use std::alloc::{self, Layout};
use std::marker::PhantomData;
use std::mem::{MaybeUninit, offset_of};
use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

/// The most bytes of slots in a segment, unless two take more.
const BYTES: usize = 4096;
/// For a small channel, or an unbounded one, which is often idle. Fewer would change segments all the time.
const FEW_SLOTS: usize = 64;
const MOST_SLOTS: usize = 256;

/// What a slot's two flags start as.
const CLEAR: u8 = 0;
const DONE: u8 = 1;

const NONE: u32 = (1 << INDEX_BITS) - 1;

pub(super) struct Slot<T> {
    pub(super) stamp: AtomicU8,
    pub(super) message: UnsafeCell<MaybeUninit<T>>,
}

/// A segment's allocation.
#[repr(C)]
struct Storage<T> {
    /// For each slot, whether its last user is done. Receivers write these, so they stay off the slots' cache lines.
    done: [MaybeUninit<AtomicU8>; MOST_SLOTS],
    slots: [Slot<T>; 0],
}

struct Header<T> {
    /// The next in the queue, or else among the free segments.
    link: AtomicU64,
    /// Null while it has none. Relaxed throughout: it changes only while the segment has one owner.
    storage: AtomicPtr<Storage<T>>,
}

/// A segment or `NONE`, below a version.
#[derive(Clone, Copy)]
struct Link(u64);

impl Link {
    fn segment(self) -> u32 {
        self.0 as u32 & NONE
    }

    fn changed_to(self, segment: u32) -> u64 {
        (self.0 | u64::from(NONE)).wrapping_add(1) | u64::from(segment)
    }
}

pub(super) struct Segments<T> {
    headers: Table<Header<T>>,
    /// Slots to a segment: a power of two.
    slots: u32,
    /// A bounded queue keeps the memory that it has needed. An unbounded one gives it back.
    keeps_storage: bool,
    /// The top of a Treiber stack.
    free: Padded<AtomicU64>,
    owns: PhantomData<T>,
}

impl<T> Segments<T> {
    pub(super) fn new(capacity: Option<usize>) -> Self {
        let wanted = capacity.unwrap_or(FEW_SLOTS).clamp(FEW_SLOTS, MOST_SLOTS);
        let fitting = (BYTES / size_of::<Slot<T>>()).min(wanted);
        let fitting = if MODEL {
            capacity.unwrap_or(0)
        } else {
            fitting
        };
        let slots = 1 << fitting.max(2).ilog2();
        // The head and the tail each stand in a segment that is only partly in use.
        let usual = if MODEL {
            1
        } else {
            capacity.map_or(3, |it| (it / slots).min(256) + 3)
        };
        Self {
            headers: Table::new(usual as u16, Header::new),
            slots: slots as u32,
            keeps_storage: capacity.is_some(),
            free: Padded(AtomicU64::new(NONE.into())),
            owns: PhantomData,
        }
    }

    #[inline]
    pub(super) fn slots(&self) -> u32 {
        self.slots
    }

    /// It leaves a segment to spare for each thread that may stall. It is under 2^31, as a difference of positions must be.
    pub(super) fn most_messages(&self) -> usize {
        (MOST_ENTRIES - (1 << 16)) * self.slots as usize
    }

    /// The segment after this one, which is added if there is none. It may be any if the caller is out of
    /// date, or else None. `is_last` says whether the queue's tail is still at the end of `segment`.
    #[cold]
    pub(super) fn after(&self, segment: u32, is_last: impl FnOnce() -> bool) -> Option<u32> {
        let link = &self.headers.get(segment).link;
        // Acquire: shows the next segment's slots. If this one has been reused, it shows that the tail has moved.
        let old = Link(link.load(Acquire));
        if old.segment() != NONE {
            return Some(old.segment());
        }
        let new = is_last().then(|| self.take())?;
        // Release: for the load above. Relaxed on failure: the caller starts again.
        if (link.compare_exchange(old.0, old.changed_to(new), Release, Relaxed)).is_ok() {
            return Some(new);
        }
        // SAFETY: no other thread has heard of it.
        (0..self.slots).for_each(|position| unsafe { self.place(new, position).finish() });
        self.give_back(new);
        None
    }

    /// A segment with empty slots and no successor.
    pub(super) fn take(&self) -> u32 {
        // A stalled thread may still be using a slot of a free one.
        let mut in_use = Vec::new();
        let segment = loop {
            match self.pop_free() {
                Some(free) if !self.is_done(free) => in_use.push(free),
                Some(free) => break free,
                None => break self.headers.push(),
            }
        };
        in_use.into_iter().for_each(|it| self.give_back(it));

        let header = self.headers.get(segment);
        let is_new = header.storage.load(Relaxed).is_null();
        if is_new {
            // SAFETY: the layout is never empty.
            let storage = unsafe { alloc::alloc(self.layout()) };
            if storage.is_null() {
                alloc::handle_alloc_error(self.layout());
            }
            header.storage.store(storage.cast(), Relaxed);
        }
        let first = self.place(segment, 0);
        for index in 0..self.slots as usize {
            // SAFETY: the layout has room for so many, and the segment has no other user.
            unsafe {
                let (done, slot) = (first.done.add(index), first.slot.add(index));
                if is_new {
                    done.write(AtomicU8::new(CLEAR));
                    (&raw mut (*slot).stamp).write(AtomicU8::new(CLEAR));
                    // Only loom's cell has anything to set up, and a large one would pass through the stack.
                    MODEL.then(|| {
                        (&raw mut (*slot).message).write(UnsafeCell::new(MaybeUninit::uninit()))
                    });
                } else {
                    // Relaxed: the link that adds the segment publishes them.
                    (*done).store(CLEAR, Relaxed);
                    (*slot).stamp.store(CLEAR, Relaxed);
                }
            }
        }
        header.relink(NONE);
        segment
    }

    /// Where a position of the queue is, in this segment.
    #[inline]
    pub(super) fn place(&self, segment: u32, position: u32) -> Place<T> {
        let storage = self.headers.get(segment).storage.load(Relaxed);
        let index = (position & (self.slots - 1)) as usize;
        let slots = storage.wrapping_byte_add(offset_of!(Storage<T>, slots));
        Place {
            done: storage.cast::<AtomicU8>().wrapping_add(index),
            slot: slots.cast::<Slot<T>>().wrapping_add(index),
        }
    }

    /// A slot's stamp, for a thread with no claim on it. None if its storage could be freed meanwhile.
    #[inline]
    pub(super) fn peek(&self, segment: u32, position: u32) -> Option<u8> {
        // Acquire: shows what the stamp says is there. SAFETY: storage that is kept stays valid, and its stamps atomic.
        let stamp = || unsafe { (*self.place(segment, position).slot).stamp.load(Acquire) };
        self.keeps_storage.then(stamp)
    }

    /// For the thread that took the head out of a segment. Others may not be done with it yet.
    #[cold]
    pub(super) fn give_back(&self, segment: u32) {
        let header = self.headers.get(segment);
        if !self.keeps_storage && patiently::<T>(0, || self.is_done(segment)) {
            self.deallocate(header);
        }
        let push = |top| {
            header.relink(Link(top).segment());
            Some(Link(top).changed_to(segment))
        };
        // Release: hands it to `pop_free`. Acquire: the link that is published names a segment that is in the table.
        _ = self.free.fetch_update(AcqRel, Acquire, push);
    }

    fn pop_free(&self) -> Option<u32> {
        let pop = |top| {
            let segment = Some(Link(top).segment()).filter(|&it| it != NONE)?;
            // Acquire: if it is out of date, the segment that it names is at least in the table.
            let next = Link(self.headers.get(segment).link.load(Acquire));
            Some(Link(top).changed_to(next.segment()))
        };
        // Acquire: pairs with `give_back`.
        let top = self.free.fetch_update(Acquire, Acquire, pop).ok()?;
        Some(Link(top).segment())
    }

    /// For the segment's only owner.
    fn is_done(&self, segment: u32) -> bool {
        let first = self.place(segment, 0).done;
        // Acquire: pairs with `finish`. SAFETY: only the owner could free them.
        let is_done = |index| unsafe { (*first.add(index)).load(Acquire) == DONE };
        first.is_null() || (0..self.slots as usize).all(is_done)
    }

    /// For the segment's only owner, once it is done.
    fn deallocate(&self, header: &Header<T>) {
        let storage = header.storage.swap(ptr::null_mut(), Relaxed);
        if !storage.is_null() {
            // SAFETY: `take` allocated it with this layout.
            unsafe { alloc::dealloc(storage.cast(), self.layout()) };
        }
    }

    fn layout(&self) -> Layout {
        let bytes = size_of::<Storage<T>>() + self.slots as usize * size_of::<Slot<T>>();
        Layout::from_size_align(bytes, align_of::<Storage<T>>())
            .expect("two messages fit in memory")
    }
}

impl<T> Header<T> {
    fn new() -> Self {
        Self {
            link: AtomicU64::new(0),
            storage: AtomicPtr::new(ptr::null_mut()),
        }
    }

    /// For the segment's only owner. No other thread can change the link meanwhile, since none has seen
    /// this version at the tail.
    fn relink(&self, segment: u32) {
        // Release: see `after`.
        let new = Link(self.link.load(Relaxed)).changed_to(segment);
        self.link.store(new, Release);
    }
}

/// It drops no message, since the last receiver leaves none.
impl<T> Drop for Segments<T> {
    fn drop(&mut self) {
        self.headers.iter().for_each(|it| self.deallocate(it));
    }
}

/// One slot. Its segment is neither reused nor freed until the slot is finished.
pub(super) struct Place<T> {
    done: *mut AtomicU8,
    slot: *mut Slot<T>,
}

impl<T> Place<T> {
    /// # Safety
    ///
    /// The caller must have claimed it, and may use it until it is finished.
    #[inline]
    pub(super) unsafe fn slot(&self) -> &Slot<T> {
        // SAFETY: as above.
        unsafe { &*self.slot }
    }

    /// Moves the message into an empty hand, and finishes the slot.
    ///
    /// # Safety
    ///
    /// It must have one, and the caller must be its last user.
    #[inline]
    pub(super) unsafe fn empty_into(self, hand: &mut Hand<T>) {
        // SAFETY: as above.
        unsafe {
            (self.slot().message).with(|it| ptr::write(hand, Some((*it).assume_init_read())));
            self.finish();
        }
    }

    /// # Safety
    ///
    /// The caller must be its last user.
    #[inline]
    pub(super) unsafe fn finish(self) {
        // Release: for `is_done`. SAFETY: it is not finished yet.
        unsafe { (*self.done).store(DONE, Release) };
    }
}

/// Waits for as long as a running thread could take to move a `T`. Returns false if it has not, and so has stalled.
#[inline(never)]
pub(super) fn patiently<T>(doublings: u64, has_moved_it: impl Fn() -> bool) -> bool {
    /// In nanoseconds. Each byte adds one.
    const PATIENCE: u64 = 4000;
    if MODEL {
        return has_moved_it();
    }
    let mut end = None;
    while quick_looks(|| has_moved_it().then_some(())).is_none() {
        let time = now();
        if time > *end.get_or_insert(time + (PATIENCE << doublings) + size_of::<T>() as u64) {
            return false;
        }
    }
    true
}
