//! Signal masks, and taking signals without handlers.

use super::any_signal::AnySignal;
use super::{check, check_returned};
use libc::c_int;
use std::mem::{self, MaybeUninit};
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::thread::JoinHandleExt;
use std::thread::JoinHandle;
use std::{io, ptr};

impl AnySignal {
    /// Whether the signal's action is to be ignored, as `nohup` leaves SIGHUP.
    pub(crate) fn is_ignored(self) -> bool {
        // SAFETY: all zeroes is a valid `sigaction`, and with no new action the call only reads.
        let action = unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            libc::sigaction(self.number(), ptr::null(), &mut action);
            action
        };
        action.sa_sigaction == libc::SIG_IGN
    }

    /// Sends the signal to one thread of this process.
    pub(crate) fn send_to_thread<T>(self, thread: &JoinHandle<T>) -> io::Result<()> {
        // SAFETY: the borrowed handle has not been joined or detached, so its id is still valid.
        check_returned(unsafe { libc::pthread_kill(thread.as_pthread_t() as _, self.number()) })
    }

    /// The same, by the kernel's id for the thread.
    pub(crate) fn send_to_task(self, id: libc::pid_t) -> io::Result<()> {
        // SAFETY: it takes no pointers. With our pid, it reaches no other process.
        let sent = unsafe { libc::syscall(libc::SYS_tgkill, libc::getpid(), id, self.number()) };
        check(sent as c_int).map(drop)
    }
}

/// A set of signals to block or wait for.
pub(crate) struct SignalSet(libc::sigset_t);

impl SignalSet {
    pub(crate) fn of(members: &[AnySignal]) -> Self {
        let mut raw = MaybeUninit::uninit();
        // SAFETY: `sigemptyset` initialises the set, and `sigaddset` refuses an invalid number.
        unsafe {
            libc::sigemptyset(raw.as_mut_ptr());
            for signal in members {
                libc::sigaddset(raw.as_mut_ptr(), signal.number());
            }
            Self(raw.assume_init())
        }
    }

    pub(super) fn full() -> Self {
        let mut set = Self::of(&[]);
        // SAFETY: the pointer is valid.
        unsafe { libc::sigfillset(&mut set.0) };
        set
    }

    /// Readable while one of the set, which must be blocked, is pending. Async-signal-safe.
    pub(super) fn descriptor(&self) -> io::Result<OwnedFd> {
        let flags = libc::SFD_CLOEXEC | libc::SFD_NONBLOCK;
        // SAFETY: the set is initialised, and nothing else owns the new descriptor.
        unsafe { check(libc::signalfd(-1, &self.0, flags)).map(|it| OwnedFd::from_raw_fd(it)) }
    }

    /// Blocks `members` in this thread and in every thread that it starts from now on.
    pub(crate) fn block(members: &[AnySignal]) -> io::Result<Self> {
        let set = Self::of(members);
        set.change_mask(libc::SIG_BLOCK)?;
        // A script's `&` leaves SIGINT ignored, and POSIX lets an ignored signal be discarded even
        // while it is blocked. Only after blocking is the default action safe to restore.
        for signal in members {
            // SAFETY: no handler is installed.
            unsafe { libc::signal(signal.number(), libc::SIG_DFL) };
        }
        Ok(set)
    }

    /// Changes this thread's mask as `how` says, and returns the old one. Async-signal-safe.
    pub(super) fn change_mask(&self, how: c_int) -> io::Result<Self> {
        let mut old = Self::of(&[]);
        // SAFETY: both sets are initialised.
        check_returned(unsafe { libc::pthread_sigmask(how, &self.0, &mut old.0) })?;
        Ok(old)
    }

    /// Sleeps until one of the set, which must be blocked, is pending, and takes it.
    pub(crate) fn wait(&self) -> AnySignal {
        let mut number = 0;
        // SAFETY: both pointers are valid.
        while unsafe { libc::sigwait(&self.0, &mut number) } != 0 {}
        AnySignal::numbered(number)
    }

    /// Takes one of the set if it is pending already, and tells whether one was.
    pub(crate) fn take_pending(&self) -> bool {
        let no_time = libc::timespec::default();
        // SAFETY: the set and the timeout are valid, and the signal's details are not asked for.
        unsafe { libc::sigtimedwait(&self.0, ptr::null_mut(), &no_time) > 0 }
    }
}

/// While it lives, SIGINT, SIGTERM and SIGHUP reach this thread and take their own action.
pub(crate) struct Stoppable(SignalSet);

impl Stoppable {
    pub(crate) fn begin() -> io::Result<Self> {
        let stops = SignalSet::of(&[AnySignal::INT, AnySignal::TERM, AnySignal::HUP]);
        stops.change_mask(libc::SIG_UNBLOCK).map(Self)
    }
}

impl Drop for Stoppable {
    fn drop(&mut self) {
        _ = self.0.change_mask(libc::SIG_SETMASK);
    }
}

/// Makes a thread of this process sleep for ever, wherever it stands, unless it blocks SIGRTMAX.
pub(crate) fn halt_thread(id: libc::pid_t) {
    extern "C" fn halt(_: c_int) {
        loop {
            // SAFETY: it takes no arguments, and is async-signal-safe.
            unsafe { libc::pause() };
        }
    }
    // SAFETY: the handler touches no memory.
    unsafe { libc::signal(libc::SIGRTMAX(), halt as *const () as libc::sighandler_t) };
    // It fails only if the thread has ended already.
    _ = AnySignal::numbered(libc::SIGRTMAX()).send_to_task(id);
}
