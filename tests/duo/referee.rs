//! A slow and obvious referee. It reads JSON transcripts, keeps cards as strings in lists, and
//! shares nothing with the engine.

use crate::common::run;
use serde_json::{Value, json};

struct Referee {
    hands: Vec<Vec<String>>,
    talon: Vec<String>,
    pile: Vec<String>,
    colour: String,
    pending_draw: usize,
    pending_pause: usize,
    pauses: Vec<usize>,
}

type Ruling = Result<(), String>;

fn demand(holds: bool, rule: &str) -> Ruling {
    if holds { Ok(()) } else { Err(rule.to_owned()) }
}

fn strings(list: &Value) -> Vec<String> {
    serde_json::from_value(list.clone()).unwrap()
}

fn colour(card: &str) -> &str {
    card.split_once('-').unwrap().0
}

fn face(card: &str) -> &str {
    card.split_once('-').unwrap().1
}

fn points(card: &str) -> u64 {
    match face(card) {
        "joker" | "block" => 50,
        "double" | "change" => 20,
        number => number.parse().unwrap(),
    }
}

fn take(from: &mut Vec<String>, card: &str) -> Ruling {
    let place = from.iter().position(|held| held == card);
    from.remove(place.ok_or(format!("{card} is not there"))?);
    Ok(())
}

impl Referee {
    fn deal(event: &Value) -> Result<Self, String> {
        let mut talon = Vec::new();
        for colour in ["blue", "red", "green", "yellow"] {
            for face in "1 2 3 4 5 6 7 8 9 10 joker double block change".split(' ') {
                talon.extend([format!("{colour}-{face}"), format!("{colour}-{face}")]);
            }
        }
        let hands: Vec<_> = event["hands"]
            .as_array()
            .unwrap()
            .iter()
            .map(strings)
            .collect();
        let top = event["top"].as_str().unwrap().to_owned();
        for card in hands.iter().flatten().chain([&top]) {
            take(&mut talon, card)?;
        }
        demand(hands.iter().all(|hand| hand.len() == 7), "seven cards each")?;
        demand(event["talon"] == talon.len(), "the talon's size")?;
        Ok(Self {
            pauses: vec![0; hands.len()],
            hands,
            talon,
            colour: colour(&top).to_owned(),
            pile: vec![top],
            pending_draw: 0,
            pending_pause: 0,
        })
    }

    fn fits(&self, card: &str) -> bool {
        let top = self.pile.last().unwrap();
        match face(card) {
            face if self.pending_draw > 0 => face == "double",
            face if self.pending_pause > 0 => face == "block",
            "joker" | "block" => true,
            "double" | "change" => colour(card) == self.colour,
            number => colour(card) == self.colour || number == face(top),
        }
    }

    fn turn(&mut self, seat: usize, event: &Value) -> Ruling {
        match event["played"].as_str() {
            Some(card) => self.play(seat, card, event)?,
            None => self.pass(seat, event)?,
        }
        let (mut listed, mut known) = (strings(&event["talon_cards"]), self.talon.clone());
        listed.sort();
        known.sort();
        demand(
            listed == known && event["talon"] == known.len(),
            "the talon",
        )
    }

    fn play(&mut self, seat: usize, card: &str, event: &Value) -> Ruling {
        demand(
            event["action"] == "play" && self.pauses[seat] == 0,
            "no play while pausing",
        )?;
        demand(self.fits(card), "the card must fit")?;
        demand(
            event["wish"].is_string() == (face(card) == "change"),
            "only a change names",
        )?;
        take(&mut self.hands[seat], card)?;
        self.pile.push(card.to_owned());
        self.colour = event["wish"].as_str().unwrap_or(colour(card)).to_owned();
        match face(card) {
            "double" => self.pending_draw += 2,
            "block" => self.pending_pause += 1,
            _ => {}
        }
        self.draw(seat, 0, event)
    }

    fn pass(&mut self, seat: usize, event: &Value) -> Ruling {
        self.pauses[seat] += self.pending_pause;
        let (action, due) = if self.pending_draw > 0 {
            ("penalty", self.pending_draw)
        } else if self.pauses[seat] > 0 {
            ("pause", 0)
        } else {
            ("draw", 1)
        };
        self.pauses[seat] = self.pauses[seat].saturating_sub(1);
        (self.pending_draw, self.pending_pause) = (0, 0);
        demand(
            event["action"] == action && event["wish"].is_null(),
            "the kind of turn",
        )?;
        self.draw(seat, due, event)
    }

    fn draw(&mut self, seat: usize, due: usize, event: &Value) -> Ruling {
        let mut drew = strings(&event["drew"]);
        let available = self.talon.len() + self.pile.len() - 1;
        demand(
            drew.len() == due.min(available),
            "the number of cards drawn",
        )?;
        self.hands[seat].extend(drew.clone());

        let reshuffles = drew.len() > self.talon.len();
        demand(event["reshuffled"] == reshuffles, "when to reshuffle")?;
        if reshuffles {
            for card in std::mem::take(&mut self.talon) {
                take(&mut drew, &card)?;
            }
            self.talon = self.pile.drain(..self.pile.len() - 1).collect();
        }
        drew.iter().try_for_each(|card| take(&mut self.talon, card))
    }
}

fn judge(events: &[Value], max_turns: usize) -> Ruling {
    let [deal, turns @ .., end] = events else {
        return Err("too short".to_owned());
    };
    let mut referee = Referee::deal(deal)?;
    let dealer = deal["dealer"].as_u64().unwrap() as usize;
    let mut winner = None;
    for (index, event) in turns.iter().enumerate() {
        let seat = (dealer + index) % referee.hands.len();
        demand(winner.is_none() && index < max_turns, "the round is over")?;
        demand(
            event["turn"] == index + 1 && event["seat"] == seat,
            "whose turn it is",
        )?;
        referee
            .turn(seat, event)
            .map_err(|rule| format!("{rule}: {event}"))?;
        winner = referee.hands[seat].is_empty().then_some(seat);
    }
    demand(
        winner.is_some() || turns.len() == max_turns,
        "the round ended early",
    )?;
    let left: u64 = referee
        .hands
        .iter()
        .flatten()
        .map(|card| points(card))
        .sum();
    let points = if winner.is_some() { left } else { 0 };
    let expected =
        json!({"event": "end", "winner": winner, "points": points, "turns": turns.len()});
    demand(*end == expected, "the result")
}

fn transcript(args: &str) -> Vec<Value> {
    run(&format!(
        "{args} --max-turns 250 --format jsonl --show-talon"
    ))
    .exits(0)
    .json_lines()
}

#[test]
fn the_referee_accepts_every_turn() {
    for table in [
        "duo eager eager --dealer 1",
        "duo random sleepy malicious",
        "duo malicious eager malicious tactician --dealer 3",
        "duo searcher random",
        "duo random malicious sleepy random malicious eager tactician --dealer 5",
        "duo-tournament eager malicious random malicious eager --replay 13",
    ] {
        for seed in 0..12 {
            let args = format!("{table} --seed {seed}");
            assert_eq!(judge(&transcript(&args), 250), Ok(()), "{args}");
        }
    }
}

#[test]
fn the_referee_notices_any_turn_that_is_falsified() {
    let events = transcript("duo eager malicious eager --seed 1");
    for index in 1..events.len() - 1 {
        let mut forged = events.clone();
        let turn = &mut forged[index];
        match turn["played"].take() {
            Value::Null => turn["drew"].as_array_mut().unwrap().push("red-1".into()),
            _ => turn["action"] = "draw".into(),
        }
        assert!(judge(&forged, 250).is_err(), "turn {index}");
    }
}
