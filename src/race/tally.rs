//! What has been measured so far in one race.

use super::plan::Block;
use super::{Cell, Contender, Race};
use crate::trial::Measurement;
use std::time::Duration;

pub(super) struct Tally<'a> {
    /// Without those that have failed.
    pub(super) contenders: Vec<&'a dyn Contender>,
    /// One to each contender.
    pub(super) cells: Vec<Cell>,
    blocks: u32,
    spent: Duration,
}

impl<'a> Tally<'a> {
    pub(super) fn new(race: &Race<'a>) -> Self {
        let trial_time_ns = race.trial_time.as_nanos() as u64;
        let cell = |contender: &&dyn Contender| Cell {
            trial_time_ns: race.has_untimed_blocks.then_some(trial_time_ns),
            ..Cell::new(contender.identity().clone(), race.situation.clone())
        };
        Self {
            contenders: race.contenders.clone(),
            cells: race.contenders.iter().map(cell).collect(),
            blocks: 0,
            spent: Duration::ZERO,
        }
    }

    /// From each contender's index and measurement, and what the block took.
    pub(super) fn add(
        &mut self,
        block: Block,
        measured: Vec<(usize, Measurement)>,
        time: Duration,
    ) {
        (self.blocks, self.spent) = (self.blocks + 1, self.spent + time);
        for (index, Measurement { trial, latencies }) in measured {
            let cell = &mut self.cells[index];
            // At a set rate, the timed blocks have latencies too.
            if let Some(mut latencies) = latencies.filter(|_| block != Block::WarmUp) {
                if let Some(earlier) = &cell.latencies {
                    latencies.add(earlier);
                }
                cell.summary.latency = latencies.percentiles();
                cell.latencies = Some(latencies);
            }
            match block {
                Block::Timed => cell.add(trial),
                Block::Latency => {
                    let highest = |(metric, value): (_, f64)| {
                        (metric, value.max(cell.metric(metric).unwrap_or(0.0)))
                    };
                    cell.summary.metrics = trial.metrics.into_iter().map(highest).collect();
                }
                Block::WarmUp => {}
            }
        }
    }

    /// The mean so far.
    pub(super) fn block_time(&self) -> Duration {
        self.spent / self.blocks.max(1)
    }
}
