//! Saving a regular file, so that a failure leaves its old contents whole.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt, fchown};
use std::path::Path;
use tempfile::NamedTempFile;

pub(super) fn check(path: &Path) -> io::Result<()> {
    match File::options().write(true).open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => successor(path, None).map(drop),
        opened => opened.map(drop),
    }
}

/// Replaces the file atomically. One that cannot be replaced by its like is overwritten instead:
/// a mount point, a file in a read-only folder, or one whose owner we cannot give to another.
pub(super) fn save(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::symlink_metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("it is no longer a regular file"));
    }
    let replaced = match successor(path, old.as_ref()) {
        Ok(new) => {
            new.as_file().write_all(bytes)?;
            // After the write and the change of owner, which both clear the set-id bits.
            if let Some(old) = &old {
                new.as_file().set_permissions(old.permissions())?;
            }
            new.as_file().sync_all()?;
            new.persist(path).map(drop).map_err(io::Error::from)
        }
        Err(error) => Err(error),
    };
    match replaced {
        Err(_) if old.is_some() => overwrite(path, bytes),
        replaced => replaced,
    }
}

/// An empty file beside `path`, with the owner of the `old` one.
fn successor(path: &Path, old: Option<&Metadata>) -> io::Result<NamedTempFile> {
    // A new name gets an ordinary file's mode, less the umask.
    let mode = if old.is_some() { 0o600 } else { 0o666 };
    let new = tempfile::Builder::new()
        .permissions(Permissions::from_mode(mode))
        .tempfile_in(path.parent().unwrap_or(path))
        // The temporary file's own name would only confuse the message.
        .map_err(|error| error.kind())?;
    if let Some(old) = old {
        fchown(&new, Some(old.uid()), Some(old.gid()))?;
    }
    Ok(new)
}

/// Writes the end first, so that a full disk or a size limit is met before any old byte is lost.
fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let file = File::options().write(true).open(path)?;
    let old_length = file.metadata()?.len();
    let start_of_end = old_length.min(bytes.len().saturating_sub(1) as u64);
    let (start, end) = bytes.split_at(start_of_end as usize);
    if let Err(error) = file.write_all_at(end, start_of_end) {
        file.set_len(old_length)?;
        return Err(error);
    }
    file.write_all_at(start, 0)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_all()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overwriting_leaves_exactly_the_new_text() {
        let file = NamedTempFile::new().unwrap();
        for text in ["first", "a longer one", "as long as it", "short", "", "x"] {
            overwrite(file.path(), text.as_bytes()).unwrap();
            assert_eq!(fs::read_to_string(&file).unwrap(), text);
        }
    }
}
