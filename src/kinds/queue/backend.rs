//! What a queue must offer to be raced.

/// One thread's handle on a queue that never waits. Implement it to race, check and freeze your own.
///
/// By default any handle may push and pop, and the queue must be linearizable as first in, first out.
/// The constants let it promise less. Register it with [`Harness::queue`](crate::Harness::queue).
pub trait QueueBackend: Send + Sized + 'static {
    /// What a program calls this queue, for the advice of `bench`.
    const NAME_IN_CODE: Option<&'static str> = None;

    /// Only the first handle pushes, and it never pops.
    const ONE_PRODUCER: bool = false;

    /// Only the last handle pops, and it never pushes.
    const ONE_CONSUMER: bool = false;

    /// Two values need keep their order only if the same handle pushed them.
    const ORDER_PER_PRODUCER: bool = false;

    /// It may say full or empty when it is not, while another thread is in an operation.
    const FAILS_SPURIOUSLY: bool = false;

    /// Makes an empty queue with room for `capacity` values, and a handle for each of `threads`.
    fn handles(threads: usize, capacity: usize) -> Vec<Self>;

    /// Adds a value, which is never 0 and is not in the queue already. Returns false if the queue is full. One with no bound may ignore its capacity.
    fn push(&mut self, value: u64) -> bool;

    /// Takes the oldest value, if there is one.
    fn pop(&mut self) -> Option<u64>;
}
