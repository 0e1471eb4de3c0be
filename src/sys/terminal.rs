//! Terminals: whose turn it is on ours, and a made-up one for a child to have as its `/dev/tty`.

use super::limits::CannotStartThread;
use super::{check, check_returned};
use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::{io, thread};

/// False if another job, such as the shell, is using the terminal.
pub(crate) fn is_in_foreground(terminal: impl AsRawFd) -> bool {
    // SAFETY: neither takes a pointer.
    let (foreground, own) = unsafe { (libc::tcgetpgrp(terminal.as_raw_fd()), libc::getpgrp()) };
    // A terminal that is not our controlling one has no jobs to tell us of.
    foreground == own || foreground == -1
}

/// A terminal on which nothing is typed, and whose output is thrown away. Keep it while it is in
/// use, since it hangs up once nobody has it open.
pub(crate) struct Terminal(pub(super) File);

impl Terminal {
    pub(crate) fn open() -> io::Result<Self> {
        let mut options = File::options();
        options.read(true).write(true).custom_flags(libc::O_NOCTTY);
        let mut master = options.open("/dev/ptmx")?;
        let (fd, mut name) = (master.as_raw_fd(), [0u8; 64]);
        // SAFETY: the descriptor is open, and the buffer is as long as is said.
        unsafe {
            check(libc::unlockpt(fd))?;
            check_returned(libc::ptsname_r(fd, name.as_mut_ptr().cast(), name.len()))?;
        }
        let name = CStr::from_bytes_until_nul(&name).map_err(io::Error::other)?;
        let slave = options.open(OsStr::from_bytes(name.to_bytes()))?;
        thread::Builder::new()
            .name("terminal".into())
            .spawn(move || io::copy(&mut master, &mut io::sink()))
            .map_err(CannotStartThread)?;
        Ok(Self(slave))
    }
}
