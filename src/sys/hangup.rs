//! Noticing that a reader has gone, without writing to it.

use super::check;
use std::fs::File;
use std::io::{self, PipeWriter};
use std::os::fd::AsRawFd;
use std::thread::{self, JoinHandle};

/// A thread that sleeps until an output's other end is closed. Dropping it joins the thread.
pub(crate) struct HangupWatch(Option<(PipeWriter, JoinHandle<()>)>);

impl HangupWatch {
    pub(crate) fn start(
        output: &File,
        on_hangup: impl FnOnce() + Send + 'static,
    ) -> io::Result<Self> {
        let output = output.try_clone()?;
        let (dismissed, dismiss) = io::pipe()?;
        let thread = thread::Builder::new()
            .name("hangup".into())
            .spawn(move || {
                // With no events asked for, `poll` reports only errors and hang-ups.
                let watch = |fd| libc::pollfd {
                    fd,
                    events: 0,
                    revents: 0,
                };
                let mut fds = [output.as_raw_fd(), dismissed.as_raw_fd()].map(watch);
                // SAFETY: the array has two entries, and both descriptors stay open.
                let mut poll = || check(unsafe { libc::poll(fds.as_mut_ptr(), 2, -1) });
                while poll().is_err_and(|error| error.kind() == io::ErrorKind::Interrupted) {}
                if fds[0].revents != 0 {
                    on_hangup();
                }
            })?;
        Ok(Self(Some((dismiss, thread))))
    }
}

impl Drop for HangupWatch {
    fn drop(&mut self) {
        if let Some((dismiss, thread)) = self.0.take() {
            drop(dismiss);
            _ = thread.join();
        }
    }
}
