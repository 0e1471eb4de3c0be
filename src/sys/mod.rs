//! Every libc call and CPU-feature dispatch, each behind a safe type. The only unsafe code.
#![allow(unsafe_code)]

pub(crate) mod affinity;
pub(crate) mod cgroup;
#[cfg(feature = "harness")]
pub(crate) mod cpu;
#[cfg(feature = "harness")]
pub(crate) mod hangup;
#[cfg(feature = "harness")]
pub(crate) mod process;
#[cfg(feature = "harness")]
pub(crate) mod pthread;
#[cfg(feature = "harness")]
pub(crate) mod signal;
#[cfg(feature = "harness")]
pub(crate) mod usage;

use std::io;

/// Reads the result of a call that returns -1 and sets `errno` on failure.
fn check(result: libc::c_int) -> io::Result<libc::c_int> {
    match result {
        -1 => Err(io::Error::last_os_error()),
        value => Ok(value),
    }
}

/// Reads the result of a pthread-style call, which returns its error number.
#[cfg(feature = "harness")]
fn check_returned(error: libc::c_int) -> io::Result<()> {
    match error {
        0 => Ok(()),
        _ => Err(io::Error::from_raw_os_error(error)),
    }
}
