//! What the shapes need of the machine.
#![allow(unsafe_code, reason = "the library's own wrappers are private")]

use std::cell::UnsafeCell;
use std::hint::black_box;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{io, mem, ptr, thread};

/// Held by value, as a C program would: before its first wait the object can still be moved.
pub(crate) struct PthreadBarrier(UnsafeCell<libc::pthread_barrier_t>);

// SAFETY: the C object is made to be waited on by many threads at once.
unsafe impl Sync for PthreadBarrier {}

impl PthreadBarrier {
    pub(crate) fn new(threads: usize) -> Self {
        // SAFETY: the type is plain bytes, and in glibc and musl it holds no pointer to itself.
        unsafe {
            let mut barrier = mem::zeroed();
            libc::pthread_barrier_init(&mut barrier, ptr::null(), threads as u32);
            Self(UnsafeCell::new(barrier))
        }
    }

    pub(crate) fn wait(&self) -> bool {
        // SAFETY: it is initialised.
        unsafe { libc::pthread_barrier_wait(self.0.get()) != 0 }
    }
}

pub(crate) fn thread_cpu_time() -> Duration {
    let mut time = libc::timespec::default();
    // SAFETY: the pointer is valid.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// The best of several bursts, in CPU time.
static STEPS_PER_MICROSECOND: LazyLock<f64> = LazyLock::new(|| {
    let burst = |_| {
        let before = thread_cpu_time();
        steps(1_000_000);
        1.0 / (thread_cpu_time() - before).as_secs_f64()
    };
    (0..15).map(burst).fold(0.0, f64::max)
});

pub(crate) fn calibrate() {
    LazyLock::force(&STEPS_PER_MICROSECOND);
}

/// Arithmetic and not a wait on the clock: a thread that loses its core still has the rest to do.
pub(crate) fn compute(micros: f64) {
    steps((micros * *STEPS_PER_MICROSECOND) as u64);
}

#[inline(never)]
fn steps(count: u64) {
    black_box((0..count).fold(black_box(3u64), |x, _| x.wrapping_mul(x) ^ x >> 7));
}

fn allowed_cpus() -> Vec<usize> {
    // SAFETY: zeroes are an empty set, the size is that of the set, and every index is within it.
    unsafe {
        let mut set: libc::cpu_set_t = mem::zeroed();
        libc::sched_getaffinity(libc::getpid(), size_of_val(&set), &mut set);
        (0..8 * size_of_val(&set))
            .filter(|&cpu| libc::CPU_ISSET(cpu, &set))
            .collect()
    }
}

fn pin_to(cpu: usize) {
    // SAFETY: as in `allowed_cpus`, which `cpu` came from.
    let failed = unsafe {
        let mut set: libc::cpu_set_t = mem::zeroed();
        libc::CPU_SET(cpu, &mut set);
        libc::sched_setaffinity(0, size_of_val(&set), &set)
    };
    assert_eq!(failed, 0, "a thread may run on a CPU that it is allowed");
}

/// Moves the calling thread to the first CPU, under SCHED_FIFO, `rank` steps above the lowest priority.
pub(crate) fn share_a_core_at_priority(rank: usize) -> io::Result<()> {
    pin_to(allowed_cpus()[0]);
    // SAFETY: zeroes are valid parameters, and the thread is the caller.
    let error = unsafe {
        let mut parameters: libc::sched_param = mem::zeroed();
        parameters.sched_priority = 1 + rank as i32;
        libc::pthread_setschedparam(libc::pthread_self(), libc::SCHED_FIFO, &parameters)
    };
    match error {
        0 => Ok(()),
        _ => Err(io::Error::from_raw_os_error(error)),
    }
}

/// A busy thread on each CPU, until this is dropped. Relaxed: the flag carries no data.
pub(crate) struct Load(Arc<AtomicBool>);

impl Load {
    pub(crate) fn start() -> io::Result<Self> {
        let load = Self(Arc::default());
        for cpu in allowed_cpus() {
            let over = Arc::clone(&load.0);
            thread::Builder::new().spawn(move || {
                pin_to(cpu);
                while !over.load(Relaxed) {
                    compute(10.0);
                }
            })?;
        }
        Ok(load)
    }
}

impl Drop for Load {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}
