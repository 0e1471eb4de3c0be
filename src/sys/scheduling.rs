//! The real-time policies that `chrt` sets.

use super::check_returned;
use std::time::Duration;
use std::{io, mem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Policy {
    /// A thread keeps its core until it waits or yields.
    Fifo,
    /// Threads of one priority take turns.
    RoundRobin,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct RealTime {
    pub(crate) policy: Policy,
    /// From 1 to 99. A higher one takes the core at once.
    pub(crate) priority: i32,
}

impl RealTime {
    /// What the threads that this one starts will inherit, or None if that is an ordinary policy.
    pub(crate) fn inherited() -> Option<Self> {
        let mut policy = 0;
        // SAFETY: `sched_param` is all integers, both pointers are valid and the thread exists.
        let parameters = unsafe {
            let mut parameters: libc::sched_param = mem::zeroed();
            libc::pthread_getschedparam(libc::pthread_self(), &mut policy, &mut parameters);
            parameters
        };
        // `chrt --reset-on-fork` adds a bit to the policy, and new threads are then ordinary.
        let policy = match policy {
            libc::SCHED_FIFO => Policy::Fifo,
            libc::SCHED_RR => Policy::RoundRobin,
            _ => return None,
        };
        Some(Self {
            policy,
            priority: parameters.sched_priority,
        })
    }
}

/// Sets the calling thread's real-time priority. Only raising it takes a privilege.
pub(crate) fn set_priority(priority: i32) -> io::Result<()> {
    // SAFETY: it takes no pointers, and the thread exists.
    check_returned(unsafe { libc::pthread_setschedprio(libc::pthread_self(), priority) })
}

/// The length of the calling thread's turn under [`Policy::RoundRobin`].
pub(crate) fn time_slice() -> Duration {
    let mut slice = libc::timespec::default();
    // SAFETY: the pointer is valid, and 0 is the calling thread.
    unsafe { libc::sched_rr_get_interval(0, &mut slice) };
    Duration::new(slice.tv_sec as u64, slice.tv_nsec as u32)
}
