//! Reading what a program prints, in bounded memory.

use crate::last_lines::LastLines;
use crate::signals::Clock;
use crate::sys::limits::spawn_named;
use crossbeam::channel::{self, Receiver, RecvTimeoutError};
use regex::bytes::Regex;
use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, PipeReader, Read};
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

/// Only this much of a line is matched.
const LINE_LIMIT: u64 = 1 << 20;

/// A process that we cannot kill, such as another user's, may hold the output open for ever.
const LAST_OUTPUT: Duration = Duration::from_secs(1);

/// A program's standard output and error, each read by a thread.
pub(super) struct Output {
    shared: Arc<Shared>,
    /// Disconnects once both are read to their ends.
    all_read: Receiver<()>,
}

struct Shared {
    ready: Option<Regex>,
    count: Option<Regex>,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    ready: bool,
    matches: u64,
    last_lines: [VecDeque<Vec<u8>>; 2],
}

impl Output {
    pub(super) fn capture(
        command: &mut Command,
        ready: Option<Regex>,
        count: Option<Regex>,
    ) -> io::Result<Self> {
        let seen = Mutex::default();
        let shared = Arc::new(Shared { ready, count, seen });
        let (reading, all_read) = channel::bounded(0);
        // A pipe each, or a line on one could land inside a half-written line of the other.
        let pipe = |stream| {
            let (reader, writer) = io::pipe()?;
            let (shared, reading) = (Arc::clone(&shared), reading.clone());
            spawn_named("reader", move || {
                shared.read(reader, stream);
                drop(reading);
            })?;
            io::Result::Ok(writer)
        };
        command.stdout(pipe(0)?).stderr(pipe(1)?);
        Ok(Self { shared, all_read })
    }

    pub(super) fn is_ready(&self) -> bool {
        self.shared.ready.is_none() || self.shared.seen().ready
    }

    /// None if there is nothing to count.
    pub(super) fn matches(&self) -> Option<u64> {
        let is_counted = self.shared.count.is_some();
        is_counted.then(|| self.shared.seen().matches)
    }

    /// Waits for the rest of what an ended program printed.
    pub(super) fn await_end(&self) {
        let (mut clock, slice) = (Clock::start(), LAST_OUTPUT / 100);
        while self.all_read.recv_timeout(slice) == Err(RecvTimeoutError::Timeout)
            && clock.elapsed() < LAST_OUTPUT
        {}
    }

    pub(super) fn last_lines(&self) -> LastLines {
        let text = |lines: &VecDeque<Vec<u8>>| lines.iter().map(|it| LastLines::text(it)).collect();
        let [stdout, stderr] = self.shared.seen().last_lines.each_ref().map(text);
        LastLines { stdout, stderr }
    }
}

impl Shared {
    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().expect("no holder panics")
    }

    fn read(&self, pipe: PipeReader, stream: usize) {
        let (mut reader, mut line) = (BufReader::new(pipe), Vec::new());
        while let Ok(1..) = (&mut reader).take(LINE_LIMIT).read_until(b'\n', &mut line) {
            let whole = line.pop_if(|byte| *byte == b'\n').is_some();
            line.pop_if(|byte| *byte == b'\r');
            self.note(&line, stream);
            line.clear();
            if !whole {
                _ = reader.skip_until(b'\n');
            }
        }
    }

    fn note(&self, line: &[u8], stream: usize) {
        let fits = |pattern: &Option<Regex>| pattern.as_ref().is_some_and(|it| it.is_match(line));
        let mut seen = self.seen();
        seen.ready = seen.ready || fits(&self.ready);
        seen.matches += u64::from(fits(&self.count));
        let kept = &mut seen.last_lines[stream];
        if kept.len() == LastLines::LINES {
            kept.pop_front();
        }
        kept.push_back(line[..line.len().min(LastLines::BYTES)].to_vec());
    }
}
