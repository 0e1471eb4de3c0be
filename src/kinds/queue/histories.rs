//! What `stress` tries on a queue: random pushes and pops, whose history must be linearizable.

use super::roles::{Role, Roles};
use super::{CAPACITY, QueueBackend, room};
use crate::history::fifo::{self, Promise};
use crate::history::{self, Act, Log, Operation};
use crate::random::Stream;
use crate::trial::{Conditions, Control, Failure};

/// Out of 10 operations. With these a team's queue is mostly empty, wanders, or is mostly full.
const PUSHES: [u64; 3] = [4, 5, 6];

pub(super) fn check_one<Q: QueueBackend>(
    conditions: &Conditions,
    control: &Control,
) -> Result<usize, Failure> {
    let promise = Promise {
        is_order_per_thread: Q::ORDER_PER_PRODUCER,
        room: room::<Q>(conditions)?,
        any_put_takes_room: false,
    };
    let (roles, pushes) = (
        Roles::under(conditions),
        PUSHES[Stream::new(conditions.seed, &[2]).below(PUSHES.len())],
    );
    let act = |thread, queue: &mut Q, log: &mut Log| {
        let is_push = match roles.of(thread) {
            Role::Both => log.random.bits() % 10 < pushes,
            role => role == Role::Producer,
        };
        log.add(0, |value| match is_push {
            true if queue.push(value) => Act::Put(value),
            true => Act::PutRefused(value),
            false => Act::Take(queue.pop()),
        });
    };
    let handles = Q::handles(conditions.threads, conditions.get(&CAPACITY) as usize);
    let mut team = history::record(conditions, control, handles, act)?;
    let mut history = history::drained(&mut team, conditions.threads - roles.consumers, Q::pop);
    if Q::FAILS_SPURIOUSLY {
        forget_refusals(&mut history);
    }
    let Err(mut violation) = fifo::check(&history, promise) else {
        return Ok(history.len());
    };
    let per_thread = Promise {
        is_order_per_thread: true,
        ..promise
    };
    let keeps_less = fifo::check(&history, per_thread)
        .is_ok()
        .then_some("ORDER_PER_PRODUCER")
        .or_else(|| {
            forget_refusals(&mut history);
            fifo::check(&history, promise)
                .is_ok()
                .then_some("FAILS_SPURIOUSLY")
        });
    violation
        .what
        .extend(keeps_less.map(|constant| format!(". If that is by design, set {constant}")));
    Err(violation.into_failure(name))
}

/// All but the very last pop, which had the queue to itself.
fn forget_refusals(history: &mut Vec<Operation>) {
    let last = history.pop();
    history.retain(|it| matches!(it.act, Act::Put(_) | Act::Take(Some(_))));
    history.extend(last);
}

fn name(operation: &Operation) -> String {
    match operation.act {
        Act::Put(value) => format!("push({value})"),
        Act::PutRefused(value) => format!("push({value}) = false"),
        Act::Take(value) | Act::Read(value) => format!("pop() = {value:?}"),
    }
}

/// What a pass has shown.
pub(super) fn checked<Q: QueueBackend>() -> String {
    let order = match Q::ORDER_PER_PRODUCER {
        true => "in each producer's order",
        false => "first in, first out",
    };
    let threads = match (Q::ONE_PRODUCER, Q::ONE_CONSUMER) {
        (false, false) => "",
        (true, false) => ", with only one producer",
        (false, true) => ", with only one consumer",
        (true, true) => ", with only one producer and one consumer",
    };
    let but = if Q::FAILS_SPURIOUSLY {
        ", but for its answers of full and empty"
    } else {
        ""
    };
    format!("that it is linearizable, {order}{threads}{but}")
}
