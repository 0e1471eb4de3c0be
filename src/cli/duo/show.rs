//! Plays a round or a game, and prints each round as it ends.

use super::watched::Printer;
use crate::duo::{self, Deal, Game, Outcome, Setup, Transcript};

/// Words the error of a round that has been printed up to it.
pub(super) type Explain<'a> = &'a dyn Fn(&Transcript, &duo::Error) -> anyhow::Error;

pub(super) struct Show<'a> {
    pub(super) printer: &'a Printer,
    pub(super) explain: Explain<'a>,
}

impl Show<'_> {
    pub(super) fn round(&self, setup: &Setup<'_>, deal: &Deal) -> anyhow::Result<Outcome> {
        let transcript = setup.transcribe(deal);
        // A misplay outranks a closed pipe.
        let written = self.printer.writer().round(&transcript);
        match &transcript.outcome {
            Err(error) if error.is_stop() => Err(error.clone().into()),
            Err(error) => Err((self.explain)(&transcript, error)),
            Ok(outcome) => Ok(written.map(|()| *outcome)?),
        }
    }

    pub(super) fn game(&self, mut game: Game, first: Setup<'_>) -> anyhow::Result<()> {
        while let Some(deal) = game.deal() {
            let outcome = self.round(&game.next(first), &deal)?;
            game.score(outcome);
            self.printer.writer().scores(&game, first.players)?;
        }
        Ok(self.printer.writer().game_over(&game, first.players)?)
    }
}
