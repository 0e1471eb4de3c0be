//! How long a thread spins: for the budget that would have paid best in its recent waits.
//!
//! A spin that ends the wait gains what a sleep would have cost, less its own length. One that fails
//! loses its length. A waker logs when it wakes, so even a waiter that slept knows how long its wait
//! was, and can score every budget. None has to be tried, so no try can fall into step with a program.

use super::MICROSECOND;
use crate::sync::shim::{Hint, MODEL, current_cpu, now, spin_loop};
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;

/// Looks between two readings of the clock. The first lot is enough for a teammate that is about to arrive.
const QUICK_LOOKS: u32 = 32;

/// In quarters of the wake time. A sleep costs about two wakes, one of time and one of CPU time, so a
/// longer spin could gain nothing.
const BUDGETS: [u64; 4] = [1, 2, 4, 8];

/// About how many waits a score stands for.
const MEMORY: i64 = 16;

/// The wake time starts as the shortest. A wake that takes over the longest was waiting for a core.
const SHORTEST_WAKE: u64 = 10 * MICROSECOND;
const LONGEST_WAKE: u64 = 250 * MICROSECOND;

/// Only a sleep measures the wake time, so it falls by this part of each spin, until one measures it again.
const FORGETTING: u64 = 512;

/// Who else needs a spinner's core.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Room {
    Alone,
    /// Threads outnumber cores. A wake then includes a wait for a core, and only an idle core takes work
    /// from a crowded one, so the wake time counts as the shortest.
    Crowded,
    /// So many teammates wait here that even a spin in vain pays, by keeping them all from going to sleep.
    Dense,
}

/// Spins until `ready`, or else calls `sleep`, and learns from either.
#[inline]
pub(super) fn spin_or_sleep<T>(
    room: Room,
    ready: impl Fn() -> Option<T>,
    sleep: impl FnOnce() -> T,
) -> T {
    if MODEL {
        return ready().unwrap_or_else(sleep);
    }
    let budget = match room {
        Room::Dense => BUDGETS[BUDGETS.len() - 1],
        _ => OWN.with(|own| own.budget.get()),
    };
    if budget > 0
        && let Some(value) = quick_looks(&ready)
    {
        OWN.with(Learner::count_quick_wait);
        return value;
    }
    spin_on_or_sleep(room, budget, ready, sleep)
}

#[inline(never)]
fn spin_on_or_sleep<T>(
    room: Room,
    budget: u64,
    ready: impl Fn() -> Option<T>,
    sleep: impl FnOnce() -> T,
) -> T {
    let wait = OWN.with(|own| own.begin(now(), room));
    let mut time = wait.start;
    while budget > 0 && time < wait.end_of_spin(budget) {
        if let Some(value) = quick_looks(&ready) {
            OWN.with(|own| own.spun(wait, time));
            return value;
        }
        time = now();
    }
    let value = sleep();
    OWN.with(|own| own.score(wait, own.woken_at.get().unwrap_or_else(now)));
    value
}

#[inline]
pub(crate) fn quick_looks<T>(ready: impl Fn() -> Option<T>) -> Option<T> {
    (0..QUICK_LOOKS).find_map(|_| {
        ready().or_else(|| {
            spin_loop();
            None
        })
    })
}

/// A clock that stands still while this thread sleeps in a wait.
pub(super) fn time_awake() -> u64 {
    now() - OWN.with(|own| own.slept.get())
}

/// A wait that the first quick looks did not end.
#[derive(Clone, Copy)]
struct Wait {
    start: u64,
    wake_time: u64,
    /// When this thread last woke another. Until that one runs, the wait says nothing of the program.
    woke_at: u64,
}

impl Wait {
    /// A budget starts once a thread that this one woke has had twice the usual time to come. Otherwise,
    /// after one sleep, two threads would sleep in turn for ever.
    fn end_of_spin(self, budget: u64) -> u64 {
        self.start.max(self.woke_at + 2 * self.wake_time) + self.wake_time * budget / 4
    }

