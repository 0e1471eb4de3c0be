//! What a thread of another process is doing. Each reading is None if it has gone, or is hidden from us.

use super::limits::spawn_named;
use rustix::process::Pid;
use std::os::unix::fs::FileExt;
use std::time::{Duration, Instant};
use std::{fs, ptr, thread};

#[derive(Clone, Copy)]
pub(crate) struct Thread {
    pub(crate) process: Pid,
    pub(crate) id: Pid,
}

/// The scheduler's totals for a thread.
#[derive(Clone, Copy, Default)]
pub(crate) struct Turns {
    pub(crate) count: u64,
    pub(crate) ran: Duration,
    /// For a core. A wait is added only when it ends.
    pub(crate) waited: Duration,
}

impl Thread {
    fn read(self, file: &str) -> Option<String> {
        let Self { process, id } = self;
        let bytes = fs::read(format!("/proc/{process}/task/{id}/{file}")).ok()?;
        // Its name need not be UTF-8.
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Whether it is on a core or waiting for one, and the CPU time of what its process has reaped.
    pub(crate) fn activity(self) -> Option<(bool, Duration)> {
        let stat = self.read("stat")?;
        let mut fields = stat.rsplit_once(") ")?.1.split(' ');
        let is_runnable = fields.next()? == "R";
        let reaped = fields.skip(12).take(2).map(|it| it.parse::<u64>().ok());
        let ticks = Duration::from_secs(reaped.sum::<Option<_>>()?);
        Some((is_runnable, ticks / procfs::ticks_per_second() as u32))
    }

    pub(crate) fn turns(self) -> Option<Turns> {
        let text = self.read("schedstat")?;
        let mut numbers = text.split_whitespace().map(|it| it.parse().ok());
        Some(Turns {
            ran: Duration::from_nanos(numbers.next()??),
            waited: Duration::from_nanos(numbers.next()??),
            count: numbers.next()??,
        })
    }

    /// The mask of the signals that it blocks.
    pub(crate) fn blocked(self) -> Option<u64> {
        let status = self.read("status")?;
        let mask = status.lines().find_map(|it| it.strip_prefix("SigBlk:"))?;
        u64::from_str_radix(mask.trim(), 16).ok()
    }

    /// The kernel shows it only while the thread is not runnable, so otherwise this is `Some(None)`.
    pub(crate) fn stack_pointer(self) -> Option<Option<u64>> {
        let call = self.read("syscall")?;
        let Some(pointer) = call.split_whitespace().nth_back(1) else {
            return Some(None);
        };
        // A thread that has ended shows 0.
        let pointer = u64::from_str_radix(pointer.strip_prefix("0x")?, 16).ok()?;
        (pointer != 0).then_some(Some(pointer))
    }

    /// Stops a busy thread for the moment that it takes to read its stack pointer, as a debugger would.
    pub(crate) fn stack_pointer_by_force(self, patience: Duration) -> Option<u64> {
        let trace = move || {
            let (id, none) = (self.id.as_raw_pid(), ptr::null_mut::<libc::c_void>());
            // SAFETY: neither request reads or writes memory.
            let is_held = unsafe {
                libc::ptrace(libc::PTRACE_SEIZE, id, none, none) == 0
                    && libc::ptrace(libc::PTRACE_INTERRUPT, id, none, none) == 0
            };
            let start = Instant::now();
            while is_held && start.elapsed() < patience {
                match self.stack_pointer()? {
                    None => thread::sleep(Duration::from_micros(100)),
                    found => return found,
                }
            }
            None
        };
        // A tracer's exit lets the thread go in whatever state it is, with any signal that it was taking.
        spawn_named("tracer", trace).ok()?.join().ok()?
    }

    /// Whether the kernel has saved registers for a signal handler not far above `pointer`. That
    /// handler may have returned long ago.
    pub(crate) fn has_signal_frame_above(self, pointer: u64) -> bool {
        // FP_XSTATE_MAGIC1 on x86, and FPSIMD_MAGIC on AArch64.
        const MARKS: [[u8; 4]; 2] = [0x4650_5853u32.to_ne_bytes(), 0x4650_8001u32.to_ne_bytes()];
        let mut stack = vec![0; 32 << 10];
        let memory = fs::File::open(format!("/proc/{}/mem", self.id));
        let read = memory.and_then(|memory| memory.read_at(&mut stack, pointer));
        let (words, _) = stack[..read.unwrap_or(0)].as_chunks();
        words.iter().any(|word| MARKS.contains(word))
    }
}
