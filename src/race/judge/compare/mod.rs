//! Whether a backend has regressed from one race's record to another.

pub(crate) mod drift;
#[cfg(test)]
mod noise_tests;

use crate::host::Run;
use crate::race::{Cell, Results};
use crate::stats::Change;
use drift::Support;
use std::collections::{BTreeMap, HashMap};

/// A cell that reads this many times what the threshold allows never passes, however noisy it is.
const SUSPECT: f64 = 2.0;

/// The same, for a cell whose quickest trial has kept its speed.
const SUSPECT_MIX: f64 = 4.0;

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
    /// It reads beyond the threshold, but noise or drift could explain that.
    Unclear,
    /// It reads far too slow to pass, with an interval too wide to confirm it.
    TooNoisy,
    TooFewTrials,
}

/// A cell that both records have.
pub(crate) struct Pair<'a> {
    pub(crate) old: &'a Cell,
    pub(crate) new: &'a Cell,
    /// Its interval allows for drift.
    pub(crate) change: Change,
    /// The factor by which drift lowered the interval's lower end.
    pub(crate) drift: f64,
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
                Some(new) => shared.push(Shared::new(old, new)),
                None => unpaired.push(("old", old)),
            }
        }
        let only_new = new_cells().filter(|cell| news.contains_key(&cell.key()));
        unpaired.extend(only_new.map(|cell| ("new", cell)));
        (!shared.is_empty()).then(|| Self {
            old,
            new,
            threshold,
            pairs: judge(&shared, 1.0 + threshold),
            unpaired,
        })
    }

    pub(crate) fn count(&self, finding: Finding) -> usize {
        self.pairs.iter().filter(|p| p.finding == finding).count()
    }

    /// Each backend that regressed, in how many cells, and of how many.
    pub(crate) fn regressions(&self) -> Vec<(&str, usize, usize)> {
        let mut backends = BTreeMap::new();
        for pair in &self.pairs {
            let name = pair.old.name();
            let (_, slower, cells) = backends.entry(name).or_insert((name, 0, 0));
            *slower += usize::from(pair.finding == Finding::Slower);
            *cells += 1;
        }
        backends.into_values().filter(|it| it.1 > 0).collect()
    }
}

/// A [`Pair`] before drift is allowed for.
struct Shared<'a> {
    old: &'a Cell,
    new: &'a Cell,
    change: Change,
}

impl<'a> Shared<'a> {
    fn new(old: &'a Cell, new: &'a Cell) -> Self {
        let change = Change::between_trials(&old.sample, &new.sample);
        Self { old, new, change }
    }

    /// `limit` is the highest ratio that passes.
    fn judged(&self, all: &[Self], support: Support, limit: f64) -> Pair<'a> {
        let &Self { old, new, change } = self;
        let is_rival =
            |other: &&Self| other.old.situation == old.situation && other.old.name() != old.name();
        let rivals = all.iter().filter(is_rival);
        let (slowing, speeding): (Vec<_>, Vec<_>) = rivals
            .map(|rival| (rival.change.ratio, rival.change.ratio.recip()))
            .unzip();
        let [drift, upward] = [slowing, speeding].map(|moves| drift::allowance(&moves, support));
        // For minutes on end the scheduler may place threads worse, which spares the luckiest trial.
        let quickest = change.quickest;
        let interval = (change.interval)
            .map(|(low, high)| (low.min(quickest) / drift, high.max(quickest) * upward));
        let is_all_slower = quickest / drift > limit;
        let suspect = if is_all_slower { SUSPECT } else { SUSPECT_MIX };
        let finding = match interval {
            None => Finding::TooFewTrials,
            Some((low, _)) if low > limit => Finding::Slower,
            Some((_, high)) if high * limit < 1.0 => Finding::Faster,
            _ if change.ratio > suspect * limit => Finding::TooNoisy,
            _ if change.ratio > limit => Finding::Unclear,
            _ => Finding::Within,
        };
        Pair {
            old,
            new,
            change: Change { interval, ..change },
            drift,
            finding,
        }
    }
}

/// A backend's cells second each other if that makes two or more of them slower.
fn judge<'a>(shared: &[Shared<'a>], limit: f64) -> Vec<Pair<'a>> {
    let mut slower = HashMap::<_, usize>::new();
    let backend = |cell: &Shared<'a>| (cell.old.name(), cell.old.situation.kind.name);
    for cell in shared {
        if cell.judged(shared, Support::Seconded, limit).finding == Finding::Slower {
            *slower.entry(backend(cell)).or_default() += 1;
        }
    }
    let judged = |cell: &Shared<'a>| {
        let support = match slower.get(&backend(cell)) {
            Some(2..) => Support::Seconded,
            _ => Support::Alone,
        };
        cell.judged(shared, support, limit)
    };
    shared.iter().map(judged).collect()
}
