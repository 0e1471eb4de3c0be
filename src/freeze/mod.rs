//! Testing whether a structure is lock-free: one thread is frozen at a random instruction inside an
//! operation, and each of the others must still finish its own.

mod driver;
mod places;
pub(crate) mod record;
mod seat;

use crate::grouping::{grouped_by, sorted_by};
use crate::random::Stream;
use crate::signals::{Clock, Latch};
use crate::sys::memory::Resident;
use crate::trial::operator::Operator;
use crate::trial::{Choices, Conditions, Failure, Fault, drawn, launch_threads, watchdog};
use crossbeam::utils::CachePadded;
use driver::{Cut, Driver, Order, Seen};
use record::{Cell, Place};
use seat::Seat;
use std::sync::Barrier;
use std::time::Duration;

/// A structure's early life, when it grows, is not like the rest. So each team gets only a few freezes.
const FREEZES_A_TEAM: u64 = 15;
/// The limit for one freeze, and what each thread adds to it, since all may have to take turns on one core.
const FREEZE_TIME: Duration = Duration::from_secs(10);
const THREAD_TIME: Duration = Duration::from_millis(500);
/// So many of the last freezes are long ones, in which memory is watched. Not every freeze holds garbage back.
const LONG_FREEZES: u64 = 12;
/// In bytes, how far a backend may make the process grow.
pub(crate) const MEMORY_CAP: u64 = 1_000_000_000;

const UNREACHED: Fault = Fault(
    "no thread could be stopped inside an operation, perhaps because it blocks or handles SIGURG",
);
const UNDECIDED: Fault = Fault(
    "a freeze was undecided when its time ran out, so try fewer threads or a quieter machine",
);

/// One team, compiled for a backend.
#[derive(Clone, Copy)]
pub(crate) struct Freezer {
    team: fn(&Conditions, &Latch, Order) -> Result<Seen, Failure>,
    adjust: fn(&mut Conditions),
}

pub(crate) struct Plan<'a> {
    pub(crate) seed: u64,
    pub(crate) freezes: u64,
    pub(crate) interrupt: &'a Latch,
}

impl Freezer {
    pub(crate) fn of<O: Operator>() -> Self {
        Self {
            team: team::<O>,
            adjust: |_| {},
        }
    }

    /// For an operator that needs more parameters than its workload has.
    pub(crate) fn with(self, adjust: fn(&mut Conditions)) -> Self {
        Self { adjust, ..self }
    }

    /// Fills in `cell`, as far as it gets. Each team draws its parameters from `choices`.
    pub(crate) fn run(
        self,
        plan: &Plan,
        choices: &Choices,
        cell: &mut Cell,
    ) -> Result<(), Failure> {
        let resident = Resident::open().map_err(Failure::machine("read /proc"))?;
        let most_resident = resident.bytes().unwrap_or(0) + MEMORY_CAP;
        let time = FREEZE_TIME + THREAD_TIME * cell.threads as u32;
        let short_freezes = plan.freezes - LONG_FREEZES.min(plan.freezes / 2);
        let (mut random, mut functions) = (Stream::new(plan.seed, &[]), Vec::new());
        while cell.freezes < plan.freezes && !cell.ran_out_of_memory {
            let is_long = cell.freezes >= short_freezes;
            let order = Order {
                freezes: short_freezes
                    .saturating_sub(cell.freezes)
                    .clamp(1, FREEZES_A_TEAM),
                is_long,
                is_known_to_block: cell.blocked > 0,
                most_resident,
            };
            let mut conditions = Conditions {
                parameters: match is_long {
                    true => choices
                        .iter()
                        .map(|(own, values)| (*own, values[0]))
                        .collect(),
                    false => drawn(choices, &mut random),
                },
                ..Conditions::new(cell.threads, 0, random.seed(), time)
            };
            (self.adjust)(&mut conditions);
            let mut clock = Clock::start();
            let seen = (self.team)(&conditions, plan.interrupt, order)?;

            cell.freezes += seen.freezes;
            cell.blocked += seen.blocks.len() as u64;
            cell.blocked_in_allocator += seen.blocked_in_allocator;
            cell.refused += seen.refused;
            let growths = [seen.bytes_per_operation, cell.bytes_per_operation];
            cell.bytes_per_operation = growths.into_iter().flatten().reduce(f64::max);
            functions.extend(seen.blocks.iter().map(places::function));
            cell.places = commonest_first(&functions);
            match seen.cut {
                Some(Cut::Memory) => cell.ran_out_of_memory = true,
                // Ctrl-Z may have used the time up.
                Some(_) if !clock.is_unbroken() => {}
                Some(Cut::Unreached) => return Err(UNREACHED.into()),
                Some(Cut::Undecided) => return Err(UNDECIDED.into()),
                None => {}
            }
        }
        Ok(())
    }
}

fn commonest_first(functions: &[String]) -> Vec<Place> {
    let place = |same: Vec<&String>| Place {
        function: same[0].clone(),
        blocked: same.len() as u64,
    };
    sorted_by(
        grouped_by(functions, |it| it).into_iter().map(place),
        |it| -(it.blocked as f64),
    )
}

/// The driver is one more member, the one with no operator.
fn team<O: Operator>(
    conditions: &Conditions,
    interrupt: &Latch,
    order: Order,
) -> Result<Seen, Failure> {
    let watched = conditions.with_chores(O::chores(conditions));
    let conditions = conditions.clone();
    watchdog::run_alone(&watched, interrupt, move |control| {
        let members = Vec::from_iter(O::team(&conditions)?.into_iter().map(Some).chain([None]));
        let seats =
            Vec::from_iter((0..conditions.threads).map(|_| CachePadded::new(Seat::default())));
        let all = Conditions {
            threads: seats.len() + 1,
            ..conditions.clone()
        };
        let meeting = Barrier::new(all.threads);
        let work = |index: usize, member: Option<O>| match member {
            Some(mut operator) => {
                let done = seats[index].work(&mut operator, &meeting)?;
                Ok((Some((operator, done)), None))
            }
            None => {
                let driver = Driver::new(&seats, control, order, conditions.seed)?;
                meeting.wait();
                Ok((None, Some(driver.run())))
            }
        };
        let (workers, seen): (Vec<_>, Vec<_>) = control
            .run_team(&all, members, launch_threads, work)?
            .into_iter()
            .unzip();
        let (team, done): (Vec<O>, Vec<u64>) = workers.into_iter().flatten().unzip();
        O::check(team, &done)?;
        Ok(seen
            .into_iter()
            .flatten()
            .next()
            .expect("there is a driver"))
    })
}
