//! `#pragma omp barrier`, which works only on the threads of its runtime's own team.

use crate::driver::function;
use croupier::Backend;
use std::ffi::c_void;
use std::io;

pub(crate) const GNU: bool = false;
pub(crate) const LLVM: bool = true;

type Worker<'a> = &'a (dyn Fn(usize) + Sync);
type Launch =
    unsafe extern "C" fn(usize, extern "C" fn(*const c_void, usize), *const c_void) -> bool;

/// OpenMP names no leader, so the first handle stands in.
pub(crate) struct OpenMp<const RUNTIME: bool> {
    wait: extern "C" fn(),
    leads: bool,
}

impl<const RUNTIME: bool> OpenMp<RUNTIME> {
    pub(crate) const NAME: &str = if RUNTIME == LLVM { "libomp" } else { "libgomp" };
}

impl<const RUNTIME: bool> Backend for OpenMp<RUNTIME> {
    const NAME_IN_CODE: Option<&'static str> = Some("#pragma omp barrier on that runtime");

    fn team(threads: usize) -> Vec<Self> {
        // SAFETY: this is the signature in `openmp.c`.
        let wait = unsafe { function(Self::NAME, "peer_wait") };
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

    fn launch(threads: usize, worker: Worker) -> io::Result<()> {
        extern "C" fn call(worker: *const c_void, index: usize) {
            // SAFETY: it is the pointer given below, and `peer_launch` returns only after this does.
            let worker = unsafe { *worker.cast::<Worker>() };
            worker(index);
        }
        // SAFETY: this is the signature in `openmp.c`, and `worker` outlives the call.
        let whole = unsafe {
            function::<Launch>(Self::NAME, "peer_launch")(threads, call, (&raw const worker).cast())
        };
        whole.then_some(()).ok_or(io::Error::other(
            "OpenMP gave fewer threads than were asked for",
        ))
    }
}
