//! Tests that need to arrange the cards. Those that go through the command line are in `tests/`.

mod fairness;
mod lanes;
mod properties;
mod rules;
mod strategies;

use crate::duo::cards::{Card, Cards};
use crate::duo::engine::{
    Dice, Event, Fault, Layout, Move, Offence, Outcome, PerSeat, Players, Round, State, Talon, Top,
    View,
};
use crate::sys::cpu::{Bits, Portable};

fn card(name: &str) -> Card {
    name.parse().unwrap()
}

fn cards(names: &str) -> Cards {
    names.parse().unwrap()
}

/// `pass`, `red-5` or `red-change:blue`.
fn choice(text: &str) -> Move {
    text.replace(':', " ").parse().unwrap()
}

/// A round with chosen cards, which is played one move at a time.
struct Position {
    state: State,
    layout: Layout,
}

impl Position {
    /// `top` was turned up, and the talon holds all the other cards.
    fn new(top: &str, hands: &[&str]) -> Self {
        let discards = cards(top);
        let mut talon = Cards::DECK.without(discards);
        let mut dealt = PerSeat::default();
        for (seat, hand) in hands.iter().enumerate() {
            dealt[seat] = cards(hand);
            talon = talon.without(dealt[seat]);
        }
        let layout = Layout {
            players: hands.len(),
            hands: dealt,
            pauses: PerSeat::default(),
            scores: PerSeat::default(),
            talon: Talon::of(talon, Dice::new(1)),
            discards,
        };
        let state = State::opening(Top::turned_up(card(top)), 0, 1000);
        Self { state, layout }
    }

    fn with_talon(mut self, names: &str) -> Self {
        self.layout.talon.refill(cards(names));
        self
    }

    fn view(&self) -> View<'_> {
        View::new(self.state, &self.layout)
    }

    fn round(&mut self) -> Round<'_> {
        Round {
            state: self.state,
            layout: &mut self.layout,
        }
    }

    fn try_turn(&mut self, text: &str) -> Result<Event, Offence> {
        let mut script = Script::new(text);
        let mut round = self.round();
        let taken = round.take_turn(&mut script, Portable);
        self.state = round.state;
        taken.map_err(|fault| fault.offence)?;
        Ok(script.last.unwrap())
    }

    /// Takes a turn for each word, and returns the last. The word `paused` stands for a turn on
    /// which the player must not even be asked.
    fn play(&mut self, words: &str) -> Event {
        let turns = words.split(' ').map(|word| self.try_turn(word).unwrap());
        turns.last().unwrap()
    }

    fn finish(mut self, words: &str) -> Outcome {
        let mut script = Script::new(words);
        self.round().play_out(&mut script, Portable).unwrap()
    }
}

struct Script<'a> {
    words: std::str::Split<'a, char>,
    last: Option<Event>,
}

impl<'a> Script<'a> {
    fn new(words: &'a str) -> Self {
        Self {
            words: words.split(' '),
            last: None,
        }
    }
}

impl Players for Script<'_> {
    fn choose(&mut self, _: View<'_>, _: impl Bits) -> Result<Move, Fault> {
        Ok(choice(self.words.next().expect("the round is over")))
    }

    fn observe(&mut self, event: Event, _: Cards, _: &Layout) -> Result<(), Fault> {
        self.last = Some(event);
        Ok(())
    }
}
