//! Freezing one worker after another, and watching the rest.
//!
//! The frozen thread may hold any lock, the allocator's too. So from asking for a freeze until the thaw, the
//! driver neither allocates nor locks.

use super::places::{self, Stack};
use super::seat::Seat;
use crate::random::Stream;
use crate::sys::memory::{Growth, Resident};
use crate::sys::thread_state::Turns;
use crate::trial::{Control, Failure};
use crossbeam::utils::CachePadded;
use std::thread;
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_micros(250);

/// The others do up to so many operations while the victim runs up to its freeze.
const RUN_UP: u32 = 4096;

/// What each of them must get through in a freeze: so many operations, or as many as fit that time.
/// A short one goes several times round a ring of 1024, and over every key of a small map.
const SHORT: (u32, Duration) = (8192, Duration::from_millis(5));
const LONG: (u32, Duration) = (1 << 21, Duration::from_millis(50));
/// A long freeze also ends at this growth, in bytes. Less than the least is noise.
const MOST_GROWTH: u64 = 64 << 20;
const LEAST_GROWTH: u64 = 1 << 20;

/// A thread is blocked once it has had its chance for so long, and finished nothing.
const PATIENCE: Duration = Duration::from_millis(3);
/// The block that decides the verdict must outlast any slow operation, and any hiccup of the machine.
const FIRST_PATIENCE: Duration = Duration::from_millis(200);
/// A thread that yields uses no CPU time on a busy machine, so each turn on a core counts as this much.
const TURN: Duration = Duration::from_millis(1);

#[derive(Clone, Copy)]
pub(super) struct Order {
    pub(super) freezes: u64,
    /// Whether it is a team's only one, for watching memory grow.
    pub(super) is_long: bool,
    pub(super) is_known_to_block: bool,
    /// In bytes.
    pub(super) most_resident: u64,
}

#[derive(Default)]
pub(super) struct Seen {
    pub(super) freezes: u64,
    /// Those outside the allocator.
    pub(super) blocks: Vec<Stack>,
    pub(super) blocked_in_allocator: u64,
    pub(super) refused: u64,
    pub(super) bytes_per_operation: Option<f64>,
    pub(super) cut: Option<Cut>,
}

/// Why a team has had fewer freezes than were ordered.
#[derive(Clone, Copy)]
pub(super) enum Cut {
    Memory,
    /// The time ran out before the victim froze, or after.
    Unreached,
    Undecided,
}

/// What is known of a worker in this freeze.
#[derive(Clone, Copy, Default)]
struct Watched {
    /// Running or asleep, and so not waiting for a core.
    spent: Duration,
    last: Turns,
    operations: u32,
    /// How long it has had its chance since anyone last finished an operation.
    chance: Duration,
}

pub(super) struct Driver<'a> {
    seats: &'a [CachePadded<Seat>],
    control: &'a Control,
    order: Order,
    random: Stream,
    resident: Resident,
    watched: Vec<Watched>,
    seen: Seen,
}

impl<'a> Driver<'a> {
    pub(super) fn new(
        seats: &'a [CachePadded<Seat>],
        control: &'a Control,
        order: Order,
        seed: u64,
    ) -> Result<Self, Failure> {
        places::load();
        Ok(Self {
            seats,
            control,
            order,
            random: Stream::new(seed, &[]),
            resident: Resident::open().map_err(Failure::machine("read /proc"))?,
            watched: vec![Watched::default(); seats.len()],
            seen: Seen::default(),
        })
    }

    pub(super) fn run(mut self) -> Seen {
        self.seen.cut = (0..self.order.freezes)
            .try_for_each(|_| self.freeze_one())
            .err();
        self.seats.iter().for_each(|it| it.dismiss());
        self.seen
    }

