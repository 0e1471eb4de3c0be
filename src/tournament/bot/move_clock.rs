//! The time that a move has taken, less what the bot has spent waiting for a core.
//!
//! The bot is looked at now and then, and a quick move is over before the first look. What the looks
//! cannot tell goes in the bot's favour.

use super::activity::Activity;
use crate::signals::Clock;
use rustix::process::Pid;
use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, Instant};

/// How many looks a move's time is cut into.
const LOOKS: u32 = 16;
const SHORTEST_INTERVAL: Duration = Duration::from_millis(1);
/// It also bounds how late a stop is noticed.
const LONGEST_INTERVAL: Duration = Duration::from_millis(50);

/// The kernel may add a running thread's time to its total this late.
const SCHEDULER_TICK: Duration = Duration::from_millis(10);
/// About the least that the scheduler offers a thread at a time.
const TURN: Duration = Duration::from_millis(1);

static CORES: LazyLock<u32> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, |cores| cores.get() as u32));

pub(super) struct MoveClock {
    keeper: Pid,
    limit: Duration,
    last_look: Instant,
    /// With the clock of its laps, from the first look on.
    account: Option<(Account, Clock)>,
}

impl MoveClock {
    /// Times the processes below `keeper`.
    pub(super) fn start(keeper: Pid, limit: Duration) -> Self {
        Self {
            keeper,
            limit,
            last_look: Instant::now(),
            account: None,
        }
    }

    pub(super) fn interval(&self) -> Duration {
        (self.limit / LOOKS).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL)
    }

    /// How long to wait before asking again, or None if the time is up.
    pub(super) fn next_wait(&mut self) -> Option<Duration> {
        let interval = self.interval();
        if let left @ Some(_) = interval.checked_sub(self.last_look.elapsed()) {
            return left;
        }
        let (now, lap) = (Activity::below(self.keeper), self.last_look.elapsed());
        self.last_look += lap;
        match &mut self.account {
            None => self.account = Some((Account::open(now, *CORES), Clock::ticking(interval))),
            Some((account, clock)) => {
                account.add(now, lap, clock.lap().unwrap_or_default());
                if account.used(self.limit) >= self.limit {
                    return None;
                }
            }
        }
        Some(interval)
    }
}

/// A move's time so far.
#[derive(Default)]
struct Account {
    cores: u32,
    first: Activity,
    last: Activity,
    /// The highest total so far, since the total dips when a process ends.
    cpu: Duration,
    charged: Duration,
    /// How far the bot's threads, on average, have got ahead of one that was kept waiting.
    lead: Duration,
    /// Its turns on a core, and an equal share of one core among all who wanted it.
    turns: u32,
    share: Duration,
}

impl Account {
    fn open(first: Activity, cores: u32) -> Self {
        Self {
            cores,
            cpu: first.cpu,
            last: first.clone(),
            first,
            ..Self::default()
        }
    }

    /// Adds a `lap`, of which we were there for `watched`.
    fn add(&mut self, now: Activity, lap: Duration, watched: Duration) {
        let added = Vec::from_iter(now.threads.keys().map(|it| now.since(&self.last, it)));
        let cpu = now.cpu + (now.reaped).saturating_sub(self.first.reaped + Activity::ROUNDING);
        // Threads that can run side by side would take no longer than one.
        let abreast = now.runnable.len().max(self.last.runnable.len()) as u32;
        let worked = cpu.saturating_sub(self.cpu) / abreast.clamp(1, self.cores);
        let worked = worked.min(lap + SCHEDULER_TICK);
        self.charged += match now.runnable[..] {
            [] => worked.max(watched.saturating_sub(added.iter().map(|it| it.waited).sum())),
            // The totals lack a wait that is still going on, so only work can be charged.
            _ => worked,
        };

        let runnable = Vec::from_iter(now.runnable.iter().map(|it| now.since(&self.first, it)));
        if let Some(slowest) = runnable.iter().min_by_key(|it| it.ran) {
            let mean = runnable.iter().map(|it| it.ran).sum::<Duration>() / runnable.len() as u32;
            self.lead = self.lead.max((mean - slowest.ran).min(slowest.waited));
        }
        self.turns = self
            .turns
            .saturating_add(added.iter().map(|it| it.count as u32).sum());
        self.share += watched / now.crowd.max(1);
        (self.cpu, self.last) = (self.cpu.max(cpu), now);
    }

    fn used(&self, limit: Duration) -> Duration {
        // The answer may depend on the slowest thread. But a bot can starve one of its own for ever.
        let used = self.charged.saturating_sub(self.lead.min(limit));
        // A bot that hangs in `sched_yield` neither works nor sleeps, but gives its turns away.
        used.max(self.share.min(TURN * self.turns))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LAP: Duration = Duration::from_millis(10);
    const LIMIT: Duration = Duration::from_millis(100);

    /// The laps that a move lasts on two cores, if in each its threads run and wait for these tenths of
    /// it. One that does either all the time is runnable at each look.
    fn laps(threads: &[(u32, u32)], crowd: u32) -> u32 {
        let after = |laps: u32| {
            let mut activity = Activity {
                crowd,
                ..Activity::default()
            };
            for (id, &(ran, waited)) in (1..).filter_map(Pid::from_raw).zip(threads) {
                let turns = activity.threads.entry(id).or_default();
                (turns.ran, turns.waited) = (LAP * laps * ran / 10, LAP * laps * waited / 10);
                turns.count = u64::from(laps * u32::from(ran + waited > 0));
                activity.cpu += turns.ran;
                activity.runnable.extend((ran + waited == 10).then_some(id));
            }
            activity
        };
        let mut account = Account::open(after(0), 2);
        let is_up = |&lap: &u32| {
            account.add(after(lap), LAP, LAP);
            account.used(LIMIT) >= LIMIT
        };
        (1..10_000).find(is_up).expect("every move ends")
    }

    #[test]
    fn work_and_sleep_are_charged() {
        assert_eq!(laps(&[(10, 0)], 2), 10);
        assert_eq!(laps(&[(0, 0)], 50), 10);
        assert_eq!(laps(&[(0, 0), (10, 0), (10, 0)], 3), 10);
    }

    #[test]
    fn waiting_behind_others_is_free_but_not_behind_its_own_threads() {
        assert_eq!(laps(&[(0, 0), (2, 8)], 10), 50);
        assert_eq!(laps(&[(2, 8), (2, 8)], 10), 50);
        assert_eq!(laps(&[(1, 4), (1, 4)], 10), 50, "in turn, and then asleep");
        assert_eq!(laps(&[(2, 8); 10], 11), 10);
    }

    #[test]
    fn the_slowest_thread_sets_the_pace_within_bounds() {
        assert_eq!(laps(&[(10, 0), (5, 5)], 4), 20);
        assert_eq!(laps(&[(10, 0), (0, 10)], 50), 40);
    }

    #[test]
    fn turns_that_are_given_away_are_charged() {
        assert_eq!(laps(&[(0, 10)], 4), 100);
    }
}
