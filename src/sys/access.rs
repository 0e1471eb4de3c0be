//! What this process may do with a file, and whether it would have to wait.

use std::ffi::CString;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::Duration;

pub(crate) fn user() -> u32 {
    // SAFETY: it takes no arguments.
    unsafe { libc::geteuid() }
}

/// False for any file on a file system that is mounted `noexec`.
pub(crate) fn may_execute(path: &Path) -> bool {
    let path = CString::new(path.as_os_str().as_bytes());
    // SAFETY: it is a C string.
    path.is_ok_and(|path| unsafe { libc::access(path.as_ptr(), libc::X_OK) } == 0)
}

/// Whether `stream` has something to read, or gets it `within` that time. Its end is nothing.
pub(crate) fn has_input(stream: &impl AsRawFd, within: Duration) -> bool {
    let mut wanted = libc::pollfd {
        fd: stream.as_raw_fd(),
        events: libc::POLLIN,
        revents: 0,
    };
    // SAFETY: the pointer is valid for one entry.
    unsafe { libc::poll(&mut wanted, 1, within.as_millis() as _) };
    wanted.revents & libc::POLLIN != 0
}
