//! Who runs in which situations, how often and for how long.

use super::{Contender, Situation};
use std::time::Duration;

pub(crate) const MAX_TRIALS: usize = 10_000;

/// What the user may ask of any race.
#[derive(Clone, Default)]
pub(crate) struct Rules {
    pub(crate) seed: u64,
    pub(crate) trials: Option<usize>,
    pub(crate) pinned: bool,
    pub(crate) baseline: Option<String>,
    /// Speeds that differ by less than this share are equal.
    pub(crate) margin: f64,
    /// With the longest that the whole run may take.
    pub(crate) until_decided: Option<Duration>,
    /// Whether the question is if anyone is slower than the baseline, and not who is fastest.
    pub(crate) is_gate: bool,
}

#[derive(Default)]
pub(crate) struct Plan<'a> {
    pub(crate) rules: Rules,
    pub(crate) races: Vec<Race<'a>>,
    pub(crate) extra_trials: Option<ExtraTrials>,
    /// Whether neighbouring races with the same load take turns, a block each, so that they can be compared too.
    pub(crate) interleaves_races: bool,
    /// No block starts after this.
    pub(crate) deadline: Option<Duration>,
    /// The rest between a busy situation and an idle one.
    pub(crate) cool_down: Duration,
    /// What the user should hear of it.
    pub(crate) notes: Vec<String>,
}

/// The blocks that one situation gets in any case. A block is one trial of each contender.
#[derive(Clone)]
pub(crate) struct Race<'a> {
    pub(crate) situation: Situation,
    pub(crate) contenders: Vec<&'a dyn Contender>,
    pub(crate) trials: usize,
    /// How long a trial is told to take, or is expected to.
    pub(crate) trial_time: Duration,
    /// Whether it has a warm-up and blocks that record latency, besides the timed ones.
    pub(crate) has_untimed_blocks: bool,
}

/// How undecided races go on, once every race has had its own blocks.
#[derive(Clone, Copy)]
pub(crate) struct ExtraTrials {
    pub(crate) most_trials: usize,
    /// For the whole run.
    pub(crate) time: Duration,
    /// Whatever the time, a race may have this many to confirm what seems a large gain.
    pub(crate) to_confirm: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Block {
    WarmUp,
    Latency,
    Timed,
}

impl Rules {
    /// Those of `--until-decided`.
    pub(crate) fn extra_trials(&self) -> Option<ExtraTrials> {
        let most_trials = self.trials.unwrap_or(MAX_TRIALS);
        self.until_decided.map(|time| ExtraTrials {
            most_trials,
            time,
            to_confirm: 0,
        })
    }

    /// A race's own trials: the `usual` number, or `before_looking` whether it is decided.
    pub(crate) fn first_trials(&self, usual: usize, before_looking: usize) -> usize {
        match self.until_decided {
            Some(_) => before_looking.min(self.trials.unwrap_or(MAX_TRIALS)),
            None => self.trials.unwrap_or(usual),
        }
    }
}

impl Plan<'_> {
    /// The time that the trials themselves will take, apart from any extra ones.
    pub(crate) fn time(&self) -> Duration {
        self.races.iter().map(Race::time).sum()
    }

    /// A run ends with its last possible block, or when its own blocks are done and its time is up.
    pub(super) fn share_done(&self, planned: Duration, elapsed: Duration) -> f64 {
        let of_own_blocks = planned.div_duration_f64(self.time());
        self.extra_trials.map_or(of_own_blocks, |extra| {
            let blocks: Duration = self.races.iter().map(Race::block_time).sum();
            let of_all_blocks = planned.div_duration_f64(blocks) / extra.most_trials as f64;
            of_all_blocks.max(of_own_blocks.min(elapsed.div_duration_f64(extra.time)))
        })
    }
}

impl Race<'_> {
    /// Latency blocks are spread among the timed ones, so that a run cut short has both.
    pub(super) fn blocks(&self) -> impl Iterator<Item = Block> {
        let needs_latency = !self.situation.is_paced();
        let latency = move |trial| (needs_latency && trial % 10 == 0).then_some(Block::Latency);
        let rest = (0..self.trials).flat_map(move |trial| [latency(trial), Some(Block::Timed)]);
        let all = [Block::WarmUp].into_iter().chain(rest.flatten());
        all.filter(|&block| self.has_untimed_blocks || block == Block::Timed)
    }

    pub(super) fn block_time(&self) -> Duration {
        self.trial_time * self.contenders.len() as u32
    }

    pub(crate) fn time(&self) -> Duration {
        self.block_time() * self.blocks().count() as u32
    }
}
