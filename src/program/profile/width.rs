//! Whether a thread count has taken effect, going by how many threads a program has and uses.

use super::Profile;

const MANY: u64 = 16;

/// Several profiles of one backend.
#[derive(Default)]
pub(in crate::program) struct Width {
    profiles: Vec<Profile>,
}

impl Width {
    pub(in crate::program) fn of(profile: Profile) -> Self {
        Self {
            profiles: vec![profile],
        }
    }

    pub(in crate::program) fn add(&mut self, profile: Profile) {
        self.profiles.push(profile);
    }

    pub(in crate::program) fn runs(&self) -> usize {
        self.profiles.len()
    }

    pub(in crate::program) fn samples(&self) -> u64 {
        self.profiles.iter().map(|it| it.samples).sum()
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
        // Of many threads, the samples may miss a good part.
        let (fewer, more) = (ours.min(theirs), ours.max(theirs));
        let part = if fewer > MANY { 3.0 / 4.0 } else { 1.0 / 5.0 };
        let has_other_pool = change >= count.min(2) as u64 && change as f64 >= part * more as f64;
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
            / self.runs() as f64
    }
}
