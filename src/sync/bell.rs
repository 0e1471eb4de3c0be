//! Sleeping on a condition that lives in some other word.
//!
//! A sleeper *listens*, then tells the waker through that other word that it means to sleep, and
//! then sleeps. The waker, once told, *rings*. No wake-up is lost: the listening happens before the
//! telling and so before the ringing, so the sleep either finds the count changed or is woken.

use super::shim::Futex;
use std::sync::atomic::Ordering::{Acquire, Release};

/// Counts its rings. The count wraps, which misleads only a thread that is held up between
/// listening and sleeping for exactly 2^32 of them.
pub(super) struct Bell(Futex);

/// The count of rings when a sleeper started to listen.
pub(super) struct Rings(u32);

impl Bell {
    /// They start close to the wrap, so that every run crosses it.
    #[cfg(not(all(test, croupier_loom)))]
    pub(super) const fn several<const N: usize>() -> [Self; N] {
        [const { Self(Futex::new(u32::MAX - 1)) }; N]
    }

    #[cfg(all(test, croupier_loom))]
    pub(super) fn several<const N: usize>() -> [Self; N] {
        std::array::from_fn(|_| Self(Futex::new(u32::MAX)))
    }

    pub(super) fn listen(&self) -> Rings {
        // Acquire: pairs with the Release in `ring`. Whoever counts a ring, and so will not be
        // woken by it, also sees the change that it announced.
        Rings(self.0.word.load(Acquire))
    }

    /// Sleeps until the next ring after `heard`, or for no reason returns sooner.
    pub(super) fn sleep(&self, heard: Rings) {
        self.0.wait(heard.0);
    }

    pub(super) fn ring(&self) {
        // Release: see `listen`.
        self.0.word.fetch_add(1, Release);
        self.0.wake_all();
    }
}
