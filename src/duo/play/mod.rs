//! Seating named strategies, and having the engine play their rounds and games.

mod any_seats;
mod entrant;
mod error;
mod game;
mod linked_seats;
mod player;
mod roster;
mod round;
mod seats;
mod setup;
mod tracker;
mod transcript;

pub use entrant::Entrant;
pub use error::Error;
pub use round::play_round;

pub(crate) use entrant::Origin;
pub(crate) use game::{Game, MOST_ROUNDS};
pub(crate) use player::{Agent, Marker, Place, Player};
pub(crate) use roster::{Roster, is_plain_name};
pub(crate) use round::check_players;
pub(crate) use setup::Setup;
pub(crate) use tracker::{Call, Tracker};
pub(crate) use transcript::{Forfeit, Transcript, Turn};

use any_seats::AnySeats;
use entrant::Kind;
use seats::BuiltinSeats;
#[cfg(test)]
pub(super) use seats::Play;
use tracker::Entry;
