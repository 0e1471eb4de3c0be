//! `--transcripts`: every round as JSON Lines, written while the tournament goes on.

use crate::cli::destination::Destination;
use crate::cli::export::spare_records;
use crate::cli::publish::Publisher;
use crate::cli::status::usage;
use crate::duo::Transcript;
use crate::report::transcript::{JsonLines, TranscriptWriter};
use crate::tournament::TranscriptSink;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

const FLAG: &str = "--transcripts";

pub(super) struct Stream {
    file: File,
    pub(super) is_stdout: bool,
    show_talon: bool,
}

impl Stream {
    pub(super) fn open(path: &Path, show_talon: bool, record: &Publisher) -> anyhow::Result<Self> {
        let destination = Destination::check(FLAG, path)?;
        if record.saves_to(&destination) {
            let name = destination.name();
            return Err(usage(format!(
                "{FLAG} and --json both go to {name}; give each its own"
            )));
        }
        spare_records(FLAG, &destination)?;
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
