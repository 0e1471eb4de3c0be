//! The `fan-in` and `mpmc` workloads: a round is one message, from any sender to any receiver.

use super::ends::{self, End, Shape};
use super::pace::{Pace, Timings};
use super::{MpmcBackend, REFUSED};
use crate::kinds::queue::{Ledger, capacity};
use crate::signals::Latch;
use crate::trial::{
    Conditions, Control, FAIRNESS, Failure, Measurement, Meter, Reading, fairness, jolted,
    launch_threads, watchdog,
};
use crossbeam::utils::CachePadded;
use std::mem::ManuallyDrop;
use std::sync::Barrier;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicUsize};
use std::thread;

/// Senders rest while an unbounded channel holds this many, or it would fill the memory.
const BACKLOG: i64 = 1 << 16;
/// Each thread reports once in so many messages.
const LOT: u64 = 1 << 10;

struct Flow {
    conditions: Conditions,
    senders: usize,
    /// Each counts itself out before it drops its end. Relaxed: a sound channel orders that before its news of the drop.
    senders_left: AtomicUsize,
    meeting: Barrier,
    pace: Option<Pace>,
    /// If the channel has no bound. Relaxed: it is only an estimate.
    backlog: Option<CachePadded<AtomicI64>>,
}

/// What one thread has done.
struct Share {
    reading: Reading,
    /// The messages that it has received within its reading.
    rounds: u64,
    ledger: Ledger,
    timings: Option<Timings>,
}

/// It ends as a program would: each sender drops its end, and the receivers take what is left.
pub(super) fn trial<C: MpmcBackend, S: Shape>(
    conditions: &Conditions,
    interrupt: &Latch,
) -> Result<Measurement, Failure> {
    let senders = conditions.threads - S::receivers(conditions.threads);
    let pace = Pace::of(conditions, senders);
    let room = capacity(conditions).map_or(2 * BACKLOG as u64, |it| it as u64);
    let backlog = pace.as_ref().map_or(0, |it| it.backlog(conditions, room));
    let watched = conditions.with_chores(room + backlog);
    let flow = Flow {
        conditions: Conditions {
            records_latency: conditions.records_latency && pace.is_none(),
            ..conditions.clone()
        },
        senders,
        senders_left: AtomicUsize::new(senders),
        meeting: Barrier::new(conditions.threads),
        pace,
        backlog: capacity(conditions).is_none().then(CachePadded::default),
    };
    let work = move |thread, end, control: &Control| {
        jolted(&flow.conditions, thread, || match end {
            End::<C>::Sender(sender) => flow.send::<C>(thread, sender, control),
            End::Receiver(receiver) => flow.receive::<C>(thread, receiver, control),
        })?
    };
    let team = (
        |_| ends::of_one_channel::<C, S>(conditions),
        launch_threads as _,
    );
    let shares = watchdog::run(&watched, interrupt, team, work)?;
    Ledger::balance(shares.iter().map(|it| &it.ledger))?;

    let fairness = fairness(shares[..senders].iter().map(|it| it.ledger.put));
    let rounds = shares.iter().map(|it| it.rounds).sum::<u64>().max(1);
    let parts = shares.into_iter().map(|it| (it.reading, it.timings));
    let (readings, timings): (Vec<_>, Vec<_>) = parts.unzip();
    let mut measurement = Measurement::of(&readings);
    measurement.trial.rounds = rounds;
    measurement.trial.metrics = vec![(&FAIRNESS, fairness)];
    Timings::apply(timings.into_iter().flatten(), &mut measurement);
    Ok(measurement)
}

impl Flow {
    fn meter<'a>(&self, thread: usize, control: &'a Control) -> Meter<'a> {
        let meet = || self.meeting.wait().is_leader();
        Meter::start(&self.conditions, thread, control, meet)
    }

    fn send<C: MpmcBackend>(
        &self,
        thread: usize,
        sender: C::Sender,
        control: &Control,
    ) -> Result<Share, Failure> {
        // After a fault it stays, so that no other thread finds a second one that hides the cause.
        let sender = ManuallyDrop::new(sender);
        let (mut ledger, mut meter) = (Ledger::new(thread), self.meter(thread, control));
        let mut timings = self.pace.as_ref().map(Pace::join);
        while match self.pace.as_ref().zip(timings.as_mut()) {
            Some((pace, timings)) => pace.wait_for(thread as u64, ledger.put, timings),
            None => !meter.should_stop(),
        } {
            meter.round();
            if !ledger.offer(|message| C::send(&sender, message)) {
                return Err(REFUSED.into());
            }
            if ledger.put.is_multiple_of(LOT) {
                self.rest_if_backed_up(control);
            }
        }
        let reading = meter.read();
        self.senders_left.fetch_sub(1, Relaxed);
        drop(ManuallyDrop::into_inner(sender));
        Ok(Share {
            reading,
            rounds: 0,
            ledger,
            timings,
        })
    }

    #[cold]
    fn rest_if_backed_up(&self, control: &Control) {
        let Some(backlog) = &self.backlog else { return };
        backlog.fetch_add(LOT as i64, Relaxed);
        // Each receiver may have a lot that it has yet to report.
        let most = BACKLOG + (LOT as usize * (self.conditions.threads - self.senders)) as i64;
        while backlog.load(Relaxed) > most && !control.is_over() {
            thread::yield_now();
        }
    }

    fn receive<C: MpmcBackend>(
        &self,
        thread: usize,
        receiver: C::Receiver,
        control: &Control,
    ) -> Result<Share, Failure> {
        let receiver = ManuallyDrop::new(receiver);
        let recv = || match C::recv(&receiver) {
            None if self.senders_left.load(Relaxed) > 0 => Err(REFUSED),
            message => Ok(message),
        };
        let (mut ledger, mut meter) = (Ledger::new(thread), self.meter(thread, control));
        let mut timings = self.pace.as_ref().map(Pace::join);
        // At full speed the end of a trial is not timed, since it may wait for each thread to get a core.
        while (timings.is_some() || !meter.should_stop())
            && let Some(message) = recv()?
        {
            ledger.take(message);
            if let Some((pace, timings)) = self.pace.as_ref().zip(timings.as_mut()) {
                pace.received(Ledger::origin(message), timings);
            }
            if let Some(backlog) = self
                .backlog
                .as_ref()
                .filter(|_| ledger.taken.is_multiple_of(LOT))
            {
                backlog.fetch_sub(LOT as i64, Relaxed);
            }
            meter.round();
        }
        let (reading, rounds) = (meter.read(), ledger.taken);
        control.end();
        while let Some(message) = recv()? {
            ledger.take(message);
        }
        drop(ManuallyDrop::into_inner(receiver));
        Ok(Share {
            reading,
            rounds,
            ledger,
            timings,
        })
    }
}
