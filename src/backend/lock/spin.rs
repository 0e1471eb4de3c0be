//! The `spin` lock: test and test-and-set. A waiter never gives up its core.

use std::hint::spin_loop;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

pub(crate) struct Spin(AtomicBool);

impl super::LockBackend for Spin {
    const NAME_IN_CODE: Option<&'static str> = Some("a spin lock");

    fn new() -> Self {
        Self(AtomicBool::new(false))
    }

    #[inline]
    fn with<T>(&self, section: impl FnOnce() -> T) -> T {
        // Acquire: pairs with the last holder's Release. Relaxed: the look only says when to try again.
        while self.0.swap(true, Acquire) {
            while self.0.load(Relaxed) {
                spin_loop();
            }
        }
        let result = section();
        self.0.store(false, Release);
        result
    }
}
