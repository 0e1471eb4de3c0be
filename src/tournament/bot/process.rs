//! One process of a bot, and all the ways in which it can fail to answer.

use super::launch::{cannot_start, script_advice};
use super::move_clock::MoveClock;
use crate::duo::{Cause, Trouble};
use crate::last_lines::LastLines;
use crate::sys::process::{Child, Job};
use rustix::event::{PollFd, PollFlags, poll};
use std::borrow::Cow;
use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::process::{Command, ExitStatus};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

/// What a process has for its first answer on top of the move time, in which to start up.
const START_TIME: Duration = Duration::from_secs(10);
/// In bytes. No move comes near it.
const LONGEST_ANSWER: usize = 1024;

/// How long a process has to exit, once its input has ended or it has closed its output.
const EXIT_TIME: Duration = Duration::from_millis(500);

const ONLY_ANSWERS: &str = "anything but the answer belongs on standard error";

pub(super) struct Process {
    program: String,
    child: Child,
    /// None once it has been closed. No read or write of these three blocks.
    stdin: Option<PipeWriter>,
    stdout: PipeReader,
    /// None once it has ended.
    stderr: Option<PipeReader>,
    has_answered: bool,
    answer: Vec<u8>,
    /// The end of its standard error.
    errors: Vec<u8>,
}

/// How a wait for a line ended.
enum Heard {
    Line,
    Endless,
    Closed,
    Nothing,
    Stop,
}

impl Process {
    pub(super) fn start(words: &[String]) -> Result<Self, Trouble> {
        Self::try_start(words).map_err(|error| cannot_start(&words[0], &error))
    }

    fn try_start(words: &[String]) -> io::Result<Self> {
        let (input, stdin) = io::pipe()?;
        let ((stdout, output), (stderr, errors)) = (io::pipe()?, io::pipe()?);
        for ours in [stdin.as_fd(), stdout.as_fd(), stderr.as_fd()] {
            rustix::io::ioctl_fionbio(ours, true)?;
        }
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        command.stdin(input).stdout(output).stderr(errors);
        Ok(Self {
            child: Child::start(command, Job::Background)?,
            stdin: Some(stdin),
            stdout,
            stderr: Some(stderr),
            program: words[0].clone(),
            has_answered: false,
            answer: Vec::new(),
            errors: Vec::new(),
        })
    }

