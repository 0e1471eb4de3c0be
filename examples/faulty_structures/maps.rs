//! Every access is SeqCst, so each fault is one of logic, on any processor.

use croupier::MapBackend;
use std::collections::HashMap;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};

/// Sound and lock-free: a word for each key, which is 0 while that has no value.
#[derive(Clone)]
pub(crate) struct Slots(Arc<[AtomicU64]>);

impl Slots {
    fn new(keys: usize) -> Self {
        Self((0..keys).map(|_| AtomicU64::new(0)).collect())
    }

    fn slot(&self, key: u64) -> &AtomicU64 {
        &self.0[key as usize]
    }
}

impl MapBackend for Slots {
    fn handles(threads: usize, keys: usize) -> Vec<Self> {
        vec![Self::new(keys); threads]
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        Some(self.slot(key).load(SeqCst)).filter(|&it| it != 0)
    }

    fn insert(&mut self, key: u64, value: u64) -> bool {
        self.slot(key)
            .compare_exchange(0, value, SeqCst, SeqCst)
            .is_ok()
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        Some(self.slot(key).swap(0, SeqCst)).filter(|&it| it != 0)
    }
}

/// `Slots`, but for one method.
macro_rules! slots_but {
    ($(#[$doc:meta])* $name:ident: $get:expr, $insert:expr, $remove:expr) => {
        $(#[$doc])*
        #[derive(Clone)]
        pub(crate) struct $name(Slots);

        impl MapBackend for $name {
            fn handles(threads: usize, keys: usize) -> Vec<Self> {
                vec![Self(Slots::new(keys)); threads]
            }

            fn get(&mut self, key: u64) -> Option<u64> {
                $get(&mut self.0, key)
            }

            fn insert(&mut self, key: u64, value: u64) -> bool {
                $insert(&mut self.0, key, value)
            }

            fn remove(&mut self, key: u64) -> Option<u64> {
                $remove(&mut self.0, key)
            }
        }
    };
}

slots_but!(
    /// It checks that the key is absent, and then stores.
    CheckThenInsert: Slots::get, check_then_insert, Slots::remove
);

fn check_then_insert(slots: &mut Slots, key: u64, value: u64) -> bool {
    slots
        .get(key)
        .is_none()
        .then(|| slots.slot(key).store(value, SeqCst))
        .is_some()
}

slots_but!(
    /// It returns the value that it saw before it removed one.
    GetThenRemove: Slots::get, Slots::insert, get_then_remove
);

fn get_then_remove(slots: &mut Slots, key: u64) -> Option<u64> {
    slots.get(key).inspect(|_| _ = slots.remove(key))
}

/// A read takes the entry out and puts it back, as a cache moves one to the front. Writers wait for that, but readers do not.
#[derive(Clone)]
pub(crate) struct Moving(Slots, Arc<Mutex<()>>);

impl MapBackend for Moving {
    fn handles(threads: usize, keys: usize) -> Vec<Self> {
        vec![Self(Slots::new(keys), Arc::default()); threads]
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        self.0.get(key)?;
        let _alone = self.1.lock().unwrap();
        self.0
            .remove(key)
            .inspect(|&value| _ = self.0.insert(key, value))
    }

    fn insert(&mut self, key: u64, value: u64) -> bool {
        let _alone = self.1.lock().unwrap();
        self.0.insert(key, value)
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        let _alone = self.1.lock().unwrap();
        self.0.remove(key)
    }
}

/// A key is claimed before its value is stored, and given up after that is gone. So an insert can be refused for a key that has none.
#[derive(Clone)]
pub(crate) struct LingeringKey(Slots, Arc<[AtomicBool]>);

impl MapBackend for LingeringKey {
    fn handles(threads: usize, keys: usize) -> Vec<Self> {
        vec![Self(Slots::new(keys), (0..keys).map(|_| false.into()).collect()); threads]
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        self.0.get(key)
    }

    fn insert(&mut self, key: u64, value: u64) -> bool {
        !self.1[key as usize].swap(true, SeqCst) && self.0.insert(key, value)
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        self.0
            .remove(key)
            .inspect(|_| self.1[key as usize].store(false, SeqCst))
    }
}

/// Each handle remembers its last read until the version changes. A remove changes that only after the slot.
#[derive(Clone)]
pub(crate) struct CachedReads {
    slots: Slots,
    version: Arc<AtomicU64>,
    /// The key and version, and the value.
    last: Option<([u64; 2], u64)>,
}

impl MapBackend for CachedReads {
    fn handles(threads: usize, keys: usize) -> Vec<Self> {
        let handle = Self {
            slots: Slots::new(keys),
            version: Arc::default(),
            last: None,
        };
        vec![handle; threads]
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        let tag = [key, self.version.load(SeqCst)];
        if self.last.is_none_or(|it| it.0 != tag) {
            self.last = Some((tag, self.slots.get(key)?));
        }
        self.last.map(|it| it.1)
    }

    fn insert(&mut self, key: u64, value: u64) -> bool {
        self.slots.insert(key, value)
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        self.slots
            .remove(key)
            .inspect(|_| _ = self.version.fetch_add(1, SeqCst))
    }
}

/// It grows by copying its table, and lets go of the lock before it puts the copy in place.
#[derive(Clone)]
pub(crate) struct Growing(Arc<Mutex<(HashMap<u64, u64>, usize)>>);

impl MapBackend for Growing {
    fn handles(threads: usize, _: usize) -> Vec<Self> {
        vec![Self(Arc::new(Mutex::new((HashMap::new(), 4)))); threads]
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        self.0.lock().unwrap().0.get(&key).copied()
    }

    fn insert(&mut self, key: u64, value: u64) -> bool {
        let mut guard = self.0.lock().unwrap();
        let (entries, room) = &mut *guard;
        let is_new = !entries.contains_key(&key);
        entries.entry(key).or_insert(value);
        if entries.len() > *room {
            *room *= 2;
            let copy = entries.clone();
            drop(guard);
            self.0.lock().unwrap().0 = copy;
        }
        is_new
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        self.0.lock().unwrap().0.remove(&key)
    }
}
