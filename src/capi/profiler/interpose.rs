//! Noting a program's yields, and the threads and programs that it starts, which tell what there is to
//! race. Every call is passed on as it came.

use super::profile;
use crate::capi::caller::{keeping_errno, yield_for_real};
use crate::capi::profile::{OPENMP_PROBES, Probe};
use crate::capi::real::next;
use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::{env, mem};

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

#[unsafe(no_mangle)]
extern "C" fn sched_yield() -> c_int {
    profile().map(|profile| profile.yields.fetch_add(1, Relaxed));
    yield_for_real();
    0
}

fn note_thread(start: Opaque) {
    let Some(profile) = profile() else { return };
    let library = library_of(start);
    let is_own = |probe: &&Probe| probe.runtimes.iter().any(|it| library.starts_with(it));
    let probe = OPENMP_PROBES.iter().find(is_own);
    let is_overruled =
        |probe: &Probe| env::var_os(probe.variable).is_none_or(|it| it != probe.value);
    for (count, holds) in [
        (&profile.threads, true),
        // NVIDIA's runtime has no variable but OpenMP's own.
        (
            &profile.openmp_threads,
            probe.is_some() || library.starts_with("libnvomp"),
        ),
        (
            &profile.overruled_openmp_threads,
            probe.is_some_and(is_overruled),
        ),
        // Wheels rename it, as in `libscipy_openblas64_`.
        (&profile.openblas_threads, library.contains("openblas")),
    ] {
        count.fetch_add(holds.into(), Relaxed);
    }
}

/// The name of the file that holds `code`, with no link left in it. conda's `libgomp.so.1` may be one to LLVM's runtime.
fn library_of(code: Opaque) -> String {
    // SAFETY: all zeroes is a valid `Dl_info`, and a name that `dladdr` puts there is a C string.
    let path = unsafe {
        let mut info: libc::Dl_info = mem::zeroed();
        if libc::dladdr(code, &mut info) == 0 || info.dli_fname.is_null() {
            return String::new();
        }
        PathBuf::from(OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes()))
    };
    let path = path.canonicalize().unwrap_or(path);
    path.file_name().unwrap_or_default().display().to_string()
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
