//! The built-in maps. Each starts small, and has its default hasher, which for all is std's SipHash.

use super::MapBackend;
use crossbeam::utils::CachePadded;
use dashmap::DashMap;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hint::black_box;
use std::sync::{Arc, RwLock};

/// The map is on lines of its own, away from the reference counts.
#[derive(Clone, Default)]
pub(super) struct Standard(Arc<CachePadded<RwLock<HashMap<u64, u64>>>>);

const UNPOISONED: &str = "nothing panics under it";

impl MapBackend for Standard {
    const NAME_IN_CODE: Option<&'static str> = Some("RwLock<HashMap>");

    fn handles(threads: usize, _: usize) -> Vec<Self> {
        vec![Self::default(); threads]
    }

    #[inline]
    fn get(&mut self, key: u64) -> Option<u64> {
        self.0.read().expect(UNPOISONED).get(&key).copied()
    }

    #[inline]
    fn insert(&mut self, key: u64, value: u64) -> bool {
        match self.0.write().expect(UNPOISONED).entry(key) {
            Entry::Vacant(slot) => _ = slot.insert(value),
            Entry::Occupied(_) => return false,
        }
        true
    }

    #[inline]
    fn remove(&mut self, key: u64) -> Option<u64> {
        self.0.write().expect(UNPOISONED).remove(&key)
    }
}

#[derive(Clone, Default)]
pub(super) struct Dash(Arc<CachePadded<DashMap<u64, u64>>>);

impl MapBackend for Dash {
    const NAME_IN_CODE: Option<&'static str> = Some("dashmap::DashMap");

    fn handles(threads: usize, _: usize) -> Vec<Self> {
        vec![Self::default(); threads]
    }

    #[inline]
    fn get(&mut self, key: u64) -> Option<u64> {
        self.0.get(&key).map(|it| *it)
    }

    #[inline]
    fn insert(&mut self, key: u64, value: u64) -> bool {
        match self.0.entry(key) {
            dashmap::Entry::Vacant(slot) => _ = slot.insert(value),
            dashmap::Entry::Occupied(_) => return false,
        }
        true
    }

    #[inline]
    fn remove(&mut self, key: u64) -> Option<u64> {
        self.0.remove(&key).map(|it| it.1)
    }
}

/// It pins for each operation.
#[derive(Clone, Default)]
pub(super) struct Papaya(Arc<CachePadded<papaya::HashMap<u64, u64>>>);

impl MapBackend for Papaya {
    const NAME_IN_CODE: Option<&'static str> = Some("papaya::HashMap");

    fn handles(threads: usize, _: usize) -> Vec<Self> {
        vec![Self::default(); threads]
    }

    #[inline]
    fn get(&mut self, key: u64) -> Option<u64> {
        self.0.pin().get(&key).copied()
    }

    #[inline]
    fn insert(&mut self, key: u64, value: u64) -> bool {
        self.0.pin().try_insert(key, value).is_ok()
    }

    #[inline]
    fn remove(&mut self, key: u64) -> Option<u64> {
        self.0.pin().remove(&key).copied()
    }
}

/// The floor. It keeps nothing, and every operation succeeds, so that the harness does all its usual work.
#[derive(Clone)]
pub(super) struct Empty;

impl MapBackend for Empty {
    fn handles(threads: usize, _: usize) -> Vec<Self> {
        vec![Self; threads]
    }

    #[inline]
    fn get(&mut self, key: u64) -> Option<u64> {
        Some(black_box(key))
    }

    #[inline]
    fn insert(&mut self, _: u64, value: u64) -> bool {
        black_box(value) != 0
    }

    #[inline]
    fn remove(&mut self, key: u64) -> Option<u64> {
        Some(black_box(key))
    }
}
