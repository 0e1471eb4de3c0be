//! Noticing Ctrl-Z, so that time spent stopped is never taken for a measurement.

use crate::sys::signal::{Signal, SignalSet};
use std::io;

/// A blocked SIGCONT still resumes the process, and then stays pending until it is taken.
const RESUMED: &[Signal] = &[Signal::Cont];

/// Call it before starting any thread, since one with SIGCONT unblocked would discard it.
pub(super) fn watch() -> io::Result<()> {
    SignalSet::of(RESUMED).block()
}

/// Whether the process has been stopped and resumed since the last call, by any thread. Always
/// false unless an [`Interrupt`](super::Interrupt) has been listened for.
pub(crate) fn was_suspended() -> bool {
    SignalSet::of(RESUMED).take_pending().is_some()
}
