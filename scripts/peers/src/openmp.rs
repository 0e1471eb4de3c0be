//! `#pragma omp parallel`, `#pragma omp parallel for`, and `#pragma omp barrier`, which works only on the threads of such a region.

use crate::driver::{function, is_built};
use croupier::{Backend, ForkJoinBackend, Harness, LoopBackend};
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
            .fork_join::<Region<RUNTIME>>(name)
            .parallel_loop::<Region<RUNTIME, false>>(&format!("{name}-static"))
            .parallel_loop::<Region<RUNTIME, true>>(&format!("{name}-dynamic")),
        _ => harness,
    }
}

type Worker = extern "C" fn(*const c_void, usize);

/// `DYNAMIC` is the schedule of its loops.
struct Region<const RUNTIME: bool, const DYNAMIC: bool = false> {
    threads: usize,
    parallel: unsafe extern "C" fn(usize, Worker, *const c_void) -> bool,
    parallel_for: unsafe extern "C" fn(usize, bool, usize, Worker, *const c_void),
}

extern "C" fn call<F: Fn(usize)>(job: *const c_void, index: usize) {
    // SAFETY: it is the pointer that the driver was given, and the driver returns only after this does.
    unsafe { (*job.cast::<F>())(index) }
}

impl<const RUNTIME: bool, const DYNAMIC: bool> Region<RUNTIME, DYNAMIC> {
    fn each<F: Fn(usize) + Sync>(&self, items: usize, job: &F) {
        let context = (&raw const *job).cast();
        // SAFETY: `call` is made for this type of job.
        unsafe { (self.parallel_for)(self.threads, DYNAMIC, items, call::<F>, context) }
    }

    fn call<F: Fn(usize) + Sync>(&self, job: &F) -> io::Result<()> {
        // SAFETY: `call` is made for this type of job.
        let whole = unsafe { (self.parallel)(self.threads, call::<F>, (&raw const *job).cast()) };
        let fewer = || io::Error::other("OpenMP gave fewer threads than were asked for");
        whole.then_some(()).ok_or_else(fewer)
    }
}

impl<const RUNTIME: bool, const DYNAMIC: bool> ForkJoinBackend for Region<RUNTIME, DYNAMIC> {
    const NAME_IN_CODE: Option<&'static str> = Some("#pragma omp parallel on that runtime");

    fn new(threads: usize) -> io::Result<Self> {
        // SAFETY: this is the signature in `openmp.c`.
        let parallel = unsafe { function(name(RUNTIME), "peer_parallel") };
        // SAFETY: and so is this.
        let parallel_for = unsafe { function(name(RUNTIME), "peer_for") };
        Ok(Self {
            threads,
            parallel,
            parallel_for,
        })
    }

    fn run(&mut self, job: &(impl Fn(usize) + Sync)) -> io::Result<()> {
        self.call(job)
    }
}

impl<const RUNTIME: bool, const DYNAMIC: bool> LoopBackend for Region<RUNTIME, DYNAMIC> {
    const LOOP_IN_CODE: Option<&'static str> =
        Some("#pragma omp parallel for, with that runtime and schedule");

    fn for_each(&mut self, items: &mut [u64], job: &(impl Fn(usize, &mut u64) + Sync)) {
        let first = items.as_mut_ptr().expose_provenance();
        let item =
            move |index| std::ptr::with_exposed_provenance_mut::<u64>(first).wrapping_add(index);
        // SAFETY: the driver gives each index below the length to one thread.
        let body = |index| job(index, unsafe { &mut *item(index) });
        self.each(items.len(), &body);
    }
}

impl<const RUNTIME: bool, const DYNAMIC: bool> Drop for Region<RUNTIME, DYNAMIC> {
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
