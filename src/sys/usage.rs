//! What the calling thread, or the whole process, has cost so far.

use rustix::time::{ClockId, clock_gettime};
use std::mem;
use std::ops::{AddAssign, Sub};
use std::time::Duration;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Usage {
    pub(crate) cpu: Duration,
    /// Context switches, voluntary or not.
    pub(crate) switches: u64,
}

impl Usage {
    pub(crate) fn of_this_thread() -> Self {
        let usage = rusage(libc::RUSAGE_THREAD);
        // `rusage` has a CPU time too, but one that may be as coarse as the scheduler's tick.
        let cpu = clock(ClockId::ThreadCPUTime);
        Self {
            cpu,
            switches: (usage.ru_nvcsw + usage.ru_nivcsw) as u64,
        }
    }

    /// What this thread has cost since `self` was read.
    pub(crate) fn elapsed(self) -> Self {
        Self::of_this_thread() - self
    }
}

impl Sub for Usage {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self {
            cpu: self.cpu - earlier.cpu,
            switches: self.switches - earlier.switches,
        }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.cpu += other.cpu;
        self.switches += other.switches;
    }
}

pub(crate) fn process_cpu_time() -> Duration {
    clock(ClockId::ProcessCPUTime)
}

/// What the children that have been reaped have cost, and those that they reaped.
#[derive(Clone, Copy)]
pub(crate) struct Children {
    pub(crate) usage: Usage,
    /// The part of the CPU time that was outside the kernel.
    pub(crate) user_cpu: Duration,
    /// From a disk.
    pub(crate) blocks_read: u64,
}

impl Children {
    pub(crate) fn so_far() -> Self {
        let time =
            |time: libc::timeval| Duration::new(time.tv_sec as u64, 1000 * time.tv_usec as u32);
        let usage = rusage(libc::RUSAGE_CHILDREN);
        Self {
            usage: Usage {
                cpu: time(usage.ru_utime) + time(usage.ru_stime),
                switches: (usage.ru_nvcsw + usage.ru_nivcsw) as u64,
            },
            user_cpu: time(usage.ru_utime),
            blocks_read: usage.ru_inblock as u64,
        }
    }

    /// What they have cost since `self` was read.
    pub(crate) fn elapsed(self) -> Self {
        let now = Self::so_far();
        Self {
            usage: now.usage - self.usage,
            user_cpu: now.user_cpu - self.user_cpu,
            blocks_read: now.blocks_read - self.blocks_read,
        }
    }
}

fn rusage(whose: libc::c_int) -> libc::rusage {
    // SAFETY: `rusage` is all integers. The pointer is valid, so the call cannot fail.
    unsafe {
        let mut usage = mem::zeroed();
        libc::getrusage(whose, &mut usage);
        usage
    }
}

/// The time that `cpus` have spent idle since boot, added up.
pub(crate) fn idle_time(cpus: &[usize]) -> Option<Duration> {
    let stat = std::fs::read_to_string("/proc/stat").ok()?;
    let idle_ticks = |cpu: &usize| {
        let name = format!("cpu{cpu} ");
        let fields = stat
            .lines()
            .find_map(|line| line.strip_prefix(&name))?
            .split(' ');
        // The fourth is idle, and the fifth idle with I/O pending.
        fields
            .skip(3)
            .take(2)
            .map(|ticks| ticks.parse::<u64>().ok())
            .sum::<Option<u64>>()
    };
    let ticks: u64 = cpus.iter().map(idle_ticks).sum::<Option<_>>()?;
    Some(Duration::from_secs(ticks) / procfs::ticks_per_second() as u32)
}

fn clock(id: ClockId) -> Duration {
    clock_gettime(id).try_into().expect("it is not negative")
}
