//! A round as JSON Lines.

use super::TranscriptWriter;
use crate::duo::{Card, Cards, Colour, Entrant, Game, Transcript};
use serde::Serialize;
use std::io::{self, Write};

/// One JSON object to a line.
pub(crate) struct JsonLines<W> {
    pub(crate) out: W,
    pub(crate) show_talon: bool,
    /// What `--replay` takes to show it, in a tournament's stream.
    pub(crate) replay: Option<u64>,
}

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Line<'a> {
    Deal {
        seed: u64,
        round: u64,
        #[serde(skip_serializing_if = "Option::is_none")]
        replay: Option<u64>,
        dealer: usize,
        players: &'a [String],
        hands: Vec<Vec<&'static str>>,
        top: &'static str,
        #[serde(flatten)]
        talon: Talon,
    },
    Turn {
        turn: u32,
        seat: usize,
        action: &'static str,
        played: Option<&'static str>,
        wish: Option<&'static str>,
        drew: Vec<&'static str>,
        reshuffled: bool,
        #[serde(flatten)]
        talon: Talon,
    },
    Forfeit {
        seat: usize,
        reason: String,
    },
    End {
        winner: Option<usize>,
        points: u32,
        turns: u32,
    },
    Scores {
        round: u64,
        scores: &'a [u32],
    },
    GameOver {
        winner: Option<usize>,
        rounds: u64,
        scores: &'a [u32],
    },
}

#[derive(Serialize)]
struct Talon {
    talon: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    talon_cards: Option<Vec<&'static str>>,
}

impl<W: Write> TranscriptWriter for JsonLines<W> {
    fn round(&mut self, transcript: &Transcript) -> io::Result<()> {
        self.write(&Line::Deal {
            seed: transcript.seed,
            round: transcript.round,
            replay: self.replay,
            dealer: transcript.dealer,
            players: &transcript.names,
            hands: transcript.hands.iter().copied().map(card_names).collect(),
            top: transcript.top.name(),
            talon: self.talon(transcript.talon),
        })?;
        self.forfeits(transcript, 0)?;
        for turn in &transcript.turns {
            let event = turn.event;
            self.write(&Line::Turn {
                turn: event.turn,
                seat: event.seat,
                action: event.action.name(),
                played: event.played.map(Card::name),
                wish: event.wish.map(Colour::name),
                drew: card_names(turn.drawn),
                reshuffled: event.reshuffled,
                talon: self.talon(turn.talon),
            })?;
            self.forfeits(transcript, event.turn)?;
        }
        if let Ok(outcome) = transcript.outcome {
            self.write(&Line::End {
                winner: outcome.winner,
                points: outcome.points,
                turns: outcome.turns,
            })?;
        }
        self.out.flush()
    }

    fn scores(&mut self, game: &Game, _: &[&Entrant]) -> io::Result<()> {
        self.write(&Line::Scores {
            round: game.rounds(),
            scores: game.scores(),
        })
    }

    fn game_over(&mut self, game: &Game, _: &[&Entrant]) -> io::Result<()> {
        self.write(&Line::GameOver {
            winner: game.winner(),
            rounds: game.rounds(),
            scores: game.scores(),
        })?;
        self.out.flush()
    }
}

impl<W: Write> JsonLines<W> {
    fn forfeits(&mut self, transcript: &Transcript, turns: u32) -> io::Result<()> {
        for forfeit in transcript.forfeits_after(turns) {
            let (seat, reason) = (forfeit.seat, forfeit.offence.to_string());
            self.write(&Line::Forfeit { seat, reason })?;
        }
        Ok(())
    }

    fn talon(&self, cards: Cards) -> Talon {
        Talon {
            talon: cards.len(),
            talon_cards: self.show_talon.then(|| card_names(cards)),
        }
    }

    fn write(&mut self, line: &Line<'_>) -> io::Result<()> {
        serde_json::to_writer(&mut self.out, line)?;
        self.out.write_all(b"\n")
    }
}

fn card_names(cards: Cards) -> Vec<&'static str> {
    cards.iter().map(Card::name).collect()
}
