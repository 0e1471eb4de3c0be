//! Which existing files an output may replace.

use super::destination::Destination;
use super::status::usage;
use crate::record;
use crate::sys::inherited::is_same_file;
use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// Enough of a file to tell what it is.
const HEAD_BYTES: u64 = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Json,
    Html,
    Csv,
    Markdown,
    Transcripts,
}

/// The files that a run reads.
pub(super) struct Inputs(Vec<Metadata>);

impl Inputs {
    /// Standard input, and whatever these words name, also inside `sh -c '…'` or as `--flag=FILE`.
    pub(super) fn among(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        let mut paths = vec![PathBuf::from("/dev/stdin")];
        for word in words {
            let inner = shlex::split(&word.as_ref().to_string_lossy()).unwrap_or_default();
            let parts = inner
                .iter()
                .flat_map(|it| it.split(['=', '<', ';']).chain([&**it]));
            paths.extend(parts.map(PathBuf::from).chain([word.as_ref().into()]));
        }
        Self(paths.iter().flat_map(fs::metadata).collect())
    }
}

impl Form {
    pub(super) fn flag(self) -> &'static str {
        match self {
            Self::Json => "--json",
            Self::Html => "--html",
            Self::Csv => "--csv",
            Self::Markdown => "--markdown",
            Self::Transcripts => "--transcripts",
        }
    }

    /// Refuses a destination whose file is anything but an earlier output, or could be taken for one.
    pub(super) fn check(self, destination: &Destination, inputs: &Inputs) -> anyhow::Result<()> {
        let cause = match destination.replaces().map(|it| self.loss(it, inputs)) {
            None | Some(Ok(None)) => return Ok(()),
            Some(Ok(Some(what))) => format!("would overwrite {what}"),
            Some(Err(error)) => format!("might overwrite a record, as it cannot be read: {error}"),
        };
        let (flag, name) = (self.flag(), destination.name());
        Err(usage(format!(
            "{flag} {name} {cause}; give {flag} a file of its own"
        )))
    }

    /// What would be lost with the file, if anything.
    fn loss(self, path: &Path, inputs: &Inputs) -> io::Result<Option<&'static str>> {
        let (file, mut head) = (fs::metadata(path)?, Vec::new());
        File::open(path)?.take(HEAD_BYTES).read_to_end(&mut head)?;
        let is_record = record::resembles(path)?;
        let text = encoding_rs::UTF_8.decode(&head).0;
        let (is_earlier_output, extensions): (_, &[_]) = match self {
            Self::Json => (is_record, &["json"]),
            Self::Html => (text.starts_with("<!DOCTYPE html>"), &["html", "htm"]),
            Self::Csv => (text.starts_with("record,kind,"), &["csv"]),
            Self::Markdown => (
                text.starts_with("## ") && text.contains("\n| ---"),
                &["md", "markdown"],
            ),
            Self::Transcripts => (text.starts_with("{\""), &["jsonl", "ndjson", "json"]),
        };
        let is_foreign = |own: &OsStr| !extensions.iter().any(|it| own.eq_ignore_ascii_case(it));
        let is_program = text.starts_with("#!") || head.starts_with(b"\x7fELF");
        Ok(if is_record && self != Self::Json {
            Some("a record")
        } else if inputs.0.iter().any(|input| is_same_file(input, &file)) {
            Some("an input of this run")
        } else if is_earlier_output || head.is_empty() {
            None
        } else if is_program || file.permissions().mode() & 0o111 != 0 {
            Some("a program")
        } else {
            path.extension()
                .is_some_and(is_foreign)
                .then_some("another kind of file")
        })
    }
}
