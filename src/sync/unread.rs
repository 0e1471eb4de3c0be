//! Dropping the messages that a channel still holds.

use std::panic::{self, AssertUnwindSafe};

/// Drops them all, however many of their destructors panic, and then goes on with the first panic.
pub(super) fn drop_all<T>(messages: impl Iterator<Item = T>) {
    let panic_of = |message| panic::catch_unwind(AssertUnwindSafe(|| drop::<T>(message))).err();
    if let Some(first) = messages.filter_map(panic_of).reduce(|first, _| first) {
        panic::resume_unwind(first);
    }
}
