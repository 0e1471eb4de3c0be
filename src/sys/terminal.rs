//! Terminals: whose turn it is on ours, and a made-up one for a child to have as its `/dev/tty`.

use super::limits::spawn_named;
use rustix::pty::{self, OpenptFlags};
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};

/// False if another job, such as the shell, is using the terminal.
pub(crate) fn is_in_foreground(terminal: impl AsRawFd) -> bool {
    // SAFETY: neither takes a pointer.
    let (foreground, own) = unsafe { (libc::tcgetpgrp(terminal.as_raw_fd()), libc::getpgrp()) };
    // A terminal that is not our controlling one has no jobs to tell us of.
    foreground == own || foreground == -1
}

/// A terminal on which nothing is typed, and whose output is thrown away. Keep it while it is in
/// use, since it hangs up once nobody has it open.
pub(crate) struct Terminal(pub(super) OwnedFd);

impl Terminal {
    pub(crate) fn open() -> io::Result<Self> {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let mut master = File::from(pty::openpt(flags)?);
        pty::unlockpt(&master)?;
        let slave = pty::ioctl_tiocgptpeer(&master, flags)?;
        spawn_named("terminal", move || io::copy(&mut master, &mut io::sink()))?;
        Ok(Self(slave))
    }
}
