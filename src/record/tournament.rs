//! The record of a Duo tournament.

use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Tournament {}

impl Tournament {
    /// Says what is wrong with a record whose parts contradict each other.
    pub(super) fn validate(&self) -> Result<(), String> {
        Ok(())
    }
}
