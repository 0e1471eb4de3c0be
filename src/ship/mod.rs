//! My Ship Sails: players pass cards in lock step until one holds seven of a suit.

mod arrivals;
mod card;
mod dealer;
mod event;
mod exchange;
mod game;
mod hand;
mod hangup;
mod player;
mod replay;
mod seated;
mod sink;
pub(crate) mod table;

pub(crate) use dealer::Accounts;
pub(crate) use event::Event;
pub(crate) use exchange::Exchange;
pub(crate) use game::{Game, PLAYERS, median_rounds};
pub(crate) use hand::Hand;
pub(crate) use player::{Finish, Player, Surroundings};
pub(crate) use replay::check;
pub(crate) use {card::Card, seated::Seater};

#[cfg(all(test, croupier_loom))]
#[warn(dead_code, unused_imports)]
mod loom_tests;
#[cfg(all(test, not(croupier_loom)))]
mod tests;
