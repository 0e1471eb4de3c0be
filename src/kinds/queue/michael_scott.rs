//! Michael and Scott's lock-free queue (PODC 1996), with its nodes freed by crossbeam's epochs.
//!
//! It is a linked list whose first node is a dummy. A push links a node after the last, and a pop makes
//! the second node the new dummy. `tail` is only a hint, which may lag one node behind the last. Whoever
//! finds it lagging moves it on, so no thread ever waits for another.
//!
//! A thread is pinned for the whole of an operation, and no node that it can reach is freed meanwhile. That
//! rules out ABA. It also means that a thread which stalls while pinned keeps all garbage from being freed.
//!
//! Each pointer is written with Release and read with Acquire, so whoever reaches a node sees its fields.
#![allow(unsafe_code)]

use crossbeam::epoch::{self, Atomic, Guard, Owned, Shared};
use crossbeam::utils::CachePadded;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

pub(super) struct Queue {
    head: CachePadded<Atomic<Node>>,
    tail: CachePadded<Atomic<Node>>,
}

struct Node {
    /// Of no meaning in the dummy.
    value: u64,
    next: Atomic<Node>,
}

impl Queue {
    pub(super) fn new() -> Self {
        let dummy = Atomic::new(Node {
            value: 0,
            next: Atomic::null(),
        });
        Self {
            head: dummy.clone().into(),
            tail: dummy.into(),
        }
    }

    pub(super) fn push(&self, value: u64) {
        let guard = &epoch::pin();
        let node = Owned::new(Node {
            value,
            next: Atomic::null(),
        })
        .into_shared(guard);
        loop {
            let tail = self.tail.load(Acquire, guard);
            // SAFETY: `tail` is never null, and it has left a node before that is retired.
            let link = &unsafe { tail.deref() }.next;
            // The push takes effect when this succeeds.
            match link.compare_exchange(Shared::null(), node, Release, Acquire, guard) {
                Ok(_) => {
                    swing(&self.tail, tail, node, guard);
                    return;
                }
                // Another push got there first. Finish it, and try again.
                Err(lost) => _ = swing(&self.tail, tail, lost.current, guard),
            }
        }
    }

    pub(super) fn pop(&self) -> Option<u64> {
        let guard = &epoch::pin();
        loop {
            let dummy = self.head.load(Acquire, guard);
            // SAFETY: `head` is never null, and it has left a node before that is retired.
            let first = unsafe { dummy.deref() }.next.load(Acquire, guard);
            // With no next node, the dummy was still the head at that load, and the queue was empty.
            // SAFETY: it is retired only after the dummy is, and so after this thread was pinned.
            let value = unsafe { first.as_ref() }?.value;
            // The head must not pass the tail, which would then point at a retired node.
            if self.tail.load(Acquire, guard) == dummy {
                swing(&self.tail, dummy, first, guard);
            }
            // The pop takes effect when this succeeds.
            if swing(&self.head, dummy, first, guard) {
                // SAFETY: neither end leads to it any more, and only this thread has unlinked it.
                unsafe { guard.defer_destroy(dummy) };
                return Some(value);
            }
        }
    }
}

/// Moves one end of the queue on by a node. Returns false if another thread has done so already.
fn swing(end: &Atomic<Node>, from: Shared<Node>, to: Shared<Node>, guard: &Guard) -> bool {
    // Acquire on failure: the other thread's move must come before this one retires `from`.
    end.compare_exchange(from, to, Release, Acquire, guard)
        .is_ok()
}

impl Drop for Queue {
    fn drop(&mut self) {
        // SAFETY: no other thread can reach the queue, so Relaxed will do, and no linked node is retired.
        unsafe {
            let mut next = self.head.load(Relaxed, epoch::unprotected());
            while let Some(node) = next.try_into_owned() {
                next = node.next.load(Relaxed, epoch::unprotected());
            }
        }
    }
}
