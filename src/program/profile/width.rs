//! Whether a thread count has taken effect, going by how many threads a program has and uses.

use super::Profile;

/// The sums of several profiles.
#[derive(Clone, Default)]
pub(in crate::program) struct Width {
    pub(in crate::program) runs: usize,
    pub(in crate::program) seconds: f64,
    profiles: Vec<Profile>,
}

impl Width {
    pub(in crate::program) fn add(&mut self, profile: &Profile) {
        (self.runs, self.seconds) = (self.runs + 1, self.seconds + profile.seconds);
        self.profiles.push(profile.clone());
    }

    /// Whether a program that was told to use `count` threads differs from the `untouched` one as it then would.
    pub(in crate::program) fn follows(&self, count: usize, untouched: &Self) -> bool {
        let [ours, theirs] = [self, untouched].map(|it| {
            it.profiles
                .iter()
                .map(|it| it.most_workers)
                .max()
                .unwrap_or(0)
        });
        // A runtime's helpers come and go, so one thread more or less shows little, unless it was the only other.
        let change = ours.abs_diff(theirs);
        let has_other_pool = change >= count.min(2) as u64 && 5 * change >= ours.max(theirs);
        let has_vanished = |from: &Self, to: &Self, threads| {
            let [from, to] = [from, to].map(|it| it.share_above(threads));
            from >= 0.3 && to <= (from / 4.0).min(0.1)
        };
        has_other_pool
            || has_vanished(untouched, self, count)
            || count > 1 && has_vanished(self, untouched, count - 1)
    }

    fn share_above(&self, threads: usize) -> f64 {
        self.profiles
            .iter()
            .map(|it| it.share_above(threads))
            .sum::<f64>()
            / self.runs as f64
    }
}
