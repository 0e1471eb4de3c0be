//! Other processes: signalling them, and starting children that cannot be left behind.

use super::any_signal::AnySignal;
use super::keeper::{self, Keeper};
use super::limits::spawn_named;
use super::session;
use super::signal::SignalSet;
use super::terminal::Terminal;
use super::thread_state::Thread;
use super::{check, check_returned, family};
use crossbeam::channel::{self, Receiver};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;
use rustix::process::{self as raw, Pid, Signal};
use std::io::{PipeReader, PipeWriter};
use std::os::fd::AsRawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::sync::OnceLock;
use std::time::{Duration, Instant};
use std::{io, ptr};

/// Linux's, which the libc crate lacks for glibc.
const F_SETSIG: libc::c_int = 10;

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

/// A child that leads a process group of its own. Neither it nor anything that it starts can outlive this
/// value or this process. Its parent is a [`Keeper`], and it stays unreaped until it is ended.
pub(crate) struct Child {
    pid: Pid,
    keeper: Pid,
    news: PipeReader,
    status: OnceLock<ExitStatus>,
    /// None once the child is ended. When either end closes, the kernel sends SIGKILL to the child's group
    /// for the other, which holds even if we and the keeper are killed together.
    lifeline: Option<PipeWriter>,
}

impl Child {
    /// Starts `command` with no signal blocked or ignored, whatever this process has.
    pub(crate) fn start(mut command: Command, job: Job) -> io::Result<Self> {
        // If SIGCHLD was inherited as ignored, the kernel would reap the child and drop its status.
        // SAFETY: no handler is installed.
        unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
        // So that the child passes to us when its keeper exits.
        raw::set_child_subreaper(Some(raw::getpid()))?;

        let ((held, lifeline), (news, told)) = (io::pipe()?, io::pipe()?);
        let ends = [held.as_raw_fd(), lifeline.as_raw_fd()];
        let keeper = Keeper {
            lifeline: held,
            news: told,
        };
        let terminal = match job {
            Job::Foreground(terminal) => Some(terminal.0.as_raw_fd()),
            Job::Background | Job::Unattended => None,
        };
        let is_unattended = matches!(job, Job::Unattended);
        let prepare = move || {
            keeper.stand_by(|| match terminal {
                Some(terminal) => session::become_foreground_job(terminal),
                None => Ok(raw::setpgid(None, None)?),
            })?;
            if is_unattended {
                session::leave_terminal();
            }
            for end in ends {
                // SAFETY: no call takes a pointer. The holders of the two ends share these settings.
                unsafe {
                    check(libc::fcntl(end, libc::F_SETOWN, -libc::getpid()))?;
                    check(libc::fcntl(end, F_SETSIG, libc::SIGKILL))?;
                    check(libc::fcntl(end, libc::F_SETFL, libc::O_ASYNC))?;
                }
            }
            reset_signals()
        };
        // SAFETY: `prepare` makes only async-signal-safe calls, and does not allocate.
        let spawned = unsafe { command.pre_exec(prepare) }.spawn();
        // It holds our copies of the keeper's ends.
        drop(command);

        let pid = keeper::hear(&news).and_then(Pid::from_raw);
        match (spawned, pid) {
            (Ok(keeper), Some(pid)) => Ok(Self {
                pid,
                keeper: Pid::from_child(&keeper),
                news,
                status: OnceLock::new(),
                lifeline: Some(lifeline),
            }),
            (Ok(mut keeper), None) => {
                keeper.wait()?;
                Err(io::Error::other("it was killed as it started"))
            }
            (Err(error), pid) => {
                _ = pid.map(reap);
                Err(error)
            }
        }
    }

    pub(crate) fn pid(&self) -> Pid {
        self.pid
    }

    /// The process below which are the child and all that it has started.
    pub(crate) fn keeper(&self) -> Pid {
        self.keeper
    }

