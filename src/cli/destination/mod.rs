//! Where a record or an export goes, checked before the work starts and written after it.

mod file;
mod place;
mod stream;

use super::output::is_closed_pipe;
use super::status::usage;
use crate::sys::writing;
use place::Place;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

pub(super) struct Destination {
    /// As the user would know it.
    name: String,
    place: Place,
}

impl Destination {
    /// `-` is standard output.
    pub(super) fn check(flag: &str, path: &Path) -> anyhow::Result<Self> {
        let name = path.display().to_string();
        match Place::of(path).and_then(Place::writable) {
            Ok(Place::STDOUT) => Ok(Self {
                name: "standard output".into(),
                place: Place::STDOUT,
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
        let name = Path::new(&self.name).file_name()?;
        matches!(self.place, Place::File(_)).then(|| name.display().to_string())
    }

    pub(super) fn is_stdout(&self) -> bool {
        self.place == Place::STDOUT
    }

    /// Whether writing may have to wait for a reader other than that of the tables.
    pub(super) fn may_wait(&self) -> bool {
        !matches!(self.place, Place::STDOUT | Place::File(_))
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

    /// For output that is written as it comes. It does not empty a file.
    pub(super) fn open(&self) -> anyhow::Result<File> {
        writing::survive_size_limit();
        let opened = self.place.open();
        opened.map_err(|error| anyhow::anyhow!("cannot write to {}: {error}", self.name))
    }

    /// If a reader holds things up, calls `keep_copy` and says so. A stop signal then ends the process.
    pub(super) fn write(
        &self,
        text: &str,
        keep_copy: impl FnOnce() -> Option<PathBuf>,
    ) -> anyhow::Result<()> {
        let before_waiting = || {
            let mut note = format!("waiting for a reader of {}", self.name);
            if let Some(copy) = keep_copy() {
                note += &format!("; until then the record is in {}", copy.display());
            }
            note
        };
        writing::survive_size_limit();
        let written = match self.place.clone() {
            Place::STDOUT => (self.place.open())
                .and_then(|mut out| out.write_all(text.as_bytes()))
                .or_else(|error| is_closed_pipe(&error).then_some(()).ok_or(error)),
            Place::File(path) => file::save(&path, text.as_bytes()),
            place => stream::write(move || place.open(), text, before_waiting),
        };
        // As text, since an `io::Error` for a broken pipe would end the command quietly.
        written.map_err(|error| anyhow::anyhow!("cannot write to {}: {error}", self.name))
    }
}
