//! A timer that interrupts its own thread, at whatever instruction that has reached.

use super::any_signal::AnySignal;
use super::check;
use super::signal::SignalSet;
use std::cell::Cell;
use std::sync::Once;
use std::time::Duration;
use std::{io, mem, ptr};

/// Few programs use it, and by default it is ignored, so a late one does no harm.
const SIGNAL: libc::c_int = libc::SIGURG;

pub(crate) struct Alarm(libc::timer_t);

/// It runs in a signal handler, so it may not allocate, lock or panic.
type Handler<'a> = &'a (dyn Fn(&Alarm) + Sync);

thread_local! {
    static HOOK: Cell<*const (Alarm, Handler<'static>)> = const { Cell::new(ptr::null()) };
}

impl Alarm {
    /// Gives `body` an alarm that calls `handler` on this thread. The thread's timers lose their slack for good.
    pub(crate) fn scope<T>(handler: Handler, body: impl FnOnce(&Self) -> T) -> io::Result<T> {
        static INSTALLED: Once = Once::new();
        // SAFETY: `ring` is async-signal-safe. The C library's `signal` restarts interrupted calls.
        INSTALLED.call_once(|| unsafe {
            libc::signal(SIGNAL, ring as *const () as libc::sighandler_t);
        });
        SignalSet::of(&[AnySignal::numbered(SIGNAL)]).change_mask(libc::SIG_UNBLOCK)?;
        // An interrupted sleep counts the slack as time still to go, so under many alarms it would never end.
        // SAFETY: it takes no pointers.
        unsafe { libc::prctl(libc::PR_SET_TIMERSLACK, 1 as libc::c_ulong) };
        let mut timer = ptr::null_mut();
        // SAFETY: all zeroes is a valid `sigevent`, and both pointers are valid.
        check(unsafe {
            let mut event: libc::sigevent = mem::zeroed();
            (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_THREAD_ID, SIGNAL);
            event.sigev_notify_thread_id = libc::syscall(libc::SYS_gettid) as _;
            libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, &mut timer)
        })?;
        let hook = (Self(timer), handler);
        HOOK.set((&raw const hook).cast());
        Ok(body(&hook.0))
    }

    /// Rings once, after `time`. Async-signal-safe.
    pub(crate) fn set(&self, time: Duration) {
        // SAFETY: `itimerspec` is all integers, and the timer exists.
        unsafe {
            let mut setting: libc::itimerspec = mem::zeroed();
            setting.it_value.tv_sec = time.as_secs() as _;
            // Zero would turn it off.
            setting.it_value.tv_nsec = time.subsec_nanos().max(1) as _;
            libc::timer_settime(self.0, 0, &setting, ptr::null_mut());
        }
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        HOOK.set(ptr::null());
        // SAFETY: the timer exists, and no handler can reach it any more.
        unsafe { libc::timer_delete(self.0) };
    }
}

extern "C" fn ring(_: libc::c_int) {
    // SAFETY: the hook is set only while it lives on this thread's stack. `errno` is this thread's too.
    unsafe {
        if let Some((alarm, handler)) = HOOK.get().as_ref() {
            let errno = *libc::__errno_location();
            handler(alarm);
            *libc::__errno_location() = errno;
        }
    }
}
