//! The table's output. One thread writes it, so that a stalled reader blocks only that thread.

use super::Event;
use crate::signals::Latch;
use crate::sys::limits::spawn_named;
use crossbeam::channel::{self, Receiver, Sender, select_biased};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::thread::JoinHandle;
use std::time::Duration;

/// How many events may be waiting before senders do.
const BACKLOG: usize = 256;

/// A pipe takes this much in one piece, so that even an abandoned writer leaves only whole lines.
const PIPE_BUF: usize = 4096;

/// Gives an event's line, with its newline.
pub(crate) type Render = Box<dyn FnMut(&Event) -> String + Send>;

#[derive(Clone)]
pub(super) struct Sink {
    events: Sender<(Event, u64)>,
    /// Holds a token for each waiting event, and so bounds `events` until the stop.
    backlog: Sender<()>,
    stop: Latch,
}

/// The thread behind a sink. It ends once every sink is dropped and all is written.
pub(super) struct Writer {
    thread: JoinHandle<io::Result<()>>,
    done: Latch,
}

/// A failed write raises `stop`.
pub(super) fn open(out: File, render: Render, stop: &Latch) -> io::Result<(Sink, Writer)> {
    let (events, queue) = channel::unbounded();
    let (backlog, tokens) = channel::bounded(BACKLOG);
    let sink = Sink {
        events,
        backlog,
        stop: stop.clone(),
    };
    let done = Latch::new();
    let (stop, finished) = (stop.clone(), done.clone());
    let thread = spawn_named("writer", move || {
        let written = write(out, render, &queue, &tokens).inspect_err(|_| stop.raise());
        finished.raise();
        written
    })?;
    Ok((sink, Writer { thread, done }))
}

fn write(
    out: File,
    mut render: Render,
    queue: &Receiver<(Event, u64)>,
    tokens: &Receiver<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(PIPE_BUF, out);
    for (event, times) in queue {
        let line = render(&event);
        (0..times).try_for_each(|_| out.write_all(line.as_bytes()))?;
        // An event that was sent after the stop has no token.
        _ = tokens.try_recv();
        if queue.is_empty() {
            out.flush()?;
        }
    }
    out.flush()
}

impl Sink {
    /// Waits while the backlog is full, but never after the stop.
    pub(super) fn emit(&self, event: Event) {
        self.repeat(event, 1);
    }

    pub(super) fn repeat(&self, event: Event, times: u64) {
        select_biased! {
            send(self.backlog, ()) -> _ => {}
            recv(self.stop.raised()) -> _ => {}
        }
        // A writer that has failed has raised the stop, and reports its error when it is joined.
        _ = self.events.send((event, times));
    }
}

impl Writer {
    /// Waits for all to be written, or for `stop`.
    pub(super) fn wait(&self, stop: &Latch) {
        select_biased! {
            recv(self.done.raised()) -> _ => {}
            recv(stop.raised()) -> _ => {}
        }
    }

    /// Joins the thread, or abandons it with its output if it is still writing after `patience`.
    pub(super) fn finish(self, patience: Duration) -> io::Result<()> {
        _ = self.done.raised().recv_timeout(patience);
        if !self.done.is_raised() {
            return Ok(());
        }
        self.thread
            .join()
            .unwrap_or_else(|payload| std::panic::resume_unwind(payload))
    }
}
