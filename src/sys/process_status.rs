//! What `/proc` shows of another process.

use super::any_signal::AnySignal;
use super::process::Pid;
use std::{fs, io};

/// A process at one moment.
pub(crate) struct ProcessStatus {
    /// Every thread has exited.
    pub(crate) ended: bool,
    /// Stopped, as by Ctrl-Z or a debugger.
    pub(crate) suspended: bool,
    /// The most memory that it has had resident.
    pub(crate) peak_memory_bytes: Option<u64>,
    /// Signals queued for all the processes of its user. The kernel shows no count for one process.
    pub(crate) queued_for_user: u64,
    /// The length of that queue at which no more can be sent to this process.
    pub(crate) queue_limit: u64,
    /// Sent to the process as a whole, and not yet taken by any thread.
    pub(crate) pending: Mask,
    /// By its main thread. A thread unblocks the signals for which it is in `sigwait`.
    pub(crate) blocked: Mask,
    pub(crate) ignored: Mask,
    pub(crate) caught: Mask,
}

/// A bit for each signal.
#[derive(Clone, Copy)]
pub(crate) struct Mask(u128);

impl Mask {
    pub(crate) fn has(self, signal: AnySignal) -> bool {
        self.0 >> (signal.number() - 1) & 1 == 1
    }
}

impl ProcessStatus {
    pub(crate) fn of(pid: Pid) -> io::Result<Self> {
        let bytes =
            fs::read(format!("/proc/{pid}/status")).map_err(|error| match error.kind() {
                io::ErrorKind::NotFound => io::Error::from_raw_os_error(libc::ESRCH),
                _ => error,
            })?;
        // The process's name need not be UTF-8.
        Self::parse(&String::from_utf8_lossy(&bytes)).ok_or_else(|| {
            io::Error::other(format!("/proc/{pid}/status does not show its signals"))
        })
    }

    fn parse(text: &str) -> Option<Self> {
        let field = |name| {
            let rest = text.lines().find_map(|line| line.strip_prefix(name))?;
            rest.split_whitespace().next()
        };
        let mask = |name| u128::from_str_radix(field(name)?, 16).ok().map(Mask);
        let (queued, limit) = field("SigQ:")?.split_once('/')?;
        let kilobytes = field("VmHWM:").and_then(|size| size.parse::<u64>().ok());
        Some(Self {
            // The state is the main thread's, which the others may outlive.
            ended: matches!(field("State:")?, "Z" | "X") && matches!(field("Threads:")?, "0" | "1"),
            suspended: matches!(field("State:")?, "T" | "t"),
            peak_memory_bytes: kilobytes.map(|size| size * 1024),
            queued_for_user: queued.parse().ok()?,
            queue_limit: limit.parse().ok()?,
            pending: mask("ShdPnd:")?,
            blocked: mask("SigBlk:")?,
            ignored: mask("SigIgn:")?,
            caught: mask("SigCgt:")?,
        })
    }
}
