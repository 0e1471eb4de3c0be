//! Intervals, paired comparisons and histograms.

mod change;
mod latency;
mod median;
mod ranking;
mod sequential;
mod two_speeds;

pub(crate) use change::Change;
pub(crate) use latency::{Latencies, Percentiles};
pub(crate) use median::{Estimate, MIN_TRIALS, median};
pub(crate) use ranking::{Mean, Ranking, Test};
pub(crate) use sequential::boundary;
pub(crate) use two_speeds::two_speeds;

use statrs::distribution::{ContinuousCDF, StudentsT};

/// The chance of error that every interval and verdict allows itself.
pub(crate) const ALPHA: f64 = 0.05;

/// How many standard errors a two-sided interval with error rate `alpha` spans on each side.
///
/// `samples` must be at least 2.
pub(crate) fn t_critical(alpha: f64, samples: u64) -> f64 {
    // Beyond this the distribution is normal to five digits, and inverting it only loses precision.
    let freedom = (samples - 1).min(1_000_000) as f64;
    let t = StudentsT::new(0.0, 1.0, freedom).expect("two samples give a degree of freedom");
    t.inverse_cdf(1.0 - alpha / 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn critical_values_match_the_tables() {
        for (samples, expected) in [(2, 12.706), (11, 2.228), (u64::MAX, 1.960)] {
            let error = (t_critical(ALPHA, samples) - expected).abs();
            assert!(error < 1e-3, "{samples}");
        }
    }
}
