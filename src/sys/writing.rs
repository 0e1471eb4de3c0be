//! What saving a file needs and std does not offer.

use super::check;
use std::fs::File;
use std::io;
use std::os::fd::{FromRawFd, RawFd};

/// A copy of one of this process's descriptors, which shares its offset and its append mode.
pub(crate) fn duplicate_for_writing(descriptor: RawFd) -> io::Result<File> {
    if super::inherited::was_closed(descriptor) {
        return Err(io::Error::other("it is closed"));
    }
    // SAFETY: the call takes no pointers, and fails on a descriptor that is not open.
    let flags = check(unsafe { libc::fcntl(descriptor, libc::F_GETFL) })?;
    if flags & libc::O_ACCMODE == libc::O_RDONLY {
        return Err(io::Error::other("it is open only for reading"));
    }
    // SAFETY: as above.
    let copy = check(unsafe { libc::fcntl(descriptor, libc::F_DUPFD_CLOEXEC, 0) })?;
    // SAFETY: the copy is open, and nothing else owns it.
    Ok(unsafe { File::from_raw_fd(copy) })
}

/// Makes a write beyond `ulimit -f` an error, where by default it ends the process.
pub(crate) fn survive_size_limit() {
    // SAFETY: no handler is installed.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}
