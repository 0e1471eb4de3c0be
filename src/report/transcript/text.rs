//! A round for people, with every card shown.

use super::TranscriptWriter;
use crate::duo::{Action, Card, Cards, Colour, Entrant, Event, Forfeit, Game, Transcript};
use crate::report::document::printable;
use crate::report::render::terminal::Width;
use crate::units::counted;
use std::fmt::Display;
use std::io::{self, Write};

/// Text with ANSI colours, which `anstream` strips where they are not wanted.
pub(crate) struct Text<W> {
    pub(crate) out: W,
    pub(crate) width: Width,
    pub(crate) show_talon: bool,
}

impl<W: Write> TranscriptWriter for Text<W> {
    fn round(&mut self, transcript: &Transcript) -> io::Result<()> {
        let (seed, round, dealer) = (transcript.seed, transcript.round, transcript.dealer);
        let names = Vec::from_iter(transcript.names.iter().map(|name| printable(name)));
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
        self.forfeits(transcript, 0)?;
        for turn in &transcript.turns {
            let (number, player) = (turn.event.turn, player(turn.event.seat));
            let (hand, talon) = (turn.hand.len(), turn.talon.len());
            let head = format!("{number:>4}  {player}  {hand:>4}  {talon:>5}  ");
            self.line(&head, &describe(&turn.event, Some(turn.drawn)))?;
            self.talon(turn.talon)?;
            self.forfeits(transcript, turn.event.turn)?;
        }
        self.ending(transcript, &names)
    }

    fn scores(&mut self, game: &Game, players: &[&Entrant]) -> io::Result<()> {
        let score = |(seat, score): (usize, _)| {
            format!("{} (seat {seat}) {score}", printable(players[seat].name()))
        };
        let scores: Vec<_> = game.scores().iter().enumerate().map(score).collect();
        self.line("Scores: ", &(scores.join(", ") + "."))?;
        writeln!(self.out)
    }

    fn game_over(&mut self, game: &Game, players: &[&Entrant]) -> io::Result<()> {
        let rounds = counted(game.rounds(), "round");
        let result = match game.winner() {
            Some(seat) => {
                let points = counted(game.scores()[seat].into(), "point");
                let name = printable(players[seat].name());
                format!("{name} (seat {seat}) wins the game with {points} after {rounds}.")
            }
            None => format!("Nobody wins the game: it has reached its limit of {rounds}."),
        };
        self.line("", &result)?;
        self.out.flush()
    }
}

impl<W: Write> Text<W> {
    fn forfeits(&mut self, transcript: &Transcript, turns: u32) -> io::Result<()> {
        for Forfeit { seat, offence, .. } in transcript.forfeits_after(turns) {
            let name = &transcript.names[*seat];
            let text = format!("{name} (seat {seat}) forfeits the round: it {offence}.");
            self.line("", &printable(&text))?;
            for line in offence.last_lines() {
                writeln!(self.out, "  | {}", printable(line))?;
            }
        }
        Ok(())
    }

    pub(super) fn ending(&mut self, transcript: &Transcript, names: &[String]) -> io::Result<()> {
        if let Ok(outcome) = &transcript.outcome {
            let turns = counted(outcome.turns.into(), "turn");
            let text = match outcome.winner {
                Some(seat) => {
                    let name = printable(&names[seat]);
                    let points = counted(outcome.points.into(), "point");
                    format!("{name} (seat {seat}) wins with {points} after {turns}.")
                }
                None => format!("Unfinished at the limit of {turns}: nobody wins or scores."),
            };
            writeln!(self.out)?;
            self.line("", &text)?;
        }
        self.out.flush()
    }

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

/// Without the cards that were `drawn`, it says only what is public.
pub(super) fn describe(event: &Event, drawn: Option<Cards>) -> String {
    let drawn = drawn.filter(|it| !it.is_empty());
    let mut text = match (event.action, event.played) {
        (_, Some(card)) => format!("plays {}", paint_card(card)),
        (Action::Pause, _) => "pauses".to_owned(),
        (Action::Penalty, _) => {
            let drawn = drawn.map(|cards| format!(": {}", list(cards)));
            let due = event.drew + event.forgiven;
            format!("takes a penalty of {due}{}", drawn.unwrap_or_default())
        }
        _ if event.drew == 0 => "must draw".to_owned(),
        _ => format!("draws {}", drawn.map_or("a card".to_owned(), list)),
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

pub(super) fn list(cards: Cards) -> String {
    cards.iter().map(paint_card).collect::<Vec<_>>().join(" ")
}

pub(super) fn paint_card(card: Card) -> String {
    paint(card, card.colour())
}

pub(super) fn paint(text: impl Display, colour: Colour) -> String {
    let code = match colour {
        // Bright, since plain blue is hard to read on black.
        Colour::Blue => 94,
        Colour::Red => 31,
        Colour::Green => 32,
        Colour::Yellow => 33,
    };
    format!("\x1b[{code}m{text}\x1b[0m")
}
