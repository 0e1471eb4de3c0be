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
use driver::{Driver, Order, Seen};
use record::{Cell, Place};
use seat::Seat;
use std::sync::Barrier;
use std::time::Duration;

/// A structure's early life, when it grows, is not like the rest. So each team gets only a few freezes.
const FREEZES_A_TEAM: u64 = 15;
/// A team that has not had them by then is told to stop.
const TEAM_TIME: Duration = Duration::from_secs(10);
/// Not every freeze holds garbage back, so memory is watched in several long ones.
const LONG_FREEZES: u64 = 6;
/// In bytes, how far a backend may make the process grow.
pub(crate) const MEMORY_CAP: u64 = 1_000_000_000;

const UNREACHED: Fault =
    Fault("no thread could be stopped inside an operation; does it block or handle SIGURG?");

/// One team, compiled for a backend.
#[derive(Clone, Copy)]
pub(crate) struct Freezer(fn(&Conditions, &Latch, Order) -> Result<Seen, Failure>);

pub(crate) struct Plan<'a> {
    pub(crate) seed: u64,
    pub(crate) freezes: u64,
    pub(crate) interrupt: &'a Latch,
}

impl Freezer {
    pub(crate) fn of<O: Operator>() -> Self {
        Self(team::<O>)
    }

    /// Fills in `cell`, as far as it gets. Each team draws its parameters from `choices`.
    pub(crate) fn run(
        self,
        plan: &Plan,
        choices: &Choices,
        cell: &mut Cell,
    ) -> Result<(), Failure> {
        let resident = Resident::open().map_err(Failure::machine("read /proc"))?;
        let (mut random, threads) = (Stream::new(plan.seed, &[]), cell.threads);
        let mut order = Order {
            freezes: 0,
            is_long: false,
            is_known_to_block: false,
            most_resident: resident.bytes().unwrap_or(0) + MEMORY_CAP,
        };
        let team = |parameters, seed, order| {
            let conditions = Conditions {
                parameters,
                ..Conditions::new(threads, 0, seed, TEAM_TIME)
            };
            self.0(&conditions, plan.interrupt, order)
        };
        let mut functions = Vec::new();
        while cell.freezes < plan.freezes && !cell.ran_out_of_memory {
            order.freezes = FREEZES_A_TEAM.min(plan.freezes - cell.freezes);
            order.is_known_to_block = cell.blocked > 0;
            let mut clock = Clock::start();
            let seen = team(drawn(choices, &mut random), random.seed(), order)?;
            if seen.freezes == 0 && !seen.ran_out_of_memory && clock.is_unbroken() {
                return Err(UNREACHED.into());
            }
            cell.freezes += seen.freezes;
            cell.blocked += seen.blocks.len() as u64;
            cell.blocked_in_allocator += seen.blocked_in_allocator;
            cell.refused += seen.refused;
            cell.ran_out_of_memory = seen.ran_out_of_memory;
            functions.extend(seen.blocks.iter().map(places::function));
            cell.places = commonest_first(&functions);
        }
        (order.freezes, order.is_long) = (1, true);
        for _ in (0..LONG_FREEZES).take_while(|_| cell.freezes == plan.freezes) {
            let first = choices
                .iter()
                .map(|(parameter, values)| (*parameter, values[0]));
            let growth = team(first.collect(), random.seed(), order)?.bytes_per_operation;
            cell.bytes_per_operation = growth
                .into_iter()
                .chain(cell.bytes_per_operation)
                .reduce(f64::max);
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
