//! `--transcripts`: every round as JSON Lines, written while the tournament goes on.

use crate::cli::overwrite::Form;
use crate::cli::publish::Publisher;
use crate::duo::Transcript;
use crate::report::transcript::{JsonLines, TranscriptWriter};
use crate::tournament::TranscriptSink;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;

pub(super) struct Stream {
    file: File,
    /// For an earlier output, which stays until there is something to put in its place.
    emptied: Option<OnceLock<()>>,
    pub(super) is_stdout: bool,
    show_talon: bool,
}

impl Stream {
    pub(super) fn open(path: &Path, show_talon: bool, record: &Publisher) -> anyhow::Result<Self> {
        let destination = record.beside(Form::Transcripts, path)?;
        Ok(Self {
            emptied: destination.replaces().map(|_| OnceLock::new()),
            file: destination.open()?,
            is_stdout: destination.is_stdout(),
            show_talon,
        })
    }
}

impl TranscriptSink for Stream {
    fn encode(&self, transcript: &Transcript, replay: u64, text: &mut Vec<u8>) {
        let mut lines = JsonLines {
            out: text,
            show_talon: self.show_talon,
            replay: Some(replay),
        };
        lines.round(transcript).expect("memory takes every write");
    }

    fn write(&self, text: &[u8]) -> io::Result<()> {
        if self.emptied.as_ref().is_some_and(|it| it.set(()).is_ok()) {
            self.file.set_len(0)?;
        }
        (&self.file).write_all(text)
    }
}
