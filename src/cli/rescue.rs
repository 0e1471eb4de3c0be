//! A second home for a record that cannot go where it was meant to.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, path};

/// Saves `record` under a new name in the current folder, or else in the temporary one.
pub(super) fn keep(record: &str) -> Option<PathBuf> {
    [".".into(), env::temp_dir()]
        .iter()
        .find_map(|folder| keep_in(folder, record).ok())
}

fn keep_in(folder: &Path, record: &str) -> io::Result<PathBuf> {
    let mut file = tempfile::Builder::new()
        .prefix("croupier-")
        .suffix(".json")
        .tempfile_in(path::absolute(folder)?)?;
    file.write_all(record.as_bytes())?;
    file.as_file().sync_all()?;
    Ok(file.keep()?.1)
}
