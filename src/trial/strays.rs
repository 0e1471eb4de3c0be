//! Threads that a faulty backend has left behind. One that spins for ever would distort every later
//! trial, and no thread can be killed, so it is halted inside a signal handler.

use crate::sys::signal::halt_thread;
use procfs::process::Process;
use std::collections::{HashMap, HashSet};
use std::time::Duration;
use std::{fs, thread};

/// A thread that has not run for this long is asleep for good.
const LOOK: Duration = Duration::from_millis(50);
/// Until this look, threads may end or fall asleep by themselves, as an idle pool's do.
const FIRST_HALT: u32 = 10;
const LAST_LOOK: u32 = 60;

/// The threads that there were before a trial.
pub(crate) struct Bystanders(HashSet<i32>);

impl Bystanders {
    pub(crate) fn now() -> Self {
        let tasks = fs::read_dir("/proc/self/task").into_iter().flatten();
        let ids = tasks.filter_map(|task| task.ok()?.file_name().to_str()?.parse().ok());
        Self(ids.collect())
    }

    /// Returns whether no other thread runs any more.
    pub(crate) fn halt_the_rest(&self) -> bool {
        let mut sleeps = HashMap::new();
        for look in 1..=LAST_LOOK {
            let Ok(tasks) = Process::myself().and_then(|own| own.tasks()) else {
                return false;
            };
            let strays = tasks.flatten().filter(|task| !self.0.contains(&task.tid));
            let active = strays.filter_map(|task| {
                let status = task.status().ok()?;
                let count = status.voluntary_ctxt_switches;
                let has_woken = sleeps.insert(task.tid, count) != Some(count);
                // /proc may number it as another pid namespace does.
                let id = status.nspid.and_then(|mut ids| ids.pop());
                (has_woken || status.state.starts_with('R')).then_some(id.unwrap_or(task.tid))
            });
            match Vec::from_iter(active) {
                active if active.is_empty() => return true,
                active if look >= FIRST_HALT => active.into_iter().for_each(halt_thread),
                _ => {}
            }
            thread::sleep(LOOK);
        }
        false
    }
}
