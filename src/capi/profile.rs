//! The file that the profiler fills in. Every process maps it, so it outlives any kind of exit.
//!
//! All accesses are Relaxed: the figures are only added to, and are read once the program has ended.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::sync::atomic::{AtomicU8, AtomicU64};
use std::{io, ptr};

/// Holds the file's path.
pub(crate) const VARIABLE: &str = "CROUPIER_PROFILE";

/// The variable that outranks all others on how long a runtime spins. The profiled run gives it nearly its
/// default value, which shows whether the program sets another.
pub(crate) struct Probe {
    /// How their file names begin.
    #[allow(dead_code, reason = "only the profiler reads it")]
    pub(crate) runtimes: &'static [&'static str],
    pub(crate) variable: &'static str,
    pub(crate) value: &'static str,
}

/// GCC's, and then LLVM's and Intel's.
pub(crate) const OPENMP_PROBES: [Probe; 2] = [
    Probe {
        runtimes: &["libgomp"],
        variable: "GOMP_SPINCOUNT",
        value: "300001",
    },
    Probe {
        runtimes: &["libomp", "libiomp"],
        variable: "KMP_BLOCKTIME",
        value: "201",
    },
];

#[repr(C)]
pub(crate) struct Profile {
    /// How many threads were started, and how many of them by an OpenMP runtime.
    pub(crate) threads: AtomicU64,
    pub(crate) openmp_threads: AtomicU64,
    /// How many of those found their [`Probe`] changed.
    pub(crate) overruled_openmp_threads: AtomicU64,
    pub(crate) openblas_threads: AtomicU64,
    /// The calls of `sched_yield`.
    pub(crate) yields: AtomicU64,
    /// How many barriers were made to be shared between processes.
    pub(crate) shared_barriers: AtomicU64,
    pub(crate) programs_started: AtomicU64,
    /// The paths of the latest of them, each ended by a zero.
    pub(crate) programs: [[AtomicU8; 512]; 256],
    pub(crate) entries_claimed: AtomicU64,
    pub(crate) entries: [Entry; 256],
}

/// The totals of the barriers that were made at one address, for one number of threads.
#[repr(C)]
pub(crate) struct Entry {
    pub(crate) address: AtomicU64,
    pub(crate) threads: AtomicU64,
    pub(crate) barriers: AtomicU64,
    pub(crate) rounds: AtomicU64,
    /// From each barrier's first arrival to the end of its last round.
    pub(crate) span_ns: AtomicU64,
    /// The process's CPU time in that span, outside any barrier.
    pub(crate) work_ns: AtomicU64,
    /// Summed over the threads, as is the part of it that they would wait at a barrier that cost nothing.
    pub(crate) waiting_ns: AtomicU64,
    pub(crate) imbalance_ns: AtomicU64,
    /// The rounds in which each thread came last, from the oldest thread on.
    pub(crate) last: [AtomicU64; 1024],
}

impl Profile {
    /// `file` must be as long as a profile. It stays mapped for good.
    pub(crate) fn map(file: &File) -> io::Result<&'static Self> {
        let (bytes, access) = (size_of::<Self>(), libc::PROT_READ | libc::PROT_WRITE);
        if file.metadata()?.len() != bytes as u64 {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let (anywhere, file) = (ptr::null_mut(), file.as_raw_fd());
        // SAFETY: a new mapping disturbs nothing. It is aligned and long enough, any bytes are a valid
        // profile, and every process changes them atomically.
        unsafe {
            match libc::mmap(anywhere, bytes, access, libc::MAP_SHARED, file, 0) {
                libc::MAP_FAILED => Err(io::Error::last_os_error()),
                address => Ok(&*address.cast()),
            }
        }
    }
}
