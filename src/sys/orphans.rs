//! Descendants that outlive a child. Its keeper holds them, and they pass to us only if that is killed.

use super::family;
use super::keeper::ONLY_LOOK;
use super::process::Child;
use procfs::process::{Process, Stat, all_processes};
use rustix::process::{self as raw, Pid, Signal, WaitId, WaitIdOptions, WaitOptions};
use std::io;

pub(crate) struct Orphans {
    own: Stat,
    /// Children that are not ours to end: those that a shell started before it became this process, such
    /// as the `tee` of `>(tee log)`, and those that have become another user's.
    spared: Vec<i32>,
}

impl Orphans {
    pub(crate) fn adopt() -> io::Result<Self> {
        let own = Process::myself().and_then(|own| own.stat());
        let own = own.map_err(io::Error::other)?;
        let spared = children(&own).map(|child| child.pid).collect();
        Ok(Self { own, spared })
    }

    /// Reaps those that have ended, as init would, since `running` may be waiting for a pid to go.
    pub(crate) fn reap_beside(&self, running: &Child) {
        if matches!(has_ended_child(), Ok(true)) {
            let children = children(&self.own).map(|child| pid_of(&child));
            for pid in children.filter(|pid| ![running.pid(), running.keeper()].contains(pid)) {
                _ = raw::waitpid(Some(pid), WaitOptions::NOHANG);
            }
        }
    }

    /// Whether anything is running below a keeper.
    pub(crate) fn any_alive(&self) -> bool {
        let stat = |pid: Pid| Process::new(pid.as_raw_pid()).and_then(|it| it.stat());
        let below = |keeper| family::tree(pid_of(&keeper)).into_iter().skip(1);
        let mut below = self.listed().into_iter().flat_map(below);
        below.any(|(pid, _)| stat(pid).is_ok_and(|it| it.state != 'Z'))
    }

    /// Kills and reaps them, and then their own orphans. Call it only when no [`Child`] is left.
    pub(crate) fn end_all(&mut self) {
        while let orphans @ [_, ..] = &self.listed()[..] {
            for orphan in orphans {
                // It is our unreaped child, so the pid is still its own.
                match raw::kill_process(pid_of(orphan), Signal::KILL) {
                    Ok(()) => _ = raw::waitpid(Some(pid_of(orphan)), WaitOptions::empty()),
                    Err(_) => self.spared.push(orphan.pid),
                }
            }
        }
    }

    /// A [`Child`] has a process group of its own, so whatever is in ours came from elsewhere.
    fn listed(&self) -> Vec<Stat> {
        let is_ours = |it: &Stat| it.pgrp != self.own.pgrp && !self.spared.contains(&it.pid);
        children(&self.own).filter(is_ours).collect()
    }
}

fn pid_of(process: &Stat) -> Pid {
    Pid::from_raw(process.pid).expect("/proc lists no pid below 1")
}

/// It is an error to have no child at all.
fn has_ended_child() -> io::Result<bool> {
    Ok(raw::waitid(WaitId::All, ONLY_LOOK | WaitIdOptions::NOHANG)?.is_some())
}

fn children(parent: &Stat) -> impl Iterator<Item = Stat> {
    // Usually there is none, which is quicker to ask than to find out. And the numbers in another pid
    // namespace's /proc would name other processes.
    let can_list = has_ended_child().is_ok() && pid_of(parent) == raw::getpid();
    let all = can_list.then(all_processes).and_then(Result::ok);
    let all = all.into_iter().flatten();
    let all = all.filter_map(|process| process.ok()?.stat().ok());
    all.filter(|process| process.ppid == parent.pid)
}
