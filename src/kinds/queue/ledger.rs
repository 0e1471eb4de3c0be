//! Numbered values, and each thread's account of those that it has put in and taken out.

use crate::race::MAX_THREADS;
use crate::random::term;
use crate::trial::Fault;
use crossbeam::utils::CachePadded;
use std::mem;

const DISORDER: Fault =
    Fault("out of order: a value came out again, or after a later one of its producer's");
const LOST: Fault = Fault("lost value: fewer came out than went in");
const DOUBLED: Fault = Fault("doubled value: more came out than went in");
const CHANGED: Fault = Fault("changed value: those that came out are not those that went in");

/// A value is its producer's index, plus this many times its number.
const STRIDE: u64 = MAX_THREADS as u64;

pub(in crate::kinds) struct Ledger {
    thread: u64,
    pub(in crate::kinds) put: u64,
    pub(in crate::kinds) taken: u64,
    /// Over what it has put, less that over what it has taken.
    checksum: u64,
    /// What it last took from each producer.
    latest: Box<CachePadded<[u64; MAX_THREADS]>>,
    is_disordered: bool,
}

impl Ledger {
    pub(in crate::kinds) fn new(thread: usize) -> Self {
        Self {
            thread: thread as u64,
            put: 0,
            taken: 0,
            checksum: 0,
            latest: Box::new([0; MAX_THREADS].into()),
            is_disordered: false,
        }
    }

    /// A value's producer, and how many that one had put before it.
    pub(in crate::kinds) fn origin(value: u64) -> (u64, u64) {
        (value % STRIDE, (value / STRIDE).saturating_sub(1))
    }

    /// Offers the next value, and returns whether it went in.
    #[inline(always)]
    pub(in crate::kinds) fn offer(&mut self, put: impl FnOnce(u64) -> bool) -> bool {
        let value = (self.put + 1) * STRIDE + self.thread;
        let is_done = put(value);
        if is_done {
            (self.put, self.checksum) = (self.put + 1, self.checksum.wrapping_add(term(value)));
        }
        is_done
    }

    #[inline(always)]
    pub(in crate::kinds) fn take(&mut self, value: u64) {
        self.is_disordered |=
            mem::replace(&mut self.latest[(value % STRIDE) as usize], value) >= value;
        (self.taken, self.checksum) = (self.taken + 1, self.checksum.wrapping_sub(term(value)));
    }

    /// Once all that went in should have come out.
    pub(in crate::kinds) fn balance<'a>(
        all: impl Iterator<Item = &'a Self> + Clone,
    ) -> Result<(), Fault> {
        let total = |of: fn(&Self) -> u64| all.clone().map(of).fold(0, u64::wrapping_add);
        Err(match total(|it| it.put).cmp(&total(|it| it.taken)) {
            std::cmp::Ordering::Greater => LOST,
            std::cmp::Ordering::Less => DOUBLED,
            _ if all.clone().any(|it| it.is_disordered) => DISORDER,
            _ if total(|it| it.checksum) != 0 => CHANGED,
            _ => return Ok(()),
        })
    }
}
