//! What waiting needs of the system, on Linux. `portable.rs` has the same items.

use super::cgroup::Quota;
use super::{Machine, affinity};
use std::cell::Cell;
use std::fs;
use std::sync::atomic::AtomicU32;
use std::time::Duration;

/// Assumed where `/sys` is hidden.
const USUAL_CPUS: usize = 64;

/// Reads several files, so call it once.
pub(crate) fn survey() -> Machine {
    // The main thread's mask, since the caller may be pinned to one of many cores.
    let allowed = affinity::main_thread_cpus().unwrap_or_default();
    // Not `sysconf`: it counts CPUs, whose numbers may have gaps, and musl's counts only the caller's.
    let online = fs::read_to_string("/sys/devices/system/cpu/online").unwrap_or_default();
    let cores = Quota::cores_within(Quota::current().as_ref(), allowed.len());
    Machine {
        cpus: cpu_limit(&online, &allowed),
        cores,
        is_rationed: cores < allowed.len(),
    }
}

/// `online` is a rising list such as `0-3,8-11`.
fn cpu_limit(online: &str, allowed: &[usize]) -> usize {
    let last = online.trim().rsplit([',', '-']).next();
    let highest = last.and_then(|last| last.parse().ok());
    let highest = highest.unwrap_or(USUAL_CPUS - 1);
    1 + allowed.iter().copied().fold(highest, usize::max)
}

/// Nanoseconds on a monotonic clock that all threads share.
#[inline]
pub(crate) fn now() -> u64 {
    let mut time = libc::timespec::default();
    // SAFETY: the pointer is valid.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// std's is a call more, and after a context switch every return is mispredicted.
#[inline]
pub(crate) fn yield_now() {
    // SAFETY: it takes no arguments.
    unsafe { libc::sched_yield() };
}

/// How many answers one `sched_getcpu` serves. On x86 it reads user memory, but on Arm it is a
/// system call with musl, and with glibc before 2.35.
const ANSWERS_PER_CALL: u32 = if cfg!(target_arch = "x86_64") { 1 } else { 16 };

thread_local! {
    /// The last answer, and how many more times it may be given.
    static CPU: Cell<(Option<usize>, u32)> = const { Cell::new((None, 0)) };
}

/// The CPU that the caller was on a short while ago.
#[inline]
pub(crate) fn current_cpu() -> Option<usize> {
    // SAFETY: it takes no arguments.
    let ask = || unsafe { libc::sched_getcpu() }.try_into().ok();
    match ANSWERS_PER_CALL {
        1 => ask(),
        answers => remembered(answers, ask),
    }
}

#[inline]
fn remembered(answers: u32, ask: impl FnOnce() -> Option<usize>) -> Option<usize> {
    let (cpu, left) = match CPU.get() {
        (_, 0) => (ask(), answers),
        known => known,
    };
    CPU.set((cpu, left - 1));
    cpu
}

/// The fields of the `timespec` that `SYS_futex` takes, whatever the C library's are. x32 has wide ones.
#[cfg(target_arch = "x86_64")]
type KernelLong = i64;
#[cfg(not(target_arch = "x86_64"))]
type KernelLong = libc::c_long;

/// A word that threads can sleep on.
pub(crate) struct Futex {
    pub(crate) word: AtomicU32,
}

impl Futex {
    pub(crate) const fn new(word: u32) -> Self {
        Self {
            word: AtomicU32::new(word),
        }
    }

    /// Sleeps if the word still is `expected`, for at most `limit`. May return for no reason.
    pub(crate) fn wait(&self, expected: u32, limit: Option<Duration>) {
        match limit {
            None => atomic_wait::wait(&self.word, expected),
            Some(limit) => {
                let seconds = limit.as_secs().min(i32::MAX as u64);
                let limit = [seconds as KernelLong, limit.subsec_nanos() as _];
                let operation = libc::FUTEX_WAIT | libc::FUTEX_PRIVATE_FLAG;
                // SAFETY: the word and the limit outlive the call, which only reads them.
                unsafe { libc::syscall(libc::SYS_futex, &self.word, operation, expected, &limit) };
            }
        }
        // The kernel often wakes a thread on another CPU.
        CPU.set((None, 0));
    }

    /// Always a system call.
    pub(crate) fn wake_all(&self) {
        atomic_wait::wake_all(&self.word);
    }

    /// The one that has slept longest, among threads of one priority.
    pub(crate) fn wake_one(&self) {
        atomic_wait::wake_one(&self.word);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cpu_number_is_below_the_limit_whatever_the_mask() {
        assert_eq!(cpu_limit("0-63\n", &[5]), 64);
        assert_eq!(cpu_limit("0,8,16,24\n", &[0]), 25);
        assert_eq!(cpu_limit("0\n", &[0]), 1);
        assert_eq!(cpu_limit("0-1\n", &[40, 90]), 91);
        assert_eq!(cpu_limit("", &[]), USUAL_CPUS);
    }

    #[test]
    fn a_remembered_cpu_is_asked_for_again_in_time_and_after_a_sleep() {
        let answer = |cpu| remembered(3, || Some(cpu)).unwrap();
        let sleep = || Futex::new(0).wait(1, None);
        sleep();
        assert_eq!([1, 2, 3, 4, 5].map(answer), [1, 1, 1, 4, 4]);
        sleep();
        assert_eq!(answer(6), 6);
    }
}