    /// What a spin with `budget` would have gained, in a wait that was over at `end`.
    fn gain(self, budget: u64, end: u64) -> i64 {
        let own_length = end.saturating_sub(self.start.max(self.woke_at + self.wake_time));
        match end <= self.end_of_spin(budget) {
            true => 2 * self.wake_time as i64 - own_length as i64,
            false => -((self.end_of_spin(budget) - self.start) as i64),
        }
    }
}

/// What one thread has learnt. It is the thread's, so that it also serves a barrier that is used only once.
struct Learner {
    /// The longest whose score is within an eighth of the best, since it may also cover waits too rare to be
    /// remembered. It is 0 if none gains.
    budget: Cell<u64>,
    scores: Cell<[i64; BUDGETS.len()]>,
    /// Those that any budget would have ended. They are only counted, and scored with the next that is not.
    quick_waits: Cell<i64>,
    /// From a wake until the sleeper runs.
    wake_time: Cell<u64>,
    woke_at: Cell<u64>,
    /// When the current wait was over, if this thread has slept in it.
    woken_at: Cell<Option<u64>>,
    /// In all its waits so far.
    slept: Cell<u64>,
}

thread_local! {
    static OWN: Learner = const { Learner::new() };
}

impl Learner {
    const fn new() -> Self {
        Self {
            budget: Cell::new(BUDGETS[BUDGETS.len() - 1]),
            scores: Cell::new([0; _]),
            // So that the one long wait while its teammates start does not put a new thread to sleep.
            quick_waits: Cell::new(2),
            wake_time: Cell::new(SHORTEST_WAKE),
            woke_at: Cell::new(0),
            woken_at: Cell::new(None),
            slept: Cell::new(0),
        }
    }

    #[inline]
    fn begin(&self, start: u64, room: Room) -> Wait {
        self.woken_at.set(None);
        Wait {
            start,
            wake_time: match room {
                Room::Alone => self.wake_time.get(),
                Room::Crowded | Room::Dense => SHORTEST_WAKE,
            },
            woke_at: self.woke_at.get(),
        }
    }

    #[inline]
    fn count_quick_wait(&self) {
        self.quick_waits.update(|waits| (waits + 1).min(4 * MEMORY));
    }

    #[inline]
    fn spun(&self, wait: Wait, end: u64) {
        if end - wait.start < wait.wake_time * BUDGETS[0] / 4 {
            return self.count_quick_wait();
        }
        self.score(wait, end);
        let forgotten = (end - wait.start) / FORGETTING;
        (self.wake_time).update(|time| time.saturating_sub(forgotten).max(SHORTEST_WAKE));
    }

    fn score(&self, wait: Wait, end: u64) {
        let (mut scores, quick_waits) = (self.scores.get(), self.quick_waits.take());
        for (score, budget) in scores.iter_mut().zip(BUDGETS) {
            // Close to what scoring the quick waits one by one would give.
            *score = (*score + quick_waits * wait.gain(budget, wait.start)) * MEMORY
                / (MEMORY + quick_waits);
            *score += wait.gain(budget, end) - *score / MEMORY;
        }
        self.scores.set(scores);
        let best = scores.into_iter().fold(0, i64::max);
        let longest = scores.iter().rposition(|&score| score > best - best / 8);
        self.budget.set(longest.map_or(0, |it| BUDGETS[it]));
    }

    /// One slow wake moves it little, since that may be a stall.
    fn measure_wake(&self, took: u64) {
        let next = |time: u64| (3 * time + took.min(2 * time)) / 4;
        (self.wake_time).update(|time| next(time).clamp(SHORTEST_WAKE, LONGEST_WAKE));
    }
}

/// What the wakers and sleepers of one word tell each other. Relaxed throughout: it only steers a guess.
pub(super) struct WakeLog {
    woken_at: Hint,
    /// The waker's CPU, counted from 1.
    woken_from: Hint,
    /// How long the last sleeper took to run, or 0 if none has yet.
    took: Hint,
}

impl WakeLog {
    pub(super) const fn new() -> Self {
        Self {
            woken_at: Hint::new(0),
            woken_from: Hint::new(0),
            took: Hint::new(0),
        }
    }

