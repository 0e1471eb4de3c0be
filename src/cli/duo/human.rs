//! A person at the terminal, who is shown their own hand and what is public, as it happens.

use crate::cli::output;
use crate::duo::{
    Agent, Card, Cards, Cause, Colour, Dice, Entrant, Event, Face, Marker, Move, Offence, Origin,
    Place, Player, Trouble, View,
};
use crate::report::document::printable;
use crate::report::transcript::table_talk;
use std::io::{self, BufRead, IsTerminal, Read};

pub(super) const NAME: &str = "human";

pub(super) fn entrant() -> Entrant {
    Entrant::of_agent(NAME, Origin::Human, Terminal)
}

struct Terminal;

impl Agent for Terminal {
    fn player(&self, place: &Place<'_>) -> Box<dyn Player> {
        let names = table_talk::names(&(place.names)(), place.seat);
        say(&table_talk::opening(place, &names));
        Box::new(Human {
            names,
            seat: place.seat,
            hand: place.hand,
        })
    }
}

struct Human {
    /// By seat.
    names: Vec<String>,
    seat: usize,
    /// What it would hold if it had drawn nothing since it was last shown.
    hand: Cards,
}

impl Player for Human {
    fn choose(
        &mut self,
        news: &[Event],
        view: &View<'_>,
        _: &mut Dice,
        marker: Marker<'_>,
    ) -> Result<Move, Box<Offence>> {
        self.observe(news, marker);
        let drawn = view.hand().without(self.hand);
        say(&table_talk::situation(view, drawn, &self.names));
        let choice = loop {
            match understand(&ask("Your move: ")?, view) {
                Ok((choice, true)) => break choice.naming(ask_colour()?),
                Ok((choice, false)) => break choice,
                Err(slip) => say(&[printable(&slip)]),
            }
        };
        self.hand = view.hand().without(choice.card().into_iter().collect());
        Ok(choice)
    }

    fn observe(&mut self, news: &[Event], _: Marker<'_>) {
        let told = |event: &Event| table_talk::turn(event, &self.names, self.seat);
        say(&Vec::from_iter(news.iter().map(told)));
    }
}

/// A legal move, and whether it has yet to name a colour.
fn understand(answer: &str, view: &View<'_>) -> Result<(Move, bool), String> {
    let (first, rest) = answer.split_once(' ').unwrap_or((answer, ""));
    let listed = |number: usize| table_talk::options(view).nth(number.checked_sub(1)?);
    let answer = match (first.parse(), &*answer.to_lowercase()) {
        (Ok(number), _) => {
            let card = listed(number).ok_or(format!("There is no card {number} in the list."))?;
            format!("{card} {rest}")
        }
        (_, "p" | "d" | "draw") => "pass".to_owned(),
        _ => answer.to_owned(),
    };
    let help = |_| "Give a number from the list, a card such as red-5, pass or quit.";
    let slip = |offence| match offence {
        Offence::NotHeld(card) => format!("You do not hold {card}."),
        Offence::DoesNotFit(card) => format!("{card} does not fit."),
        other => other.to_string(),
    };
    let choice = view.check(answer.parse().map_err(help)?).map_err(slip)?;
    let is_change = choice.card().map(Card::face) == Some(Face::Change);
    let lacks_colour = answer.trim_end().to_lowercase().ends_with("change");
    Ok((choice, is_change && lacks_colour))
}

fn ask_colour() -> Result<Colour, Trouble> {
    loop {
        match ask("Which colour? ")?.parse() {
            Ok(colour) => return Ok(colour),
            Err(_) => say(&["Give blue, red, green or yellow.".to_owned()]),
        }
    }
}

/// The next line, unless the person has left.
fn ask(prompt: &str) -> Result<String, Trouble> {
    const LONGEST_LINE: u64 = 4096;
    let mut line = Vec::new();
    let read = output::stream(prompt).and_then(|()| {
        io::stdin()
            .lock()
            .take(LONGEST_LINE)
            .read_until(b'\n', &mut line)
    });
    let line = String::from_utf8_lossy(&line).trim().to_owned();
    // A terminal has echoed the line, and its end.
    if !io::stdin().is_terminal() {
        say(&[printable(&line)]);
    }
    match (read, &*line.to_lowercase()) {
        (Err(_) | Ok(0), _) | (_, "q" | "quit" | "exit") => Err(Trouble::new(Cause::Stop, "left")),
        _ => Ok(line),
    }
}

/// If nobody reads it, the next prompt fails too and ends the game.
fn say(lines: &[String]) {
    let width = output::width(io::stdout());
    let line = |line: &String| width.item(line) + "\n";
    _ = output::stream(&String::from_iter(lines.iter().map(line)));
}
