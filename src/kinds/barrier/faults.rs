//! What no correct barrier does.

use crate::trial::Fault;

pub(super) const EARLY_RELEASE: Fault =
    Fault("early release: a thread left before all had arrived");
pub(super) const LAPPED: Fault =
    Fault("lapped thread: one thread got a whole round ahead of another");
pub(super) const LEADERS: Fault =
    Fault("wrong number of leaders: each round must have exactly one");
pub(super) const STALE_DATA: Fault =
    Fault("stale data: a write from before the wait was not visible after it");
pub(super) const WRONG_GAME: Fault =
    Fault("wrong result: the game differs from its replay on one thread");
pub(super) const POISON: Fault =
    Fault("wrong answer: poison must fail a round for all its threads alike, and no earlier round");
