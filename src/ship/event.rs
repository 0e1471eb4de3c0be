//! What happens at a table. Serialised, each event is a line of `--format jsonl`.

use super::{Accounts, Card, Hand};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum Event {
    Ready {
        pid: u32,
        players: usize,
        backend: String,
        seed: u64,
    },
    Seated {
        game: u64,
        seat: usize,
        hand: Hand,
    },
    TableFull,
    Passed {
        game: u64,
        round: u64,
        seat: usize,
        card: Card,
    },
    Sails {
        game: u64,
        seat: usize,
        hand: Hand,
    },
    Finished {
        game: u64,
        rounds: u64,
        winners: Vec<usize>,
    },
    Stopped(Accounts),
}
