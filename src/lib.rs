//! Barriers, raced on card games.

#[cfg(feature = "harness")]
pub mod duo;
mod sys;
#[cfg(feature = "harness")]
mod tournament;
