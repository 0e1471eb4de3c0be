//! The simplest kind of barrier to race, and the kind that can stand in for a program's own.

/// A barrier with no per-thread state, whose handles are all the same `Arc`.
pub(crate) trait Shared: Send + Sync + 'static {
    const NAME_IN_CODE: &str;

    fn new(threads: usize) -> Self;
    fn wait(&self) -> bool;
}
