//! A channel as a queue, through the calls that must return by themselves. That is how `freeze` takes it,
//! and how `stress` records its histories.

use super::MpmcBackend;
use super::ends::{self, Shape};
use crate::freeze::Freezer;
use crate::history::fifo::{self, Promise};
use crate::history::{self, Act, Log, Operation};
use crate::kinds::queue::{CONSUMERS, QueueBackend, Traffic, capacity};
use crate::trial::{Conditions, Control, Failure};
use std::time::Duration;

/// One call in so many has a timeout. Without any, the two sides of a rendezvous would never meet.
const TIMED: u32 = 16;
const TIMEOUT: Duration = Duration::from_micros(20);

pub(super) struct Polled<C: MpmcBackend> {
    sender: C::Sender,
    /// The last handle always has one.
    receiver: Option<C::Receiver>,
    calls: u32,
}

impl<C: MpmcBackend> Polled<C> {
    fn is_timed(&mut self) -> bool {
        self.calls = (self.calls + 1) % TIMED;
        self.calls == 0
    }
}

impl<C: MpmcBackend> QueueBackend for Polled<C> {
    fn handles(threads: usize, capacity: usize) -> Vec<Self> {
        let (sender, receiver) = ends::channel::<C>(Some(capacity).filter(|&it| it < usize::MAX));
        let mut receivers =
            ends::receivers::<C>(receiver, C::CLONE_RECEIVER.map_or(1, |_| threads));
        let handle = |_| Self {
            sender: sender.clone(),
            receiver: receivers.pop(),
            calls: 0,
        };
        let mut handles = Vec::from_iter((0..threads).map(handle));
        handles.reverse();
        handles
    }

    fn push(&mut self, message: u64) -> bool {
        match self.is_timed() {
            true => C::send_timeout(&self.sender, message, TIMEOUT),
            false => C::try_send(&self.sender, message),
        }
    }

    fn pop(&mut self) -> Option<u64> {
        match (self.is_timed(), self.receiver.as_ref()?) {
            (true, receiver) => C::recv_timeout(receiver, TIMEOUT),
            (false, receiver) => C::try_recv(receiver),
        }
    }
}

pub(super) fn freezer<C: MpmcBackend, S: Shape>() -> Freezer {
    Freezer::of::<Traffic<Polled<C>>>().with(|conditions| {
        let receivers = S::receivers(conditions.threads);
        conditions.parameters.push((&CONSUMERS, receivers as f64));
    })
}

/// A receiver also sends now and then, since it must find a message that it has only just sent.
pub(super) fn check_a_history<C: MpmcBackend, S: Shape>(
    conditions: &Conditions,
    control: &Control,
) -> Result<usize, Failure> {
    let senders = conditions.threads - S::receivers(conditions.threads);
    let act = |thread, end: &mut Polled<C>, log: &mut Log| {
        let is_send = thread < senders || log.random.bits().is_multiple_of(4);
        log.add(0, |message| match is_send {
            true if end.push(message) => Act::Put(message),
            true => Act::PutRefused(message),
            false => Act::Take(end.pop()),
        });
    };
    let room = capacity(conditions).unwrap_or(usize::MAX);
    let handles = Polled::<C>::handles(conditions.threads, room);
    let mut team = history::record(conditions, control, handles, act)?;
    let history = history::drained(&mut team, conditions.threads - 1, Polled::pop);
    let promise = Promise {
        is_order_per_thread: false,
        room,
        any_put_takes_room: true,
    };
    let checked = fifo::check(&history, promise).map_err(|it| it.into_failure(name));
    checked.map(|()| history.len())
}

/// Each is a try, or has a timeout.
fn name(operation: &Operation) -> String {
    match operation.act {
        Act::Put(message) => format!("send({message})"),
        Act::PutRefused(message) => format!("send({message}) = false"),
        Act::Take(message) | Act::Read(message) => format!("recv() = {message:?}"),
    }
}
