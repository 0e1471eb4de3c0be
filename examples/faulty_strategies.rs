//! Strategies that fail in every way that they can, for `duo` and `duo-tournament` to name:
//! `cargo run --release --example faulty_strategies -- duo-tournament hangs-in-choose eager`.
//!
//! Each plays as `sound` does until it has held a large hand, which takes some rounds to happen.

use croupier::Harness;
use croupier::duo::{Dice, Event, Move, Strategy, View};
use std::process::ExitCode;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;
use std::{hint, thread};

const LARGE_HAND: usize = 17;

/// A factory sees no hand, so it fails once it has made this many.
const SOUND_MAKES: u32 = 100;

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Factory,
    Choose,
    Observe,
    Drop,
}

struct Planted {
    place: Place,
    fault: fn(),
    overwhelmed: bool,
}

impl Planted {
    fn new(place: Place, fault: fn()) -> Self {
        static MADE: AtomicU32 = AtomicU32::new(0);
        // Relaxed: a tally that guards no other data.
        if place == Place::Factory && MADE.fetch_add(1, Relaxed) >= SOUND_MAKES {
            fault();
        }
        Self {
            place,
            fault,
            overwhelmed: false,
        }
    }

    fn reach(&self, place: Place) {
        if self.overwhelmed && place == self.place {
            (self.fault)();
        }
    }
}

impl Strategy for Planted {
    fn choose(&mut self, view: &View, _: &mut Dice) -> Move {
        self.overwhelmed |= view.hand().len() >= LARGE_HAND;
        self.reach(Place::Choose);
        view.playable().iter().next().map_or(Move::PASS, Move::play)
    }

    fn observe(&mut self, _: &Event) {
        self.reach(Place::Observe);
    }
}

impl Drop for Planted {
    fn drop(&mut self) {
        self.reach(Place::Drop);
    }
}

/// Plays a card that it does not hold.
struct Forger(Planted);

impl Strategy for Forger {
    fn choose(&mut self, view: &View, dice: &mut Dice) -> Move {
        let honest = self.0.choose(view, dice);
        let mut unseen = view.unseen().iter();
        let foreign = unseen.find(|&card| self.0.overwhelmed && view.hand().count(card) == 0);
        foreign.map_or(honest, Move::play)
    }
}

fn hang() {
    println!("hanging");
    loop {
        hint::spin_loop();
    }
}

fn dawdle() {
    println!("dawdling");
    thread::sleep(Duration::from_millis(100));
}

fn main() -> ExitCode {
    let sound = || Planted::new(Place::Choose, || {});
    let mut harness = Harness::new()
        .strategy("sound", sound)
        .strategy("forger", move || Forger(sound()))
        .strategy("slow", || Planted::new(Place::Observe, dawdle));
    for (name, place) in [
        ("factory", Place::Factory),
        ("choose", Place::Choose),
        ("observe", Place::Observe),
        ("drop", Place::Drop),
    ] {
        let panics = move || Planted::new(place, || panic!("a planted panic"));
        harness = harness
            .strategy(&format!("panics-in-{name}"), panics)
            .strategy(&format!("hangs-in-{name}"), move || {
                Planted::new(place, hang)
            });
    }
    harness.run()
}
