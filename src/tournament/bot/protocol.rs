//! The line that a bot reads for each decision.

use crate::duo::{Card, Cards, Event, MAX_PLAYERS, Place, View};
use serde::{Serialize, Serializer};
use siphasher::sip::SipHasher24;
use std::hash::Hasher;

const PROTOCOL: u32 = 1;

/// One seat's side of one round.
pub(super) struct Round {
    number: u64,
    /// The engine's own dice could be worked back to the seed, and so to the talon. These cannot.
    dice: SipHasher24,
    events: Vec<Seen>,
    line: Vec<u8>,
}

#[derive(Serialize)]
struct Question<'a> {
    protocol: u32,
    round: u64,
    turn: u32,
    seat: usize,
    dice: u32,
    hand: Names,
    playable: Names,
    top: &'static str,
    colour: &'static str,
    pending_draw: u32,
    pending_pause: u32,
    hand_sizes: &'a [u32],
    talon: usize,
    max_turns: u32,
    pauses: &'a [u32],
    scores: &'a [u32],
    discards: Names,
    events: &'a [Seen],
}

#[derive(Serialize)]
struct Seen {
    turn: u32,
    seat: usize,
    action: &'static str,
    played: Option<&'static str>,
    wish: Option<&'static str>,
    drew: usize,
    reshuffled: bool,
}

struct Names(Cards);

impl Serialize for Names {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(Card::name))
    }
}

impl Round {
    pub(super) fn new(place: &Place<'_>) -> Self {
        Self {
            number: place.round,
            dice: SipHasher24::new_with_keys(place.seed, place.round),
            events: Vec::new(),
            line: Vec::with_capacity(2048),
        }
    }

    pub(super) fn hear(&mut self, news: &[Event]) {
        self.events.extend(news.iter().map(|event| Seen {
            turn: event.turn,
            seat: event.seat,
            action: event.action.name(),
            played: event.played.map(Card::name),
            wish: event.wish.map(|colour| colour.name()),
            drew: event.drew,
            reshuffled: event.reshuffled,
        }));
    }

    /// With its line feed.
    pub(super) fn question(&mut self, view: &View<'_>) -> &[u8] {
        let seats = ..view.players();
        let each = |of: &dyn Fn(usize) -> u32| -> [u32; MAX_PLAYERS] {
            std::array::from_fn(|seat| if seats.contains(&seat) { of(seat) } else { 0 })
        };
        let mut dice = self.dice;
        dice.write(&view.turn().to_le_bytes());
        let question = Question {
            protocol: PROTOCOL,
            round: self.number,
            turn: view.turn(),
            seat: view.seat(),
            dice: dice.finish() as u32,
            hand: Names(view.hand()),
            playable: Names(view.playable()),
            top: view.top().name(),
            colour: view.colour().name(),
            pending_draw: view.pending_draw(),
            pending_pause: view.pending_pause(),
            hand_sizes: &each(&|seat| view.hand_size(seat) as u32)[seats],
            talon: view.talon_size(),
            max_turns: view.max_turns(),
            pauses: &each(&|seat| view.pauses(seat))[seats],
            scores: &each(&|seat| view.score(seat))[seats],
            discards: Names(view.discards()),
            events: &self.events,
        };
        self.line.clear();
        serde_json::to_writer(&mut self.line, &question).expect("plain data");
        self.line.push(b'\n');
        self.events.clear();
        &self.line
    }
}
