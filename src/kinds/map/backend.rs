//! What a map must offer to be raced.

/// One thread's handle on a map that threads share. Implement it to race, check and freeze your own.
///
/// It must be linearizable. Register it with [`Harness::map`](crate::Harness::map).
pub trait MapBackend: Send + Sized + 'static {
    /// What a program calls this map, for the advice of `bench`.
    const NAME_IN_CODE: Option<&'static str> = None;

    /// Makes an empty map, and a handle for each of `threads`. Every key will be below `keys`.
    fn handles(threads: usize, keys: usize) -> Vec<Self>;

    /// Returns the key's value, if it has one.
    fn get(&mut self, key: u64) -> Option<u64>;

    /// Gives the key a value, but only if it has none. Returns whether it did. No two calls get the same value, and none gets 0.
    fn insert(&mut self, key: u64, value: u64) -> bool;

    /// Takes the key's value, if it has one.
    fn remove(&mut self, key: u64) -> Option<u64>;
}
