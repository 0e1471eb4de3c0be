//! Following a path's links to their end, which need not exist.

use std::ffi::OsStr;
use std::os::fd::RawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};
use std::{fs, io};

/// The kernel's own limit.
const MAX_LINKS: usize = 40;

pub(super) enum End {
    /// `/proc/self/fd/N`, where `/dev/stdout` and `/dev/fd/N` lead.
    OurDescriptor(RawFd),
    /// `/proc/PID/fd/N`.
    OtherDescriptor(PathBuf),
    Name(PathBuf),
}

/// One link at a time, since `canonicalize` refuses a dangling one and sees through a descriptor.
pub(super) fn follow(path: &Path) -> io::Result<End> {
    let mut path = path::absolute(path)?;
    for _ in 0..=MAX_LINKS {
        let bytes = path.as_os_str().as_bytes();
        let names_folder = bytes.ends_with(b"/") || bytes.ends_with(b"/.");
        let (Some(folder), Some(name), false) = (path.parent(), path.file_name(), names_folder)
        else {
            return Err(io::ErrorKind::IsADirectory.into());
        };
        let folder = fs::canonicalize(folder)?;
        if let Some(descriptor) = descriptor(&folder, name) {
            return Ok(descriptor);
        }
        let here = folder.join(name);
        if !here.is_symlink() {
            return Ok(End::Name(here));
        }
        path = folder.join(fs::read_link(here)?);
    }
    Err(io::Error::from_raw_os_error(libc::ELOOP))
}

fn descriptor(folder: &Path, name: &OsStr) -> Option<End> {
    if !(folder.starts_with("/proc") && folder.ends_with("fd")) {
        return None;
    }
    let number = name.to_str()?.parse().ok()?;
    // In a pid namespace, our number in /proc need not be the one that `getpid` gives.
    Some(match fs::canonicalize("/proc/self") {
        Ok(ours) if folder.starts_with(&ours) => End::OurDescriptor(number),
        _ => End::OtherDescriptor(folder.join(name)),
    })
}
