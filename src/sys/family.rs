//! Finding a process's threads and descendants in /proc.

use rustix::fs::{Mode, OFlags};
use rustix::path::Arg;
use rustix::process::Pid;
use std::fs;
use std::os::unix::fs::FileExt;

/// None, if the process has gone.
pub(crate) fn threads(process: Pid) -> Vec<Pid> {
    let entries = fs::read_dir(format!("/proc/{process}/task"));
    let id = |entry: fs::DirEntry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?);
    Vec::from_iter(entries.into_iter().flatten().flatten().filter_map(id))
}

/// Tells cheaply whether any thread or process has started, anywhere in this pid namespace.
pub(crate) struct Births(Option<fs::File>);

impl Births {
    pub(crate) fn watch() -> Self {
        Self(fs::File::open("/proc/loadavg").ok())
    }

    /// The id that was last given out.
    pub(crate) fn latest(&self) -> Option<u32> {
        let mut bytes = [0; 128];
        let length = self.0.as_ref()?.read_at(&mut bytes, 0).ok()?;
        str::from_utf8(&bytes[..length])
            .ok()?
            .split_whitespace()
            .last()?
            .parse()
            .ok()
    }
}

/// `root` and every process below it, parents first, each with its threads.
pub(crate) fn tree(root: Pid) -> Vec<(Pid, Vec<Pid>)> {
    let (mut found, mut unvisited) = (Vec::new(), vec![root]);
    while let Some(process) = unvisited.pop() {
        let threads = threads(process);
        for thread in &threads {
            let children = format!("/proc/{process}/task/{thread}/children");
            each_listed(children, |child| unvisited.push(child));
        }
        found.push((process, threads));
    }
    found
}

/// Reads a `children` file, where a space follows each pid. Given a C string, it does not allocate.
pub(super) fn each_listed(path: impl Arg, mut visit: impl FnMut(Pid)) {
    let Ok(file) = rustix::fs::open(path, OFlags::CLOEXEC, Mode::empty()) else {
        return;
    };
    let (mut bytes, mut number) = ([0u8; 4096], 0);
    while let Ok(read @ 1..) = rustix::io::read(&file, &mut bytes) {
        for &byte in &bytes[..read] {
            if byte.is_ascii_digit() {
                number = 10 * number + i32::from(byte - b'0');
            } else if let Some(pid) = Pid::from_raw(std::mem::take(&mut number)) {
                visit(pid);
            }
        }
    }
}
