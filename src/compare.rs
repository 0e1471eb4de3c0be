//! Whether a backend has regressed from one `bench` record to another.

use crate::record::Run;
use crate::record::bench::{Bench, Cell};
use crate::stats::Change;
use std::collections::HashMap;

/// One of the two records.
#[derive(Clone, Copy)]
pub(crate) struct Side<'a> {
    pub(crate) bench: &'a Bench,
    pub(crate) run: &'a Run,
}

/// A cell that both records have.
pub(crate) struct Pair<'a> {
    pub(crate) old: &'a Cell,
    pub(crate) new: &'a Cell,
    pub(crate) change: Change,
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
        let mut news: HashMap<_, _> = new
            .bench
            .cells
            .iter()
            .map(|cell| (cell.identity(), cell))
            .collect();
        let (mut pairs, mut unpaired) = (Vec::new(), Vec::new());
        for old in &old.bench.cells {
            match news.remove(&old.identity()) {
                Some(new) => {
                    pairs.push(Pair {
                        old,
                        new,
                        change: Change::between(old.ns_per_round, new.ns_per_round),
                    });
                }
                None => unpaired.push(("old", old)),
            }
        }
        let only_new = new
            .bench
            .cells
            .iter()
            .filter(|cell| news.contains_key(&cell.identity()));
        unpaired.extend(only_new.map(|cell| ("new", cell)));
        (!pairs.is_empty()).then_some(Self {
            old,
            new,
            threshold,
            pairs,
            unpaired,
        })
    }

    /// False if no cell has an interval, so that no regression could ever be found.
    pub(crate) fn can_judge(&self) -> bool {
        self.pairs.iter().any(|pair| pair.change.interval.is_some())
    }

    pub(crate) fn is_slower(&self, pair: &Pair) -> bool {
        pair.change
            .interval
            .is_some_and(|(low, _)| low > 1.0 + self.threshold)
    }

    pub(crate) fn is_faster(&self, pair: &Pair) -> bool {
        let interval = pair.change.interval;
        interval.is_some_and(|(_, high)| high * (1.0 + self.threshold) < 1.0)
    }

    /// Each backend that regressed, in how many cells, and of how many. Among many cells one may
    /// stray by chance, so it takes two.
    pub(crate) fn regressions(&self) -> Vec<(&str, usize, usize)> {
        let mut backends = std::collections::BTreeMap::<_, (usize, usize)>::new();
        for pair in &self.pairs {
            let (slower, cells) = backends.entry(pair.old.backend.as_str()).or_default();
            *slower += usize::from(self.is_slower(pair));
            *cells += 1;
        }
        let counts = backends
            .into_iter()
            .map(|(name, (slower, cells))| (name, slower, cells));
        counts
            .filter(|&(_, slower, cells)| slower >= cells.min(2))
            .collect()
    }
}
