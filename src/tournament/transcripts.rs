//! Streams the transcripts of all rounds in their order, whichever threads play them.

use crate::duo::Transcript;
use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};

/// Where transcripts go.
pub(crate) trait TranscriptSink: Send + Sync {
    /// `replay` is the number under which the run replays it.
    fn encode(&self, transcript: &Transcript, replay: u64, text: &mut Vec<u8>);
    fn write(&self, text: &[u8]) -> io::Result<()>;
}

/// A thread holds one deal's text at most, and waits for its turn to write it.
pub(super) struct TranscriptWriter {
    pub(super) sink: Arc<dyn TranscriptSink>,
    turn: Mutex<Turn>,
    changed: Condvar,
}

struct Turn {
    next: u64,
    /// This deal will never come, so none after it is written.
    end: u64,
}

impl TranscriptWriter {
    pub(super) fn new(sink: Arc<dyn TranscriptSink>, first: u64) -> Self {
        Self {
            sink,
            turn: Mutex::new(Turn {
                next: first,
                end: u64::MAX,
            }),
            changed: Condvar::new(),
        }
    }

    pub(super) fn write(&self, deal: u64, text: &[u8]) -> io::Result<()> {
        let is_early = |turn: &mut Turn| turn.next < deal && deal < turn.end;
        let turn = self.changed.wait_while(self.turn(), is_early);
        if turn.expect("nothing panics under it").end <= deal {
            return Ok(());
        }
        self.sink.write(text)?;
        self.turn().next = deal + 1;
        self.changed.notify_all();
        Ok(())
    }

    pub(super) fn end_before(&self, deal: u64) {
        let mut turn = self.turn();
        turn.end = turn.end.min(deal);
        self.changed.notify_all();
    }

    fn turn(&self) -> MutexGuard<'_, Turn> {
        self.turn.lock().expect("nothing panics under it")
    }
}