    fn freeze_one(&mut self) -> Result<(), Cut> {
        // Each freeze has the whole of the watchdog's time.
        self.control.start();
        let seats = self.seats;
        let victim = self.random.below(seats.len());
        let growth = self.order.is_long.then(Growth::watch).flatten();
        seats.iter().for_each(|it| it.allow(RUN_UP));
        seats[victim].ask_to_freeze(self.random.seed());
        let stack = loop {
            self.poll(Cut::Unreached)?;
            if let Some(stack) = seats[victim].frozen_at() {
                break stack;
            }
        };

        let total =
            |count: fn(&Seat) -> u32| seats.iter().map(|it| u64::from(count(it))).sum::<u64>();
        let refusals = total(Seat::false_refusals);
        let is_in_allocator = places::is_in_allocator(&stack);
        let decides =
            !(is_in_allocator || self.order.is_known_to_block) && self.seen.blocks.is_empty();
        let are_blocked =
            self.are_blocked(victim, if decides { FIRST_PATIENCE } else { PATIENCE })?;
        self.seen.refused += u64::from(total(Seat::false_refusals) > refusals);
        seats[victim].thaw();

        match (are_blocked, growth) {
            (true, _) if is_in_allocator => self.seen.blocked_in_allocator += 1,
            (true, _) => self.seen.blocks.push(stack),
            // All rest at their limits, so nothing has been freed since the thaw.
            (false, Some(growth)) => {
                let bytes = growth.bytes().filter(|&it| it >= LEAST_GROWTH).unwrap_or(0);
                self.seen.bytes_per_operation = Some(bytes as f64 / total(Seat::operations) as f64);
            }
            (false, None) => {}
        }
        self.seen.freezes += 1;
        Ok(())
    }

    /// Those that get through their share rest, so one that is only outrun by others gets its turn alone.
    fn are_blocked(&mut self, victim: usize, patience: Duration) -> Result<bool, Cut> {
        let (share, budget) = if self.order.is_long { LONG } else { SHORT };
        for (index, (seat, watched)) in self.seats.iter().zip(&mut self.watched).enumerate() {
            *watched = Watched {
                last: seat.glance().ok_or(Cut::Undecided)?.1,
                operations: seat.operations(),
                ..Watched::default()
            };
            seat.allow(if index == victim { 0 } else { share });
        }
        let (resident, mut last_progress) = (self.resident(), Instant::now());
        loop {
            let has_grown = self.poll(Cut::Undecided)? > resident + MOST_GROWTH;
            let (mut has_progress, mut least_chance) = (false, None);
            for (seat, watched) in self
                .seats
                .iter()
                .zip(&mut self.watched)
                .filter(|it| it.0.has_more_to_do())
            {
                has_progress |= watched.update(seat).ok_or(Cut::Undecided)?;
                least_chance = Some(watched.chance.min(least_chance.unwrap_or(Duration::MAX)));
                if has_grown || watched.spent > budget {
                    seat.allow_only_one_more();
                }
            }
            match least_chance {
                None => return Ok(false),
                Some(_) if has_progress => {
                    last_progress = Instant::now();
                    self.watched
                        .iter_mut()
                        .for_each(|it| it.chance = Duration::ZERO);
                }
                // One that gets no core has had no chance, and may be what the others wait for.
                Some(least) if least.min(last_progress.elapsed()) >= patience => return Ok(true),
                Some(_) => {}
            }
        }
    }

    /// Sleeps for a moment, and returns the resident bytes.
    fn poll(&self, if_late: Cut) -> Result<u64, Cut> {
        thread::sleep(POLL);
        match self.resident() {
            resident if resident > self.order.most_resident => Err(Cut::Memory),
            _ if self.control.is_over() => Err(if_late),
            resident => Ok(resident),
        }
    }

    fn resident(&self) -> u64 {
        self.resident.bytes().unwrap_or(0)
    }
}

impl Watched {
    /// Returns whether it has finished an operation since the last poll.
    fn update(&mut self, seat: &Seat) -> Option<bool> {
        let (is_asleep, now) = seat.glance()?;
        let turns = TURN * (now.count - self.last.count).min(1) as u32;
        let spent = (now.ran - self.last.ran).max(POLL * u32::from(is_asleep));
        (self.spent, self.chance) = (self.spent + spent, self.chance + spent.max(turns));
        self.last = now;
        let operations = seat.operations();
        Some(std::mem::replace(&mut self.operations, operations) != operations)
    }
}
