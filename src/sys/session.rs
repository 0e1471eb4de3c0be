//! Giving a child another terminal, as a shell there would, or none.

use super::check;
use libc::{c_int, c_long, c_uint};
use std::convert::Infallible;
use std::io;
use std::os::fd::RawFd;

/// Call it between fork and exec. It returns in a second child of the same parent, whose pid is
/// written to `pid_pipe`. The first stays behind to lead the session until the second has ended,
/// because a leader may not call `setpgid`, as many programs do. Async-signal-safe.
pub(super) fn become_foreground_job(terminal: RawFd, pid_pipe: RawFd) -> io::Result<()> {
    let (flags, none) = (
        c_long::from(libc::CLONE_PARENT | libc::SIGCHLD),
        0 as c_long,
    );
    // SAFETY: no call takes a pointer. With no stack and no CLONE_VM, `clone` copies as `fork` does.
    let job = unsafe {
        check(libc::setsid())?;
        check(libc::ioctl(terminal, libc::TIOCSCTTY, 0))?;
        check(libc::syscall(libc::SYS_clone, flags, none, none, none, none) as c_int)?
    };
    if job != 0 {
        match lead_until_exit_of(job, pid_pipe)? {}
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

fn lead_until_exit_of(job: libc::pid_t, pid_pipe: RawFd) -> io::Result<Infallible> {
    let (pid, none) = (job.to_ne_bytes(), 0 as c_uint);
    // SAFETY: each pointer is valid for the length given. Nothing here uses a descriptor after it is
    // closed, and `_exit` runs no destructor that could.
    unsafe {
        check(libc::write(pid_pipe, pid.as_ptr().cast(), pid.len()) as c_int)?;
        // The parent waits for its pipes to close, so keep nothing but a pidfd, as descriptor 0.
        let pidfd = check(libc::syscall(libc::SYS_pidfd_open, job, none) as c_int)?;
        check(libc::dup2(pidfd, 0))?;
        check(libc::syscall(libc::SYS_close_range, 1 as c_uint, c_uint::MAX, none) as c_int)?;
        let mut exit = libc::pollfd {
            fd: 0,
            events: libc::POLLIN,
            revents: 0,
        };
        while libc::poll(&mut exit, 1, -1) == -1 {}
        libc::_exit(0)
    }
}
