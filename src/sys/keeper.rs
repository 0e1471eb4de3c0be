//! The process that stands between us and each child, so that nothing the child starts can outlive it.
//!
//! It adopts every orphan below it, reaps those that end, and kills the rest once its lifeline closes.
//! So that holds for a daemon too, and however we end. It is a fork that never execs, so everything here
//! is async-signal-safe, and nothing allocates.

use super::any_signal::AnySignal;
use super::signal::SignalSet;
use super::{check, family};
use libc::{c_int, c_long, c_uint};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{self as raw, Pid, Resource, Signal, WaitId, WaitIdOptions, WaitOptions};
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};

/// Leaves a child unreaped, so that its pid cannot pass to a stranger.
const ONLY_LOOK: WaitIdOptions = WaitIdOptions::EXITED.union(WaitIdOptions::NOWAIT);

/// The keeper's ends of its two pipes.
pub(super) struct Keeper {
    /// Nothing is written to it.
    pub(super) lifeline: PipeReader,
    /// Carries two numbers: the job's pid, and later its wait status.
    pub(super) news: PipeWriter,
}

impl Keeper {
    /// Call it between fork and exec. The caller stays behind as the keeper, and its child calls
    /// `prepare`. The process in which that returns is the job, and there this returns too.
    pub(super) fn stand_by(&self, prepare: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        // No signal for our parent's group may end or suspend the keeper.
        SignalSet::full().change_mask(libc::SIG_SETMASK)?;
        raw::setpgid(None, None)?;
        raw::set_child_subreaper(Some(raw::getpid()))?;
        let endings = SignalSet::of(&[AnySignal::numbered(libc::SIGCHLD)]).descriptor()?;
        let (pid_reader, pid_writer) = io::pipe()?;
        if fork(0)?.is_none() {
            prepare()?;
            return tell(&pid_writer, raw::getpid().as_raw_pid());
        }
        // SAFETY: the name is a C string.
        unsafe { libc::prctl(libc::PR_SET_NAME, c"keeper".as_ptr()) };
        drop(pid_writer);
        if let Some(job) = hear(&pid_reader).and_then(Pid::from_raw) {
            _ = tell(&self.news, job.as_raw_pid());
            let (lifeline, news) = (self.lifeline.as_raw_fd(), self.news.as_raw_fd());
            // SAFETY: no other descriptor is used again, and `_exit` runs no destructor.
            unsafe { close_all_but(&mut [lifeline, news, endings.as_raw_fd()]) };
            self.keep(job, endings.as_fd());
        }
        // SAFETY: it takes no pointers.
        unsafe { libc::_exit(0) }
    }

    /// Returns once nothing is alive below. The job stays unreaped, and passes to our parent.
    fn keep(&self, job: Pid, endings: BorrowedFd<'_>) {
        let mut has_ended = false;
        loop {
            let mut awaited = [self.lifeline.as_fd(), endings]
                .map(|it| PollFd::from_borrowed_fd(it, PollFlags::IN));
            _ = poll(&mut awaited, None);
            if !awaited[0].revents().is_empty() {
                return end_all(job, endings);
            }
            take_one(endings);
            if !has_ended && let Some(status) = wait_status(job) {
                has_ended = true;
                _ = tell(&self.news, status);
                // Closed, so that it stays readable for all who wait.
                // SAFETY: it is not used again, and `_exit` runs no destructor.
                unsafe { libc::close(self.news.as_raw_fd()) };
            }
            if !reap_beside(job) && has_ended {
                return;
            }
        }
    }
}

fn tell(mut pipe: &PipeWriter, number: i32) -> io::Result<()> {
    pipe.write_all(&number.to_ne_bytes())
}

/// The next number, or None if its writer has gone.
pub(super) fn hear(mut pipe: &PipeReader) -> Option<i32> {
    let mut bytes = [0; size_of::<i32>()];
    pipe.read_exact(&mut bytes).ok()?;
    Some(i32::from_ne_bytes(bytes))
}

