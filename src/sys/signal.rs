//! Signal masks, and taking signals without handlers.

use super::{check, check_returned};
use libc::c_int;
use std::mem::{self, MaybeUninit};
use std::os::unix::thread::JoinHandleExt;
use std::thread::JoinHandle;
use std::{io, ptr};

/// The signals that croupier sends or takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Signal {
    Hup,
    Int,
    Term,
    Pipe,
    Usr1,
    RtMin,
    Urg,
    Cont,
}

impl Signal {
    pub(crate) fn number(self) -> c_int {
        match self {
            Self::Hup => libc::SIGHUP,
            Self::Int => libc::SIGINT,
            Self::Term => libc::SIGTERM,
            Self::Pipe => libc::SIGPIPE,
            Self::Usr1 => libc::SIGUSR1,
            Self::RtMin => libc::SIGRTMIN(),
            Self::Urg => libc::SIGURG,
            Self::Cont => libc::SIGCONT,
        }
    }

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
}

/// A set of signals to block or wait for.
pub(crate) struct SignalSet {
    members: &'static [Signal],
    raw: libc::sigset_t,
}

impl SignalSet {
    pub(crate) fn of(members: &'static [Signal]) -> Self {
        let mut raw = MaybeUninit::uninit();
        // SAFETY: `sigemptyset` initialises the set, and every `Signal` has a valid number.
        let raw = unsafe {
            libc::sigemptyset(raw.as_mut_ptr());
            for signal in members {
                libc::sigaddset(raw.as_mut_ptr(), signal.number());
            }
            raw.assume_init()
        };
        Self { members, raw }
    }

    /// Blocks the set in this thread and in every thread that it starts from now on.
    pub(crate) fn block(&self) -> io::Result<()> {
        // SAFETY: the set is initialised, and the old mask is not asked for.
        check_returned(unsafe {
            libc::pthread_sigmask(libc::SIG_BLOCK, &self.raw, ptr::null_mut())
        })?;
        // A script's `&` leaves SIGINT ignored, and POSIX lets an ignored signal be discarded even
        // while it is blocked. Only after blocking is the default action safe to restore.
        for signal in self.members {
            // SAFETY: no handler is installed.
            unsafe { libc::signal(signal.number(), libc::SIG_DFL) };
        }
        Ok(())
    }

    /// Makes the set this thread's whole mask. Async-signal-safe.
    pub(super) fn set_as_mask(&self) -> io::Result<()> {
        // SAFETY: the set is initialised, and the old mask is not asked for.
        check(unsafe { libc::sigprocmask(libc::SIG_SETMASK, &self.raw, ptr::null_mut()) }).map(drop)
    }

    /// Sleeps until one of the set, which must be blocked, is pending, and takes it.
    pub(crate) fn wait(&self) -> Signal {
        loop {
            let mut number = 0;
            // SAFETY: both pointers are valid. A failure leaves `number` 0, which is no member.
            unsafe { libc::sigwait(&self.raw, &mut number) };
            if let Some(signal) = self.member(number) {
                return signal;
            }
        }
    }

    /// Takes one of the set if it is pending already.
    pub(crate) fn take_pending(&self) -> Option<Signal> {
        let no_time = libc::timespec::default();
        // SAFETY: the set and the timeout are valid, and the signal's details are not asked for.
        self.member(unsafe { libc::sigtimedwait(&self.raw, ptr::null_mut(), &no_time) })
    }

    fn member(&self, number: c_int) -> Option<Signal> {
        self.members
            .iter()
            .copied()
            .find(|signal| signal.number() == number)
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
    // SAFETY: the handler touches no memory. With our pid, `tgkill` reaches no other process.
    unsafe {
        libc::signal(libc::SIGRTMAX(), halt as *const () as libc::sighandler_t);
        libc::syscall(libc::SYS_tgkill, libc::getpid(), id, libc::SIGRTMAX());
    }
}
