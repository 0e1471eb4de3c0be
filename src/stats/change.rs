//! The change in a time from one run to another, allowing only for the noise within each.

use super::{ALPHA, MIN_TRIALS, t_critical};

/// New over old.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    pub(crate) ratio: f64,
    /// None if either run has too few trials.
    pub(crate) interval: Option<(f64, f64)>,
    /// The ratio of the two runs' quickest trials.
    pub(crate) quickest: f64,
}

impl Change {
    /// Hodges and Lehmann's estimate, the median ratio of any new trial to any old one, with the
    /// interval of the rank-sum test. Where trials come in two speeds it holds still, while a
    /// run's own median jumps from one speed to the other. Neither run may be empty.
    pub(crate) fn between_trials(old: &[f64], new: &[f64]) -> Self {
        let ratios = Ratios::new(old, new);
        let pairs = old.len() * new.len();
        let interval = (old.len().min(new.len()) >= MIN_TRIALS).then(|| {
            let deviation = (pairs as f64 * (old.len() + new.len() + 1) as f64 / 12.0).sqrt();
            let reach = t_critical(ALPHA, u64::MAX) * deviation;
            let outside = ((pairs - 1) as f64 / 2.0 - reach) as usize;
            (ratios.nth(outside), ratios.nth(pairs - 1 - outside))
        });
        let ratio = (ratios.nth((pairs - 1) / 2) * ratios.nth(pairs / 2)).sqrt();
        Self {
            ratio,
            interval,
            quickest: ratios.new[0] / ratios.old[0],
        }
    }
}

/// The ratio of each new time to each old one. They are never listed, as there may be 10^8.
struct Ratios {
    old: Vec<f64>,
    new: Vec<f64>,
}

impl Ratios {
    fn new(old: &[f64], new: &[f64]) -> Self {
        let [old, new] = [old, new].map(|times| {
            let mut sorted = times.to_vec();
            sorted.sort_by(f64::total_cmp);
            sorted
        });
        Self { old, new }
    }

    fn count_up_to(&self, bound: f64) -> usize {
        let mut within = 0;
        let count = |old: &f64| {
            let rest = self.new[within..].iter();
            within += rest.take_while(|&new| new / old <= bound).count();
            within
        };
        self.old.iter().map(count).sum()
    }

    /// From 0, in rising order. Positive floats sort as their bits do, so bisecting those is exact.
    fn nth(&self, rank: usize) -> f64 {
        let (mut low, mut high) = (0, f64::INFINITY.to_bits());
        while low < high {
            let middle = low.midpoint(high);
            if self.count_up_to(f64::from_bits(middle)) > rank {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        f64::from_bits(low)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_match_the_rank_sum_tables() {
        for (olds, news, critical) in [(6, 6, 5), (10, 10, 23), (20, 20, 127), (8, 15, 29)] {
            let old: Vec<_> = (0..olds).map(|i| 100.0 + f64::from(i * i)).collect();
            let new: Vec<_> = (0..news).map(|i| 307.0 - f64::from(i * 7)).collect();
            let to_each = |new: &f64| old.iter().map(|old| new / old).collect::<Vec<_>>();
            let mut all: Vec<_> = new.iter().flat_map(to_each).collect();
            all.sort_by(f64::total_cmp);
            let expected = (all[critical], all[all.len() - 1 - critical]);
            assert_eq!(Change::between_trials(&old, &new).interval, Some(expected));
        }
    }

    #[test]
    fn luck_between_two_speeds_is_no_change() {
        let run = |fast: usize| [vec![1.0; fast], vec![40.0; 36 - fast]].concat();
        let change = Change::between_trials(&run(20), &run(16));
        assert_eq!((change.ratio, change.interval), (1.0, Some((1.0, 1.0))));
    }

    #[test]
    fn too_few_trials_give_a_ratio_and_no_interval() {
        let change = Change::between_trials(&[2.0; 9], &[6.0]);
        assert_eq!((change.ratio, change.interval), (3.0, None));
    }
}
