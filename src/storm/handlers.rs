//! Finding a handler that never returns, in a process that still takes every signal.
//!
//! With `SA_NODEFER`, each signal starts one more handler on top of the stuck one. Without it, the stuck
//! thread blocks the signal, and other threads take the rest.

use super::waiter::{Progress, Waiter};
use super::{Failure, Plan};
use crate::sys::family;
use crate::sys::thread_state::Thread;
use rustix::process::Pid;
use std::collections::{HashMap, HashSet};
use std::time::Duration;

/// In bytes. A handler takes more of the stack than this.
const FRAME: u64 = 512;
/// In bytes: how much the stack of a handler that spins may vary.
const SLACK: u64 = 256;
/// A thread that runs this long without sleeping is stopped to be looked at.
const BUSY: Duration = Duration::from_millis(10);
/// Signal 32 in a mask. Only the C library blocks it, with all others, while it starts a thread.
const LIBC_SIGNAL: u64 = 1 << 31;

/// Stack pointers, by thread.
type Stacks = HashMap<Pid, u64>;

pub(super) struct Handlers<'a> {
    process: Pid,
    plan: &'a Plan<'a>,
    waiter: &'a Waiter<'a>,
    /// The threads that did not block the signal at first, or were only just starting.
    open: HashSet<Pid>,
}

impl<'a> Handlers<'a> {
    pub(super) fn before_storm(process: Pid, plan: &'a Plan<'a>, waiter: &'a Waiter<'a>) -> Self {
        let may_take = |mask| !plan.settings.signal().is_in(mask) || mask & LIBC_SIGNAL != 0;
        let is_open = |&id: &Pid| Thread { process, id }.blocked().is_none_or(may_take);
        Self {
            process,
            plan,
            waiter,
            open: HashSet::from_iter(family::threads(process).into_iter().filter(is_open)),
        }
    }

    /// Calls `deliver` for the storm's last signal, and for up to two more if a handler seems stuck.
    pub(super) fn check(
        &self,
        mut deliver: impl FnMut() -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let stuck = Failure::StuckInHandler(self.plan.settings.signal(), self.plan.timeout);
        let before = self.stacks(self.open_threads())?;
        deliver()?;
        let after = self.stacks(self.open.iter().chain(before.keys()).copied())?;
        let is_held = |id, pointer| {
            self.open.contains(&id)
                && self.blocks(id)
                && self.thread(id).has_signal_frame_above(pointer)
        };
        if !self.lasting(after.clone(), is_held)?.is_empty() {
            return Err(stuck);
        }
        let is_deeper = |id, pointer| before.get(&id).is_some_and(|&old| pointer + FRAME <= old);
        let first = self.lasting(after, is_deeper)?;
        // Any program may go deeper and stay there. Only nested handlers do so by one step to a signal.
        let mut sink = |from: &Stacks| {
            if !from.is_empty() {
                deliver()?;
            }
            let mut stacks = self.stacks(from.keys().copied())?;
            stacks.retain(|id, pointer| *pointer + FRAME <= from[id]);
            Ok::<_, Failure>(stacks)
        };
        let second = sink(&first)?;
        let third = sink(&second)?;
        let is_even = |id: &Pid| (first[id] - second[id]).abs_diff(second[id] - third[id]) <= SLACK;
        match third.keys().any(is_even) {
            true => Err(stuck),
            false => Ok(()),
        }
    }

    /// Those of `stacks` that are suspect, and stay so for the whole timeout.
    fn lasting(
        &self,
        mut stacks: Stacks,
        is_suspect: impl Fn(Pid, u64) -> bool,
    ) -> Result<Stacks, Failure> {
        stacks.retain(|&id, &mut pointer| is_suspect(id, pointer));
        self.waiter.poll(self.plan.timeout, || {
            stacks = self.stacks(stacks.keys().copied())?;
            stacks.retain(|&id, &mut pointer| is_suspect(id, pointer));
            Ok(Progress::done_if(stacks.is_empty()))
        })?;
        Ok(stacks)
    }

    /// Where each of `threads` next comes to rest, or keeps busy. Those that cannot be seen are left out.
    fn stacks(&self, threads: impl IntoIterator<Item = Pid>) -> Result<Stacks, Failure> {
        let ran = |id| self.thread(id).turns().map(|turns| turns.ran);
        let mut awaited = HashMap::<_, _>::from_iter(threads.into_iter().map(|id| (id, ran(id))));
        let (mut stacks, timeout) = (Stacks::new(), self.plan.timeout);
        self.waiter.poll(timeout, || {
            awaited.retain(|&id, at_first| {
                let is_busy = || {
                    ran(id)
                        .zip(*at_first)
                        .is_none_or(|(now, then)| now > then + BUSY)
                };
                let call = match self.thread(id).call() {
                    Some(None) if is_busy() => self.thread(id).glimpse(timeout).map(|it| it.call),
                    Some(None) => return true,
                    seen => seen.flatten(),
                };
                stacks.extend(call.map(|call| (id, call.stack_pointer)));
                false
            });
            Ok(Progress::done_if(awaited.is_empty()))
        })?;
        Ok(stacks)
    }

    fn open_threads(&self) -> Vec<Pid> {
        let mut threads = family::threads(self.process);
        threads.retain(|&id| !self.blocks(id));
        threads
    }

    fn blocks(&self, id: Pid) -> bool {
        let mask = self.thread(id).blocked();
        mask.is_some_and(|mask| self.plan.settings.signal().is_in(mask))
    }

    fn thread(&self, id: Pid) -> Thread {
        let process = self.process;
        Thread { process, id }
    }
}
