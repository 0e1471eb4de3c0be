//! How far a cell may move between two runs of one build, for reasons that neither run can see.
//!
//! Most drift is the machine's, and moves all the backends of a situation together. The rivals that
//! were raced beside a cell therefore show how much of its change to excuse.

use crate::stats;

pub(crate) const LEAST: f64 = 1.25;

/// Any more would excuse a change that made every backend twice as slow.
pub(crate) const MOST: f64 = 1.5;

/// Whether other cells of the same backend have moved the same way.
#[derive(Clone, Copy)]
pub(super) enum Support {
    /// Among many cells one strays far by chance, so it is excused more.
    Alone,
    Seconded,
}

/// The factor to excuse, given the ratios by which the cell's rivals moved in the same direction.
pub(super) fn allowance(rivals: &[f64], support: Support) -> f64 {
    if rivals.is_empty() {
        return MOST;
    }
    let own = match support {
        Support::Alone => 1.4,
        Support::Seconded => LEAST,
    };
    (own * stats::median(rivals.iter().copied()).median).clamp(LEAST, MOST)
}
