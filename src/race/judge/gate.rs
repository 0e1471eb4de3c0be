//! Whether any backend is slower than the baseline that it took turns with.

use crate::race::{Cell, Results};
use crate::stats::{Mean, Test};

pub(crate) struct Gate<'a> {
    pub(crate) baseline: &'a str,
    pub(crate) margin: f64,
    test: Test,
}

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Finding {
    /// Its whole interval is within the margin, or faster.
    Cleared,
    Unjudged,
    /// Its whole interval is beyond the margin, or it had to be stopped where the baseline did not.
    Slower,
}

pub(crate) struct Check<'a> {
    pub(crate) cell: &'a Cell,
    /// Its time over the baseline's, unless there are too few trials or the baseline has none.
    pub(crate) slowdown: Option<Mean>,
    pub(crate) finding: Finding,
}

pub(crate) struct Verdict<'a> {
    pub(crate) gate: Gate<'a>,
    pub(crate) checks: Vec<Check<'a>>,
    /// The worst of them. A run that is incomplete, or has no check, is not cleared.
    pub(crate) finding: Finding,
}

impl<'a> Gate<'a> {
    /// For a run with these numbers of backends in its situations, if it is a gate.
    pub(in crate::race) fn of(
        results: &'a Results,
        backends: impl Iterator<Item = usize>,
    ) -> Option<Self> {
        let pairs = backends.map(|count| count.saturating_sub(1)).sum();
        Some(Self {
            baseline: results.baseline.as_deref()?,
            margin: results.gate_margin?,
            test: Test::of_pairs(pairs, results.margin),
        })
    }

    pub(in crate::race) fn is_decided(&self, cells: &[&Cell]) -> bool {
        // No trial can make up for a baseline that has failed or was stopped.
        let can_judge = |cell: &&Cell| cell.name() == self.baseline && !cell.was_stopped();
        !cells.iter().any(can_judge) || self.checks(cells).all(|it| it.finding != Finding::Unjudged)
    }

    /// Of one situation.
    fn checks<'b>(&self, cells: &[&'b Cell]) -> impl Iterator<Item = Check<'b>> {
        let baseline = cells.iter().find(|cell| cell.name() == self.baseline);
        let baseline = baseline.filter(|cell| !cell.was_stopped());
        let others = cells.iter().filter(|cell| cell.name() != self.baseline);
        others.map(move |&cell| {
            let slowdown = baseline.and_then(|baseline| {
                let within = |test: Test| test.speed(baseline.times(), cell.times());
                // One false alarm fails the run, so the cells share that risk. But a pass needs every
                // cell, so a slow one passes no more often among many than alone.
                let mut slowdown = within(self.test)?;
                slowdown.high = within(self.test.alone())?.high;
                Some(slowdown)
            });
            let finding = match slowdown {
                _ if baseline.is_some() && cell.was_stopped() => Finding::Slower,
                Some(it) if it.low > 1.0 + self.margin => Finding::Slower,
                Some(it) if it.high < 1.0 + self.margin => Finding::Cleared,
                _ => Finding::Unjudged,
            };
            Check {
                cell,
                slowdown,
                finding,
            }
        })
    }
}

impl<'a> Verdict<'a> {
    /// None unless the run is a gate.
    pub(crate) fn of(results: &'a Results) -> Option<Self> {
        let situations = results.situations();
        let gate = Gate::of(results, situations.iter().map(Vec::len))?;
        let checks = Vec::from_iter(situations.iter().flat_map(|cells| gate.checks(cells)));
        let at_best = match results.is_complete() && !checks.is_empty() {
            true => Finding::Cleared,
            false => Finding::Unjudged,
        };
        let finding = checks.iter().map(|it| it.finding).fold(at_best, Ord::max);
        Some(Self {
            gate,
            checks,
            finding,
        })
    }
}
