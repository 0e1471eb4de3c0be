//! `--transcripts`: every round as JSON Lines, written while the tournament goes on.

use crate::cli::publish::Publisher;
use crate::duo::Transcript;
use crate::report::transcript::{JsonLines, TranscriptWriter};
use crate::tournament::TranscriptSink;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

pub(super) struct Stream {
    file: File,
    pub(super) is_stdout: bool,
    show_talon: bool,
}

impl Stream {
    pub(super) fn open(path: &Path, show_talon: bool, record: &Publisher) -> anyhow::Result<Self> {
        let destination = record.beside("--transcripts", path)?;
        Ok(Self {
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
        (&self.file).write_all(text)
    }
}
