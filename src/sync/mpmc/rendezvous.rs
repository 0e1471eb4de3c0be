//! A channel that holds nothing, and hands each message from one thread to another.
//!
//! A thread that finds no partner takes a *seat*, and posts an offer or a request there. A thread that finds
//! one completes it, the oldest first. Two may post at once, so each looks again afterwards, and withdraws
//! if it sees the other. All changes of a seat's state are SeqCst, so at least one of them does.
//!
//! No try and no timeout waits for a thread that has stalled. An offer is taken in one step, and a request that is
//! being filled can be abandoned. Whoever is the last to touch a seat's message frees the seat.
#![allow(unsafe_code)]

use super::hand::{self, Hand, Outcome, Refusal};
use super::table::Table;
use crate::sync::shim::atomic::AtomicU64;
use crate::sync::shim::{UnsafeCell, after_seq_cst};
use crate::sync::wait::{Deadline, EventCount, Padded, Peer};
use std::mem::MaybeUninit;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

/// A seat's phases. Its state has one of these, then `ASLEEP`, and above that the ticket of its post.
const FREE: u64 = 0;
/// One thread has it to itself.
const HELD: u64 = 1;
const OFFER: u64 = 2;
const REQUEST: u64 = 3;
/// A sender is writing the message that was requested.
const FILLING: u64 = 4;
const FILLED: u64 = 5;
const PHASE: u64 = 7;

/// The thread that posted may be asleep.
const ASLEEP: u64 = 8;
/// It does not wrap: at a billion posts a second, 60 bits last 36 years.
const ONE_TICKET: u64 = 16;

struct Seat<T> {
    state: AtomicU64,
    message: UnsafeCell<MaybeUninit<T>>,
    wakes: EventCount,
}

pub(super) struct Rendezvous<T> {
    /// As many as have ever waited at once.
    seats: Table<Padded<Seat<T>>>,
    tickets: Padded<AtomicU64>,
    /// 1 once all the senders are gone, or all the receivers.
    closed: AtomicU64,
    senders: Peer,
    receivers: Peer,
}

// SAFETY: messages only move from one thread to another, and a seat's belongs to one thread at a time.
unsafe impl<T: Send> Sync for Rendezvous<T> {}

impl<T> Rendezvous<T> {
    pub(super) fn new() -> Self {
        Self {
            seats: Table::new(0, || Padded(Seat::new())),
            tickets: Padded(AtomicU64::new(0)),
            closed: AtomicU64::new(0),
            senders: Peer::new(),
            receivers: Peer::new(),
        }
    }

    pub(super) fn try_send(&self, hand: &mut Hand<T>) -> Outcome {
        while let Some((seat, ticket)) = self.oldest(REQUEST) {
            // The receiver sleeps on, until the message is there.
            let Some(_) = seat.change(ticket | REQUEST, |asleep| ticket | FILLING | asleep) else {
                continue;
            };
            // SAFETY: this thread alone has made the seat `FILLING`.
            unsafe { seat.fill_from(hand) };
            if let Some(asleep) = seat.change(ticket | FILLING, |_| ticket | FILLED) {
                seat.wake(asleep, &self.senders);
                return Ok(());
            }
            // SAFETY: the receiver has abandoned the seat to this thread, with the message in it.
            unsafe { seat.empty_into(hand) };
        }
        Err(self.refusal())
    }

    pub(super) fn try_recv(&self, hand: &mut Hand<T>) -> Outcome {
        while let Some((seat, ticket)) = self.oldest(OFFER) {
            if let Some(asleep) = seat.change(ticket | OFFER, |_| HELD) {
                // SAFETY: an offer has a message, and this thread now holds the seat.
                unsafe { seat.empty_into(hand) };
                seat.wake(asleep, &self.receivers);
                return Ok(());
            }
        }
        Err(self.refusal())
    }

    pub(super) fn send_by(&self, hand: &mut Hand<T>, deadline: Deadline) -> Outcome {
        loop {
            let seat = self.hold_a_seat();
            // SAFETY: this thread holds it.
            unsafe { seat.fill_from(hand) };
            let offer = self.post(seat, OFFER) | OFFER;
            if self.oldest(REQUEST).is_none() {
                let peers = [&self.senders, &self.receivers];
                self.wait(seat, peers, |state| state != offer, deadline);
            }
            if seat.change(offer, |_| HELD).is_none() {
                return Ok(());
            }
            // SAFETY: the offer is withdrawn, and this thread holds the seat again.
            unsafe { seat.empty_into(hand) };
            match self.try_send(hand) {
                Err(Refusal::ForNow) if !deadline.has_passed() => {}
                outcome => return outcome,
            }
        }
    }

