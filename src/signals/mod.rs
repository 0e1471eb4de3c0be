//! Signals without handlers: blocked in every thread, and taken by one with `sigwait`.

mod clock;
mod interrupt;
mod latch;
mod listener;

pub(crate) use clock::Clock;
pub(crate) use interrupt::Interrupt;
pub(crate) use latch::Latch;
pub(crate) use listener::{Heard, Listener, StopSignal};
