//! What changed from one `bench` record to another.

use super::bench::describe;
use super::document::{Block, Document, Table};
use super::units::{self, MISSING, counted, time};
use crate::record::Run;
use crate::record::bench::{Bench, Cell};
use crate::stats::{Change, DRIFT};
use std::collections::HashMap;

/// One of the two records.
#[derive(Clone, Copy)]
pub(crate) struct Side<'a> {
    pub(crate) bench: &'a Bench,
    pub(crate) run: &'a Run,
}

struct Pair<'a> {
    old: &'a Cell,
    new: &'a Cell,
    change: Change,
}

pub(crate) struct Comparison<'a> {
    old: Side<'a>,
    new: Side<'a>,
    /// As a share: 0.25 is 25%.
    threshold: f64,
    pairs: Vec<Pair<'a>>,
    /// Each cell that only one side has, with that side's name.
    unpaired: Vec<(&'static str, &'a Cell)>,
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

    fn is_slower(&self, pair: &Pair) -> bool {
        pair.change
            .interval
            .is_some_and(|(low, _)| low > 1.0 + self.threshold)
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

    pub(crate) fn document(&self) -> Document {
        let threshold = format!("{}%", (self.threshold * 100.0) as f32);
        let mut document = Document::new("Change from old to new");
        for (name, slower, cells) in self.regressions() {
            let cells = counted(cells as u64, "cell");
            document.verdicts.push(format!(
                "Regression: {name} is over {threshold} slower in {slower} of {cells}."
            ));
        }
        if !self.can_judge() {
            document
                .verdicts
                .push("No verdict: too few trials for any interval.".into());
        } else if document.verdicts.is_empty() {
            document
                .verdicts
                .push(format!("No clear regression beyond {threshold}."));
        }
        document.warnings = self.warnings();
        let header = [
            "situation",
            "backend",
            "old",
            "new",
            "change",
            "relative",
            "interval",
            "",
        ];
        let table = Table::new(header, self.pairs.iter().map(|pair| self.row(pair)));
        document.push(Block::Table(Table {
            name_columns: 2,
            ..table
        }));
        document.push(Block::Text(format!(
            "Times are per round. Each interval joins the two runs' own with a drift of {DRIFT}x between runs."
        )));
        if !self.unpaired.is_empty() {
            let row = |&(side, cell): &(&str, &Cell)| {
                vec![
                    side.to_owned(),
                    describe(&cell.situation),
                    cell.backend.clone(),
                ]
            };
            let table = Table::new(
                ["only in", "situation", "backend"],
                self.unpaired.iter().map(row),
            );
            document.push(Block::Table(Table {
                name_columns: 3,
                ..table
            }));
        }
        document
    }

    fn row(&self, pair: &Pair) -> Vec<String> {
        let (old, new) = (pair.old.ns_per_round.median, pair.new.ns_per_round.median);
        let percent = |ratio: f64| format!("{:+.0}%", (ratio - 1.0) * 100.0);
        let interval = pair.change.interval;
        let mark = match interval {
            _ if self.is_slower(pair) => "slower",
            Some((_, high)) if high * (1.0 + self.threshold) < 1.0 => "faster",
            _ => "",
        };
        vec![
            describe(&pair.old.situation),
            pair.old.backend.clone(),
            time(old),
            time(new),
            format!("{}{}", if new >= old { "+" } else { "" }, time(new - old)),
            percent(pair.change.ratio),
            interval.map_or(MISSING.into(), |(low, high)| {
                format!("{} to {}", percent(low), percent(high))
            }),
            mark.into(),
        ]
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        let mut differ = |what: &str, fact: &dyn Fn(Side) -> String| {
            let (old, new) = (fact(self.old), fact(self.new));
            if old != new {
                warnings.push(format!(
                    "the {what} differ (old: {old}; new: {new}); compare like with like"
                ));
            }
        };
        differ("hosts", &|side| {
            side.run.host.as_ref().map_or("unknown".into(), units::host)
        });
        differ("settings", &|side| {
            let host = side.run.host.clone().unwrap_or_default();
            let pinned = if side.bench.pinned {
                "pinned"
            } else {
                "not pinned"
            };
            let build = if host.debug_build { "debug" } else { "release" };
            format!("{build} build, {pinned}, CPUs {:?}", host.cpus)
        });
        if self
            .pairs
            .iter()
            .any(|pair| pair.old.trial_time_ns != pair.new.trial_time_ns)
        {
            warnings.push("the settings differ in trial time; use the same --trial-time".into());
        }
        for (name, side) in [("old", self.old), ("new", self.new)] {
            if !side.run.complete {
                let cause = side.bench.failure.as_deref().unwrap_or("it was cut short");
                warnings.push(format!("the {name} record is incomplete: {cause}"));
            }
        }
        warnings
    }
}
