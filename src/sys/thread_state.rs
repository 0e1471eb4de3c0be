//! What a thread of another process is doing. Each reading is None if it has gone, or is hidden from us.

use rustix::process::Pid;
use std::os::unix::fs::FileExt;
use std::time::Duration;
use std::{fs, io};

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

pub(crate) struct Activity {
    pub(crate) name: String,
    /// Its letter in `ps`. `R` is on a core, or waiting for one.
    pub(crate) state: char,
    /// The CPU time of what its process has reaped.
    pub(crate) reaped: Duration,
    /// Where it last ran.
    pub(crate) cpu: usize,
}

/// Where a thread stands that is asleep or stopped.
#[derive(Clone, Copy)]
pub(crate) struct Call {
    /// Of its system call. Negative if it is in none.
    pub(crate) number: libc::c_long,
    pub(crate) stack_pointer: u64,
    pub(super) instruction: u64,
}

/// Holds a thread's files open, which makes a reading several times as quick.
pub(crate) struct Gauge([fs::File; 2]);

impl Activity {
    fn parse(stat: &str) -> Option<Self> {
        let (name, fields) = stat.split_once(" (")?.1.rsplit_once(") ")?;
        let mut fields = fields.split(' ');
        let state = fields.next()?.parse().ok()?;
        let reaped = fields
            .by_ref()
            .skip(12)
            .take(2)
            .map(|it| it.parse::<u64>().ok());
        let ticks = Duration::from_secs(reaped.sum::<Option<_>>()?);
        Some(Self {
            name: name.to_owned(),
            state,
            reaped: ticks / procfs::ticks_per_second() as u32,
            cpu: fields.nth(21)?.parse().ok()?,
        })
    }
}

impl Turns {
    fn parse(schedstat: &str) -> Option<Self> {
        let mut numbers = schedstat.split_whitespace().map(|it| it.parse().ok());
        Some(Self {
            ran: Duration::from_nanos(numbers.next()??),
            waited: Duration::from_nanos(numbers.next()??),
            count: numbers.next()??,
        })
    }
}

impl Gauge {
    pub(crate) fn of_this_thread() -> io::Result<Self> {
        let open = |file| fs::File::open(format!("/proc/thread-self/{file}"));
        Ok(Self([open("stat")?, open("schedstat")?]))
    }

    /// Whether it sleeps until something wakes it, and its turns. Unlike `read`, it does not allocate.
    pub(crate) fn glance(&self) -> Option<(bool, Turns)> {
        let mut bytes = [0; 1024];
        let length = self.0[0].read_at(&mut bytes, 0).ok()?;
        let is_asleep = bytes[..length]
            .rsplit(|&it| it == b')')
            .next()?
            .starts_with(b" S");
        let length = self.0[1].read_at(&mut bytes, 0).ok()?;
        Some((
            is_asleep,
            Turns::parse(str::from_utf8(&bytes[..length]).ok()?)?,
        ))
    }

    pub(crate) fn read(&self) -> Option<(Activity, Turns)> {
        let mut bytes = [0; 1024];
        let [stat, schedstat] = self.0.each_ref().map(|file| {
            let length = file.read_at(&mut bytes, 0).ok()?;
            Some(String::from_utf8_lossy(&bytes[..length]).into_owned())
        });
        Activity::parse(&stat?).zip(Turns::parse(&schedstat?))
    }
}

impl Thread {
    fn path(self, file: &str) -> String {
        format!("/proc/{}/task/{}/{file}", self.process, self.id)
    }

    fn read(self, file: &str) -> Option<String> {
        let bytes = fs::read(self.path(file)).ok()?;
        // Its name need not be UTF-8.
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    pub(crate) fn activity(self) -> Option<Activity> {
        Activity::parse(&self.read("stat")?)
    }

    pub(crate) fn turns(self) -> Option<Turns> {
        Turns::parse(&self.read("schedstat")?)
    }

    pub(crate) fn gauge(self) -> Option<Gauge> {
        let open = |file| fs::File::open(self.path(file)).ok();
        Some(Gauge([open("stat")?, open("schedstat")?]))
    }

    /// The mask of the signals that it blocks.
    pub(crate) fn blocked(self) -> Option<u64> {
        let status = self.read("status")?;
        let mask = status.lines().find_map(|it| it.strip_prefix("SigBlk:"))?;
        u64::from_str_radix(mask.trim(), 16).ok()
    }

    /// The kernel shows it only while the thread is not runnable, so otherwise this is `Some(None)`.
    pub(crate) fn call(self) -> Option<Option<Call>> {
        let call = self.read("syscall")?;
        let [number, .., stack_pointer, instruction] = Vec::from_iter(call.split_whitespace())[..]
        else {
            return Some(None);
        };
        let address = |text: &str| u64::from_str_radix(text.strip_prefix("0x")?, 16).ok();
        Some(Some(Call {
            number: number.parse().ok()?,
            // A thread that has ended shows 0.
            stack_pointer: address(stack_pointer).filter(|&it| it != 0)?,
            instruction: address(instruction)?,
        }))
    }

    /// As many of the bytes at `address` as can be read.
    pub(super) fn memory(self, address: u64, length: usize) -> Vec<u8> {
        let (memory, mut bytes) = (
            fs::File::open(format!("/proc/{}/mem", self.id)),
            vec![0; length],
        );
        let read = memory.and_then(|memory| memory.read_at(&mut bytes, address));
        bytes.truncate(read.unwrap_or(0));
        bytes
    }

    /// Whether the kernel has saved registers for a signal handler not far above `pointer`. That
    /// handler may have returned long ago.
    pub(crate) fn has_signal_frame_above(self, pointer: u64) -> bool {
        // FP_XSTATE_MAGIC1 on x86, and FPSIMD_MAGIC on AArch64.
        const MARKS: [[u8; 4]; 2] = [0x4650_5853u32.to_ne_bytes(), 0x4650_8001u32.to_ne_bytes()];
        let stack = self.memory(pointer, 32 << 10);
        let (words, _) = stack.as_chunks();
        words.iter().any(|word| MARKS.contains(word))
    }
}
