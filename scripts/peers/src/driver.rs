//! The shared objects that `compare_peers.sh` builds from `drivers/`.
//!
//! Each is loaded on its own, so that two OpenMP runtimes with the same symbols can share a process,
//! and on first use, because a runtime counts the cores as it loads and `--cpu-list` must come first.

use libloading::Library;
use std::path::PathBuf;
use std::{env, mem};

fn path(name: &str) -> PathBuf {
    PathBuf::from(env::var_os("CROUPIER_DRIVERS").unwrap_or_default()).join(format!("{name}.so"))
}

pub(crate) fn is_built(name: &str) -> bool {
    path(name).exists()
}

/// # Safety
///
/// `F` must be the type of a pointer to the function `symbol`.
pub(crate) unsafe fn function<F: Copy>(driver: &str, symbol: &str) -> F {
    // SAFETY: the driver is our own and has no initialiser, and the caller vouches for the type.
    unsafe {
        let library = Library::new(path(driver)).expect("the driver loads");
        let function = *library
            .get(symbol.as_bytes())
            .expect("the driver has the function");
        // It is never unloaded, so the pointer stays valid.
        mem::forget(library);
        function
    }
}
