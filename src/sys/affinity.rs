//! Which CPUs a thread may run on, and which it is on now.

use super::check;
use std::sync::LazyLock;
use std::{io, mem};

/// CPU numbers from here up do not fit in a `cpu_set_t`.
const CPU_LIMIT: usize = 8 * size_of::<libc::cpu_set_t>();

fn empty_set() -> libc::cpu_set_t {
    // SAFETY: `cpu_set_t` is an array of integers, and all zeroes is the empty set.
    unsafe { mem::zeroed() }
}

/// The CPUs that the main thread may use, in rising order, whichever thread asks.
pub(crate) fn main_thread_cpus() -> io::Result<Vec<usize>> {
    let mut set = empty_set();
    // SAFETY: the size is that of `set`. The process id is also the main thread's id.
    check(unsafe { libc::sched_getaffinity(libc::getpid(), size_of_val(&set), &mut set) })?;
    // SAFETY: every index is below `CPU_LIMIT`, so within the set.
    let allowed = |&cpu: &usize| unsafe { libc::CPU_ISSET(cpu, &set) };
    Ok((0..CPU_LIMIT).filter(allowed).collect())
}

/// Confines the calling thread, and the threads that it starts from now on, to `cpus`.
#[cfg(feature = "harness")]
pub(crate) fn confine_to(cpus: &[usize]) -> io::Result<()> {
    let mut set = empty_set();
    for &cpu in cpus.iter().filter(|&&cpu| cpu < CPU_LIMIT) {
        // SAFETY: the index is below `CPU_LIMIT`, so within the set.
        unsafe { libc::CPU_SET(cpu, &mut set) };
    }
    // SAFETY: the size is that of `set`, and 0 names the calling thread.
    check(unsafe { libc::sched_setaffinity(0, size_of_val(&set), &set) }).map(drop)
}

/// The CPU that the caller was on a moment ago. No system call: the kernel keeps it in user memory.
#[inline]
#[cfg(not(all(test, croupier_loom)))]
pub(crate) fn current_cpu() -> usize {
    // SAFETY: it takes no arguments. A failure, -1, only makes a poor hint.
    unsafe { libc::sched_getcpu() as usize }
}

/// How many CPUs the machine has, whether or not this process may use them.
pub(crate) fn cpu_count() -> usize {
    static COUNT: LazyLock<libc::c_long> = LazyLock::new(|| {
        // SAFETY: `sysconf` takes no pointers.
        unsafe { libc::sysconf(libc::_SC_NPROCESSORS_CONF) }
    });
    (*COUNT).max(1) as usize
}
