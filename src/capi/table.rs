//! What we keep for each of the program's barriers, by its address.
//!
//! A program need not destroy a barrier, so this table, and not the barrier, owns the memory. Its size is
//! fixed, and a barrier that finds no place in it stays the C library's. It has no lock, which a `fork`
//! could leave held: only the `init` and `destroy` of an address change that address's place.

use super::lease::Owner;
use super::replacement::Replacement;
use once_cell::race::OnceBox;
use std::array;
use std::cell::UnsafeCell;
use std::ffi::{c_uint, c_void};
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// An address may take any of `CHOICES` places, from its first choice on.
const FIRST_CHOICES: usize = 4096;
const CHOICES: usize = 8;
const PLACES: usize = FIRST_CHOICES + CHOICES;

const FREE: usize = 0;

/// The first 16 bytes of a real barrier. glibc has its arrivals there, its count and its sharing.
type Head = [usize; 16 / size_of::<usize>()];

pub(super) struct Entry {
    /// Filled by the first wait, so a barrier that is never used costs nothing more.
    pub(super) owner: OnceBox<Owner<Replacement>>,
    pub(super) threads: c_uint,
    /// As `init` left it.
    head: Head,
}

/// A cache line of its own, which is only read while its barrier lives.
#[repr(align(64))]
struct Place(UnsafeCell<Entry>);

// SAFETY: an entry is written only by one who holds its place, while nobody may wait at its barrier.
unsafe impl Sync for Place {}

/// Whose each place is.
static ADDRESSES: [AtomicUsize; PLACES] = [const { AtomicUsize::new(FREE) }; _];

static ENTRIES: [Place; PLACES] = [const {
    Place(UnsafeCell::new(Entry {
        owner: OnceBox::new(),
        threads: 0,
        head: [0; _],
    }))
}; _];

#[inline(always)]
fn choices(at: *mut c_void) -> Range<usize> {
    // Fibonacci hashing, which spreads addresses of any stride.
    let hash =
        (at.addr() as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - FIRST_CHOICES.ilog2());
    hash as usize..hash as usize + CHOICES
}

#[inline(always)]
fn place_of(at: *mut c_void) -> Option<usize> {
    // Relaxed: the program has ordered this address's `init` before this.
    choices(at).find(|&place| ADDRESSES[place].load(Relaxed) == at.addr())
}

/// # Safety
///
/// `at` must be an initialised `pthread_barrier_t`.
#[inline]
unsafe fn head(at: *mut c_void) -> Head {
    // Relaxed: a waiter that misses a change looks again later. SAFETY: it is as large and as aligned.
    array::from_fn(|word| unsafe { &*at.cast::<AtomicUsize>().add(word) }.load(Relaxed))
}

/// None also once another has waited at the real barrier, or has made a different one there.
///
/// # Safety
///
/// `at` must be an initialised `pthread_barrier_t`, and stay so while the entry is borrowed.
#[inline]
pub(super) unsafe fn find<'a>(at: *mut c_void) -> Option<&'a Entry> {
    // SAFETY: by the contract, here and below.
    let entry = unsafe { &*ENTRIES[place_of(at)?].0.get() };
    // SAFETY: as above.
    (Replacement::WAITS_AT_THE_REAL_ONE || entry.head == unsafe { head(at) }).then_some(entry)
}

/// # Safety
///
/// `at` must be a `pthread_barrier_t` that has just been initialised, and has no entry.
pub(super) unsafe fn insert(at: *mut c_void, threads: c_uint) {
    let take = |&place: &usize| {
        // Acquire: pairs with `remove`. Relaxed: a place that is not taken is not touched.
        (ADDRESSES[place].compare_exchange(FREE, at.addr(), Acquire, Relaxed)).is_ok()
    };
    if let Some(place) = choices(at).find(take) {
        // SAFETY: the place is ours, and by the contract nobody is looking for it.
        let (entry, head) = unsafe { (&mut *ENTRIES[place].0.get(), head(at)) };
        (entry.threads, entry.head) = (threads, head);
    }
}

/// # Safety
///
/// Nobody may be using the entry of `at`, if it has one.
pub(super) unsafe fn remove(at: *mut c_void) {
    if let Some(place) = place_of(at) {
        // SAFETY: by the contract.
        unsafe { (*ENTRIES[place].0.get()).owner = OnceBox::new() };
        // Release: the next holder finds the entry empty.
        ADDRESSES[place].store(FREE, Release);
    }
}
