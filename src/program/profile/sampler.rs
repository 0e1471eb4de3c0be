//! Looking at every thread of a run, as often as costs it little.

use super::Sleep;
use super::watched::Watched;
use crate::program::runner::Observer;
use crate::race::Allowance;
use crate::sys::family::{self, Births};
use crate::sys::process::Child;
use crate::sys::thread_state::Thread;
use crate::sys::usage::Usage;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// The run lasts at least so many times what the sampler has cost, beyond what it takes to get started.
const THRIFT: u32 = 40;
const START_UP: Duration = Duration::from_micros(800);
const LEAST_REST: Duration = Duration::from_millis(4);
/// Nor does a long run need more than about so many samples for each doubling of its length.
const MOST_SAMPLES: u32 = 1000;

/// Each takes two of the 1,024 descriptors that a process usually may have.
const MOST_GAUGES: usize = 256;

const GLIMPSE_REST: Duration = Duration::from_millis(12);
/// So many tell a quarter of the time from a tenth.
const ENOUGH_GLIMPSES: u32 = 60;

pub(in crate::program) struct Sampler<'a> {
    pub(super) machine: &'a Allowance,
    /// The cgroup's periods so far, and those of them that were throttled.
    pub(super) periods_before: [u64; 2],
    started: Instant,
    cost: Duration,
    /// None if it takes no glimpses.
    next_glimpse: Option<Duration>,
    tried_glimpses: u32,
    births: Births,
    /// At the last two samples, as a thread has its id before it can be listed.
    latest_births: [Option<u32>; 2],
    /// By their ids.
    pub(super) alive: BTreeMap<i32, Watched>,
    pub(super) ended: Vec<Watched>,
    pub(super) most_workers: usize,
    pub(super) samples: Vec<Sample>,
}

/// It stands for the time since the one before.
pub(super) struct Sample {
    pub(super) at: f64,
    pub(super) seconds: f64,
    /// The mean number of threads that wanted a core, and how many did at all.
    pub(super) wanting: f64,
    pub(super) active: usize,
    pub(super) alive: usize,
    /// Whether any thread has started since, here or elsewhere.
    pub(super) has_births: bool,
    /// What the threads wait for, whenever none wants a core.
    pub(super) stall: Option<Sleep>,
    /// The seconds that they have run since, and waited for a core.
    pub(super) ran: f64,
    pub(super) waited: f64,
}

impl<'a> Sampler<'a> {
    pub(in crate::program) fn new(machine: &'a Allowance) -> Self {
        Self {
            machine,
            periods_before: [0; 2],
            started: Instant::now(),
            cost: Duration::ZERO,
            next_glimpse: None,
            tried_glimpses: 0,
            alive: BTreeMap::new(),
            births: Births::watch(),
            latest_births: [None; 2],
            ended: Vec::new(),
            most_workers: 0,
            samples: Vec::new(),
        }
    }

    pub(in crate::program) fn with_glimpses(machine: &'a Allowance) -> Self {
        Self {
            next_glimpse: Some(GLIMPSE_REST / 2),
            ..Self::new(machine)
        }
    }

    pub(in crate::program) fn has_glimpsed_enough(&self) -> bool {
        self.tried_glimpses >= ENOUGH_GLIMPSES
    }

    /// Listing costs more than all else, so it is done only if something has started.
    fn find_new_threads(&mut self, child: &Child, last_sample: f64) {
        let latest = self.births.latest();
        let earlier = self.latest_births;
        self.latest_births = [earlier[1], latest];
        if latest.is_some() && earlier == [latest; 2] {
            return;
        }
        for (process, threads) in family::tree(child.keeper()).into_iter().skip(1) {
            for id in threads {
                let (thread, has_room) = (Thread { process, id }, self.alive.len() < MOST_GAUGES);
                self.alive.entry(id.as_raw_pid()).or_insert_with(|| {
                    let mut watched = Watched::new(thread, last_sample);
                    watched.gauge = has_room.then(|| thread.gauge()).flatten();
                    watched
                });
            }
        }
    }

    fn sample(&mut self, child: &Child) {
        let before = self.samples.last().map_or(0.0, |it| it.at);
        self.find_new_threads(child, before);
        let now = self.started.elapsed().as_secs_f64();
        let (mut ran, mut waited) = (0.0, 0.0);
        let gone = self.alive.extract_if(.., |_, watched| {
            let times = watched.sample(now);
            times
                .inspect(|it| (ran, waited) = (ran + it[0], waited + it[1]))
                .is_none()
        });
        for (_, mut watched) in gone.filter(|(_, it)| !it.name.is_empty()) {
            watched.gauge = None;
            self.ended.push(watched);
        }
        let threads = || self.alive.values();
        self.most_workers = threads()
            .filter(|it| !it.is_main())
            .count()
            .max(self.most_workers);
        let wanting: f64 = threads().map(|it| it.wanting).sum();
        let active = threads().filter(|it| it.is_active).count();
        // If any is active, its own brief sleeps are the stalls.
        let stalling = threads().filter(|it| active == 0 || it.is_active);
        let stall = stalling.filter_map(|it| it.last_sleep).min();
        for watched in self.alive.values_mut() {
            let others = wanting - watched.wanting;
            watched.alone += (watched.wanting - others).max(0.0) * (now - before);
        }
        self.samples.push(Sample {
            at: now,
            seconds: now - before,
            wanting,
            active,
            alive: self.alive.len(),
            has_births: self.latest_births[0] != self.latest_births[1],
            stall,
            ran,
            waited,
        });
    }

    /// Of the thread that has had the fewest for its time on a core. A lone thread has no one to spin for.
    fn glimpse(&mut self) {
        let has_company = self.alive.len() > 1;
        let wanting = self
            .alive
            .values_mut()
            .filter(|it| has_company && it.sleep.is_none());
        if let Some(watched) = wanting.max_by_key(|it| it.turns.ran / (it.glimpses.all + 1)) {
            watched.glimpse();
            // Its tracer is a thread of ours.
            self.latest_births = self.latest_births.map(|it| Some(it? + 1));
        }
    }
}

impl Observer for Sampler<'_> {
    fn look(&mut self, child: &Child) -> Duration {
        if self.samples.is_empty() {
            (self.started, self.periods_before) = (Instant::now(), self.machine.periods());
        }
        let usage = Usage::of_this_thread();
        self.sample(child);
        self.cost += usage.elapsed().cpu;
        let now = self.started.elapsed();
        if self.next_glimpse.is_some_and(|next| next <= now) {
            self.glimpse();
            self.tried_glimpses += 1;
            self.next_glimpse = Some(now + GLIMPSE_REST);
        }
        let earned_by = self.cost.saturating_sub(START_UP) * THRIFT;
        let rest = earned_by.saturating_sub(self.started.elapsed());
        rest.max(now / MOST_SAMPLES).max(LEAST_REST)
    }
}