    /// Sends a line and returns the answer. After an error the process is of no further use.
    pub(super) fn ask(
        &mut self,
        question: &[u8],
        move_time: Duration,
        is_stopped: &AtomicBool,
    ) -> Result<Cow<'_, str>, Trouble> {
        let limit = move_time + START_TIME * u32::from(!self.has_answered);
        let fault = |what: String| Err(Trouble::new(Cause::Fault, what));
        self.answer.clear();
        // A line that came after the last answer would be taken for the next.
        if self.has_answered && self.read_answer().is_some() && !self.answer.trim_ascii().is_empty()
        {
            return fault(format!(
                "printed {} after its last answer, perhaps in an earlier round; {ONLY_ANSWERS}",
                self.quote_answer()
            ));
        }
        self.answer.clear();
        match self.exchange(question, limit, is_stopped) {
            Heard::Line if self.answer.trim_ascii().contains(&b'\n') => fault(format!(
                "printed more than one line, from {}; {ONLY_ANSWERS}",
                self.quote_answer()
            )),
            Heard::Line => {
                self.has_answered = true;
                Ok(String::from_utf8_lossy(&self.answer))
            }
            Heard::Endless => fault(format!("answered with over {LONGEST_ANSWER} bytes")),
            Heard::Closed => fault(match self.await_exit(Instant::now() + EXIT_TIME) {
                Some(status) if self.has_answered => format!("ended without an answer ({status})"),
                Some(status) => format!(
                    "ended without an answer ({status}){}",
                    script_advice(&self.program)
                ),
                None => "closed its standard output".to_owned(),
            }),
            Heard::Nothing => Err(self.too_late(limit, is_stopped)),
            Heard::Stop => Err(Trouble::new(Cause::Stop, "was stopped")),
        }
    }

    /// Its first two lines.
    fn quote_answer(&self) -> String {
        let lines = self.answer.trim_ascii().split(|&byte| byte == b'\n');
        let quote = |line| format!("{:?}", LastLines::text(line));
        Vec::from_iter(lines.take(2).map(quote)).join(" and ")
    }

    /// Writes `question` and reads a line, and meanwhile keeps standard error from filling up.
    fn exchange(&mut self, mut question: &[u8], limit: Duration, is_stopped: &AtomicBool) -> Heard {
        let mut clock = MoveClock::start(self.child.keeper(), limit);
        let mut wait = Some(clock.interval());
        while !is_stopped.load(Relaxed) {
            if let (Some(stdin), [_, ..]) = (&mut self.stdin, question) {
                question = match stdin.write(question) {
                    Ok(written) => &question[written..],
                    Err(error) if error.kind() == ErrorKind::WouldBlock => question,
                    // It has closed its input, and what it does with its output says why.
                    Err(_) => &[],
                };
            }
            let [has_output, has_errors] =
                self.poll(!question.is_empty(), wait.unwrap_or_default());
            if has_errors {
                self.read_errors();
            }
            if let Some(heard) = has_output.then(|| self.read_answer()).flatten() {
                return match heard {
                    // It answers without reading, and the rest of the line would garble the next.
                    Heard::Line if !question.is_empty() => Heard::Nothing,
                    heard => heard,
                };
            }
            // A child of its own may hold the pipe open. After a clean exit, that child may be the bot.
            if !has_output && self.child.status().is_some_and(|status| !status.success()) {
                return self.read_answer().unwrap_or(Heard::Closed);
            }
            // Only now, so that an answer which came while the clock was read still counts.
            if wait.is_none() {
                return Heard::Nothing;
            }
            wait = clock.next_wait();
        }
        Heard::Stop
    }

    /// Waits for at most `limit` until there is output, or room for input if that is wanted too. Returns
    /// whether standard output and standard error are ready.
    fn poll(&self, wants_room: bool, limit: Duration) -> [bool; 2] {
        let stdin = self.stdin.as_ref().filter(|_| wants_room);
        let mut pipes = vec![PollFd::new(&self.stdout, PollFlags::IN)];
        pipes.extend(self.stderr.iter().map(|it| PollFd::new(it, PollFlags::IN)));
        pipes.extend(stdin.map(|it| PollFd::new(it, PollFlags::OUT)));
        // If the call fails, nothing is found ready.
        _ = poll(&mut pipes, limit.try_into().ok().as_ref());
        let is_ready = |index: usize| !pipes[index].revents().is_empty();
        [is_ready(0), self.stderr.is_some() && is_ready(1)]
    }

    fn read_answer(&mut self) -> Option<Heard> {
        let mut bytes = [0; LONGEST_ANSWER + 1];
        let read = self.stdout.read(&mut bytes).ok()?;
        self.answer.extend_from_slice(&bytes[..read]);
        match self.answer.trim_ascii_start() {
            _ if read == 0 => Some(Heard::Closed),
            text if text.contains(&b'\n') => Some(Heard::Line),
            _ if self.answer.len() > LONGEST_ANSWER => Some(Heard::Endless),
            _ => None,
        }
    }

    /// Returns whether there was anything to read.
    fn read_errors(&mut self) -> bool {
        const KEPT: usize = LastLines::LINES * LastLines::BYTES;
        let mut bytes = [0; 16 << 10];
        match self.stderr.as_mut().map(|stderr| stderr.read(&mut bytes)) {
            Some(Ok(0)) => self.stderr = None,
            Some(Ok(read)) => {
                self.errors.extend_from_slice(&bytes[..read]);
                self.errors.drain(..self.errors.len().saturating_sub(KEPT));
                return true;
            }
            Some(Err(_)) | None => {}
        }
        false
    }

    /// An answer that was never flushed comes out when the program exits, so it is made to.
    fn too_late(&mut self, limit: Duration, is_stopped: &AtomicBool) -> Trouble {
        let limit = humantime::format_duration(limit);
        let advice = if !self.answer.trim_ascii().is_empty() {
            ": its answer must end with a line feed, and follow the reading of a whole line"
        } else if !self.answer.is_empty() {
            ": it printed a blank line, and to play no card it must answer `pass`"
        } else if self.has_answered {
            "; if it is not slow, it may have forgotten to flush its output"
        } else {
            self.stdin = None;
            self.exchange(&[], EXIT_TIME, is_stopped);
            match self.answer.trim_ascii() {
                [] => "",
                _ => {
                    ", but did once its input was closed: it must flush its output after each line"
                }
            }
        };
        let cause = match self.has_answered {
            true => Cause::Late,
            false => Cause::Mute,
        };
        Trouble::new(cause, format!("did not answer within {limit}{advice}"))
    }

    fn await_exit(&mut self, deadline: Instant) -> Option<ExitStatus> {
        loop {
            let was_talking = self.read_errors();
            match self.child.status() {
                None if Instant::now() < deadline && was_talking => {}
                None if Instant::now() < deadline => thread::sleep(Duration::from_micros(500)),
                status => return status,
            }
        }
    }

    /// Ends the process, and returns the last that it wrote to standard error.
    pub(super) fn last_lines(mut self) -> Vec<String> {
        // A pipe holds 64 KiB, and the process may never stop filling it.
        _ = (0..8).all(|_| self.read_errors());
        let errors = self.errors.trim_ascii();
        let lines = errors.split_inclusive(|&byte| byte == b'\n');
        let mut lines = Vec::from_iter(lines.rev().take(LastLines::LINES).map(LastLines::text));
        lines.reverse();
        lines
    }
}

/// Ends their input, which tells them to exit, and kills those that do not.
pub(super) fn dismiss(mut processes: Vec<Process>) {
    (processes.iter_mut()).for_each(|process| process.stdin = None);
    let deadline = Instant::now() + EXIT_TIME;
    for mut process in processes {
        process.await_exit(deadline);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_after_the_answer_is_not_taken_for_the_next() {
        let (mut echo, is_stopped) = (
            Process::start(&["cat".to_owned()]).unwrap(),
            AtomicBool::new(false),
        );
        for (stray, is_fault) in [("\r\n", false), ("red-1\n", true)] {
            assert_eq!(
                echo.ask(b"pass\n", START_TIME, &is_stopped).unwrap(),
                "pass\n"
            );
            (echo.stdin.as_mut().unwrap().write_all(stray.as_bytes())).unwrap();
            assert!(echo.poll(false, START_TIME)[0]);
            let answer = format!("{:?}", echo.ask(b"pass\n", START_TIME, &is_stopped));
            assert_eq!(
                answer.contains("after its last answer"),
                is_fault,
                "{answer}"
            );
        }
    }
}
