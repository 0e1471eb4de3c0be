//! The built-in queues.

use super::QueueBackend;
use super::michael_scott::Queue;
use crate::race::MAX_THREADS;
use crossbeam::queue::{ArrayQueue, SegQueue};
use crossbeam::utils::CachePadded;
use std::collections::VecDeque;
use std::hint::black_box;
use std::sync::{Arc, Mutex};

/// On lines of its own, away from the reference counts.
type Shared<T> = Arc<CachePadded<T>>;

fn share<T, H>(queue: T, threads: usize, handle: impl Fn(Shared<T>) -> H) -> Vec<H> {
    let queue = Arc::new(CachePadded::new(queue));
    vec![queue; threads].into_iter().map(handle).collect()
}

pub(super) struct Standard(Shared<Mutex<VecDeque<u64>>>, usize);

impl QueueBackend for Standard {
    const NAME_IN_CODE: Option<&'static str> = Some("Mutex<VecDeque>");

    fn handles(threads: usize, capacity: usize) -> Vec<Self> {
        share(Mutex::default(), threads, |queue| Self(queue, capacity))
    }

    #[inline]
    fn push(&mut self, value: u64) -> bool {
        let mut values = self.0.lock().expect("nothing panics under it");
        (values.len() < self.1)
            .then(|| values.push_back(value))
            .is_some()
    }

    #[inline]
    fn pop(&mut self) -> Option<u64> {
        self.0.lock().expect("nothing panics under it").pop_front()
    }
}

pub(super) struct Array(Shared<ArrayQueue<u64>>);

impl QueueBackend for Array {
    const NAME_IN_CODE: Option<&'static str> = Some("crossbeam::queue::ArrayQueue");

    fn handles(threads: usize, capacity: usize) -> Vec<Self> {
        share(ArrayQueue::new(capacity), threads, Self)
    }

    #[inline]
    fn push(&mut self, value: u64) -> bool {
        self.0.push(value).is_ok()
    }

    #[inline]
    fn pop(&mut self) -> Option<u64> {
        self.0.pop()
    }
}

pub(super) struct Segments(Shared<SegQueue<u64>>);

impl QueueBackend for Segments {
    const NAME_IN_CODE: Option<&'static str> = Some("crossbeam::queue::SegQueue");

    fn handles(threads: usize, _: usize) -> Vec<Self> {
        share(SegQueue::new(), threads, Self)
    }

    #[inline]
    fn push(&mut self, value: u64) -> bool {
        self.0.push(value);
        true
    }

    #[inline]
    fn pop(&mut self) -> Option<u64> {
        self.0.pop()
    }
}

pub(super) struct MichaelScott(Shared<Queue>);

impl QueueBackend for MichaelScott {
    fn handles(threads: usize, _: usize) -> Vec<Self> {
        share(Queue::new(), threads, Self)
    }

    #[inline]
    fn push(&mut self, value: u64) -> bool {
        self.0.push(value);
        true
    }

    #[inline]
    fn pop(&mut self) -> Option<u64> {
        self.0.pop()
    }
}

/// The floor. It keeps nothing, and makes up rising values, so that the harness does all its usual work.
pub(super) struct Empty(u64);

impl QueueBackend for Empty {
    fn handles(threads: usize, _: usize) -> Vec<Self> {
        (0..threads).map(|_| Self(0)).collect()
    }

    #[inline]
    fn push(&mut self, value: u64) -> bool {
        black_box(value) != 0
    }

    #[inline]
    fn pop(&mut self) -> Option<u64> {
        self.0 += MAX_THREADS as u64;
        Some(black_box(self.0))
    }
}
