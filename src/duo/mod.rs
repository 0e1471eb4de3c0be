//! Duo, an UNO-like shedding game.

#[derive(Default)]
pub(crate) struct Roster;
