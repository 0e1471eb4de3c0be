//! What all the processes and threads of a bot are doing, and have done, at one moment.

use crate::sys::thread_state::{Thread, Turns};
use crate::sys::{family, process};
use procfs::{Current, LoadAverage};
use rustix::process::Pid;
use std::collections::HashMap;
use std::time::Duration;

#[derive(Clone, Default)]
pub(super) struct Activity {
    pub(super) threads: HashMap<Pid, Turns>,
    /// Those that are on a core, or waiting for one.
    pub(super) runnable: Vec<Pid>,
    /// Of its living processes, with their threads that have ended.
    pub(super) cpu: Duration,
    /// The CPU time of its processes that have ended, rounded down by up to [`Self::ROUNDING`].
    pub(super) reaped: Duration,
    /// The runnable threads of the whole machine.
    pub(super) crowd: u32,
}

impl Activity {
    /// User and system time each come in hundredths of a second.
    pub(super) const ROUNDING: Duration = Duration::from_millis(20);

    pub(super) fn below(keeper: Pid) -> Self {
        let mut found = Self {
            crowd: LoadAverage::current().map_or(u32::MAX, |load| load.cur),
            ..Self::default()
        };
        for (process, threads) in family::tree(keeper) {
            let mut reaped = Duration::ZERO;
            for id in threads {
                let thread = Thread { process, id };
                // The state first, so that the totals of a sleeper have all its waits.
                if let Some(activity) = thread.activity() {
                    reaped = activity.reaped;
                    found.runnable.extend((activity.state == 'R').then_some(id));
                    found.threads.insert(id, thread.turns().unwrap_or_default());
                }
            }
            found.reaped += reaped;
            found.cpu += process::cpu_time(process).unwrap_or_default();
        }
        found
    }

    /// What `thread` has added to its totals since `earlier`.
    pub(super) fn since(&self, earlier: &Self, thread: &Pid) -> Turns {
        let [now, then] =
            [self, earlier].map(|it| it.threads.get(thread).copied().unwrap_or_default());
        Turns {
            count: now.count.saturating_sub(then.count),
            ran: now.ran.saturating_sub(then.ran),
            waited: now.waited.saturating_sub(then.waited),
        }
    }
}
