//! Other processes: signalling them, and starting children that cannot be left behind.

use super::any_signal::AnySignal;
use super::limits::spawn_named;
use super::session;
use super::signal::SignalSet;
use super::terminal::Terminal;
use super::{check, check_returned};
use crossbeam::channel::{self, Receiver};
use rustix::process::{self as raw, Pid, Signal, WaitId, WaitIdOptions, WaitOptions};
use std::io::{PipeReader, PipeWriter, Read};
use std::os::fd::AsRawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{io, ptr};

/// Linux's, which the libc crate lacks for glibc.
const F_SETSIG: libc::c_int = 10;

/// Leaves a child unreaped, so that its pid cannot pass to a stranger.
pub(crate) const ONLY_LOOK: WaitIdOptions = WaitIdOptions::EXITED.union(WaitIdOptions::NOWAIT);

/// A real-time signal fails with `WouldBlock` on a full queue, where `kill` would lose it.
pub(crate) fn send(pid: Pid, signal: AnySignal) -> io::Result<()> {
    let value = libc::sigval {
        sival_ptr: ptr::null_mut(),
    };
    // SAFETY: neither call reads memory through its arguments.
    let sent = unsafe {
        if signal.queues() {
            libc::sigqueue(pid.as_raw_pid(), signal.number(), value)
        } else {
            libc::kill(pid.as_raw_pid(), signal.number())
        }
    };
    check(sent).map(drop)
}

/// How long all the threads of a process have run.
pub(crate) fn cpu_time(pid: Pid) -> io::Result<Duration> {
    let (mut clock, mut time) = (0, libc::timespec::default());
    // SAFETY: both pointers are valid.
    unsafe {
        check_returned(libc::clock_getcpuclockid(pid.as_raw_pid(), &mut clock))?;
        check(libc::clock_gettime(clock, &mut time))?;
    }
    Ok(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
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

/// A child that leads a process group of its own, which cannot outlive this value or this process.
pub(crate) struct Child {
    pid: Pid,
    /// It leads the session of a child that has a terminal.
    leader: Option<process::Child>,
    reaped: bool,
    /// A pipe of our own. When either end closes, the kernel sends SIGKILL to the child's group for the
    /// other. That also holds if we are killed, and cannot hit a stranger that was given the same id.
    _lifeline: (PipeReader, PipeWriter),
}

impl Child {
    /// Starts `command` with no signal blocked or ignored, whatever this process has.
    pub(crate) fn start(mut command: Command, job: Job) -> io::Result<Self> {
        // If SIGCHLD was inherited as ignored, the kernel would reap the child and drop its status.
        // SAFETY: no handler is installed.
        unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };

        let (lifeline, (mut pid_reader, pid_writer)) = (io::pipe()?, io::pipe()?);
        let ends = [lifeline.0.as_raw_fd(), lifeline.1.as_raw_fd()];
        let session = match job {
            Job::Foreground(terminal) => Some((terminal.0.as_raw_fd(), pid_writer.as_raw_fd())),
            Job::Background | Job::Unattended => None,
        };
        let is_unattended = matches!(job, Job::Unattended);
        let (nothing, last) = (SignalSet::of(&[]), libc::SIGRTMAX());
        let prepare = move || {
            match session {
                Some((terminal, pid_pipe)) => session::become_foreground_job(terminal, pid_pipe)?,
                None => raw::setpgid(None, None)?,
            }
            if is_unattended {
                session::leave_terminal();
            }
            for end in ends {
                // SAFETY: no call takes a pointer. The parent shares these settings, and keeps both ends.
                unsafe {
                    check(libc::fcntl(end, libc::F_SETOWN, -libc::getpid()))?;
                    check(libc::fcntl(end, F_SETSIG, libc::SIGKILL))?;
                    check(libc::fcntl(end, libc::F_SETFL, libc::O_ASYNC))?;
                }
            }
            // All zeroes is the default action. The raw call also reaches the two signals that glibc
            // keeps for itself, which its `posix_spawn` leaves ignored.
            let (default, none) = ([0u64; 8], ptr::null_mut::<u64>());
            let mask_bytes = (last as usize).div_ceil(8);
            for number in 1..=last {
                // SAFETY: no handler is installed, and `default` is larger than the kernel's `sigaction`.
                unsafe {
                    libc::syscall(libc::SYS_rt_sigaction, number, &default, none, mask_bytes)
                };
            }
            nothing.change_mask(libc::SIG_SETMASK).map(drop)
        };
        // SAFETY: `prepare` makes only async-signal-safe calls, and does not allocate.
        let spawned = unsafe { command.pre_exec(prepare) }.spawn();
        drop(pid_writer);

        let owning = |pid| Self {
            pid: Pid::from_raw(pid).expect("no child has the pid 0"),
            leader: None,
            reaped: false,
            _lifeline: lifeline,
        };
        let mut job = [0; size_of::<libc::pid_t>()];
        if session.is_none() || pid_reader.read(&mut job)? == 0 {
            return Ok(owning(spawned?.id() as libc::pid_t));
        }
        // Owned first, so that a job whose exec failed is reaped too.
        let mut child = owning(libc::pid_t::from_ne_bytes(job));
        child.leader = Some(spawned?);
        Ok(child)
    }

    pub(crate) fn pid(&self) -> Pid {
        self.pid
    }

    /// Delivers the moment of the child's exit, and then stays disconnected.
    pub(crate) fn watch(&self) -> io::Result<Receiver<Instant>> {
        let ((exit, exited), pid) = (channel::bounded(1), self.pid);
        spawn_named("waitid", move || {
            _ = raw::waitid(WaitId::Pid(pid), ONLY_LOOK);
            _ = exit.send(Instant::now());
        })?;
        Ok(exited)
    }

    /// How it ended, if it has.
    pub(crate) fn status(&self) -> Option<ExitStatus> {
        let now = ONLY_LOOK | WaitIdOptions::NOHANG;
        let ended = raw::waitid(WaitId::Pid(self.pid), now).ok()??;
        let code = ended.exit_status().map(|code| code << 8);
        code.or(ended.terminating_signal())
            .map(ExitStatus::from_raw)
    }

    /// Signals the child's whole group, as Ctrl-C does, so that a shell's foreground command ends too.
    pub(crate) fn signal_group(&self, signal: AnySignal) -> io::Result<()> {
        // SAFETY: it takes no pointers. The child is unreaped, so the group's id is still its own.
        check(unsafe { libc::killpg(self.pid.as_raw_pid(), signal.number()) }).map(drop)
    }

    /// Kills whatever is left of the group, and returns how the child ended.
    pub(crate) fn end(mut self) -> io::Result<ExitStatus> {
        self.kill_and_reap()
    }

    fn kill_and_reap(&mut self) -> io::Result<ExitStatus> {
        self.reaped = true;
        let pid = self.pid;
        _ = raw::kill_process_group(pid, Signal::KILL);
        // The child may have moved to another group.
        raw::kill_process(pid, Signal::KILL)?;
        if let Some(leader) = &mut self.leader {
            leader.kill()?;
            leader.wait()?;
        }
        let ended = raw::waitpid(Some(pid), WaitOptions::empty())?;
        Ok(ExitStatus::from_raw(ended.expect("it waits").1.as_raw()))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if !self.reaped {
            _ = self.kill_and_reap();
        }
    }
}
