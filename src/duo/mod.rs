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

mod cards;
mod engine;
mod lanes;
mod play;
mod position;
mod strategy;
#[cfg(test)]
mod tests;

pub use cards::{Card, Cards, CardsIter, Colour, Face, ParseError};
pub use engine::{Action, Dice, Event, Move, Offence, Outcome, View};
pub use play::{Entrant, Error, play_round};
pub use position::{Impossible, Position, PositionBuilder};
pub use strategy::{Builtin, Searcher, Strategy};

pub(crate) use engine::{Cause, Deal, State, Streams, Trouble};
#[cfg(test)]
pub(crate) use lanes::LONGEST_ROUND;
pub(crate) use lanes::{Entry, Exit, Lanes, MOST_LANES, Rounds};
pub(crate) use play::{
    Agent, Call, Forfeit, Game, MOST_ROUNDS, Marker, Origin, Place, Player, Roster, Setup, Tracker,
    Transcript, check_players, is_plain_name,
};

/// Rises whenever the same seed would lead to different play. Opening hands never change.
pub(crate) const ENGINE: u32 = 1;
const MIN_PLAYERS: usize = 2;
pub(crate) const MAX_PLAYERS: usize = 7;
/// The highest turn limit.
pub(crate) const MAX_TURNS: u32 = 1_000_000;
