//! Signals without handlers: blocked in every thread, and taken by one with `sigwait`.

mod interrupt;
mod latch;
mod listener;
mod suspension;

pub(crate) use interrupt::Interrupt;
pub(crate) use latch::Latch;
pub(crate) use listener::{Heard, Listener, StopSignal};
pub(crate) use suspension::was_suspended;
