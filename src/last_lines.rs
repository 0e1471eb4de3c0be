//! The last that a program printed, which usually says why it failed.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct LastLines {
    pub(crate) stdout: Vec<String>,
    pub(crate) stderr: Vec<String>,
}

impl LastLines {
    /// How many of each stream's lines are kept, and how many bytes of each.
    pub(crate) const LINES: usize = 10;
    pub(crate) const BYTES: usize = 300;

    /// A line as it is kept, without colours.
    pub(crate) fn text(line: &[u8]) -> String {
        let line = String::from_utf8_lossy(&line[..line.len().min(Self::BYTES)]);
        anstream::adapter::strip_str(&line.trim_end().replace('\t', "    ")).to_string()
    }

    /// Each stream on which anything was printed, with a heading for it.
    pub(crate) fn streams(&self) -> impl Iterator<Item = (String, &[String])> {
        let streams = [("output", &self.stdout), ("error", &self.stderr)].into_iter();
        streams
            .filter(|(_, lines)| !lines.is_empty())
            .map(|(name, lines)| (format!("its last lines on standard {name}"), &lines[..]))
    }
}
