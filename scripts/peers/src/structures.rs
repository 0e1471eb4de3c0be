//! Other crates' queues and maps, each at its default settings.

use concurrent_queue::ConcurrentQueue;
use crossbeam_skiplist::SkipMap;
use croupier::{MapBackend, QueueBackend};
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct Concurrent(Arc<ConcurrentQueue<u64>>);

impl QueueBackend for Concurrent {
    const NAME_IN_CODE: Option<&'static str> = Some("ConcurrentQueue::bounded");

    fn handles(threads: usize, capacity: usize) -> Vec<Self> {
        vec![Self(Arc::new(ConcurrentQueue::bounded(capacity))); threads]
    }

    fn push(&mut self, value: u64) -> bool {
        self.0.push(value).is_ok()
    }

    fn pop(&mut self) -> Option<u64> {
        self.0.pop().ok()
    }
}

#[derive(Clone, Default)]
pub(crate) struct SccQueue(Arc<scc::Queue<u64>>);

impl QueueBackend for SccQueue {
    const NAME_IN_CODE: Option<&'static str> = Some("scc::Queue");

    fn handles(threads: usize, _: usize) -> Vec<Self> {
        vec![Self::default(); threads]
    }

    fn push(&mut self, value: u64) -> bool {
        self.0.push(value);
        true
    }

    fn pop(&mut self) -> Option<u64> {
        self.0.pop().map(|entry| **entry)
    }
}

#[derive(Clone, Default)]
pub(crate) struct SccMap(Arc<scc::HashMap<u64, u64>>);

impl MapBackend for SccMap {
    const NAME_IN_CODE: Option<&'static str> = Some("scc::HashMap");

    fn handles(threads: usize, _: usize) -> Vec<Self> {
        vec![Self::default(); threads]
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        self.0.read_sync(&key, |_, &value| value)
    }

    fn insert(&mut self, key: u64, value: u64) -> bool {
        self.0.insert_sync(key, value).is_ok()
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        self.0.remove_sync(&key).map(|entry| entry.1)
    }
}

/// In 0.1.3, `remove` can give one entry to two threads. With `AVOIDS_FAULT` it goes through the entry's own
/// `remove`, which says whether this thread was the one.
#[derive(Clone, Default)]
pub(crate) struct Skiplist<const AVOIDS_FAULT: bool>(Arc<SkipMap<u64, u64>>);

impl<const AVOIDS_FAULT: bool> MapBackend for Skiplist<AVOIDS_FAULT> {
    const NAME_IN_CODE: Option<&'static str> = Some("crossbeam_skiplist::SkipMap");

    fn handles(threads: usize, _: usize) -> Vec<Self> {
        vec![Self::default(); threads]
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        self.0.get(&key).map(|entry| *entry.value())
    }

    /// It does not say whether it inserted, but no two calls have the same value.
    fn insert(&mut self, key: u64, value: u64) -> bool {
        *self.0.get_or_insert(key, value).value() == value
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        let entry = match AVOIDS_FAULT {
            true => self.0.get(&key).filter(|entry| entry.remove()),
            false => self.0.remove(&key),
        };
        entry.map(|entry| *entry.value())
    }
}
