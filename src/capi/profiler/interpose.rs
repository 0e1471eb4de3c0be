//! Noting the threads and programs that a program starts, which tell what there is to race, or why
//! there is nothing. Every call is passed on as it came.

use super::profile;
use crate::capi::caller::keeping_errno;
use crate::capi::profile::OPENMP_SETTINGS;
use crate::capi::real::next;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::atomic::Ordering::Relaxed;
use std::{env, mem};

/// How the file names of GCC's, LLVM's, Intel's and NVIDIA's runtimes begin.
const OPENMP_RUNTIMES: [&str; 4] = ["libgomp", "libomp", "libiomp", "libnvomp"];

/// Any pointer that is only passed on.
type Opaque = *const c_void;

/// Defines each function to call `$note` on one of its arguments first.
macro_rules! spy {
    ($($symbol:literal fn $name:ident($($argument:ident: $type:ty),*) => $note:ident($noted:ident);)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> c_int {
            // SAFETY: the type is POSIX's, and the caller keeps its contract.
            unsafe {
                keeping_errno(|| $note($noted));
                next!($symbol as fn($($type),*))($($argument),*)
            }
        }
    )*};
}

spy! {
    c"pthread_create" fn pthread_create(id: Opaque, attr: Opaque, start: Opaque, data: Opaque)
        => note_thread(start);
    c"execv" fn execv(path: *const c_char, argv: Opaque) => note_program(path);
    c"execvp" fn execvp(path: *const c_char, argv: Opaque) => note_program(path);
    c"execve" fn execve(path: *const c_char, argv: Opaque, env: Opaque) => note_program(path);
    c"posix_spawn" fn posix_spawn(
        pid: Opaque, path: *const c_char, actions: Opaque, attr: Opaque, argv: Opaque, env: Opaque
    ) => note_program(path);
    c"posix_spawnp" fn posix_spawnp(
        pid: Opaque, path: *const c_char, actions: Opaque, attr: Opaque, argv: Opaque, env: Opaque
    ) => note_program(path);
}

fn note_thread(start: Opaque) {
    let Some(profile) = profile() else { return };
    profile.threads.fetch_add(1, Relaxed);
    if is_in_openmp_runtime(start) {
        profile.openmp_threads.fetch_add(1, Relaxed);
        if (OPENMP_SETTINGS.iter()).any(|name| env::var_os(name).is_some()) {
            profile.openmp_threads_with_setting.fetch_add(1, Relaxed);
        }
    }
}

fn is_in_openmp_runtime(code: Opaque) -> bool {
    // SAFETY: all zeroes is a valid `Dl_info`, and a name that `dladdr` puts there is a C string.
    let path = unsafe {
        let mut info: libc::Dl_info = mem::zeroed();
        if libc::dladdr(code, &mut info) == 0 || info.dli_fname.is_null() {
            return false;
        }
        CStr::from_ptr(info.dli_fname).to_string_lossy()
    };
    let name = path.rsplit('/').next().unwrap_or_default();
    OPENMP_RUNTIMES.iter().any(|start| name.starts_with(start))
}

/// It allocates nothing, since it may run in the child of a `vfork`.
///
/// # Safety
///
/// `path` must be null or a C string.
unsafe fn note_program(path: *const c_char) {
    let Some(profile) = profile().filter(|_| !path.is_null()) else {
        return;
    };
    let mut resolved = [0; libc::PATH_MAX as usize];
    // SAFETY: by the contract, and the buffer is as long as `realpath` needs.
    let path = unsafe {
        let is_on_path = !CStr::from_ptr(path).to_bytes().contains(&b'/');
        if is_on_path || libc::realpath(path, resolved.as_mut_ptr()).is_null() {
            CStr::from_ptr(path)
        } else {
            CStr::from_ptr(resolved.as_ptr())
        }
    };
    let index = profile.programs_started.fetch_add(1, Relaxed) as usize;
    let slot = &profile.programs[index % profile.programs.len()];
    for (to, &byte) in slot.iter().zip(path.to_bytes_with_nul()) {
        to.store(byte, Relaxed);
    }
}
