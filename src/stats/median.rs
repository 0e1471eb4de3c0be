//! The median of some trials, with an interval that assumes nothing about their distribution.

use super::ALPHA;
use serde::{Deserialize, Serialize};
use statrs::distribution::{Binomial, DiscreteCDF};

/// With fewer, even the whole range of the trials misses the median more than 1 time in 20.
pub(crate) const MIN_TRIALS: usize = 6;

/// A median and its 95% interval, which too few trials do not have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Estimate {
    pub(crate) median: f64,
    pub(crate) low: Option<f64>,
    pub(crate) high: Option<f64>,
}

impl Estimate {
    pub(crate) fn interval(&self) -> Option<(f64, f64)> {
        self.low.zip(self.high)
    }

    pub(crate) fn times(self, factor: f64) -> Self {
        Self {
            median: factor * self.median,
            low: self.low.map(|low| factor * low),
            high: self.high.map(|high| factor * high),
        }
    }
}

/// `values` must not be empty.
pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> Estimate {
    let mut sorted: Vec<_> = values.into_iter().collect();
    sorted.sort_by(f64::total_cmp);
    let n = sorted.len();
    // The true median is below `sorted[k]` only if at most `k` trials fell below it, and each does
    // so with even odds.
    let below = Binomial::new(0.5, n as u64).expect("a half is a probability");
    let k = (0..n / 2)
        .take_while(|&k| below.cdf(k as u64) <= ALPHA / 2.0)
        .last();
    Estimate {
        median: sorted[(n - 1) / 2].midpoint(sorted[n / 2]),
        low: k.map(|k| sorted[k]),
        high: k.map(|k| sorted[n - 1 - k]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_ranks(n: usize) -> Estimate {
        median((1..=n).rev().map(|rank| rank as f64))
    }

    #[test]
    fn intervals_match_the_sign_test_tables() {
        assert_eq!(of_ranks(MIN_TRIALS).interval(), Some((1.0, 6.0)));
        assert_eq!(of_ranks(20).median, 10.5);
        assert_eq!(of_ranks(20).interval(), Some((6.0, 15.0)));
        assert_eq!(of_ranks(100).interval(), Some((40.0, 61.0)));
    }

    #[test]
    fn too_few_trials_have_no_interval() {
        let Estimate { median, low, high } = of_ranks(MIN_TRIALS - 1);
        assert_eq!((median, low, high), (3.0, None, None));
    }
}
