//! C++'s `std::barrier`.

use crate::driver::function;
use croupier::Backend;
use std::ffi::c_void;
use std::sync::Arc;

pub(crate) const NAME: &str = "libstdc++";

type Method = unsafe extern "C" fn(*mut c_void);

struct Object {
    barrier: *mut c_void,
    wait: Method,
    destroy: Method,
}

// SAFETY: a `std::barrier` is made to be shared, and may be destroyed by any thread.
unsafe impl Send for Object {}
// SAFETY: as above.
unsafe impl Sync for Object {}

impl Drop for Object {
    fn drop(&mut self) {
        // SAFETY: the barrier came from `peer_create`, and nobody is waiting on it any more.
        unsafe { (self.destroy)(self.barrier) }
    }
}

/// C++ names no leader, so the first handle stands in.
pub(crate) struct StdBarrier {
    object: Arc<Object>,
    leads: bool,
}

impl Backend for StdBarrier {
    const NAME_IN_CODE: Option<&'static str> = Some("C++'s std::barrier");

    fn team(threads: usize) -> Vec<Self> {
        // SAFETY: these are the signatures in `std_barrier.cpp`.
        let object = Arc::new(unsafe {
            let create: unsafe extern "C" fn(usize) -> *mut c_void = function(NAME, "peer_create");
            let (wait, destroy) = (function(NAME, "peer_wait"), function(NAME, "peer_destroy"));
            Object {
                barrier: create(threads),
                wait,
                destroy,
            }
        });
        (0..threads)
            .map(|index| Self {
                object: Arc::clone(&object),
                leads: index == 0,
            })
            .collect()
    }

    fn wait(&mut self) -> bool {
        // SAFETY: the `Arc` keeps the barrier alive.
        unsafe { (self.object.wait)(self.object.barrier) };
        self.leads
    }
}
