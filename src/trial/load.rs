//! Busy neighbours: threads that never sleep.

use super::delay::compute;
use super::{Failure, real_time};
use crate::sys::affinity;
use crate::sys::limits::CannotStartThread;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

/// The threads run until this is dropped.
pub(crate) struct Load {
    /// Relaxed: it carries no data.
    over: Arc<AtomicBool>,
    threads: Vec<JoinHandle<()>>,
}

impl Load {
    /// Pins one thread to each of `cpus` in turn.
    pub(crate) fn start(threads: usize, cpus: &[usize]) -> Result<Self, Failure> {
        let mut load = Self {
            over: Arc::default(),
            threads: Vec::new(),
        };
        let (pinned, outcomes) = mpsc::channel();
        for &cpu in cpus.iter().cycle().take(threads) {
            let (over, pinned) = (Arc::clone(&load.over), pinned.clone());
            let spin = move || {
                real_time::become_worker();
                _ = pinned.send(affinity::confine_to(&[cpu]));
                // Until all are started, since the first would slow down the starting of the rest.
                thread::park();
                while !over.load(Relaxed) {
                    compute(10_000);
                }
            };
            let thread = thread::Builder::new().name("busy".into()).spawn(spin);
            load.threads.push(thread.map_err(CannotStartThread)?);
        }
        for outcome in outcomes.iter().take(load.threads.len()) {
            outcome.map_err(Failure::of_pinning)?;
        }
        load.unpark();
        Ok(load)
    }

    fn unpark(&self) {
        self.threads.iter().for_each(|it| it.thread().unpark());
    }
}

impl Drop for Load {
    fn drop(&mut self) {
        self.over.store(true, Relaxed);
        self.unpark();
        for thread in self.threads.drain(..) {
            _ = thread.join();
        }
    }
}
