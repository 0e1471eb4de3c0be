//! What a reader-writer lock must offer to be raced.

/// A lock that many readers or one writer can hold. Implement it to race and check your own.
///
/// The harness keeps the guarded value itself, and never enters a section from inside another.
/// Register it with [`Harness::rwlock`](crate::Harness::rwlock).
pub trait RwLockBackend: Send + Sync + 'static {
    /// What a program calls this lock, for the advice of `bench`.
    const NAME_IN_CODE: Option<&'static str> = None;

    /// Makes a lock that nobody holds.
    fn new() -> Self;

    /// Calls `section` while no thread is in a `write`. What earlier ones wrote must be visible.
    fn read<T>(&self, section: impl FnOnce() -> T) -> T;

    /// Calls `section` while no other thread is in any. What earlier ones wrote must be visible.
    fn write<T>(&self, section: impl FnOnce() -> T) -> T;
}
