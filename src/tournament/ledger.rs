//! The deals that have been played, which threads hand in out of order.

use super::totals::Totals;
use std::collections::BTreeMap;

/// The totals of each unbroken stretch of deals, by its first deal. Neighbours are joined, so there
/// is at most one gap for each thread, however long one of them is stuck.
#[derive(Clone, Default)]
pub(super) struct Ledger(BTreeMap<u64, Totals>);

impl Ledger {
    /// `totals` are those of the deals from `first` on, none of which has been added before.
    pub(super) fn add(&mut self, first: u64, mut totals: Totals) {
        if totals.deals == 0 {
            return;
        }
        if let Some(after) = self.0.remove(&(first + totals.deals)) {
            totals += &after;
        }
        match self.0.range_mut(..first).next_back() {
            Some((start, before)) if start + before.deals == first => *before += &totals,
            _ => _ = self.0.insert(first, totals),
        }
    }

    /// The deals from `first` up to the next gap.
    pub(super) fn stretch(&self, first: u64) -> Totals {
        self.0.get(&first).cloned().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deals_beyond_a_gap_count_once_it_is_filled() {
        let mut ledger = Ledger::default();
        let mut add = |first, deals| {
            let totals = Totals {
                deals,
                ..Totals::default()
            };
            ledger.add(first, totals);
            (ledger.stretch(10).deals, ledger.0.len())
        };
        assert_eq!(add(15, 5), (0, 1));
        assert_eq!(add(10, 2), (2, 2));
        assert_eq!(add(20, 1), (2, 2));
        assert_eq!(add(15, 0), (2, 2));
        assert_eq!(add(12, 3), (11, 1));
    }
}
