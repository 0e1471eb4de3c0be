//! `#pragma omp parallel`, and `#pragma omp barrier`, which works only on the threads of such a region.

use crate::driver::{function, is_built};
use croupier::{Backend, ForkJoinBackend, Harness};
use std::ffi::c_void;
use std::io;

pub(crate) const GNU: bool = false;
pub(crate) const LLVM: bool = true;

const fn name(runtime: bool) -> &'static str {
    if runtime == LLVM { "libomp" } else { "libgomp" }
}

pub(crate) fn register<const RUNTIME: bool>(harness: Harness) -> Harness {
    match name(RUNTIME) {
        name if is_built(name) => harness
            .backend::<Barrier<RUNTIME>>(name)
            .fork_join::<Region<RUNTIME>>(name),
        _ => harness,
    }
}

type Worker = extern "C" fn(*const c_void, usize);

struct Region<const RUNTIME: bool> {
    threads: usize,
    parallel: unsafe extern "C" fn(usize, Worker, *const c_void) -> bool,
}

impl<const RUNTIME: bool> Region<RUNTIME> {
    fn call<F: Fn(usize) + Sync>(&self, job: &F) -> io::Result<()> {
        extern "C" fn call<F: Fn(usize)>(job: *const c_void, index: usize) {
            // SAFETY: it is the pointer given below, and `peer_parallel` returns only after this does.
            unsafe { (*job.cast::<F>())(index) }
        }
        // SAFETY: `call` is made for this type of job.
        let whole = unsafe { (self.parallel)(self.threads, call::<F>, (&raw const *job).cast()) };
        let fewer = || io::Error::other("OpenMP gave fewer threads than were asked for");
        whole.then_some(()).ok_or_else(fewer)
    }
}

impl<const RUNTIME: bool> ForkJoinBackend for Region<RUNTIME> {
    const NAME_IN_CODE: Option<&'static str> = Some("#pragma omp parallel on that runtime");

    fn new(threads: usize) -> io::Result<Self> {
        // SAFETY: this is the signature in `openmp.c`.
        let parallel = unsafe { function(name(RUNTIME), "peer_parallel") };
        Ok(Self { threads, parallel })
    }

    fn run(&mut self, job: &(impl Fn(usize) + Sync)) -> io::Result<()> {
        self.call(job)
    }
}

impl<const RUNTIME: bool> Drop for Region<RUNTIME> {
    fn drop(&mut self) {
        // SAFETY: this is the signature in `openmp.c`.
        unsafe { function::<extern "C" fn()>(name(RUNTIME), "peer_end_pool")() };
    }
}

/// OpenMP names no leader, so the first handle stands in.
struct Barrier<const RUNTIME: bool> {
    wait: extern "C" fn(),
    leads: bool,
}

impl<const RUNTIME: bool> Backend for Barrier<RUNTIME> {
    const NAME_IN_CODE: Option<&'static str> = Some("#pragma omp barrier on that runtime");

    fn team(threads: usize) -> Vec<Self> {
        // SAFETY: this is the signature in `openmp.c`.
        let wait = unsafe { function(name(RUNTIME), "peer_wait") };
        (0..threads)
            .map(|index| Self {
                wait,
                leads: index == 0,
            })
            .collect()
    }

    fn wait(&mut self) -> bool {
        (self.wait)();
        self.leads
    }

    fn launch(threads: usize, worker: &(dyn Fn(usize) + Sync)) -> io::Result<()> {
        Region::<RUNTIME>::new(threads)?.call(&worker)
    }
}
