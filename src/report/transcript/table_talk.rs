//! A round as a person at the table sees it: their own hand, and what is public.

use super::TranscriptWriter;
use super::text::{Text, describe, list, paint, paint_card};
use crate::duo::{Card, Cards, Entrant, Event, Face, Game, Place, Transcript, View};
use crate::report::document::printable;
use crate::units::counted;
use std::io::{self, Write};

/// What to call each seat.
pub(crate) fn names(names: &[&str], own: usize) -> Vec<String> {
    let name = |(seat, name): (usize, &&str)| match names.len() {
        _ if seat == own => "You".to_owned(),
        2 => printable(name),
        _ => format!("{} (seat {seat})", printable(name)),
    };
    names.iter().enumerate().map(name).collect()
}

pub(crate) fn opening(place: &Place<'_>, names: &[String]) -> Vec<String> {
    let (top, hand) = (paint_card(place.top), list(place.hand));
    let (round, names) = (place.round, names.join(", "));
    vec![
        format!("Round {round}. In seat order: {names}."),
        format!("{top} is turned up. You hold {hand}."),
    ]
}

pub(crate) fn turn(event: &Event, names: &[String], own: usize) -> String {
    let deed = describe(event, None);
    let sentence = match deed.split_once(' ').unwrap_or((&deed, "")) {
        (verb, rest) if event.seat == own => {
            let rest = rest.replace("and names", "and name");
            format!("You {} {rest}", verb.trim_end_matches('s'))
        }
        _ => format!("{} {deed}", names[event.seat]),
    };
    format!("{}.", sentence.trim_end())
}

/// The cards that the list offers, in its order.
pub(crate) fn options(view: &View<'_>) -> impl Iterator<Item = Card> {
    view.playable().distinct().cards()
}

pub(crate) fn situation(view: &View<'_>, drawn: Cards, names: &[String]) -> Vec<String> {
    let mut top = paint_card(view.top());
    if view.top().face() == Face::Change {
        top += &format!(", and {} is in force", paint(view.colour(), view.colour()));
    }
    let others = (1..view.players()).map(|step| (view.seat() + step) % view.players());
    let holds = |seat| format!("{} holds {}", names[seat], view.hand_size(seat));
    let others = Vec::from_iter(others.map(holds)).join(", ");
    let pass = match (view.pending_draw(), view.pending_pause()) {
        (0, 0) => "pass: draw a card".to_owned(),
        (0, pause) => format!("pass: sit out {}", counted(pause.into(), "turn")),
        (draw, _) => format!("pass: draw {}", counted(draw.into(), "card")),
    };
    let options = options(view)
        .zip(1..)
        .map(|(card, number)| format!("{number}: {}", paint_card(card)));
    let options = Vec::from_iter(options.chain([pass])).join(", ");
    let new = (!drawn.is_empty()).then(|| format!(" (new: {})", list(drawn)));
    let talon = view.talon_size();
    vec![
        String::new(),
        format!("On top is {top}. {others}, and the talon {talon}."),
        format!("You hold {}{}.", list(view.hand()), new.unwrap_or_default()),
        options,
    ]
}

/// Writes only how each round ended, since the person has seen the rest.
pub(crate) struct Endings<W>(pub(crate) Text<W>);

impl<W: Write> TranscriptWriter for Endings<W> {
    fn round(&mut self, transcript: &Transcript) -> io::Result<()> {
        self.0.ending(transcript, &transcript.names)
    }

    fn scores(&mut self, game: &Game, players: &[&Entrant]) -> io::Result<()> {
        self.0.scores(game, players)?;
        self.0.out.flush()
    }

    fn game_over(&mut self, game: &Game, players: &[&Entrant]) -> io::Result<()> {
        self.0.game_over(game, players)
    }
}
