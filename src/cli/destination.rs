//! A file to write, checked before the work starts and replaced atomically after it.

use super::output;
use super::status::usage;
use anyhow::Context;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};
use tempfile::NamedTempFile;

#[derive(PartialEq)]
pub(super) enum Destination {
    Stdout,
    File(PathBuf),
    /// A device or a pipe, which a rename would destroy.
    Stream(PathBuf),
}

impl Destination {
    /// `-` is standard output.
    pub(super) fn check(flag: &str, path: &Path) -> anyhow::Result<Self> {
        Self::probe(path).map_err(|error| {
            let path = path.display();
            usage(format!(
                "{flag} {path} cannot be written: {error}; give a file in a writable folder, or -"
            ))
        })
    }

    fn probe(path: &Path) -> io::Result<Self> {
        let is_folder = || io::Error::from(io::ErrorKind::IsADirectory);
        let file = match fs::metadata(path) {
            _ if path == "-" => return Ok(Self::Stdout),
            Ok(found) if found.is_dir() => return Err(is_folder()),
            Ok(found) if !found.is_file() => return Ok(Self::Stream(path.to_owned())),
            Ok(_) => {
                File::options().append(true).open(path)?;
                // Through a link, it is the target that is replaced.
                fs::canonicalize(path)?
            }
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            Err(_) if path.to_string_lossy().ends_with('/') => return Err(is_folder()),
            Err(_) => path::absolute(path)?,
        };
        // The temporary file's own name would only confuse the message.
        temporary_beside(&file).map_err(|error| error.kind())?;
        Ok(Self::File(file))
    }

    pub(super) fn write(&self, text: &str) -> anyhow::Result<()> {
        let (path, written) = match self {
            Self::Stdout => return output::print(text),
            Self::File(path) => (path, replace(path, text)),
            Self::Stream(path) => (path, fs::write(path, text)),
        };
        written.with_context(|| format!("cannot write {}", path.display()))
    }
}

fn temporary_beside(path: &Path) -> io::Result<NamedTempFile> {
    // An ordinary file's mode, less the umask, in place of tempfile's private one.
    let mode = fs::metadata(path).map_or(Permissions::from_mode(0o666), |old| old.permissions());
    tempfile::Builder::new()
        .permissions(mode)
        .tempfile_in(path.parent().unwrap_or(path))
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let mut file = temporary_beside(path)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
