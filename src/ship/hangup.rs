//! Noticing that a reader has gone, without writing to it.

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;
use std::fs::File;
use std::io::{self, PipeWriter};
use std::os::fd::AsFd;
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
                let watch = |fd| PollFd::from_borrowed_fd(fd, PollFlags::empty());
                let mut fds = [output.as_fd(), dismissed.as_fd()].map(watch);
                _ = retry_on_intr(|| poll(&mut fds, None));
                if !fds[0].revents().is_empty() {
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
