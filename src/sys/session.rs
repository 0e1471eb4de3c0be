//! Giving a child another terminal, as a shell there would, or none.

use super::check;
use super::keeper::{close_all_but, fork};
use rustix::process::{Signal, kill_process};
use std::convert::Infallible;
use std::io;
use std::os::fd::RawFd;

/// Call it between fork and exec. It returns in a second child of the same parent. The first stays behind
/// to lead the session until the second has ended, because a leader may not call `setpgid`, as many
/// programs do. Async-signal-safe.
pub(super) fn become_foreground_job(terminal: RawFd) -> io::Result<()> {
    // SAFETY: neither call takes a pointer.
    unsafe {
        check(libc::setsid())?;
        check(libc::ioctl(terminal, libc::TIOCSCTTY, 0))?;
    }
    if let Some(job) = fork(libc::CLONE_PARENT)? {
        let Err(error) = lead_until_exit_of(job.as_raw_pid());
        // The error is reported only once the job has ended. Its keeper leaves it unreaped.
        _ = kill_process(job, Signal::KILL);
        return Err(error);
    }
    // SAFETY: no call takes a pointer, and no handler is installed.
    unsafe {
        check(libc::setpgid(0, 0))?;
        // Only a job that ignores SIGTTOU may put itself in the foreground.
        libc::signal(libc::SIGTTOU, libc::SIG_IGN);
        check(libc::tcsetpgrp(terminal, libc::getpid())).map(drop)
    }
}

/// Call it between fork and exec. Async-signal-safe.
pub(super) fn leave_terminal() {
    // SAFETY: the path is a C string. With no terminal the open fails, and so harmlessly does the rest.
    unsafe {
        let terminal = libc::open(c"/dev/tty".as_ptr(), libc::O_RDONLY | libc::O_CLOEXEC);
        libc::ioctl(terminal, libc::TIOCNOTTY);
    }
}

fn lead_until_exit_of(job: libc::pid_t) -> io::Result<Infallible> {
    // SAFETY: the pointer is valid. Only the pidfd is used after the rest are closed, and `_exit` runs no
    // destructor.
    unsafe {
        let pidfd = check(libc::syscall(libc::SYS_pidfd_open, job, 0) as RawFd)?;
        close_all_but(&mut [pidfd]);
        let mut exit = libc::pollfd {
            fd: pidfd,
            events: libc::POLLIN,
            revents: 0,
        };
        while libc::poll(&mut exit, 1, -1) == -1 {}
        libc::_exit(0)
    }
}
