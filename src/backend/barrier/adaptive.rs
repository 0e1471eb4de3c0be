//! The `adaptive` backend: `croupier::Barrier`.

use crate::Barrier;

impl super::Shared for Barrier {
    const NAME_IN_CODE: &str = "croupier::Barrier";

    fn new(threads: usize) -> Self {
        Self::new(threads)
    }

    fn wait(&self) -> bool {
        self.wait().is_leader()
    }
}