    /// For a thread that is about to wake the sleepers.
    pub(super) fn waking(&self) {
        if MODEL {
            return;
        }
        let (time, took) = (now(), self.took.load(Relaxed));
        self.woken_at.store(time, Relaxed);
        self.woken_from.store(place(), Relaxed);
        OWN.with(|own| {
            own.woke_at.set(time);
            // It will be waiting for them, and their sleeps may be deeper than its own.
            if took > 0 {
                own.measure_wake(took);
            }
        });
    }

    pub(super) fn sleeping(&self, sleep: impl FnOnce()) {
        if MODEL {
            return sleep();
        }
        let (start, own_place) = (now(), place());
        sleep();
        let (woken_at, end) = (self.woken_at.load(Relaxed), now());
        OWN.with(|own| {
            own.slept.update(|time| time + (end - start));
            own.woken_at.set(match woken_at {
                at if at < start => None,
                // The waker needed this very core, so no spin would ever have been enough.
                _ if own_place > 0 && self.woken_from.load(Relaxed) == own_place => Some(u64::MAX),
                at => {
                    let took = end.saturating_sub(at);
                    self.took.store(took, Relaxed);
                    own.measure_wake(took);
                    Some(at)
                }
            });
        });
    }
}

fn place() -> u64 {
    current_cpu().map_or(0, |cpu| cpu as u64 + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: u64 = 1 << 40;

    /// Plays waits of these lengths in µs, and gives for each whether it slept, and for how long it spun.
    fn play(learner: &Learner, lengths: impl IntoIterator<Item = u64>) -> Vec<(bool, u64)> {
        let wait = |length| {
            let (wait, budget) = (learner.begin(START, Room::Alone), learner.budget.get());
            let (end, limit) = (START + length * MICROSECOND, wait.end_of_spin(budget));
            learner.score(wait, end);
            (end > limit, (end.min(limit) - START) / MICROSECOND)
        };
        lengths.into_iter().map(wait).collect()
    }

    fn sleeps(waits: &[(bool, u64)]) -> usize {
        waits.iter().filter(|wait| wait.0).count()
    }

    #[test]
    fn only_the_long_waits_of_any_rhythm_sleep_and_they_spin_little() {
        for period in 2..=16 {
            let learner = Learner::new();
            let rhythm = || (0..20 * period).map(|wait| if wait % period == 0 { 300 } else { 3 });
            play(&learner, [300; 10].into_iter().chain(rhythm()));
            let waits = play(&learner, rhythm());
            assert_eq!(sleeps(&waits), 20);
            assert!(waits.iter().all(|wait| wait.1 <= 4 * period), "{waits:?}");
        }
    }

    #[test]
    fn a_change_of_phase_is_followed_however_long_the_last_one_was() {
        let learner = Learner::new();
        for _ in 0..2 {
            let long = play(&learner, [100; 5000]);
            assert!(long[50..].iter().all(|&wait| wait == (true, 0)));
            assert!(sleeps(&play(&learner, [1; 5000])) <= 2);
        }
    }

    #[test]
    fn slow_wakes_make_longer_spins_pay_and_one_stall_does_not() {
        let learner = Learner::new();
        learner.measure_wake(50_000 * MICROSECOND);
        assert_eq!(sleeps(&play(&learner, [60; 20])), 20);
        (0..12).for_each(|_| learner.measure_wake(100 * MICROSECOND));
        assert!(sleeps(&play(&learner, [60; 20])) <= 3);
    }

    #[test]
    fn the_wait_for_a_thread_that_this_one_woke_speaks_for_spinning() {
        let learner = Learner::new();
        learner.woke_at.set(START);
        assert_eq!(sleeps(&play(&learner, [25; 20])), 0);
        learner.woke_at.set(0);
        assert_eq!(sleeps(&play(&learner, [25; 20])), 20);
    }

    #[test]
    fn a_wake_time_that_is_never_measured_again_is_forgotten() {
        let learner = Learner::new();
        learner.wake_time.set(LONGEST_WAKE);
        for _ in 0..2000 {
            learner.spun(learner.begin(START, Room::Alone), START + 100 * MICROSECOND);
        }
        assert_eq!(learner.wake_time.get(), SHORTEST_WAKE);
    }
}
