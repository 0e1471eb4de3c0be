//! What a contender must offer to pass bytes round a circle of threads.

use crate::trial::{Launch, launch_threads};

/// One seat in a circle in which everybody passes to the right.
pub(crate) trait Exchange: Send + Sized + 'static {
    const LAUNCH: Launch = launch_threads;

    fn circle(seats: usize) -> Vec<Self>;

    /// Gives a byte to the right neighbour and waits for the left neighbour's.
    fn pass(&mut self, byte: u8) -> u8;

    /// Sends on any bytes that `pass` has held back. It does so itself before it waits, and so does
    /// dropping the seat, so this is only for speed: call it before doing anything slow.
    fn flush(&mut self) {}

    /// Once pass `p` returns, every seat has entered pass `p - lag`, and what it did before is visible.
    fn lag(&self) -> u64;
}
