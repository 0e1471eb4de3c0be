//! The built-in barriers that need no unsafe code.

use super::backend::Backend;
use crate::capi::futex::FutexBarrier;
use std::sync::Arc;

/// A barrier with no per-thread state, whose handles are all the same `Arc`.
pub(crate) trait Shared: Send + Sync + 'static {
    const NAME_IN_CODE: &str;

    fn new(threads: usize) -> Self;
    fn wait(&self) -> bool;
}

/// The handle to a [`Shared`] barrier.
pub(crate) struct Handle<B>(Arc<B>);

impl<B: Shared> Backend for Handle<B> {
    const NAME_IN_CODE: Option<&'static str> = Some(B::NAME_IN_CODE);

    fn team(threads: usize) -> Vec<Self> {
        let barrier = Arc::new(B::new(threads));
        (0..threads).map(|_| Self(Arc::clone(&barrier))).collect()
    }

    #[inline]
    fn wait(&mut self) -> bool {
        self.0.wait()
    }
}

impl Shared for std::sync::Barrier {
    const NAME_IN_CODE: &str = "std::sync::Barrier";

    fn new(threads: usize) -> Self {
        Self::new(threads)
    }

    fn wait(&self) -> bool {
        self.wait().is_leader()
    }
}

impl Shared for FutexBarrier {
    const NAME_IN_CODE: &str = "src/capi/futex.rs in croupier's source";

    fn new(threads: usize) -> Self {
        Self::new(threads)
    }

    fn wait(&self) -> bool {
        self.wait()
    }
}

impl Shared for crate::Barrier {
    const NAME_IN_CODE: &str = "croupier::Barrier";

    fn new(threads: usize) -> Self {
        Self::new(threads)
    }

    fn wait(&self) -> bool {
        self.wait().is_leader()
    }
}
