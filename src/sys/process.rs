//! Other processes: signalling them, and starting children that cannot be left behind.

use super::check;
use super::signal::{Signal, SignalSet};
use crossbeam::channel::{self, Receiver};
use std::os::unix::process::CommandExt;
use std::process::{self, Command, ExitStatus};
use std::time::Instant;
use std::{fmt, fs, io, mem, ptr, thread};

/// One process. Never 0 or below, which `kill` takes to mean whole groups of them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pid(libc::pid_t);

impl Pid {
    pub(crate) fn new(pid: libc::pid_t) -> Option<Self> {
        (pid > 0).then_some(Self(pid))
    }

    /// A real-time signal is queued, and fails with `WouldBlock` while the kernel's queue is full.
    pub(crate) fn send(self, signal: Signal) -> io::Result<()> {
        let value = libc::sigval {
            sival_ptr: ptr::null_mut(),
        };
        // SAFETY: neither call reads memory through its arguments.
        let sent = unsafe {
            match signal {
                Signal::RtMin => libc::sigqueue(self.0, signal.number(), value),
                _ => libc::kill(self.0, signal.number()),
            }
        };
        check(sent).map(drop)
    }

    /// The most memory that the process has had resident.
    pub(crate) fn peak_memory_bytes(self) -> Option<u64> {
        let status = fs::read_to_string(format!("/proc/{self}/status")).ok()?;
        let line = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:"))?;
        Some(line.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
    }
}

impl fmt::Display for Pid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A child that leads a process group of its own. The group is killed when this is dropped, and the
/// child also if the thread that started it dies.
pub(crate) struct Child {
    process: process::Child,
    reaped: bool,
    /// Delivers the moment of the child's exit, and then stays disconnected.
    pub(crate) exited: Receiver<Instant>,
}

impl Child {
    /// Starts `command` with no signal blocked or ignored, whatever this process has.
    pub(crate) fn start(mut command: Command) -> io::Result<Self> {
        let (parent, nothing, last) = (process::id(), SignalSet::of(&[]), libc::SIGRTMAX());
        let prepare = move || {
            // All zeroes is the default action. The raw call also reaches the two signals that glibc
            // keeps for itself, which its `posix_spawn` leaves ignored.
            let default = [0u64; 8];
            // SAFETY: no handler is installed, and `default` is larger than the kernel's `sigaction`.
            let orphaned = unsafe {
                for number in 1..=last {
                    let (none, mask_bytes) = (ptr::null_mut::<u64>(), (last as usize).div_ceil(8));
                    libc::syscall(
                        libc::SYS_rt_sigaction,
                        number,
                        default.as_ptr(),
                        none,
                        mask_bytes,
                    );
                }
                check(libc::prctl(
                    libc::PR_SET_PDEATHSIG,
                    libc::SIGKILL as libc::c_ulong,
                ))?;
                libc::getppid() as u32 != parent
            };
            if orphaned {
                Err(io::ErrorKind::NotFound.into())
            } else {
                nothing.set_as_mask()
            }
        };
        // SAFETY: `prepare` makes only async-signal-safe calls, and does not allocate.
        let process = unsafe { command.pre_exec(prepare) }
            .process_group(0)
            .spawn()?;
        let (exit, exited) = channel::bounded(1);
        let id = process.id();
        let child = Self {
            process,
            reaped: false,
            exited,
        };
        thread::Builder::new()
            .name("waitid".into())
            .spawn(move || {
                // The child is left unreaped, so that its pid cannot pass to a stranger.
                // SAFETY: `siginfo_t` is all integers, and the pointer to it is valid.
                unsafe {
                    libc::waitid(
                        libc::P_PID,
                        id,
                        &mut mem::zeroed(),
                        libc::WEXITED | libc::WNOWAIT,
                    )
                };
                _ = exit.send(Instant::now());
            })?;
        Ok(child)
    }

    pub(crate) fn pid(&self) -> Pid {
        Pid(self.process.id() as libc::pid_t)
    }

    /// Kills whatever is left of the group, and returns how the child ended.
    pub(crate) fn end(&mut self) -> io::Result<ExitStatus> {
        if !mem::replace(&mut self.reaped, true) {
            // SAFETY: it takes no pointers. The child is unreaped, so the group's id is still its own.
            unsafe { libc::killpg(self.pid().0, Signal::Kill.number()) };
            // The child may have moved to another group.
            self.process.kill()?;
        }
        self.process.wait()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        _ = self.end();
    }
}
