//! A strategy of your own, with the whole command line around it:
//!
//!     cargo run --release --example own_strategy -- duo-tournament hoarder eager --until-decided

use croupier::Harness;
use croupier::duo::{Card, Colour, Dice, Face, Move, Strategy, View};
use std::process::ExitCode;

/// Keeps the cards that fit on anything for last, and plays from its longest colour.
struct Hoarder;

impl Strategy for Hoarder {
    fn choose(&mut self, view: &View, _: &mut Dice) -> Move {
        let held = |colour: Colour| view.hand().of_colour(colour).len();
        let is_wild = |card: Card| matches!(card.face(), Face::Joker | Face::Block);
        let appeal = |card: &Card| (!is_wild(*card), held(card.colour()));

        let Some(card) = view.playable().iter().max_by_key(appeal) else {
            return Move::PASS;
        };
        let longest = Colour::ALL.into_iter().max_by_key(|&colour| held(colour));
        Move::play(card).naming(longest.unwrap())
    }
}

fn main() -> ExitCode {
    Harness::new().strategy("hoarder", || Hoarder).run()
}
