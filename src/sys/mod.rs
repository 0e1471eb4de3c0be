//! The system calls that `rustix` and `procfs` do not serve, and CPU-feature dispatch, each behind a
//! safe type. The library and the preloads use neither crate.
#![allow(unsafe_code)]
#![cfg_attr(croupier_portable, allow(dead_code))]

// `--cfg croupier_portable` makes Linux wait as other systems do, so that it can test their code.
#[cfg_attr(all(target_os = "linux", not(croupier_portable)), path = "linux.rs")]
#[cfg_attr(any(not(target_os = "linux"), croupier_portable), path = "portable.rs")]
pub(crate) mod platform;

#[cfg(target_os = "linux")]
pub(crate) mod affinity;
#[cfg(feature = "harness")]
pub(crate) mod alarm;
#[cfg(feature = "harness")]
pub(crate) mod any_signal;
#[cfg(target_os = "linux")]
pub(crate) mod cgroup;
#[cfg(feature = "harness")]
pub(crate) mod cpu;
#[cfg(feature = "harness")]
pub(crate) mod family;
#[cfg(feature = "harness")]
mod glimpse;
#[cfg(feature = "harness")]
pub(crate) mod inherited;
#[cfg(feature = "harness")]
mod keeper;
#[cfg(feature = "harness")]
pub(crate) mod limits;
mod machine;
#[cfg(feature = "harness")]
pub(crate) mod memory;
#[cfg(feature = "harness")]
pub(crate) mod process;
#[cfg(feature = "harness")]
pub(crate) mod scheduling;
#[cfg(feature = "harness")]
mod session;
#[cfg(feature = "harness")]
pub(crate) mod signal;
#[cfg(feature = "harness")]
pub(crate) mod stack;
#[cfg(feature = "harness")]
pub(crate) mod terminal;
#[cfg(feature = "harness")]
pub(crate) mod thread_state;
#[cfg(feature = "harness")]
pub(crate) mod usage;
#[cfg(feature = "harness")]
pub(crate) mod writing;

pub(crate) use machine::Machine;

/// Reads the result of a call that returns -1 and sets `errno` on failure.
#[cfg(target_os = "linux")]
fn check(result: libc::c_int) -> std::io::Result<libc::c_int> {
    match result {
        -1 => Err(std::io::Error::last_os_error()),
        value => Ok(value),
    }
}

/// Reads the result of a pthread-style call, which returns its error number.
#[cfg(feature = "harness")]
fn check_returned(error: libc::c_int) -> std::io::Result<()> {
    match error {
        0 => Ok(()),
        _ => Err(std::io::Error::from_raw_os_error(error)),
    }
}
