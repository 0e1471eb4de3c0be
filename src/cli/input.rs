//! The records that a command is given, where `-` is standard input.

use super::status::usage;
use crate::record::{self, Record};
use anyhow::Context;
use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::path::Path;

pub(super) struct Input {
    /// The path as it was typed, or `standard input`.
    pub(super) name: String,
    pub(super) record: Record,
}

/// One input for each path.
pub(super) fn load(paths: &[impl AsRef<Path>]) -> anyhow::Result<Vec<Input>> {
    let paths = paths.iter().map(AsRef::as_ref);
    let dashes = paths.clone().filter(|&path| path.as_os_str() == "-");
    if dashes.count() > 1 {
        return Err(usage(
            "- is named twice, but standard input holds one record; give the others as files",
        ));
    }
    paths.map(Input::load).collect()
}

impl Input {
    fn load(path: &Path) -> anyhow::Result<Self> {
        let (name, file) = if path.as_os_str() == "-" {
            let stdin = io::stdin().as_fd().try_clone_to_owned();
            ("standard input".to_owned(), stdin.map(File::from))
        } else {
            (path.display().to_string(), File::open(path))
        };
        let file = file.with_context(|| format!("{name}: cannot be read"))?;
        let record = record::load(&file).with_context(|| name.clone())?;
        Ok(Self { name, record })
    }

    /// Without its folder, since exports are made to be shared.
    pub(super) fn file_name(&self) -> String {
        let name = Path::new(&self.name).file_name();
        name.unwrap_or_default().display().to_string()
    }
}
