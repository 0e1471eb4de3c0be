//! Which backend is fastest, from trials that ran side by side in the same blocks.
//!
//! Whatever slows a whole block cancels in the ratio of two of its trials. The logarithms of those
//! ratios get a t interval, which for their mean is one for the ratios' geometric mean.

use super::{ALPHA, MIN_TRIALS, t_critical};
use statrs::statistics::Statistics;

/// The error rate for each pair that keeps a whole run's at `ALPHA` (Bonferroni's correction), given
/// the number of backends in each of its situations.
pub(crate) fn alpha_per_pair(backends: impl IntoIterator<Item = usize>) -> f64 {
    let pairs: usize = backends
        .into_iter()
        .map(|n| n * n.saturating_sub(1) / 2)
        .sum();
    ALPHA / pairs.max(1) as f64
}

/// How many times as fast one backend is as another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ratio {
    pub(crate) mean: f64,
    pub(crate) low: f64,
    pub(crate) high: f64,
}

impl Ratio {
    /// From the times of `ours` and `theirs` in each block. None if there are too few.
    pub(crate) fn of_speeds(ours: &[f64], theirs: &[f64], alpha: f64) -> Option<Self> {
        let logs: Vec<_> = ours.iter().zip(theirs).map(|(a, b)| (b / a).ln()).collect();
        (logs.len() >= MIN_TRIALS).then(|| {
            let (mean, n) = (logs.iter().mean(), logs.len());
            let margin = t_critical(alpha, n as u64) * logs.iter().std_dev() / (n as f64).sqrt();
            Self {
                mean: mean.exp(),
                low: (mean - margin).exp(),
                high: (mean + margin).exp(),
            }
        })
    }
}

/// Backends by their index, in the order of their speed.
#[derive(Debug)]
pub(crate) struct Ranking {
    /// The fastest, and then each that it does not clearly beat.
    pub(crate) fastest: Vec<usize>,
    /// The best of the rest, and how much faster the first of the fastest is.
    pub(crate) next: Option<(usize, Ratio)>,
}

impl Ranking {
    /// From each backend's times by block. None if there are too few backends or blocks.
    pub(crate) fn of(times: &[Vec<f64>], alpha: f64) -> Option<Self> {
        let mut order: Vec<_> = (0..times.len()).collect();
        let typical = |&index: &usize| times[index].iter().geometric_mean();
        order.sort_by(|a, b| typical(a).total_cmp(&typical(b)));
        let (&best, rest) = order.split_first().filter(|(_, rest)| !rest.is_empty())?;
        let mut ranking = Self {
            fastest: vec![best],
            next: None,
        };
        for &other in rest {
            let ratio = Ratio::of_speeds(&times[best], &times[other], alpha)?;
            if ratio.low > 1.0 {
                ranking.next.get_or_insert((other, ratio));
            } else {
                ranking.fastest.push(other);
            }
        }
        Some(ranking)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drift_that_hits_a_whole_block_cancels() {
        let drift = [1.0, 9.0, 2.0, 30.0, 4.0, 1.5];
        let jitter = [1.01, 0.99, 1.0, 1.02, 0.98, 1.0];
        let slow = drift
            .iter()
            .zip(jitter)
            .map(|(drift, jitter)| 1.2 * drift * jitter)
            .collect();
        let ranking = Ranking::of(&[slow, drift.to_vec()], ALPHA).unwrap();
        let (next, ratio) = ranking.next.unwrap();
        assert_eq!((ranking.fastest, next), (vec![1], 0));
        assert!(1.17 < ratio.low && ratio.low < 1.2 && 1.2 < ratio.high && ratio.high < 1.23);
    }

    #[test]
    fn too_few_blocks_or_backends_give_no_ranking() {
        assert!(Ranking::of(&[vec![1.0; 5], vec![9.0; 5]], ALPHA).is_none());
        assert!(Ranking::of(&[vec![1.0; 9]], ALPHA).is_none());
    }
}
