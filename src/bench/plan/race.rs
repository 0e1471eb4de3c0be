//! The blocks of trials that one situation gets.

use crate::bench::Contender;
use crate::record::bench::Situation;
use std::time::Duration;

#[derive(Clone)]
pub(in crate::bench) struct Race {
    pub(in crate::bench) situation: Situation,
    pub(in crate::bench) contenders: Vec<Contender>,
    pub(in crate::bench) trials: usize,
    pub(in crate::bench) trial_time: Duration,
}

/// One trial of each contender, in shuffled order.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::bench) enum Block {
    WarmUp,
    Latency,
    Timed,
}

impl Race {
    /// Latency blocks are spread among the timed ones, so that a run cut short has both.
    pub(in crate::bench) fn blocks(&self) -> impl Iterator<Item = Block> {
        let blocks = |trial| {
            [
                (trial % 10 == 0).then_some(Block::Latency),
                Some(Block::Timed),
            ]
        };
        [Block::WarmUp]
            .into_iter()
            .chain((0..self.trials).flat_map(blocks).flatten())
    }

    pub(in crate::bench) fn block_time(&self) -> Duration {
        self.trial_time * self.contenders.len() as u32
    }

    pub(super) fn time(&self) -> Duration {
        self.block_time() * self.blocks().count() as u32
    }
}
