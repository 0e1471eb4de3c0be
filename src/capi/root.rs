//! The root of the four C libraries, which `rustc @src/capi/rustc.args` compiles without cargo.
//!
//! `--cfg part="…"` chooses one: `library` has the functions of `croupier.h`, `preload` stands in for
//! `pthread_barrier_*`, `profiler` watches them, and `yield_guard` stands in for `sched_yield`.
//! A panic aborts, so none crosses into C.
#![allow(dead_code, unused_imports, reason = "each part uses its own share")]
#![warn(clippy::undocumented_unsafe_blocks)]

extern crate self as atomic_wait;
extern crate self as libc;
extern crate self as once_cell;

mod crates;
#[path = "../sync/mod.rs"]
mod sync;
#[path = "../sys/mod.rs"]
mod sys;

#[path = "."]
mod capi {
    mod caller;
    mod futex;
    mod lease;
    mod linking;
    mod profile;
    mod sanitizer;
    mod stand_in;

    #[cfg(part = "preload")]
    pub(crate) mod bypassed;
    #[cfg(part = "preload")]
    mod condvar;
    #[cfg(part = "library")]
    mod library;
    #[cfg(any(part = "preload", part = "profiler"))]
    mod posix;
    #[cfg(not(part = "library"))]
    mod real;
    #[cfg_attr(part = "preload", path = "preload.rs")]
    #[cfg_attr(part = "profiler", path = "profiler/mod.rs")]
    #[cfg(any(part = "preload", part = "profiler"))]
    mod replacement;
    #[cfg(any(part = "preload", part = "profiler"))]
    mod table;
    #[cfg(part = "yield_guard")]
    mod yield_guard;
}

#[cfg(part = "preload")]
use capi::bypassed::wait;
use crates::*;
use sync::Barrier;
