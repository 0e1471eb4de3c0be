//! What this process was started with, where Rust's runtime changes it before `main`.

use super::any_signal::AnySignal;
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::{fs, io};

// Relaxed: they are written before there is a second thread.
static IGNORED_SIGPIPE: AtomicBool = AtomicBool::new(false);
static CLOSED_STREAMS: [AtomicBool; 3] = [const { AtomicBool::new(false) }; 3];

#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = {
    extern "C" fn remember() {
        IGNORED_SIGPIPE.store(AnySignal::PIPE.is_ignored(), Relaxed);
        for (stream, closed) in (0..).zip(&CLOSED_STREAMS) {
            // SAFETY: it takes no pointers.
            closed.store(unsafe { libc::fcntl(stream, libc::F_GETFD) } == -1, Relaxed);
        }
    }
    remember
};

/// Whether it is a standard stream that was closed, and so has /dev/null in its place.
pub(super) fn was_closed(descriptor: i32) -> bool {
    let closed = CLOSED_STREAMS.get(descriptor as usize);
    closed.is_some_and(|closed| closed.load(Relaxed))
}

/// Becomes `command`, which starts as this process did. Returns only if that fails.
pub(crate) fn exec(command: &mut Command) -> io::Error {
    let restore = || {
        if IGNORED_SIGPIPE.load(Relaxed) {
            // SAFETY: no handler is installed.
            unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
        }
        for (stream, closed) in (0..).zip(&CLOSED_STREAMS) {
            if closed.load(Relaxed) {
                // SAFETY: it takes no pointers.
                unsafe { libc::fcntl(stream, libc::F_SETFD, libc::FD_CLOEXEC) };
            }
        }
        Ok(())
    };
    // SAFETY: `restore` makes only async-signal-safe calls.
    unsafe { command.pre_exec(restore) }.exec()
}

/// Standard input, and every descriptor beyond the streams that a child would inherit. None is ever
/// closed, and a second call gives none.
pub(crate) fn take_descriptors() -> io::Result<Vec<&'static mut OwnedFd>> {
    static IS_TAKEN: AtomicBool = AtomicBool::new(false);
    let mut taken = Vec::new();
    // Relaxed: it guards no other memory.
    if !IS_TAKEN.swap(true, Relaxed) {
        for entry in fs::read_dir("/proc/self/fd")? {
            let number = entry?.file_name().to_string_lossy().parse().unwrap_or(-1);
            // SAFETY: it takes no pointers.
            let is_inherited = unsafe { libc::fcntl(number, libc::F_GETFD) } == 0;
            if is_inherited && !(1..=2).contains(&number) {
                // SAFETY: it is open, and stays so. All that this process opens itself is close-on-exec.
                taken.push(Box::leak(Box::new(unsafe { OwnedFd::from_raw_fd(number) })));
            }
        }
    }
    Ok(taken)
}

pub(crate) fn is_same_file(a: &fs::Metadata, b: &fs::Metadata) -> bool {
    (a.dev(), a.ino()) == (b.dev(), b.ino())
}
