//! Every access is SeqCst, so each fault is one of logic, on any processor.

use croupier::QueueBackend;
use std::collections::VecDeque;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex};

pub(crate) struct Ring {
    slots: Vec<AtomicU64>,
    head: AtomicUsize,
    tail: AtomicUsize,
    pushing: Mutex<()>,
    popping: Mutex<()>,
}

impl Ring {
    fn share<H>(threads: usize, slots: usize, handle: fn(Arc<Self>) -> H) -> Vec<H> {
        let ring = Arc::new(Self {
            slots: (0..slots).map(|_| AtomicU64::new(0)).collect(),
            head: 0.into(),
            tail: 0.into(),
            pushing: Mutex::default(),
            popping: Mutex::default(),
        });
        vec![ring; threads].into_iter().map(handle).collect()
    }

    fn slot(&self, position: usize) -> &AtomicU64 {
        &self.slots[position % self.slots.len()]
    }

    /// Calls `publish` with the tail, under the producers' lock, if there is room.
    fn push(&self, publish: impl FnOnce(usize)) -> bool {
        let _alone = self.pushing.lock().unwrap();
        let tail = self.tail.load(SeqCst);
        (tail < self.head.load(SeqCst) + self.slots.len())
            .then(|| publish(tail))
            .is_some()
    }

    /// Sound for one consumer at a time.
    fn pop(&self) -> Option<u64> {
        let head = self.head.load(SeqCst);
        let value = (head < self.tail.load(SeqCst)).then(|| self.slot(head).load(SeqCst))?;
        self.head.store(head + 1, SeqCst);
        Some(value)
    }
}

/// Its positions wrap round, so a consumer that stalls for a whole lap finds the head as it left it.
pub(crate) struct Aba(Arc<Ring>);

impl QueueBackend for Aba {
    fn handles(threads: usize, capacity: usize) -> Vec<Self> {
        Ring::share(threads, capacity + 1, Self)
    }

    fn push(&mut self, value: u64) -> bool {
        let (ring, _alone) = (&self.0, self.0.pushing.lock().unwrap());
        let tail = ring.tail.load(SeqCst);
        let next = (tail + 1) % ring.slots.len();
        let has_room = next != ring.head.load(SeqCst);
        if has_room {
            ring.slot(tail).store(value, SeqCst);
            ring.tail.store(next, SeqCst);
        }
        has_room
    }

    fn pop(&mut self) -> Option<u64> {
        let ring = &self.0;
        loop {
            let head = ring.head.load(SeqCst);
            let value = (head != ring.tail.load(SeqCst)).then(|| ring.slot(head).load(SeqCst));
            let next = value.map_or(head, |_| (head + 1) % ring.slots.len());
            if ring
                .head
                .compare_exchange(head, next, SeqCst, SeqCst)
                .is_ok()
            {
                return value;
            }
        }
    }
}

/// It moves the tail before it writes the slot.
pub(crate) struct PublishesEarly(Arc<Ring>);

impl QueueBackend for PublishesEarly {
    fn handles(threads: usize, capacity: usize) -> Vec<Self> {
        Ring::share(threads, capacity, Self)
    }

    fn push(&mut self, value: u64) -> bool {
        self.0.push(|tail| {
            self.0.tail.store(tail + 1, SeqCst);
            self.0.slot(tail).store(value, SeqCst);
        })
    }

    fn pop(&mut self) -> Option<u64> {
        let _alone = self.0.popping.lock().unwrap();
        self.0.pop()
    }
}

/// Sound if it says that it has one consumer.
pub(crate) struct OneConsumer<const SAYS_SO: bool>(Arc<Ring>);

impl<const SAYS_SO: bool> QueueBackend for OneConsumer<SAYS_SO> {
    const ONE_CONSUMER: bool = SAYS_SO;

    fn handles(threads: usize, capacity: usize) -> Vec<Self> {
        Ring::share(threads, capacity, Self)
    }

    fn push(&mut self, value: u64) -> bool {
        self.0.push(|tail| {
            self.0.slot(tail).store(value, SeqCst);
            self.0.tail.store(tail + 1, SeqCst);
        })
    }

    fn pop(&mut self) -> Option<u64> {
        self.0.pop()
    }
}

