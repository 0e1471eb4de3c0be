//! The change in a median from one run to another.

use super::Estimate;

/// The ratio by which two runs of one build may differ for reasons that neither can see: the
/// machine's state drifts between runs by more than it varies within one. `docs/measuring.md` has
/// the evidence.
pub(crate) const DRIFT: f64 = 1.25;

/// New over old.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    pub(crate) ratio: f64,
    /// None unless both runs have an interval.
    pub(crate) interval: Option<(f64, f64)>,
}

impl Change {
    pub(crate) fn between(old: Estimate, new: Estimate) -> Self {
        let ratio = new.median / old.median;
        // Independent errors add in quadrature, on the log scale on which ratios are sums.
        let margin = |a: f64, b: f64| a.ln().hypot(b.ln()).hypot(DRIFT.ln()).exp();
        let interval =
            old.interval()
                .zip(new.interval())
                .map(|((old_low, old_high), (low, high))| {
                    let down = margin(new.median / low, old_high / old.median);
                    let up = margin(high / new.median, old.median / old_low);
                    (ratio / down, ratio * up)
                });
        Self { ratio, interval }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn estimate(low: f64, median: f64, high: f64) -> Estimate {
        Estimate {
            median,
            low: Some(low),
            high: Some(high),
        }
    }

    #[test]
    fn even_exact_runs_allow_for_drift() {
        let change = Change::between(estimate(5.0, 5.0, 5.0), estimate(10.0, 10.0, 10.0));
        let (low, high) = change.interval.unwrap();
        assert!((low - 2.0 / DRIFT).abs() < 1e-9 && (high - 2.0 * DRIFT).abs() < 1e-9);
    }

    #[test]
    fn an_old_run_that_may_have_been_slower_lowers_only_the_lower_end() {
        let change = Change::between(estimate(5.0, 5.0, 10.0), estimate(10.0, 10.0, 10.0));
        let (low, high) = change.interval.unwrap();
        assert!(low < 1.0 && (high - 2.0 * DRIFT).abs() < 1e-9);
    }
}
