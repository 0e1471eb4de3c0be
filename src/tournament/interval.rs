//! Intervals that treat a deal as the unit, since its rounds share their cards.

use crate::stats::{ALPHA, boundary, t_critical};

/// With fewer deals than this, their variance is too rough a guess to narrow an interval by.
const ENOUGH_DEALS: u64 = 50;
/// It suits the sequential boundary to a few hundred deals, where clear gaps are decided.
const MIXTURE: f64 = 50.0;

/// A whole number that was observed once in each deal: an entrant's wins or points, or a gap in wins.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    /// At least 1.
    pub(super) deals: u64,
    /// The rounds in a deal, which a number of wins cannot exceed.
    pub(super) seats: u64,
    pub(super) sum: i128,
    pub(super) squares: i128,
}

impl Sample {
    /// The mean for each round.
    pub(super) fn rate(self) -> f64 {
        self.sum as f64 / self.rounds()
    }

    /// Wilson's interval for a win rate, at the number of independent rounds that would have given
    /// the variance seen. It keeps a width even at zero wins.
    pub(super) fn wilson(self) -> [f64; 2] {
        let (rate, deals) = (self.rate(), self.deals as f64);
        let (trials, z) = if self.deals < ENOUGH_DEALS || self.scatter() == 0.0 {
            // The worst case: the rounds of a deal all go the same way.
            (deals, t_critical(ALPHA, u64::MAX))
        } else {
            let variance = self.scatter() * deals / (deals - 1.0) / self.rounds().powi(2);
            let trials = rate * (1.0 - rate) / variance;
            (trials, t_critical(ALPHA, self.deals))
        };
        let pull = z * z / trials;
        let centre = (rate + pull / 2.0) / (1.0 + pull);
        let radius = (pull * rate * (1.0 - rate) + pull * pull / 4.0).sqrt() / (1.0 + pull);
        // The bounds hold the rate in theory, and must not lose it to rounding.
        [
            (centre - radius).clamp(0.0, rate),
            (centre + radius).clamp(rate, 1.0),
        ]
    }

    /// Student's interval for a gap. One imaginary sweep by each side is added to the scatter, so
    /// that a few deals which happen to agree do not pass for certainty.
    pub(super) fn paired(self, alpha: f64) -> [f64; 2] {
        let scatter = self.scatter() + 2.0 * (self.seats * self.seats) as f64;
        self.around(t_critical(alpha, self.deals + 1) * scatter.sqrt(), -1.0)
    }

    /// Student's interval for the mean of any number that cannot be negative, such as points.
    pub(super) fn student(self) -> Option<[f64; 2]> {
        (self.deals >= ENOUGH_DEALS).then(|| {
            let deals = self.deals as f64;
            let radius =
                t_critical(ALPHA, self.deals) * (self.scatter() * deals / (deals - 1.0)).sqrt();
            [-radius, radius].map(|end| ((self.sum as f64 + end) / self.rounds()).max(0.0))
        })
    }

    /// A confidence sequence for a gap: it holds at all numbers of deals at once, so a run may
    /// stop whenever it likes. Between equal strategies a deal's gap is symmetric about 0.
    pub(super) fn sequential_gap(self) -> [f64; 2] {
        self.around(boundary(self.squares as f64, MIXTURE, ALPHA), -1.0)
    }

    /// The same boundary for a win rate, with the scatter in the place of the squares.
    pub(super) fn sequential_rate(self) -> [f64; 2] {
        self.around(boundary(self.scatter(), MIXTURE, ALPHA), 0.0)
    }

    fn rounds(self) -> f64 {
        (self.deals * self.seats) as f64
    }

    /// The sum of squared deviations from the mean, in integers until nothing is left to cancel.
    fn scatter(self) -> f64 {
        let scaled = self.squares * i128::from(self.deals) - self.sum * self.sum;
        scaled.max(0) as f64 / self.deals as f64
    }

    /// The rates of the sums within `radius` of this one.
    fn around(self, radius: f64, least: f64) -> [f64; 2] {
        [-radius, radius].map(|end| ((self.sum as f64 + end) / self.rounds()).clamp(least, 1.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(seats: u64, values: &[(i128, u64)]) -> Sample {
        let moment = |power| (values.iter()).map(move |&(v, n)| v.pow(power) * i128::from(n));
        Sample {
            deals: moment(0).sum::<i128>() as u64,
            seats,
            sum: moment(1).sum(),
            squares: moment(2).sum(),
        }
    }

    #[track_caller]
    fn assert_near(interval: [f64; 2], expected: [f64; 2]) {
        let error = (interval[0] - expected[0]).abs() + (interval[1] - expected[1]).abs();
        assert!(error < 3e-4, "{interval:?} is not {expected:?}");
    }

    #[test]
    fn zero_wins_and_all_wins_keep_a_width() {
        assert_near(sample(4, &[(0, 100)]).wilson(), [0.0, 0.0370]);
        assert_near(sample(4, &[(4, 100)]).wilson(), [0.9630, 1.0]);
    }

    #[test]
    fn rounds_that_go_together_count_as_one() {
        let independent = sample(2, &[(0, 2500), (1, 5000), (2, 2500)]);
        let alike = sample(2, &[(0, 5000), (2, 5000)]);
        assert_near(independent.wilson(), [0.4931, 0.5069]);
        assert_near(alike.wilson(), [0.4902, 0.5098]);
    }

    #[test]
    fn a_few_sweeps_prove_nothing() {
        assert!(sample(2, &[(2, 3)]).paired(ALPHA)[0] < 0.0);
        assert!(sample(2, &[(2, 10)]).paired(ALPHA)[0] > 0.0);
    }

    #[test]
    fn the_freedom_to_stop_costs_width() {
        let gap = sample(2, &[(-2, 2500), (0, 5000), (2, 2500)]);
        assert_near(gap.paired(ALPHA), [-0.0139, 0.0139]);
        assert_near(gap.sequential_gap(), [-0.0245, 0.0245]);
    }
}