/// Vyukov's bounded queue, in which a slot that is claimed but not yet filled hides all that are behind it.
/// Sound if it says that it can fail spuriously.
pub(crate) struct Vyukov<const SAYS_SO: bool>(Arc<Ring>, Arc<[AtomicUsize]>);

impl<const SAYS_SO: bool> Vyukov<SAYS_SO> {
    /// Each slot's turn is twice the position that may use it next, plus 1 for a pop.
    fn at_end<T>(
        &self,
        end: &AtomicUsize,
        side: usize,
        access: impl FnOnce(&AtomicU64) -> T,
    ) -> Option<T> {
        loop {
            let position = end.load(SeqCst);
            let turn = &self.1[position % self.1.len()];
            let now = turn.load(SeqCst);
            if now < 2 * position + side {
                return None;
            } else if now == 2 * position + side
                && end
                    .compare_exchange(position, position + 1, SeqCst, SeqCst)
                    .is_ok()
            {
                let result = access(self.0.slot(position));
                turn.store(
                    [2 * position + 1, 2 * (position + self.1.len())][side],
                    SeqCst,
                );
                return Some(result);
            }
        }
    }
}

impl<const SAYS_SO: bool> QueueBackend for Vyukov<SAYS_SO> {
    const FAILS_SPURIOUSLY: bool = SAYS_SO;

    fn handles(threads: usize, capacity: usize) -> Vec<Self> {
        let turns = Arc::from_iter((0..capacity).map(|slot| AtomicUsize::new(2 * slot)));
        let rings = Ring::share(threads, capacity, |ring| ring);
        rings
            .into_iter()
            .map(|ring| Self(ring, Arc::clone(&turns)))
            .collect()
    }

    fn push(&mut self, value: u64) -> bool {
        self.at_end(&self.0.tail, 0, |slot| slot.store(value, SeqCst))
            .is_some()
    }

    fn pop(&mut self) -> Option<u64> {
        self.at_end(&self.0.head, 1, |slot| slot.load(SeqCst))
    }
}

/// It looks at the first value under the lock, and removes it under the lock again.
#[derive(Clone, Default)]
pub(crate) struct PeekThenPop(Arc<Mutex<VecDeque<u64>>>);

impl QueueBackend for PeekThenPop {
    fn handles(threads: usize, _: usize) -> Vec<Self> {
        vec![Self::default(); threads]
    }

    fn push(&mut self, value: u64) -> bool {
        self.0.lock().unwrap().push_back(value);
        true
    }

    fn pop(&mut self) -> Option<u64> {
        let first = *self.0.lock().unwrap().front()?;
        self.0.lock().unwrap().pop_front();
        Some(first)
    }
}

/// It says full when it is only busy.
#[derive(Clone, Default)]
pub(crate) struct TryLock(Arc<Mutex<VecDeque<u64>>>);

impl QueueBackend for TryLock {
    fn handles(threads: usize, _: usize) -> Vec<Self> {
        vec![Self::default(); threads]
    }

    fn push(&mut self, value: u64) -> bool {
        self.0
            .try_lock()
            .map(|mut values| values.push_back(value))
            .is_ok()
    }

    fn pop(&mut self) -> Option<u64> {
        self.0.lock().unwrap().pop_front()
    }
}

/// Each producer has a lane, and a consumer tries its own first. Sound if it says that only they keep their order.
pub(crate) struct Lanes<const SAYS_SO: bool>(Arc<Mutex<Vec<VecDeque<u64>>>>, usize);

impl<const SAYS_SO: bool> QueueBackend for Lanes<SAYS_SO> {
    const ORDER_PER_PRODUCER: bool = SAYS_SO;

    fn handles(threads: usize, _: usize) -> Vec<Self> {
        let lanes = Arc::new(Mutex::new(vec![VecDeque::new(); threads]));
        (0..threads)
            .map(|own| Self(Arc::clone(&lanes), own))
            .collect()
    }

    fn push(&mut self, value: u64) -> bool {
        self.0.lock().unwrap()[self.1].push_back(value);
        true
    }

    fn pop(&mut self) -> Option<u64> {
        let mut lanes = self.0.lock().unwrap();
        let (before, rest) = lanes.split_at_mut(self.1);
        rest.iter_mut().chain(before).find_map(VecDeque::pop_front)
    }
}
