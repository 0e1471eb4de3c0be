//! Whether a backend has regressed from one race's record to another.

mod drift;
#[cfg(test)]
mod noise_tests;

use crate::grouping::grouped_by;
use crate::host::Run;
use crate::race::{Cell, Results};
use crate::stats::Change;
use drift::{Drift, is_control};
use std::collections::{BTreeMap, HashMap};
use std::ptr;

/// One of the two records.
#[derive(Clone, Copy)]
pub(crate) struct Side<'a> {
    pub(crate) results: &'a Results,
    pub(crate) run: &'a Run,
}

/// What is made of one cell's change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Finding {
    Within,
    Slower,
    Faster,
    /// Some of its runs had to be stopped, and none had before.
    NewlyStopped,
    /// It reads beyond the threshold, or was stopped more often, but that may be chance.
    Unclear,
    TooFewTrials,
}

/// A cell that both records have.
pub(crate) struct Pair<'a> {
    pub(crate) old: &'a Cell,
    pub(crate) new: &'a Cell,
    /// As it was measured.
    pub(crate) ratio: f64,
    /// The part of that which was the machine's.
    pub(crate) drift: f64,
    /// Of what is left. None if either run has too few trials.
    pub(crate) interval: Option<(f64, f64)>,
    pub(crate) finding: Finding,
}

pub(crate) struct Comparison<'a> {
    pub(crate) old: Side<'a>,
    pub(crate) new: Side<'a>,
    /// As a share: 0.25 is 25%.
    pub(crate) threshold: f64,
    pub(crate) pairs: Vec<Pair<'a>>,
    /// Each cell that only one side has, with that side's name.
    pub(crate) unpaired: Vec<(&'static str, &'a Cell)>,
}

impl<'a> Comparison<'a> {
    /// None if the records have no cell in common.
    pub(crate) fn new(old: Side<'a>, new: Side<'a>, threshold: f64) -> Option<Self> {
        let new_cells = || new.results.cells.iter();
        let mut news: HashMap<_, _> = new_cells().map(|cell| (cell.key(), cell)).collect();
        let (mut shared, mut unpaired) = (Vec::new(), Vec::new());
        for old in &old.results.cells {
            match news.remove(&old.key()) {
                Some(new) => shared.push((old, new)),
                None => unpaired.push(("old", old)),
            }
        }
        let only_new = new_cells().filter(|cell| news.contains_key(&cell.key()));
        unpaired.extend(only_new.map(|cell| ("new", cell)));
        let measure = |(old, new): (&'a Cell, &'a Cell)| {
            let change = Change::between_trials(&old.sample, &new.sample);
            Shared { old, new, change }
        };
        let shared = Vec::from_iter(shared.into_iter().map(measure));
        let controls = shared.iter().filter(|it| it.is_control());
        let controls = grouped_by(controls, |it| &it.old.situation);
        let judged =
            |cell: &Shared<'a>| cell.judged(cell.drift(&shared, &controls), 1.0 + threshold);
        (!shared.is_empty()).then(|| Self {
            old,
            new,
            threshold,
            pairs: shared.iter().map(judged).collect(),
            unpaired,
        })
    }

    pub(crate) fn with(&self, finding: Finding) -> impl Iterator<Item = &Pair<'a>> {
        self.pairs.iter().filter(move |it| it.finding == finding)
    }

    pub(crate) fn has_regression(&self) -> bool {
        let mut regressions = self
            .with(Finding::Slower)
            .chain(self.with(Finding::NewlyStopped));
        regressions.next().is_some()
    }

    /// Each backend that has the finding, in how many cells, and of how many.
    pub(crate) fn backends_with(&self, finding: Finding) -> Vec<(&str, usize, usize)> {
        let mut backends = BTreeMap::new();
        for pair in &self.pairs {
            let name = pair.old.name();
            let (_, found, cells) = backends.entry(name).or_insert((name, 0, 0));
            *found += usize::from(pair.finding == finding);
            *cells += 1;
        }
        backends.into_values().filter(|it| it.1 > 0).collect()
    }
}

/// A [`Pair`] before it is judged.
struct Shared<'a> {
    old: &'a Cell,
    new: &'a Cell,
    change: Change,
}

impl<'a> Shared<'a> {
    /// No cell vouches for itself, so the only control of a situation is held to its rivals.
    fn drift(&self, all: &[Self], by_situation: &[Vec<&Self>]) -> Drift {
        let is_rival =
            |it: &&Self| it.old.situation == self.old.situation && it.old.name() != self.old.name();
        let (controls, others): (Vec<_>, Vec<_>) =
            all.iter().filter(is_rival).partition(|it| it.is_control());
        let witnesses = match controls[..] {
            [] if self.is_control() => others,
            _ => controls,
        };
        let ratios = |cells: &[&Self]| Vec::from_iter(cells.iter().map(|it| it.change.ratio));
        let is_apart = |controls: &&Vec<&Self>| !controls.iter().any(|it| ptr::eq(*it, self));
        let every = by_situation.iter().filter(is_apart);
        Drift::of(&ratios(&witnesses), every.map(|it| ratios(it)))
    }

    fn is_control(&self) -> bool {
        is_control(self.old) && is_control(self.new)
    }

    /// `limit` is the highest ratio that passes.
    fn judged(&self, drift: Drift, limit: f64) -> Pair<'a> {
        let &Self { old, new, change } = self;
        // For minutes on end the scheduler may place threads worse, which spares the luckiest trial.
        let widened = |(low, high): (f64, f64)| {
            let (low, high) = (low.min(change.quickest), high.max(change.quickest));
            (low / drift.most, high / drift.least)
        };
        let interval = change.interval.map(widened);
        let [stopped_before, stopped] =
            [old, new].map(|it| it.stopped_trials() as f64 / it.sample.len() as f64);
        let finding = match interval {
            _ if stopped > 0.0 && stopped_before == 0.0 => Finding::NewlyStopped,
            None => Finding::TooFewTrials,
            Some((low, _)) if low > limit => Finding::Slower,
            _ if change.ratio / drift.shared > limit || stopped > stopped_before => {
                Finding::Unclear
            }
            Some((_, high)) if high * limit < 1.0 => Finding::Faster,
            _ => Finding::Within,
        };
        Pair {
            old,
            new,
            ratio: change.ratio,
            drift: drift.shared,
            interval,
            finding,
        }
    }
}
