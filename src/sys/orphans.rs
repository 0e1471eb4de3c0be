//! Descendants that outlive a child, even by leaving its process group.

use super::check;
use super::process::{Child, Pid};
use super::signal::Signal;
use std::{fs, io, mem, process, ptr};

/// While one exists, every orphan among this process's descendants becomes its child.
pub(crate) struct Orphans {
    /// Children that are not ours to end: those that a shell started before it became this process, such
    /// as the `tee` of `>(tee log)`, and those that have become another user's.
    spared: Vec<libc::pid_t>,
}

impl Orphans {
    pub(crate) fn adopt() -> io::Result<Self> {
        // SAFETY: it takes no pointers.
        check(unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong) })?;
        let spared = children()?.into_iter().map(|child| child.pid).collect();
        Ok(Self { spared })
    }

    /// Reaps those that have ended, as init would, since `running` may be waiting for a pid to go.
    pub(crate) fn reap_beside(&self, running: &Child) {
        while let Ok(Some(pid)) = ended_child()
            && Pid::new(pid) != Some(running.pid())
        {
            reap(pid);
        }
    }

    pub(crate) fn any_alive(&self) -> io::Result<bool> {
        Ok(self.listed()?.iter().any(|orphan| orphan.is_alive))
    }

    /// Kills and reaps them, and then their own orphans. Call it only when no [`Child`] is left.
    pub(crate) fn end_all(&mut self) -> io::Result<()> {
        while let orphans @ [_, ..] = &self.listed()?[..] {
            for orphan in orphans {
                // It is our unreaped child, so the pid is still its own.
                let pid = Pid::new(orphan.pid).expect("/proc lists no pid below 1");
                match pid.send(Signal::Kill.into()) {
                    Ok(()) => reap(orphan.pid),
                    Err(_) => self.spared.push(orphan.pid),
                }
            }
        }
        Ok(())
    }

    /// A [`Child`] has a process group of its own, so whatever is in ours came from elsewhere.
    fn listed(&self) -> io::Result<Vec<Listed>> {
        // SAFETY: it takes no arguments.
        let own_group = unsafe { libc::getpgrp() };
        let mut orphans = children()?;
        orphans.retain(|child| child.group != own_group && !self.spared.contains(&child.pid));
        Ok(orphans)
    }
}

struct Listed {
    pid: libc::pid_t,
    group: libc::pid_t,
    is_alive: bool,
}

fn reap(pid: libc::pid_t) {
    // SAFETY: the status is not asked for.
    unsafe { libc::waitpid(pid, ptr::null_mut(), 0) };
}

/// One that is yet to be reaped. It is an error to have no child at all.
fn ended_child() -> io::Result<Option<libc::pid_t>> {
    let only_look = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
    // SAFETY: `siginfo_t` is all integers, the pointer to it is valid, and `waitid` sets its pid.
    unsafe {
        let mut info: libc::siginfo_t = mem::zeroed();
        check(libc::waitid(libc::P_ALL, 0, &mut info, only_look))?;
        Ok(Some(info.si_pid()).filter(|&pid| pid != 0))
    }
}

fn children() -> io::Result<Vec<Listed>> {
    // Usually there is none, which is quicker to ask than to find out.
    if ended_child().is_err() {
        return Ok(Vec::new());
    }
    let if_child = |entry: fs::DirEntry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let stat = fs::read(entry.path().join("stat")).ok()?;
        // The name before the state, the parent and the group may hold anything.
        let stat = String::from_utf8_lossy(&stat);
        let mut fields = stat.rsplit_once(") ")?.1.split(' ');
        let is_alive = fields.next()? != "Z";
        let (parent, group) = (fields.next()?.parse(), fields.next()?.parse().ok()?);
        (parent == Ok(process::id())).then_some(Listed {
            pid,
            group,
            is_alive,
        })
    };
    Ok(fs::read_dir("/proc")?
        .flatten()
        .filter_map(if_child)
        .collect())
}
