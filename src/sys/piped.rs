//! A child that is talked to over pipes, and whose process group cannot outlive this process.

use super::check;
use super::signal::SignalSet;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::process::CommandExt;
use std::process::{self, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::time::Duration;

/// Linux's, which the libc crate lacks for glibc.
const F_SETSIG: libc::c_int = 10;

/// No read or write of its pipes blocks.
pub(crate) struct Piped {
    child: process::Child,
    /// None once it has been closed.
    pub(crate) stdin: Option<ChildStdin>,
    pub(crate) stdout: ChildStdout,
    /// None once it has ended.
    pub(crate) stderr: Option<ChildStderr>,
    /// A pipe of our own. When either end closes, the kernel sends SIGKILL to the child's group for the
    /// other. That also holds if we are killed, and cannot hit a stranger that was given the same id.
    lifeline: Option<(io::PipeReader, io::PipeWriter)>,
}

/// What [`Piped::poll`] found.
pub(crate) struct Ready {
    pub(crate) stdout: bool,
    pub(crate) stderr: bool,
}

impl Piped {
    /// In a process group of its own, with no signal blocked.
    pub(crate) fn start(mut command: Command) -> io::Result<Self> {
        // If SIGCHLD was inherited as ignored, the kernel would reap the child and drop its status.
        // SAFETY: no handler is installed.
        unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
        let (lifeline, nothing) = (io::pipe()?, SignalSet::of(&[]));
        command.process_group(0).stdin(Stdio::piped());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let ends = [lifeline.0.as_raw_fd(), lifeline.1.as_raw_fd()];
        let prepare = move || {
            for end in ends {
                // SAFETY: no call takes a pointer. The parent shares these settings, and keeps both ends.
                unsafe {
                    check(libc::fcntl(end, libc::F_SETOWN, -libc::getpid()))?;
                    check(libc::fcntl(end, F_SETSIG, libc::SIGKILL))?;
                    check(libc::fcntl(end, libc::F_SETFL, libc::O_ASYNC))?;
                }
            }
            nothing.set_as_mask()
        };
        // SAFETY: `prepare` makes only async-signal-safe calls, and does not allocate.
        let mut child = unsafe { command.pre_exec(prepare) }.spawn()?;
        let piped = Self {
            stdin: child.stdin.take(),
            stdout: child.stdout.take().expect("it is piped"),
            stderr: child.stderr.take(),
            lifeline: Some(lifeline),
            child,
        };
        for pipe in piped.pipes().into_iter().flatten() {
            // SAFETY: it takes no pointers.
            check(unsafe { libc::fcntl(pipe.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK) })?;
        }
        Ok(piped)
    }

    fn pipes(&self) -> [Option<BorrowedFd<'_>>; 3] {
        [
            Some(self.stdout.as_fd()),
            self.stderr.as_ref().map(AsFd::as_fd),
            self.stdin.as_ref().map(AsFd::as_fd),
        ]
    }

    /// Waits for at most `limit` until there is output, or room for input if that is wanted too.
    pub(crate) fn poll(&self, wants_room: bool, limit: Duration) -> Ready {
        let mut polled = self.pipes().map(|pipe| libc::pollfd {
            fd: pipe.map_or(-1, |pipe| pipe.as_raw_fd()),
            events: libc::POLLIN,
            revents: 0,
        });
        polled[2].events = libc::POLLOUT;
        let millis = limit.as_micros().div_ceil(1000).min(i32::MAX as u128) as i32;
        // SAFETY: the array is at least that long. If the call fails, nothing is found ready.
        unsafe {
            libc::poll(
                polled.as_mut_ptr(),
                2 + u64::from(wants_room) as libc::nfds_t,
                millis,
            )
        };
        Ready {
            stdout: polled[0].revents != 0,
            stderr: polled[1].revents != 0,
        }
    }

    /// How it ended, if it has.
    pub(crate) fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok()?
    }
}

impl Drop for Piped {
    fn drop(&mut self) {
        self.lifeline = None;
        // It may have left its group.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
