//! What a path leads to, which need not exist.

use super::{file, stream};
use crate::sys::inherited::is_same_file;
use crate::sys::writing::duplicate_for_writing;
use libc::{STDERR_FILENO, STDOUT_FILENO};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::fd::RawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileTypeExt;
use std::path::{self, Path, PathBuf};

/// The kernel's own limit.
const MAX_LINKS: usize = 40;

#[derive(Clone, PartialEq)]
pub(super) enum Place {
    /// `/proc/self/fd/N`, where `/dev/stdout` and `/dev/fd/N` lead. Opening its path again would give
    /// a second offset, and fails for a socket.
    Descriptor(RawFd),
    /// A FIFO, a device or another process's open file, which a rename would destroy.
    Stream(PathBuf),
    /// A regular file or a free name, with no link left in its path.
    File(PathBuf),
}

impl Place {
    /// By any of its names.
    pub(super) const STDOUT: Self = Self::Descriptor(STDOUT_FILENO);

    pub(super) fn of(path: &Path) -> io::Result<Self> {
        if path.as_os_str() == "-" {
            return Ok(Self::STDOUT);
        }
        let path = match follow_links(path)? {
            Self::File(path) => path,
            descriptor => return Ok(descriptor),
        };
        let found = match fs::metadata(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Self::File(path)),
            found => found?,
        };
        if !found.is_file() {
            return Ok(Self::Stream(path));
        }
        // With `--json log >> log`, a new file would take the log's place and lose both outputs.
        let is_open_on = |&number: &RawFd| {
            let open = duplicate_for_writing(number).and_then(|file| file.metadata());
            open.is_ok_and(|open| is_same_file(&open, &found))
        };
        let redirected = [STDOUT_FILENO, STDERR_FILENO].into_iter().find(is_open_on);
        Ok(redirected.map_or(Self::File(path), Self::Descriptor))
    }

    pub(super) fn open(&self) -> io::Result<File> {
        match self {
            &Self::Descriptor(number) => duplicate_for_writing(number),
            Self::Stream(path) => stream::open(path),
            Self::File(path) => File::options().create(true).append(true).open(path),
        }
    }

    pub(super) fn writable(self) -> io::Result<Self> {
        match &self {
            Self::Stream(path) if fs::metadata(path)?.file_type().is_fifo() => {
                // Not opened, since closing it again would end its reader's input.
                rustix::fs::access(path, rustix::fs::Access::WRITE_OK)?;
            }
            Self::Descriptor(_) | Self::Stream(_) => drop(self.open()?),
            Self::File(path) => file::check(path)?,
        }
        Ok(self)
    }
}

/// One link at a time, since `canonicalize` refuses a dangling one and sees through a descriptor.
/// Any name but a descriptor's is given as a file.
fn follow_links(path: &Path) -> io::Result<Place> {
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
            return Ok(Place::File(here));
        }
        path = folder.join(fs::read_link(here)?);
    }
    Err(io::Error::from_raw_os_error(libc::ELOOP))
}

fn descriptor(folder: &Path, name: &OsStr) -> Option<Place> {
    if !(folder.starts_with("/proc") && folder.ends_with("fd")) {
        return None;
    }
    let number = name.to_str()?.parse().ok()?;
    // In a pid namespace, our number in /proc need not be the one that `getpid` gives.
    Some(match fs::canonicalize("/proc/self") {
        Ok(ours) if folder.starts_with(&ours) => Place::Descriptor(number),
        _ => Place::Stream(folder.join(name)),
    })
}
