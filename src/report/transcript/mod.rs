//! A round of Duo, turn by turn.

mod json;
pub(crate) mod table_talk;
mod text;

pub(crate) use {json::JsonLines, text::Text};

use crate::duo::{Entrant, Game, Transcript};
use std::io;

/// One way to write rounds down.
pub(crate) trait TranscriptWriter {
    /// After a misplay, it writes the turns that led up to it.
    fn round(&mut self, transcript: &Transcript) -> io::Result<()>;
    /// The scores after a round of a game.
    fn scores(&mut self, game: &Game, players: &[&Entrant]) -> io::Result<()>;
    fn game_over(&mut self, game: &Game, players: &[&Entrant]) -> io::Result<()>;
}
