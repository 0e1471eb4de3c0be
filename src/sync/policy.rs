//! Whether to spin, yield or sleep.

use super::shim::{MODEL, const_fn};
use std::time::{Duration, Instant};

#[derive(Default)]
pub(super) struct Policy;

impl Policy {
    const_fn! { pub(super) fn new() -> Self { Self } }

    pub(super) fn wait(&self, n: usize, ready: impl Fn() -> bool) -> bool {
        if MODEL {
            return ready();
        }
        let start = Instant::now();
        while start.elapsed() < Duration::from_micros(50) {
            if ready() {
                return true;
            }
            if n > 2 {
                std::thread::yield_now()
            } else {
                std::hint::spin_loop()
            }
        }
        false
    }
}
