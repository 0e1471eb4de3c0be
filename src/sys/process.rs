//! Other processes: signalling them, and starting children that cannot be left behind.

use super::any_signal::AnySignal;
use super::limits::CannotStartThread;
use super::session;
use super::signal::{Signal, SignalSet};
use super::terminal::Terminal;
use super::{check, check_returned};
use crossbeam::channel::{self, Receiver};
use std::io::Read;
use std::os::fd::AsRawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{fmt, io, mem, ptr, thread};

/// One process. Never 0 or below, which `kill` takes to mean whole groups of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pid(libc::pid_t);

impl Pid {
    pub(crate) fn new(pid: libc::pid_t) -> Option<Self> {
        (pid > 0).then_some(Self(pid))
    }

    /// A real-time signal fails with `WouldBlock` on a full queue, where `kill` would lose it.
    pub(crate) fn send(self, signal: AnySignal) -> io::Result<()> {
        let value = libc::sigval {
            sival_ptr: ptr::null_mut(),
        };
        // SAFETY: neither call reads memory through its arguments.
        let sent = unsafe {
            if signal.queues() {
                libc::sigqueue(self.0, signal.number(), value)
            } else {
                libc::kill(self.0, signal.number())
            }
        };
        check(sent).map(drop)
    }

    /// How long all its threads have run.
    pub(crate) fn cpu_time(self) -> io::Result<Duration> {
        let (mut clock, mut time) = (0, libc::timespec::default());
        // SAFETY: both pointers are valid.
        unsafe {
            check_returned(libc::clock_getcpuclockid(self.0, &mut clock))?;
            check(libc::clock_gettime(clock, &mut time))?;
        }
        Ok(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }
}

impl fmt::Display for Pid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// What a child has for a terminal.
#[derive(Clone, Copy)]
pub(crate) enum Job<'a> {
    /// Ours, as a background job, which touching it would stop.
    Background,
    /// This one, as the foreground job of a new session.
    Foreground(&'a Terminal),
    /// None, so a prompt fails at once. It stays in our session, by which the scheduler may share cores.
    Unattended,
}

/// A child that leads a process group of its own. The group is killed when this is dropped, and the
/// child also if the thread that started it dies.
pub(crate) struct Child {
    pid: Pid,
    /// It leads the session of a child that has a terminal.
    leader: Option<process::Child>,
    reaped: bool,
    /// Delivers the moment of the child's exit, and then stays disconnected.
    pub(crate) exited: Receiver<Instant>,
}

impl Child {
    /// Starts `command` with no signal blocked or ignored, whatever this process has.
    pub(crate) fn start(mut command: Command, job: Job) -> io::Result<Self> {
        // If SIGCHLD was inherited as ignored, the kernel would reap the child and drop its status.
        // SAFETY: no handler is installed.
        unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
        let (mut pid_reader, pid_writer) = io::pipe()?;
        let session = match job {
            Job::Foreground(terminal) => Some((terminal.0.as_raw_fd(), pid_writer.as_raw_fd())),
            Job::Background | Job::Unattended => None,
        };
        let is_unattended = matches!(job, Job::Unattended);
        let (parent, nothing, last) = (process::id(), SignalSet::of(&[]), libc::SIGRTMAX());
        let prepare = move || {
            match session {
                Some((terminal, pid_pipe)) => session::become_foreground_job(terminal, pid_pipe)?,
                // SAFETY: it takes no pointers.
                None => _ = check(unsafe { libc::setpgid(0, 0) })?,
            }
            if is_unattended {
                session::leave_terminal();
            }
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
        let spawned = unsafe { command.pre_exec(prepare) }.spawn();
        drop(pid_writer);
        let (exit, exited) = channel::bounded(1);
        let owning = |pid| Self {
            pid: Pid(pid),
            leader: None,
            reaped: false,
            exited,
        };
        let mut job = [0; size_of::<libc::pid_t>()];
        let child = if pid_reader.read(&mut job)? == 0 {
            owning(spawned?.id() as libc::pid_t)
        } else {
            // Owned first, so that a job whose exec failed is reaped too.
            let mut child = owning(libc::pid_t::from_ne_bytes(job));
            child.leader = Some(spawned?);
            child
        };
        let id = child.pid.0 as libc::id_t;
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
            })
            .map_err(CannotStartThread)?;
        Ok(child)
    }

    pub(crate) fn pid(&self) -> Pid {
        self.pid
    }

    /// Signals the child's whole group, as Ctrl-C does, so that a shell's foreground command ends too.
    pub(crate) fn signal_group(&self, signal: AnySignal) -> io::Result<()> {
        // SAFETY: it takes no pointers. The child is unreaped, so the group's id is still its own.
        check(unsafe { libc::killpg(self.pid.0, signal.number()) }).map(drop)
    }

    /// Kills whatever is left of the group, and returns how the child ended.
    pub(crate) fn end(mut self) -> io::Result<ExitStatus> {
        self.kill_and_reap()
    }

    fn kill_and_reap(&mut self) -> io::Result<ExitStatus> {
        self.reaped = true;
        _ = self.signal_group(Signal::Kill.into());
        // The child may have moved to another group.
        self.pid.send(Signal::Kill.into())?;
        if let Some(leader) = &mut self.leader {
            leader.kill()?;
            leader.wait()?;
        }
        let mut status = 0;
        // SAFETY: the pointer is valid.
        check(unsafe { libc::waitpid(self.pid.0, &mut status, 0) })?;
        Ok(ExitStatus::from_raw(status))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if !self.reaped {
            _ = self.kill_and_reap();
        }
    }
}
