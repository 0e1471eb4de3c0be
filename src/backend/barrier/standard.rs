//! The `std` backend: `std::sync::Barrier`, which is a Mutex and a Condvar.

use std::sync::Barrier;

impl super::Shared for Barrier {
    const NAME_IN_CODE: &str = "std::sync::Barrier";

    fn new(threads: usize) -> Self {
        Self::new(threads)
    }

    fn wait(&self) -> bool {
        self.wait().is_leader()
    }
}
