//! What saving a file needs and std does not offer.

use super::{check, check_returned};
use std::fs::File;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{FromRawFd, RawFd};
use std::ptr;

/// A copy of one of this process's descriptors, which shares its offset and its append mode.
pub(crate) fn duplicate_for_writing(descriptor: RawFd) -> io::Result<File> {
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

/// While it lives, SIGINT, SIGTERM and SIGHUP reach this thread and take their own action.
pub(crate) struct Stoppable(libc::sigset_t);

impl Stoppable {
    pub(crate) fn begin() -> io::Result<Self> {
        let (mut stops, mut before) = (MaybeUninit::uninit(), MaybeUninit::uninit());
        // SAFETY: `sigemptyset` initialises one set, and a `pthread_sigmask` that succeeds the other.
        unsafe {
            libc::sigemptyset(stops.as_mut_ptr());
            for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
                libc::sigaddset(stops.as_mut_ptr(), signal);
            }
            let (stops, old) = (stops.as_ptr(), before.as_mut_ptr());
            check_returned(libc::pthread_sigmask(libc::SIG_UNBLOCK, stops, old))?;
            Ok(Self(before.assume_init()))
        }
    }
}

impl Drop for Stoppable {
    fn drop(&mut self) {
        // SAFETY: the set is initialised, and the old mask is not asked for.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.0, ptr::null_mut()) };
    }
}