    /// Delivers the moment of the child's exit, and then stays disconnected.
    pub(crate) fn watch(&self) -> io::Result<Receiver<Instant>> {
        let (exit, exited) = channel::bounded(1);
        let news = self.news.try_clone()?;
        spawn_named("waitid", move || {
            is_readable(&news, None);
            _ = exit.send(Instant::now());
        })?;
        Ok(exited)
    }

    /// How it ended, if it has.
    pub(crate) fn status(&self) -> Option<ExitStatus> {
        // A keeper that is killed takes the child with it.
        let hear = || ExitStatus::from_raw(keeper::hear(&self.news).unwrap_or(libc::SIGKILL));
        let now = Timespec::default();
        let has_ended = self.status.get().is_some() || is_readable(&self.news, Some(&now));
        has_ended.then(|| *self.status.get_or_init(hear))
    }

    /// Whether anything that it started is still running. It must have ended itself.
    pub(crate) fn has_orphans(&self) -> bool {
        let is_alive = |id| {
            Thread { process: id, id }
                .activity()
                .is_some_and(|it| it.state != 'Z')
        };
        let mut below = family::tree(self.keeper).into_iter().skip(1);
        below.any(|(process, _)| is_alive(process))
    }

    /// Signals the child's whole group, as Ctrl-C does, so that a shell's foreground command ends too.
    pub(crate) fn signal_group(&self, signal: AnySignal) -> io::Result<()> {
        // SAFETY: it takes no pointers. The child is unreaped, so the group's id is still its own.
        check(unsafe { libc::killpg(self.pid.as_raw_pid(), signal.number()) }).map(drop)
    }

    /// Kills whatever is left of it and its descendants, and returns how the child ended.
    pub(crate) fn end(mut self) -> io::Result<Ended> {
        self.kill_and_reap()
    }

    fn kill_and_reap(&mut self) -> io::Result<Ended> {
        self.lifeline = None;
        // The child may have suspended its parent.
        raw::kill_process(self.keeper, Signal::CONT)?;
        reap(self.keeper)?;
        // It is alive only if its keeper was killed, or was not allowed to kill it.
        raw::kill_process(self.pid, Signal::KILL)?;
        reap(self.pid)
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if self.lifeline.is_some() {
            _ = self.kill_and_reap();
        }
    }
}

pub(crate) struct Ended {
    pub(crate) status: ExitStatus,
    /// The most memory that it held, or any one process that it reaped.
    pub(crate) peak_bytes: u64,
}

fn reap(child: Pid) -> io::Result<Ended> {
    let (mut status, mut usage) = (0, libc::rusage::default());
    // SAFETY: both pointers are valid.
    let mut wait = || check(unsafe { libc::wait4(child.as_raw_pid(), &mut status, 0, &mut usage) });
    while let Err(error) = wait() {
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(Ended {
        status: ExitStatus::from_raw(status),
        peak_bytes: 1024 * usage.ru_maxrss as u64,
    })
}

fn is_readable(pipe: &PipeReader, limit: Option<&Timespec>) -> bool {
    retry_on_intr(|| poll(&mut [PollFd::new(pipe, PollFlags::IN)], limit)) == Ok(1)
}

/// Async-signal-safe.
fn reset_signals() -> io::Result<()> {
    // All zeroes is the default action. The raw call also reaches the two signals that glibc keeps for
    // itself, which its `posix_spawn` leaves ignored.
    let (default, none, last) = ([0u64; 8], ptr::null_mut::<u64>(), libc::SIGRTMAX());
    let mask_bytes = (last as usize).div_ceil(8);
    for number in 1..=last {
        // SAFETY: no handler is installed, and `default` is larger than the kernel's `sigaction`.
        unsafe { libc::syscall(libc::SYS_rt_sigaction, number, &default, none, mask_bytes) };
    }
    SignalSet::of(&[]).change_mask(libc::SIG_SETMASK).map(drop)
}
