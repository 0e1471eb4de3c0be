//! What `/proc` shows of the process that is stormed.

use crate::sys::process::Pid;
use procfs::FromRead;
use procfs::process::Status;
use std::{fs, io};

/// None if every thread has exited.
pub(super) fn of(pid: Pid) -> io::Result<Option<Status>> {
    let bytes = fs::read(format!("/proc/{pid}/status")).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => io::Error::from_raw_os_error(libc::ESRCH),
        _ => error,
    })?;
    // The process's name need not be UTF-8.
    let text = String::from_utf8_lossy(&bytes);
    let status = Status::from_read(text.as_bytes()).map_err(io::Error::other)?;
    // The state is the main thread's, which the others may outlive.
    let has_ended = status.state.starts_with(['Z', 'X']) && status.threads <= 1;
    Ok((!has_ended).then_some(status))
}
