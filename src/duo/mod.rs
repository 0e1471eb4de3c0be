//! Duo, a shedding game for 2 to 7 players, and the means to write strategies for it.
//!
//! ```
//! use croupier::duo::{Dice, Entrant, Move, Strategy, View, play_round};
//!
//! /// Sheds its dearest card first.
//! struct Miser;
//!
//! impl Strategy for Miser {
//!     fn choose(&mut self, view: &View, _: &mut Dice) -> Move {
//!         let dearest = view.playable().iter().max_by_key(|card| card.points());
//!         dearest.map_or(Move::PASS, Move::play)
//!     }
//! }
//!
//! let miser = Entrant::new("miser", || Miser);
//! let sleepy = Entrant::builtin("sleepy")?;
//! let outcome = play_round(&[&miser, &sleepy], 1000, 7)?;
//! match outcome.winner {
//!     Some(seat) => println!("seat {seat} scores {}", outcome.points),
//!     None => println!("unfinished"),
//! }
//! # Ok::<(), croupier::duo::Error>(())
//! ```

mod card;
mod cards;
mod deal;
mod dice;
mod entrant;
mod error;
mod game;
mod layout;
mod lead;
mod mask;
mod roster;
mod round;
mod seats;
mod setup;
mod state;
mod strategy;
mod talon;
#[cfg(test)]
mod tests;
mod transcript;
mod turn;
mod view;

pub use card::{Card, Colour, Face};
pub use cards::Cards;
pub use dice::Dice;
pub use entrant::Entrant;
pub use error::{Error, Offence};
pub use round::Outcome;
pub use setup::play_round;
pub use strategy::Strategy;
pub use turn::{Action, Event, Move};
pub use view::View;

pub(crate) use deal::Deal;
pub(crate) use game::Game;
pub(crate) use roster::Roster;
pub(crate) use setup::{Setup, check_players};
pub(crate) use transcript::{Transcript, Turn};

/// Rises whenever the same seed would lead to different play. Opening hands never change.
pub(crate) const ENGINE: u32 = 1;
const MIN_PLAYERS: usize = 2;
pub(crate) const MAX_PLAYERS: usize = 7;
/// The highest turn limit.
pub(crate) const MAX_TURNS: u32 = 1_000_000;
