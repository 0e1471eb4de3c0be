//! Seating named strategies, and having the engine play their rounds and games.

mod entrant;
mod error;
mod game;
mod roster;
mod seats;
mod setup;
mod tracker;
mod transcript;

pub use entrant::Entrant;
pub use error::Error;
pub use setup::play_round;

pub(crate) use game::Game;
pub(crate) use roster::Roster;
pub(crate) use setup::{Setup, check_players};
pub(crate) use tracker::{Call, Tracker};
pub(crate) use transcript::{Transcript, Turn};

use entrant::Kind;
use seats::{AnySeats, StatelessSeats};
#[cfg(test)]
pub(super) use setup::Play;
use tracker::Entry;
