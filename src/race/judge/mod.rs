//! The one judge: who won, what to use and what has regressed, as typed values. `report/` words them.

pub(crate) mod avoid;
pub(crate) mod choice;
pub(crate) mod compare;
pub(crate) mod crossover;
pub(crate) mod doubt;
pub(crate) mod gate;
pub(crate) mod lead;
#[cfg(test)]
mod noise_tests;
mod race;
mod standings;
pub(crate) mod variants;

pub(super) use race::is_decided;
pub(crate) use race::{Matchup, Race};
pub(crate) use standings::{Standings, Sweep};
