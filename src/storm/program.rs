//! Storming a program that we know nothing about.

use super::sender::Sender;
use super::{Failure, Plan, child, recorded};
use crate::record::storm::Target;
use crate::sys::process::Pid;
use crate::sys::signal::Signal;
use crossbeam::channel;
use regex::bytes::Regex;
use std::io::{self, BufRead, BufReader, PipeWriter, Read};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

/// Only this much of a line is matched, so that memory stays bounded whatever is printed.
const LINE_LIMIT: u64 = 1 << 20;

/// Time to take the last signals before SIGINT overtakes them, and to die of them if it will.
const LULL: Duration = Duration::from_millis(50);

/// A descendant that has left the process group may hold the output open for ever.
const LAST_OUTPUT: Duration = Duration::from_secs(1);

/// Starts `command`, storms it after `settle`, and counts the lines of its output that match.
pub(crate) fn storm_program(
    (name, mut command): (String, Command),
    plan: &Plan,
    settle: Duration,
    pattern: Option<&Regex>,
) -> Target {
    recorded(name, |target| {
        // Relaxed: a plain count, which the closing of `reading` orders before its last use.
        let matches = Arc::new(AtomicU64::new(0));
        let (reading, all_read) = channel::bounded::<()>(0);
        let pipe = || counting_pipe(pattern.cloned(), Arc::clone(&matches), reading.clone());
        command
            .stdout(pipe().map_err(Failure::Start)?)
            .stderr(pipe().map_err(Failure::Start)?);
        drop(reading);
        let outcome = child::run(command, plan, target, |sender, target| {
            sender.rest(settle)?;
            sender.send_bursts(target)?;
            sender.rest(LULL)
        });
        _ = all_read.recv_timeout(LAST_OUTPUT);
        target.matches = pattern.map(|_| matches.load(Relaxed));
        outcome
    })
}

/// A pipe that is read to its end, after which `reading` is dropped.
fn counting_pipe(
    pattern: Option<Regex>,
    matches: Arc<AtomicU64>,
    reading: channel::Sender<()>,
) -> io::Result<PipeWriter> {
    let (reader, writer) = io::pipe()?;
    thread::Builder::new()
        .name("reader".into())
        .spawn(move || {
            let (mut reader, mut line, _reading) = (BufReader::new(reader), Vec::new(), reading);
            while let Ok(1..) = reader
                .by_ref()
                .take(LINE_LIMIT)
                .read_until(b'\n', &mut line)
            {
                if line.pop_if(|byte| *byte == b'\n').is_none() {
                    _ = reader.skip_until(b'\n');
                }
                line.pop_if(|byte| *byte == b'\r');
                if pattern
                    .as_ref()
                    .is_some_and(|pattern| pattern.is_match(&line))
                {
                    matches.fetch_add(1, Relaxed);
                }
                line.clear();
            }
        })?;
    Ok(writer)
}

/// Storms a running process, of which nothing can be known but what was sent to it.
pub(crate) fn storm_pid(pid: Pid, plan: &Plan, stop: bool) -> Target {
    recorded(format!("pid {pid}"), |target| {
        Sender {
            plan,
            pid,
            exited: channel::never(),
        }
        .send_bursts(target)?;
        if stop {
            pid.send(Signal::Int)?;
        }
        Ok(())
    })
}
