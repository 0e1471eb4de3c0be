//! The rules of one round, from the deal to the last card. It knows seats, but no strategies.

mod deal;
mod dice;
mod layout;
mod offence;
mod round;
mod state;
mod talon;
mod top;
mod turn;
mod view;

pub use dice::Dice;
pub use offence::Offence;
pub use round::Outcome;
pub use turn::{Action, Event, Move};
pub use view::View;

pub(crate) use deal::Deal;
pub(crate) use dice::Streams;
pub(crate) use offence::{Cause, Trouble};
pub(crate) use state::State;

pub(super) use deal::HAND_SIZE;
pub(super) use layout::{Layout, PerSeat};
pub(super) use offence::Fault;
pub(super) use round::{Players, Round};
pub(super) use talon::Talon;
pub(super) use top::Top;
