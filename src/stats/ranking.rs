//! Which backend is fastest, from trials that ran side by side in the same blocks.
//!
//! Whatever slows a whole block cancels in the ratio of two of its trials. The logarithms of those
//! ratios get a t interval, which for their mean is one for the ratios' geometric mean.

use super::{ALPHA, MIN_TRIALS, boundary, t_critical};
use statrs::function::erf::erfc;
use statrs::statistics::Statistics;

/// In blocks. Quiet situations are decided after tens of them, and noisy ones after hundreds.
const MIXTURE: f64 = 10.0;

/// Speeds that differ by less than this share are equal, unless the run has a margin of its own.
const USUAL_MARGIN: f64 = 0.05;

/// How sure an interval must be.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Test {
    alpha: f64,
    /// Whether the run may stop early, which the intervals must then allow for.
    pub(crate) is_sequential: bool,
    pub(crate) margin: f64,
}

impl Test {
    /// For each pair of a run with these numbers of backends in its situations. A run that has a
    /// margin of its own goes on until it is decided.
    pub(crate) fn of_run(backends: impl IntoIterator<Item = usize>, margin: Option<f64>) -> Self {
        let pairs = backends.into_iter().map(|n| n * n.saturating_sub(1) / 2);
        Self::of_pairs(pairs.sum(), margin)
    }

    /// All the pairs share one chance of error, by Bonferroni's correction.
    pub(crate) fn of_pairs(pairs: usize, margin: Option<f64>) -> Self {
        Self {
            alpha: ALPHA / pairs.max(1) as f64,
            is_sequential: margin.is_some(),
            margin: margin.unwrap_or(USUAL_MARGIN),
        }
    }

    /// For a figure that stands alone.
    pub(crate) fn alone(self) -> Self {
        Self {
            alpha: ALPHA,
            ..self
        }
    }

    /// The geometric mean of `values`, with its interval. None if there are too few.
    pub(crate) fn mean(self, values: impl IntoIterator<Item = f64>) -> Option<Mean> {
        let logs: Vec<_> = values.into_iter().map(f64::ln).collect();
        (logs.len() >= MIN_TRIALS).then(|| {
            let (mean, n) = (logs.iter().mean(), logs.len() as f64);
            let reach = t_critical(self.alpha_at(n), n as u64) * logs.iter().std_dev() / n.sqrt();
            Mean {
                mean: mean.exp(),
                low: (mean - reach).exp(),
                high: (mean + reach).exp(),
            }
        })
    }

    /// How many times as fast `ours` is as `theirs`, from their times in each block.
    pub(crate) fn speed(self, ours: &[f64], theirs: &[f64]) -> Option<Mean> {
        self.mean(ours.iter().zip(theirs).map(|(ours, theirs)| theirs / ours))
    }

    /// The boundary takes the variance as known. As a tail probability it carries over to Student's t.
    fn alpha_at(self, blocks: f64) -> f64 {
        match self.is_sequential {
            false => self.alpha,
            true => erfc(boundary(blocks, MIXTURE, self.alpha) / (2.0 * blocks).sqrt()),
        }
    }

    pub(crate) fn finds_equal(self, speed: Mean) -> bool {
        speed.high.max(speed.low.recip()) < 1.0 + self.margin
    }
}

/// A geometric mean, and its interval.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mean {
    pub(crate) mean: f64,
    pub(crate) low: f64,
    pub(crate) high: f64,
}

/// Backends in the order of their speed.
#[derive(Debug)]
pub(crate) struct Ranking<T> {
    /// The one with the least time, and then those that are equal to it within the margin.
    pub(crate) fastest: Vec<T>,
    /// It neither clearly beats these nor is known to be equal to them.
    pub(crate) undecided: Vec<T>,
    /// The best of the rest, and how much faster the first of the fastest is.
    pub(crate) next: Option<(T, Mean)>,
}

impl<T: Copy> Ranking<T> {
    /// From each backend's times by block. None if there are too few backends or blocks.
    pub(crate) fn of<'a>(
        mut order: Vec<T>,
        times: impl Fn(T) -> &'a [f64],
        test: Test,
    ) -> Option<Self> {
        let typical = |&one: &T| times(one).geometric_mean();
        order.sort_by(|a, b| typical(a).total_cmp(&typical(b)));
        let (&best, rest) = order.split_first().filter(|(_, rest)| !rest.is_empty())?;
        let (mut fastest, mut undecided, mut next) = (vec![best], Vec::new(), None);
        for &other in rest {
            match test.speed(times(best), times(other))? {
                speed if speed.low > 1.0 => next = next.or(Some((other, speed))),
                speed if test.finds_equal(speed) => fastest.push(other),
                _ => undecided.push(other),
            }
        }
        Some(Self {
            fastest,
            undecided,
            next,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rank(times: &[Vec<f64>], margin: Option<f64>) -> Option<Ranking<usize>> {
        let test = Test::of_run([times.len()], margin);
        Ranking::of((0..times.len()).collect(), |index| &times[index], test)
    }

    #[test]
    fn drift_that_hits_a_whole_block_cancels() {
        let drift = [1.0, 9.0, 2.0, 30.0, 4.0, 1.5];
        let jitter = [1.01, 0.99, 1.0, 1.02, 0.98, 1.0];
        let slow = (0..6).map(|i| 1.2 * drift[i] * jitter[i]).collect();
        let ranking = rank(&[slow, drift.to_vec()], None).unwrap();
        let (next, ratio) = ranking.next.unwrap();
        assert_eq!((ranking.fastest, next), (vec![1], 0));
        assert!(1.17 < ratio.low && ratio.low < 1.2 && 1.2 < ratio.high && ratio.high < 1.23);
    }

    #[test]
    fn too_few_blocks_or_backends_give_no_ranking() {
        assert!(rank(&[vec![1.0; 5], vec![9.0; 5]], None).is_none());
        assert!(rank(&[vec![1.0; 9]], None).is_none());
    }

    #[test]
    fn a_tie_is_decided_only_once_its_interval_is_within_the_margin() {
        let tie = |blocks: usize| [[1.0, 1.1].repeat(blocks / 2), [1.1, 1.0].repeat(blocks / 2)];
        let is_decided = |blocks, margin| rank(&tie(blocks), margin).unwrap().undecided.is_empty();
        assert!(is_decided(60, Some(0.05)));
        assert!(!is_decided(20, Some(0.05)) && !is_decided(60, Some(0.02)));
        assert!(is_decided(60, None) && !is_decided(6, None));
    }

    #[test]
    fn the_freedom_to_stop_costs_width_at_any_length() {
        for (blocks, expected) in [(10, 2.57), (100, 1.57), (10_000, 1.83)] {
            let reach = |margin| {
                let values = [0.5, 2.0].repeat(blocks / 2);
                Test::of_run([2], margin).mean(values).unwrap().high.ln()
            };
            let cost = reach(Some(0.05)) / reach(None);
            assert!((cost - expected).abs() < 0.05, "{blocks}: {cost}");
        }
    }
}
