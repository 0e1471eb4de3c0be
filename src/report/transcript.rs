//! A round of Duo, turn by turn, for people or as JSON lines.

use crate::duo::{Action, Card, Cards, Colour, Game, Outcome, Transcript, Turn};
use crate::report::render::terminal::Width;
use crate::report::units::counted;
use serde::Serialize;
use std::fmt::Display;
use std::io::{self, Write};

/// One way to write rounds down.
pub(crate) trait TranscriptWriter {
    /// After a misplay, it writes the turns that led up to it.
    fn round(&mut self, transcript: &Transcript) -> io::Result<()>;
    /// The scores after a round of a game.
    fn scores(&mut self, game: &Game<'_>) -> io::Result<()>;
    fn game_over(&mut self, game: &Game<'_>) -> io::Result<()>;
}

/// Text with ANSI colours, which `anstream` strips where they are not wanted.
pub(crate) struct Text<W> {
    pub(crate) out: W,
    pub(crate) width: Width,
    pub(crate) show_talon: bool,
}

impl<W: Write> TranscriptWriter for Text<W> {
    fn round(&mut self, transcript: &Transcript) -> io::Result<()> {
        let Transcript {
            seed,
            round,
            dealer,
            names,
            ..
        } = transcript;
        let width = names.iter().map(|name| name.chars().count()).max();
        let width = width.unwrap_or_default().max("player".len());
        let player = |seat: usize| format!("{seat:>4}  {:width$}", names[seat]);

        writeln!(
            self.out,
            "Round {round}, seed {seed}. Seat {dealer} deals and plays first.\n"
        )?;
        writeln!(self.out, "seat  {:width$}  hand", "player")?;
        for (seat, &hand) in transcript.hands.iter().enumerate() {
            self.line(&(player(seat) + "  "), &list(hand))?;
        }
        let (top, talon) = (paint_card(transcript.top), transcript.talon.len());
        writeln!(
            self.out,
            "\n{top} is turned up, and {talon} cards are left in the talon."
        )?;
        self.talon(transcript.talon)?;

        writeln!(self.out, "\nturn  seat  {:width$}  hand  talon", "player")?;
        for turn in &transcript.turns {
            let (number, player) = (turn.event.turn, player(turn.event.seat));
            let (hand, talon, deed) = (turn.hand.len(), turn.talon.len(), describe(turn));
            self.line(
                &format!("{number:>4}  {player}  {hand:>4}  {talon:>5}  "),
                &deed,
            )?;
            self.talon(turn.talon)?;
        }
        if let Ok(outcome) = &transcript.outcome {
            writeln!(self.out)?;
            self.line("", &ending(outcome, names))?;
        }
        self.out.flush()
    }

    fn scores(&mut self, game: &Game<'_>) -> io::Result<()> {
        let score = |(seat, score)| format!("{} (seat {seat}) {score}", game.name(seat));
        let scores: Vec<_> = game.scores().iter().enumerate().map(score).collect();
        self.line("Scores: ", &(scores.join(", ") + "."))?;
        writeln!(self.out)
    }

    fn game_over(&mut self, game: &Game<'_>) -> io::Result<()> {
        let rounds = counted(game.rounds(), "round");
        let result = match game.winner() {
            Some(seat) => {
                let points = counted(game.scores()[seat].into(), "point");
                let name = game.name(seat);
                format!("{name} (seat {seat}) wins the game with {points} after {rounds}.")
            }
            None => format!("Nobody wins the game: it has reached its limit of {rounds}."),
        };
        self.line("", &result)?;
        self.out.flush()
    }
}

impl<W: Write> Text<W> {
    fn line(&mut self, head: &str, text: &str) -> io::Result<()> {
        writeln!(self.out, "{}", self.width.hanging(head, text))
    }

    fn talon(&mut self, talon: Cards) -> io::Result<()> {
        match self.show_talon {
            false => Ok(()),
            true if talon.is_empty() => writeln!(self.out, "      talon: empty"),
            true => self.line("      talon: ", &list(talon)),
        }
    }
}

fn describe(Turn { event, drawn, .. }: &Turn) -> String {
    let mut text = match (event.action, event.played) {
        (_, Some(card)) => format!("plays {}", paint_card(card)),
        (Action::Pause, _) => "pauses".to_owned(),
        (Action::Penalty, _) => {
            let colon = if drawn.is_empty() { "" } else { ": " };
            let due = event.drew + event.forgiven;
            format!("takes a penalty of {due}{colon}{}", list(*drawn))
        }
        _ if drawn.is_empty() => "must draw".to_owned(),
        _ => format!("draws {}", list(*drawn)),
    };
    if let Some(wish) = event.wish {
        text += &format!(" and names {}", paint(wish, wish));
    }
    if event.reshuffled {
        text += "; the discard pile was reshuffled";
    }
    if event.forgiven > 0 {
        text += &format!("; no card is left, {} forgiven", event.forgiven);
    }
    text
}

fn ending(outcome: &Outcome, names: &[String]) -> String {
    let turns = counted(outcome.turns.into(), "turn");
    match outcome.winner {
        Some(seat) => {
            let (name, points) = (&names[seat], counted(outcome.points.into(), "point"));
            format!("{name} (seat {seat}) wins with {points} after {turns}.")
        }
        None => format!("Unfinished at the limit of {turns}: nobody wins or scores."),
    }
}

fn list(cards: Cards) -> String {
    cards.iter().map(paint_card).collect::<Vec<_>>().join(" ")
}

fn paint_card(card: Card) -> String {
    paint(card, card.colour())
}

fn paint(text: impl Display, colour: Colour) -> String {
    let code = match colour {
        // Bright, since plain blue is hard to read on black.
        Colour::Blue => 94,
        Colour::Red => 31,
        Colour::Green => 32,
        Colour::Yellow => 33,
    };
    format!("\x1b[{code}m{text}\x1b[0m")
}

/// One JSON object to a line.
pub(crate) struct JsonLines<W> {
    pub(crate) out: W,
    pub(crate) show_talon: bool,
}

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Line<'a> {
    Deal {
        seed: u64,
        round: u64,
        dealer: usize,
        players: &'a [String],
        hands: Vec<Vec<String>>,
        top: String,
        #[serde(flatten)]
        talon: Talon,
    },
    Turn {
        turn: u32,
        seat: usize,
        action: &'static str,
        played: Option<String>,
        wish: Option<String>,
        drew: Vec<String>,
        reshuffled: bool,
        #[serde(flatten)]
        talon: Talon,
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
    talon_cards: Option<Vec<String>>,
}

impl<W: Write> TranscriptWriter for JsonLines<W> {
    fn round(&mut self, transcript: &Transcript) -> io::Result<()> {
        self.write(&Line::Deal {
            seed: transcript.seed,
            round: transcript.round,
            dealer: transcript.dealer,
            players: &transcript.names,
            hands: transcript.hands.iter().copied().map(card_names).collect(),
            top: transcript.top.to_string(),
            talon: self.talon(transcript.talon),
        })?;
        for turn in &transcript.turns {
            let event = turn.event;
            self.write(&Line::Turn {
                turn: event.turn,
                seat: event.seat,
                action: match event.action {
                    Action::Play => "play",
                    Action::Draw => "draw",
                    Action::Penalty => "penalty",
                    Action::Pause => "pause",
                },
                played: event.played.map(|card| card.to_string()),
                wish: event.wish.map(|colour| colour.to_string()),
                drew: card_names(turn.drawn),
                reshuffled: event.reshuffled,
                talon: self.talon(turn.talon),
            })?;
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

    fn scores(&mut self, game: &Game<'_>) -> io::Result<()> {
        self.write(&Line::Scores {
            round: game.rounds(),
            scores: game.scores(),
        })
    }

    fn game_over(&mut self, game: &Game<'_>) -> io::Result<()> {
        self.write(&Line::GameOver {
            winner: game.winner(),
            rounds: game.rounds(),
            scores: game.scores(),
        })?;
        self.out.flush()
    }
}

impl<W: Write> JsonLines<W> {
    fn talon(&self, cards: Cards) -> Talon {
        Talon {
            talon: cards.len(),
            talon_cards: self.show_talon.then(|| card_names(cards)),
        }
    }

    fn write(&mut self, line: &Line<'_>) -> io::Result<()> {
        writeln!(self.out, "{}", serde_json::to_string(line)?)
    }
}

fn card_names(cards: Cards) -> Vec<String> {
    cards.iter().map(|card| card.to_string()).collect()
}
