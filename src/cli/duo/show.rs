//! Plays a round or a game, and prints each round as it ends.

use crate::duo::{self, Deal, Game, Outcome, Setup, Transcript};
use crate::report::transcript::TranscriptWriter;
use std::sync::{Mutex, MutexGuard};

/// Words the error of a round that has been printed up to it.
pub(super) type Explain = Box<dyn Fn(&Transcript, &duo::Error) -> anyhow::Error + Send + Sync>;

pub(super) struct Show {
    /// The main thread takes it over from a worker that is stuck.
    pub(super) writer: Mutex<Box<dyn TranscriptWriter + Send>>,
    pub(super) explain: Explain,
}

impl Show {
    /// Plays the `game` that begins with `first`, or else that one round with these `cards`.
    pub(super) fn play(
        &self,
        game: Option<Game>,
        first: Setup<'_>,
        cards: &Deal,
    ) -> anyhow::Result<()> {
        let Some(mut game) = game else {
            return self.round(&first, cards).map(drop);
        };
        while let Some(deal) = game.deal() {
            game.score(self.round(&game.next(first), &deal)?);
            self.writer().scores(&game, first.players)?;
        }
        Ok(self.writer().game_over(&game, first.players)?)
    }

    fn round(&self, setup: &Setup<'_>, deal: &Deal) -> anyhow::Result<Outcome> {
        let transcript = setup.transcribe(deal);
        // A misplay outranks a closed pipe.
        let written = self.writer().round(&transcript);
        match &transcript.outcome {
            Err(error) if error.is_stop() => Err(error.clone().into()),
            Err(error) => Err((self.explain)(&transcript, error)),
            Ok(outcome) => Ok(written.map(|()| *outcome)?),
        }
    }

    fn writer(&self) -> MutexGuard<'_, Box<dyn TranscriptWriter + Send>> {
        self.writer.lock().expect("no strategy runs under the lock")
    }
}
