//! Dropping the messages that a channel still holds.

use std::any::Any;
use std::mem;
use std::panic::{self, AssertUnwindSafe};

/// Drops them all, however many of their destructors panic, and then goes on with the first panic.
pub(super) fn drop_all<T>(messages: impl Iterator<Item = T>) {
    let mut panics = messages.filter_map(panic_of_dropping);
    if let Some(first) = panics.next() {
        // Even a panic's payload can panic.
        panics.filter_map(panic_of_dropping).for_each(mem::forget);
        panic::resume_unwind(first);
    }
}

fn panic_of_dropping<T>(value: T) -> Option<Box<dyn Any + Send>> {
    panic::catch_unwind(AssertUnwindSafe(|| drop(value))).err()
}
