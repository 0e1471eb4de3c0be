//! What a lock must offer to be raced.

/// A lock that threads take in turn. Implement it to race and check your own.
///
/// The harness keeps the guarded value itself. Register it with [`Harness::lock`](crate::Harness::lock).
pub trait LockBackend: Send + Sync + 'static {
    /// What a program calls this lock, for the advice of `bench`.
    const NAME_IN_CODE: Option<&'static str> = None;

    /// Makes a lock that nobody holds.
    fn new() -> Self;

    /// Calls `section` while no other thread is in one. What earlier sections wrote must be visible.
    fn with<T>(&self, section: impl FnOnce() -> T) -> T;
}
