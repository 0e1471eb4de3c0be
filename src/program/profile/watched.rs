//! All that the samples have shown of one thread.

use super::{Sleep, Sleeps};
use crate::sys::thread_state::{Activity, Gauge, Thread, Turns};
use std::time::Duration;

/// A thread that gets no core in this time is passed over.
const GLIMPSE_PATIENCE: Duration = Duration::from_millis(5);

/// A spinning thread has only a few states, one for each instruction of its loop.
const STATES_KEPT: usize = 8;

pub(super) struct Watched {
    pub(super) thread: Thread,
    /// None where there are too many threads to hold files for.
    pub(super) gauge: Option<Gauge>,
    pub(super) name: String,
    /// Seconds into the run.
    pub(super) born: f64,
    pub(super) last_seen: f64,
    pub(super) turns: Turns,
    cpu: usize,
    /// The share of the time since the last sample in which it wanted a core.
    pub(super) wanting: f64,
    /// Whether it vied for a core in that time.
    pub(super) is_active: bool,
    /// None while it wants a core.
    pub(super) sleep: Option<Sleep>,
    pub(super) last_sleep: Option<Sleep>,
    /// In seconds, as is the next.
    pub(super) sleeps: Sleeps,
    /// As the only thread that wanted a core.
    pub(super) alone: f64,
    pub(super) glimpses: Glimpses,
}

#[derive(Default)]
pub(super) struct Glimpses {
    pub(super) all: u32,
    pub(super) spinning: u32,
    pub(super) yielding: u32,
    states: [u64; STATES_KEPT],
}

impl Watched {
    /// It is known only to have started after the last sample.
    pub(super) fn new(thread: Thread, last_sample: f64) -> Self {
        Self {
            thread,
            gauge: None,
            name: String::new(),
            born: last_sample,
            last_seen: last_sample,
            turns: Turns::default(),
            cpu: 0,
            wanting: 0.0,
            is_active: false,
            sleep: None,
            last_sleep: None,
            sleeps: Sleeps::new(),
            alone: 0.0,
            glimpses: Glimpses::default(),
        }
    }

    pub(super) fn is_main(&self) -> bool {
        self.thread.id == self.thread.process
    }

    /// Returns how long it has run and waited for a core since the last sample. None if it has ended.
    pub(super) fn sample(&mut self, now: f64) -> Option<[f64; 2]> {
        let (
            Activity {
                name, state, cpu, ..
            },
            turns,
        ) = match &self.gauge {
            Some(gauge) => gauge.read()?,
            None => self.thread.gauge()?.read()?,
        };
        let since = |now: Duration, then| now.saturating_sub(then).as_secs_f64();
        let (ran, waited) = (
            since(turns.ran, self.turns.ran),
            since(turns.waited, self.turns.waited),
        );
        if self.name.is_empty() {
            self.born = self.born.max(now - ran - waited);
            self.last_seen = self.born;
        }
        self.sleep = match (state, self.sleep) {
            ('R' | 't', _) => None,
            ('Z' | 'X', _) => {
                self.turns = turns;
                return None;
            }
            // It has not woken since the last sample.
            (_, Some(sleep)) if turns.count == self.turns.count => Some(sleep),
            _ => match self.thread.call() {
                Some(None) => None,
                call => Some(sleep_in(call.flatten().map(|it| it.number), state)),
            },
        };
        if let Some(sleep) = self.sleep {
            self.last_sleep = Some(sleep);
            *self.sleeps.entry(sleep).or_default() += now - self.last_seen;
        }
        // The totals lag while a thread keeps its core. But one that often sleeps may be asleep just because
        // this sample has displaced its teammate, and its totals are fresh.
        self.wanting = match turns.count.saturating_sub(self.turns.count) {
            3.. if !self.name.is_empty() => ((ran + waited) / (now - self.last_seen)).min(1.0),
            _ => self.sleep.map_or(1.0, |_| 0.0),
        };
        self.is_active = self.wanting > 0.05 || waited > 1e-3;
        (self.name, self.turns, self.last_seen, self.cpu) = (name, turns, now, cpu);
        Some([ran, waited])
    }

    /// Tells spinning from work, which /proc cannot. A spin either pauses the processor, or changes no register.
    pub(super) fn glimpse(&mut self) {
        let Some(glimpse) = self.thread.surprise(self.cpu, GLIMPSE_PATIENCE) else {
            return;
        };
        let seen = &mut self.glimpses;
        match glimpse.call.number {
            libc::SYS_sched_yield => seen.yielding += 1,
            ..0 if glimpse.is_at_pause || seen.states.contains(&glimpse.state) => {
                seen.spinning += 1
            }
            _ => {}
        }
        seen.states[seen.all as usize % STATES_KEPT] = glimpse.state;
        seen.all += 1;
    }
}

/// From the number of its system call, and its letter in /proc.
#[allow(non_upper_case_globals, reason = "libc's names")]
fn sleep_in(call: Option<libc::c_long>, state: char) -> Sleep {
    use libc::*;
    match call.unwrap_or(-1) {
        SYS_futex => Sleep::Futex,
        SYS_nanosleep | SYS_clock_nanosleep => Sleep::Timer,
        SYS_ppoll | SYS_pselect6 | SYS_epoll_pwait | SYS_epoll_pwait2 => Sleep::Poll,
        // A `clone` that sleeps is a `vfork`.
        SYS_wait4 | SYS_waitid | SYS_clone | SYS_clone3 => Sleep::Child,
        #[cfg(target_arch = "x86_64")]
        SYS_poll | SYS_select | SYS_epoll_wait => Sleep::Poll,
        #[cfg(target_arch = "x86_64")]
        SYS_vfork => Sleep::Child,
        SYS_read | SYS_readv | SYS_pread64 | SYS_preadv | SYS_write | SYS_writev | SYS_pwrite64
        | SYS_pwritev | SYS_recvfrom | SYS_recvmsg | SYS_sendto | SYS_sendmsg | SYS_accept4
        | SYS_connect | SYS_openat | SYS_fsync | SYS_fdatasync | SYS_splice | SYS_io_getevents
        | SYS_io_uring_enter => Sleep::Io,
        _ if state == 'D' => Sleep::Io,
        _ => Sleep::Other,
    }
}
