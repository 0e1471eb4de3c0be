//! Starting a team's threads: all of them, or none.

use super::Lobby;
use std::{io, thread};

/// Calls the worker once with each index below the count, each call on a thread of its own.
pub(crate) type Launch = fn(usize, &(dyn Fn(usize) + Sync)) -> io::Result<()>;

pub(crate) fn launch_threads(threads: usize, worker: &(dyn Fn(usize) + Sync)) -> io::Result<()> {
    let lobby = &Lobby::default();
    thread::scope(|scope| {
        let spawned = (0..threads).try_for_each(|index| {
            let work = move || lobby.wait_for_start().then(|| worker(index));
            thread::Builder::new().spawn_scoped(scope, work).map(drop)
        });
        match spawned {
            Ok(()) => lobby.start(),
            Err(_) => lobby.stop(),
        }
        spawned
    })
}
