//! What `freeze` has found, as it is saved.

use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Freeze {
    #[serde(default)]
    pub(crate) seed: Option<u64>,
    /// Whether it ended before every backend had had its turn.
    #[serde(default)]
    pub(crate) cut_short: bool,
    pub(crate) cells: Vec<Cell>,
}

/// One backend on one workload, with so many threads.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Cell {
    pub(crate) workload: String,
    pub(crate) backend: String,
    pub(crate) threads: usize,
    /// The next three are among these.
    pub(crate) freezes: u64,
    /// Outside the allocator.
    pub(crate) blocked: u64,
    pub(crate) blocked_in_allocator: u64,
    /// A queue falsely said full or empty.
    pub(crate) refused: u64,
    /// How memory grows with the others' operations. None if no long freeze let them go on.
    pub(crate) bytes_per_operation: Option<f64>,
    /// Of the `blocked`, the commonest first.
    #[serde(default)]
    pub(crate) places: Vec<Place>,
    /// It reached the cap, and so had fewer freezes.
    #[serde(default)]
    pub(crate) ran_out_of_memory: bool,
    /// A wrong result or a hang, in words.
    #[serde(default)]
    pub(crate) failure: Option<String>,
}

/// Where the frozen thread stood.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Place {
    pub(crate) function: String,
    pub(crate) blocked: u64,
}

impl Cell {
    /// Whether it has had all its freezes, and none spoke against it.
    pub(crate) fn seems_lock_free(&self) -> bool {
        self.blocked == 0 && self.refused == 0 && !self.ran_out_of_memory && self.failure.is_none()
    }
}

impl Freeze {
    pub(crate) fn validate(&self) -> Result<(), String> {
        for (index, cell) in self.cells.iter().enumerate() {
            let fault = if cell
                .blocked
                .saturating_add(cell.blocked_in_allocator)
                .max(cell.refused)
                > cell.freezes
            {
                "it has more blocks or refusals than freezes"
            } else if cell.threads < 2 {
                "threads is below 2"
            } else if cell.bytes_per_operation.is_some_and(|it| it < 0.0) {
                "bytes_per_operation is negative"
            } else {
                continue;
            };
            return Err(format!("cell {index} ({}): {fault}", cell.backend));
        }
        Ok(())
    }
}
