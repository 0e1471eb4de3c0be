//! The limits on threads, and what to say when one is reached.

use rustix::process::{Resource, getrlimit};
use std::io;
use std::thread::{self, JoinHandle};

/// Stands in for an unlimited stack.
const LARGEST_STACK: usize = 256 << 20;

/// The error of every thread that cannot start. It names the limits that could be the cause.
#[derive(Debug, thiserror::Error)]
#[error("cannot start a thread: {0}{advice}", advice = advice(.0))]
pub(crate) struct CannotStartThread(pub(crate) io::Error);

impl From<CannotStartThread> for io::Error {
    fn from(error: CannotStartThread) -> Self {
        Self::new(error.0.kind(), error)
    }
}

/// Starts a thread, or fails with [`CannotStartThread`].
pub(crate) fn spawn_named<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    let builder = thread::Builder::new().name(name.into());
    Ok(builder.spawn(work).map_err(CannotStartThread)?)
}

fn advice(error: &io::Error) -> String {
    let shown = |limit: Option<usize>, unit: usize| {
        limit.map_or("unlimited".to_owned(), |limit| (limit / unit).to_string())
    };
    let address_space = soft_limit(Resource::As);
    let stacks = format!(
        "the room for stacks: `ulimit -v` (now {}) and the sysctl vm.max_map_count",
        shown(address_space, 1024)
    );
    let threads = format!(
        "the number of threads: `ulimit -u` (now {}), the cgroup's pids.max and the sysctl \
         kernel.threads-max",
        shown(soft_limit(Resource::Nproc), 1)
    );
    // `pthread_create` gives EAGAIN for both kinds, so the likelier one comes first.
    match error.raw_os_error() {
        Some(libc::EAGAIN) if address_space.is_some() => {
            format!("; look at {stacks}; then at {threads}")
        }
        Some(libc::EAGAIN) => format!("; look at {threads}; then at {stacks}"),
        Some(libc::ENOMEM) => format!("; look at {stacks}"),
        Some(libc::EMFILE) => "; look at the number of open files: `ulimit -n`".to_owned(),
        _ => String::new(),
    }
}

/// The bytes of stack that the main thread may grow to.
pub(crate) fn main_stack_size() -> usize {
    soft_limit(Resource::Stack).map_or(LARGEST_STACK, |size| size.min(LARGEST_STACK))
}

/// How many signals the kernel will queue for this user, if it sets a limit.
pub(crate) fn signal_queue() -> Option<usize> {
    soft_limit(Resource::Sigpending)
}

fn soft_limit(resource: Resource) -> Option<usize> {
    getrlimit(resource).current.map(|limit| limit as usize)
}
