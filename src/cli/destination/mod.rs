//! Where a record or an export goes, checked before the work starts and written after it.

mod file;
mod links;
mod stream;

use super::output::is_closed_pipe;
use super::status::usage;
use crate::sys::writing::{self, duplicate_for_writing};
use libc::{STDERR_FILENO, STDOUT_FILENO};
use links::End;
use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::os::fd::RawFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

pub(super) struct Destination {
    /// As the user would know it.
    name: String,
    place: Place,
}

#[derive(PartialEq)]
enum Place {
    /// By any of its names.
    Stdout,
    /// Opening its path again would give a second offset, and fails for a socket.
    Descriptor(RawFd),
    /// A FIFO, a device or another process's open file, which a rename would destroy.
    Stream(PathBuf),
    /// A regular file or a free name, with no link left in its path.
    File(PathBuf),
}

impl Destination {
    /// `-` is standard output.
    pub(super) fn check(flag: &str, path: &Path) -> anyhow::Result<Self> {
        let name = path.display().to_string();
        match Place::of(path).and_then(Place::writable) {
            Ok(Place::Stdout) => Ok(Self {
                name: "standard output".into(),
                place: Place::Stdout,
            }),
            Ok(place) => Ok(Self { name, place }),
            Err(error) => Err(usage(format!(
                "{flag} {name} cannot be written: {error}; give a file in a writable folder, or -"
            ))),
        }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// Without its folder, if it is a file.
    pub(super) fn file_name(&self) -> Option<String> {
        let name = Path::new(&self.name).file_name();
        Some(
            name.filter(|_| matches!(self.place, Place::File(_)))?
                .display()
                .to_string(),
        )
    }

    pub(super) fn is_stdout(&self) -> bool {
        self.place == Place::Stdout
    }

    /// Whether writing may have to wait for a reader other than that of the tables.
    pub(super) fn may_wait(&self) -> bool {
        matches!(self.place, Place::Descriptor(_) | Place::Stream(_))
    }

    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        self.place == other.place
    }

    /// The existing file whose contents a write would replace.
    pub(super) fn replaces(&self) -> Option<&Path> {
        match &self.place {
            Place::File(path) if path.is_file() => Some(path),
            _ => None,
        }
    }

    /// For output that is written as it comes, and so replaces a file at once.
    pub(super) fn open(&self) -> anyhow::Result<File> {
        writing::survive_size_limit();
        let opened = match &self.place {
            Place::Stdout => duplicate_for_writing(STDOUT_FILENO),
            &Place::Descriptor(number) => duplicate_for_writing(number),
            Place::Stream(path) => stream::open(path),
            Place::File(path) => File::create(path),
        };
        opened.map_err(|error| anyhow::anyhow!("cannot write to {}: {error}", self.name))
    }

    /// If a reader holds things up, calls `keep_copy` and says so. A stop signal then ends the process.
    pub(super) fn write(
        &self,
        text: &str,
        keep_copy: impl FnOnce() -> Option<PathBuf>,
    ) -> anyhow::Result<()> {
        let before_waiting = || {
            let copy =
                keep_copy().map(|path| format!("; until then the record is in {}", path.display()));
            format!(
                "waiting for a reader of {}{}",
                self.name,
                copy.unwrap_or_default()
            )
        };
        writing::survive_size_limit();
        let written = match &self.place {
            Place::Stdout => duplicate_for_writing(STDOUT_FILENO)
                .and_then(|mut out| out.write_all(text.as_bytes()))
                .or_else(|error| is_closed_pipe(&error).then_some(()).ok_or(error)),
            &Place::Descriptor(number) => {
                stream::write(move || duplicate_for_writing(number), text, before_waiting)
            }
            Place::Stream(path) => {
                let path = path.clone();
                stream::write(move || stream::open(&path), text, before_waiting)
            }
            Place::File(path) => file::save(path, text.as_bytes()),
        };
        // As text, since an `io::Error` for a broken pipe would end the command quietly.
        written.map_err(|error| anyhow::anyhow!("cannot write to {}: {error}", self.name))
    }
}

impl Place {
    fn of(path: &Path) -> io::Result<Self> {
        if path.as_os_str() == "-" {
            return Ok(Self::Stdout);
        }
        let path = match links::follow(path)? {
            End::OurDescriptor(number) => return Ok(Self::descriptor(number)),
            End::OtherDescriptor(path) => return Ok(Self::Stream(path)),
            End::Name(path) => path,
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
        Ok(redirected.map_or(Self::File(path), Self::descriptor))
    }

    fn descriptor(number: RawFd) -> Self {
        match number {
            STDOUT_FILENO => Self::Stdout,
            _ => Self::Descriptor(number),
        }
    }

    fn writable(self) -> io::Result<Self> {
        match &self {
            Self::Stdout => drop(duplicate_for_writing(STDOUT_FILENO)?),
            Self::Descriptor(number) => drop(duplicate_for_writing(*number)?),
            Self::Stream(path) if fs::metadata(path)?.file_type().is_fifo() => {
                // Not opened, since closing it again would end its reader's input.
                rustix::fs::access(path, rustix::fs::Access::WRITE_OK)?;
            }
            Self::Stream(path) => drop(stream::open(path)?),
            Self::File(path) => file::check(path)?,
        }
        Ok(self)
    }
}

pub(super) fn is_same_file(a: &Metadata, b: &Metadata) -> bool {
    (a.dev(), a.ino()) == (b.dev(), b.ino())
}