fn wait_status(child: Pid) -> Option<i32> {
    let ended = raw::waitid(WaitId::Pid(child), ONLY_LOOK | WaitIdOptions::NOHANG).ok()??;
    let code = ended.exit_status().map(|code| code << 8);
    code.or(ended.terminating_signal())
}

/// Reaps the orphans that have ended, as init would, and returns whether any is alive.
fn reap_beside(job: Pid) -> bool {
    loop {
        let (mut reaped, mut any_alive) = (false, false);
        each_orphan(job, |orphan| {
            match raw::waitpid(Some(orphan), WaitOptions::NOHANG) {
                Ok(Some(_)) => reaped = true,
                _ => any_alive = true,
            }
        });
        // Each one that ends may leave orphans of its own.
        if !reaped {
            return any_alive;
        }
    }
}

/// Kills a generation at a time. It cannot kill one that has become another user's. It never waits for any
/// one process, whose end may depend on another: a pid namespace's init awaits the rest, and a tracer holds its tracee.
fn end_all(job: Pid, endings: BorrowedFd<'_>) {
    const LOOK_AGAIN: Timespec = Timespec {
        tv_sec: 0,
        tv_nsec: 10_000_000,
    };
    let kill = |pid| raw::kill_process(pid, Signal::KILL).is_ok();
    loop {
        let (mut is_dying, mut reaped) = (wait_status(job).is_none() && kill(job), false);
        each_orphan(job, |orphan| {
            match raw::waitpid(Some(orphan), WaitOptions::NOHANG) {
                Ok(Some(_)) => reaped = true,
                _ => is_dying |= kill(orphan),
            }
        });
        if !is_dying && !reaped {
            return;
        }
        let mut awaited = [PollFd::from_borrowed_fd(endings, PollFlags::IN)];
        if !reaped && poll(&mut awaited, Some(&LOOK_AGAIN)) == Ok(1) {
            take_one(endings);
        }
    }
}

fn take_one(endings: BorrowedFd<'_>) {
    _ = rustix::io::read(endings, &mut [0; size_of::<libc::signalfd_siginfo>()]);
}

fn each_orphan(job: Pid, mut visit: impl FnMut(Pid)) {
    family::each_listed(c"/proc/thread-self/children", |pid| {
        // The numbers in another pid namespace's /proc would name strangers.
        let is_ours = raw::waitid(WaitId::Pid(pid), ONLY_LOOK | WaitIdOptions::NOHANG).is_ok();
        if is_ours && pid != job {
            visit(pid);
        }
    });
}

/// As `fork`, with more `flags` and none of the C library's handlers. Returns None in the new process.
pub(super) fn fork(flags: c_int) -> io::Result<Option<Pid>> {
    let (flags, none) = (c_long::from(flags | libc::SIGCHLD), 0 as c_long);
    // SAFETY: it takes no pointers. With no stack and no CLONE_VM, `clone` copies as `fork` does.
    let pid = unsafe { libc::syscall(libc::SYS_clone, flags, none, none, none, none) };
    check(pid as c_int).map(Pid::from_raw)
}

/// For a fork that never execs, since others wait for their pipes to close.
///
/// # Safety
///
/// The caller must never use or drop any other descriptor.
pub(super) unsafe fn close_all_but(kept: &mut [RawFd]) {
    kept.sort_unstable();
    let limit = raw::getrlimit(Resource::Nofile).current.unwrap_or(1 << 20) as c_uint;
    let mut first = 0;
    for end in kept.iter().map(|&it| it as c_uint).chain([c_uint::MAX]) {
        // SAFETY: neither call takes a pointer, and the caller has given these descriptors up.
        unsafe {
            // Linux before 5.9 has no `close_range`.
            if first < end && libc::syscall(libc::SYS_close_range, first, end - 1, 0) == -1 {
                (first..end.min(limit)).for_each(|it| _ = libc::close(it as RawFd));
            }
        }
        first = end.saturating_add(1);
    }
}
