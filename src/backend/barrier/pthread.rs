//! The `pthread` backend: the C library's barrier.

use crate::sys::pthread::PthreadBarrier;

impl super::Shared for PthreadBarrier {
    const NAME_IN_CODE: &str = "pthread_barrier_t";

    fn new(threads: usize) -> Self {
        Self::new(threads).expect("a team has from one to a few thousand threads")
    }

    fn wait(&self) -> bool {
        self.wait()
    }
}
