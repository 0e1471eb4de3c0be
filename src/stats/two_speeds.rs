//! Whether trials fall into a fast group and a slow one, so that no one figure describes them.

use statrs::statistics::Statistics;

/// How far apart the groups must be.
const LEAST_RATIO: f64 = 2.0;

/// The share of the variance that lies between them. An even spread would reach three quarters.
const LEAST_EXPLAINED: f64 = 0.85;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Group {
    pub(crate) time: f64,
    pub(crate) trials: usize,
}

/// The fast group and the slow one, at the split that explains the most of the logarithms' variance.
pub(crate) fn two_speeds(times: &[f64]) -> Option<[Group; 2]> {
    let mut logs: Vec<_> = times.iter().map(|time| time.ln()).collect();
    logs.sort_by(f64::total_cmp);
    let (n, mean) = (logs.len(), logs.iter().mean());
    let sums = logs.iter().scan(0.0, |sum, log| {
        *sum += log - mean;
        Some(*sum)
    });
    // A stray trial or two is no second speed.
    let least = (n / 10).max(2);
    let (between, split) = (sums.zip(1..))
        .filter(|&(_, fast)| fast.min(n - fast) >= least)
        .map(|(sum, fast)| (sum * sum / (fast * (n - fast)) as f64, fast))
        .max_by(|a, b| a.0.total_cmp(&b.0))?;
    let [fast, slow] = [&logs[..split], &logs[split..]].map(|logs| Group {
        time: logs.mean().exp(),
        trials: logs.len(),
    });
    let is_clear = between > LEAST_EXPLAINED * logs.population_variance();
    (is_clear && slow.time > LEAST_RATIO * fast.time).then_some([fast, slow])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sizes(times: &[f64]) -> Option<[usize; 2]> {
        two_speeds(times).map(|groups| groups.map(|group| group.trials))
    }

    #[test]
    fn only_two_tight_groups_far_apart_are_two_speeds() {
        let mixed = |fast: usize, slow: f64| [vec![1.0; fast], vec![slow; 20 - fast]].concat();
        assert_eq!(sizes(&mixed(7, 40.0)), Some([7, 13]));
        let spread: Vec<_> = (0..20).map(|step| 1.2f64.powi(step)).collect();
        let (close, stray, even) = (mixed(7, 1.5), mixed(19, 40.0), mixed(0, 3.0));
        for times in [close, stray, even, spread, vec![]] {
            assert_eq!(sizes(&times), None, "{times:?}");
        }
    }
}