    pub(super) fn recv_by(&self, hand: &mut Hand<T>, deadline: Deadline) -> Outcome {
        loop {
            let seat = self.hold_a_seat();
            let ticket = self.post(seat, REQUEST);
            if self.oldest(OFFER).is_none() {
                let peers = [&self.receivers, &self.senders];
                self.wait(seat, peers, |state| state == ticket | FILLED, deadline);
            }
            // It withdraws the request, or else abandons the seat to the sender who is filling it.
            if seat.change(ticket | REQUEST, |_| FREE).is_none()
                && seat.change(ticket | FILLING, |_| HELD).is_none()
            {
                // SAFETY: the only other phase is `FILLED`, which leaves the seat to this thread.
                unsafe { seat.empty_into(hand) };
                return Ok(());
            }
            match self.try_recv(hand) {
                Err(Refusal::ForNow) if !deadline.has_passed() => {}
                outcome => return outcome,
            }
        }
    }

    fn refusal(&self) -> Refusal {
        if self.is_closed() {
            Refusal::Closed
        } else {
            Refusal::ForNow
        }
    }

    /// With its ticket.
    fn oldest(&self, phase: u64) -> Option<(&Seat<T>, u64)> {
        let states = self.seats.iter().map(|it| (&it.0, it.state.load(SeqCst)));
        let posts = states.filter(|it| it.1 & PHASE == phase);
        (posts.map(|(seat, state)| (seat, state & !(PHASE | ASLEEP)))).min_by_key(|it| it.1)
    }

    fn hold_a_seat(&self) -> &Seat<T> {
        loop {
            let mut seats = self.seats.iter();
            if let Some(seat) = seats.find(|it| it.change(FREE, |_| HELD).is_some()) {
                return seat;
            }
            self.seats.push();
        }
    }

    /// Returns the ticket.
    fn post(&self, seat: &Seat<T>, phase: u64) -> u64 {
        // Relaxed: it need only be unique.
        let ticket = self.tickets.fetch_add(ONE_TICKET, Relaxed);
        seat.state.swap(ticket | phase, SeqCst);
        after_seq_cst();
        ticket
    }

    /// Until the seat's state `is_done`, the channel is closed, or the deadline has passed.
    fn wait(
        &self,
        seat: &Seat<T>,
        [own, other]: [&Peer; 2],
        is_done: impl Fn(u64) -> bool,
        deadline: Deadline,
    ) {
        let is_over = |state| is_done(state & !ASLEEP) || self.is_closed() || deadline.has_passed();
        let look = || is_over(seat.state.load(SeqCst)).then_some(());
        let announce = || {
            let asleep = |state| (!is_over(state)).then_some(state | ASLEEP);
            let announced = seat.state.fetch_update(SeqCst, SeqCst, asleep);
            after_seq_cst();
            (announced.is_err() || self.is_closed()).then_some(())
        };
        own.wait(other, look, || {
            seat.wakes.sleep_until(look, announce, deadline);
        });
    }

    fn is_closed(&self) -> bool {
        self.closed.load(SeqCst) != 0
    }

    pub(super) fn close(&self) {
        self.closed.swap(1, SeqCst);
        after_seq_cst();
        for seat in self.seats.iter() {
            seat.wake(seat.state.load(SeqCst) & ASLEEP, &self.senders);
        }
    }
}

impl<T> Seat<T> {
    fn new() -> Self {
        Self {
            state: AtomicU64::new(FREE),
            message: UnsafeCell::new(MaybeUninit::uninit()),
            wakes: EventCount::new(),
        }
    }

    /// Changes the state if it is `old`, whether asleep or not. `new` gets that flag, which is also returned.
    fn change(&self, old: u64, new: impl Fn(u64) -> u64) -> Option<u64> {
        let change = |state| (state & !ASLEEP == old).then(|| new(state & ASLEEP));
        let changed = self.state.fetch_update(SeqCst, SeqCst, change);
        changed.ok().map(|state| state & ASLEEP)
    }

    /// By now another thread may have the seat, which then wakes for nothing.
    fn wake(&self, asleep: u64, waker: &Peer) {
        if asleep != 0 {
            waker.locate();
            self.wakes.wake_all();
        }
    }

    /// # Safety
    ///
    /// The caller must have the seat's message to itself.
    unsafe fn fill_from(&self, hand: &mut Hand<T>) {
        // SAFETY: as above.
        (self.message).with_mut(|place| unsafe { place.cast::<T>().write(hand::empty(hand)) });
    }

    /// It also frees the seat.
    ///
    /// # Safety
    ///
    /// The same, and there must be a message.
    unsafe fn empty_into(&self, hand: &mut Hand<T>) {
        // SAFETY: as above.
        (self.message).with(|place| *hand = Some(unsafe { (*place).assume_init_read() }));
        self.state.swap(FREE, SeqCst);
    }
}
