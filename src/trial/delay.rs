//! What a worker does between two waits.

use crate::random::Stream;
use crate::sys::usage::Usage;
use std::hint::black_box;
use std::sync::LazyLock;
use std::thread;
use std::time::Duration;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Delay {
    None,
    /// Computation, drawn uniformly from `mean` less the share `imbalance` to `mean` plus it.
    Work {
        mean: Duration,
        imbalance: f64,
    },
    /// Mostly nothing, and now and then a spin, a yield or a sleep, to reach rare interleavings.
    Chaos,
}

impl Delay {
    pub(crate) fn divided_by(mut self, parts: u32) -> Self {
        if let Self::Work { mean, .. } = &mut self {
            *mean /= parts;
        }
        self
    }

    /// Measures the machine's speed, if that is needed and not yet known. Call it while all is quiet.
    pub(crate) fn calibrate(self) {
        if let Self::Work { .. } = self {
            LazyLock::force(&STEPS_PER_SECOND);
        }
    }
}

/// One worker's seeded delays.
pub(crate) struct Delayer {
    pub(crate) delay: Delay,
    random: Stream,
    /// Under chaos, one round in this many is disturbed. The whole team shares the rate.
    calm: usize,
}

impl Delayer {
    pub(crate) fn new(delay: Delay, seed: u64, worker: usize) -> Self {
        // These paths start where no game's number gets to.
        let calm = 1 << Stream::new(seed, &[u64::MAX]).below(12);
        Self {
            delay,
            random: Stream::new(seed, &[u64::MAX, worker as u64]),
            calm,
        }
    }

    pub(crate) fn calmer(mut self, times: usize) -> Self {
        self.calm *= times;
        self
    }

    #[inline]
    pub(crate) fn delay(&mut self) {
        match self.delay {
            Delay::None => {}
            Delay::Work { mean, imbalance } => self.work(mean, imbalance),
            Delay::Chaos => self.chaos(),
        }
    }

    fn work(&mut self, mean: Duration, imbalance: f64) {
        let swing = self.random.below(2001) as f64 / 1000.0 - 1.0;
        compute((mean.as_secs_f64() * (1.0 + imbalance * swing) * *STEPS_PER_SECOND) as u64);
    }

    fn chaos(&mut self) {
        if self.random.below(self.calm) == 0 {
            // Lengths spread over the orders of magnitude, to straddle any spin budget.
            let scale = 1 << self.random.below(18);
            let length = self.random.below(scale) as u64;
            match self.random.below(8) {
                0 => thread::sleep(Duration::from_nanos(length)),
                1 | 2 => thread::yield_now(),
                _ => compute(length),
            }
        }
    }
}

/// A fixed amount of arithmetic, and not a wait on the clock: a worker that loses its core must
/// still have the rest to do.
#[inline(never)]
pub(crate) fn compute(steps: u64) {
    let step = |x: u64, _| (x ^ x >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    black_box((0..steps).fold(black_box(1), step));
}

/// The median of several bursts, in CPU time, which a busy machine does not stretch.
static STEPS_PER_SECOND: LazyLock<f64> = LazyLock::new(|| {
    const STEPS: u64 = 1_000_000;
    let burst = |_| {
        let before = Usage::of_this_thread();
        compute(STEPS);
        STEPS as f64 / before.elapsed().cpu.as_secs_f64()
    };
    crate::stats::median((0..15).map(burst)).median
});
