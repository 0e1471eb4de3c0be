//! What `stress` tries on a channel beside histories: every call, on ends that are cloned and dropped meanwhile.
//!
//! A later message would make up for a lost wake-up, so threads often *stay away* until all that has been
//! offered is settled. A wake-up that is lost, or that goes to one who then stays away, so becomes a hang.

use super::ends::{self, End, Shape};
use super::{MpmcBackend, REFUSED};
use crate::kinds::queue::Ledger;
use crate::random::Stream;
use crate::signals::Latch;
use crate::trial::{
    Conditions, Control, Delayer, Failure, Fault, jolted, launch_threads, watchdog,
};
use std::sync::Barrier;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::{Duration, Instant};

const EARLY: Fault = Fault("early timeout: a receiver gave up before its time");
const UNHEARD: Fault = Fault("unheard send: one succeeded after all the receivers were gone");

/// A call that only sleeps out its time would pass any short timeout.
const FOR_EVER: Duration = Duration::from_hours(1);

/// SeqCst throughout, so that the harness itself needs no argument.
struct Churn {
    conditions: Conditions,
    meeting: Barrier,
    /// Sends that have begun, and are neither received nor given up.
    unsettled: AtomicUsize,
    /// Each thread counts itself out before it drops its end.
    senders: AtomicUsize,
    /// And here after it.
    receivers: AtomicUsize,
    /// Whether the receivers leave when the time is up. Otherwise the senders do.
    do_receivers_leave: bool,
}

/// One thread's part.
struct Actor<'a> {
    churn: &'a Churn,
    control: &'a Control,
    random: Stream,
    delayer: Delayer,
    ledger: Ledger,
    /// It stays away once in so many calls.
    stamina: usize,
}

pub(super) fn episode<C: MpmcBackend, S: Shape>(
    conditions: &Conditions,
    interrupt: &Latch,
) -> Result<u64, Failure> {
    let (threads, mut random) = (conditions.threads, Stream::new(conditions.seed, &[3]));
    let (do_receivers_leave, stamina) = (random.below(4) == 0, 1 << random.below(7));
    let churn = Churn {
        conditions: conditions.clone(),
        meeting: Barrier::new(threads),
        unsettled: AtomicUsize::new(0),
        senders: AtomicUsize::new(threads - S::receivers(threads)),
        receivers: AtomicUsize::new(S::receivers(threads)),
        do_receivers_leave,
    };
    let work = move |thread, end, control: &Control| {
        let Conditions { delay, seed, .. } = churn.conditions;
        let mut actor = Actor {
            churn: &churn,
            control,
            random: Stream::new(seed, &[4, thread as u64]),
            delayer: Delayer::new(delay, seed, thread),
            ledger: Ledger::new(thread),
            stamina,
        };
        if churn.meeting.wait().is_leader() {
            control.start();
        }
        jolted(&churn.conditions, thread, || match end {
            End::<C>::Sender(sender) => actor.send::<C>(sender),
            End::Receiver(receiver) => actor.receive::<C>(receiver, thread + 1 == threads),
        })??;
        Ok(actor.ledger)
    };
    let team = (
        |_| ends::of_one_channel::<C, S>(conditions),
        launch_threads as _,
    );
    let ledgers = watchdog::run(conditions, interrupt, team, work)?;
    if !do_receivers_leave {
        Ledger::balance(ledgers.iter())?;
    }
    Ok(ledgers.iter().map(|it| it.taken).sum())
}

impl Actor<'_> {
    fn send<C: MpmcBackend>(&mut self, mut sender: C::Sender) -> Result<(), Fault> {
        let churn = self.churn;
        while churn.do_receivers_leave || !self.control.is_over() {
            if self.random.below(8) == 0 {
                sender = sender.clone();
            }
            let (call, timeout) = (self.random.below(5), self.timeout());
            let is_unheard = churn.receivers.load(SeqCst) == 0;
            churn.unsettled.fetch_add(1, SeqCst);
            let is_sent = self.ledger.offer(|message| match call {
                0 => C::try_send(&sender, message),
                1 => C::send_timeout(&sender, message, timeout),
                2 => C::send(&sender, message),
                // A backend need not wait in it.
                _ => C::send_timeout(&sender, message, FOR_EVER) || C::send(&sender, message),
            });
            match (is_sent, call) {
                (true, _) if is_unheard => return Err(UNHEARD),
                (true, _) => {}
                (false, 0 | 1) => _ = churn.unsettled.fetch_sub(1, SeqCst),
                (false, _) if self.are_receivers_leaving() => break,
                (false, _) => return Err(REFUSED),
            }
            self.pause(true);
        }
        churn.senders.fetch_sub(1, SeqCst);
        Ok(())
    }

    /// One receiver never stays away, so that all is settled in the end.
    fn receive<C: MpmcBackend>(
        &mut self,
        mut receiver: C::Receiver,
        is_steady: bool,
    ) -> Result<(), Fault> {
        let churn = self.churn;
        while !self.are_receivers_leaving() {
            if let Some(clone) = C::CLONE_RECEIVER.filter(|_| self.random.below(8) == 0) {
                receiver = clone(&receiver);
            }
            let (call, timeout, start) = (self.random.below(5), self.timeout(), Instant::now());
            let message = match call {
                0 => C::try_recv(&receiver),
                1 => C::recv_timeout(&receiver, timeout),
                2 => C::recv_timeout(&receiver, FOR_EVER),
                _ => C::recv(&receiver),
            };
            let has_senders = || churn.senders.load(SeqCst) > 0;
            match (message, call) {
                (Some(message), _) => {
                    self.ledger.take(message);
                    churn.unsettled.fetch_sub(1, SeqCst);
                }
                (None, 1) if start.elapsed() < timeout && has_senders() => return Err(EARLY),
                (None, 0 | 1) => {}
                (None, 2) if has_senders() => return Err(EARLY),
                (None, _) if has_senders() => return Err(REFUSED),
                (None, _) => break,
            }
            self.pause(!is_steady);
        }
        drop(receiver);
        churn.receivers.fetch_sub(1, SeqCst);
        Ok(())
    }

    fn are_receivers_leaving(&self) -> bool {
        self.churn.do_receivers_leave && self.control.is_over()
    }

    /// From 0 to 0.26 ms, spread over the orders of magnitude.
    fn timeout(&mut self) -> Duration {
        let scale = 1 << self.random.below(19);
        Duration::from_nanos(self.random.below(scale) as u64)
    }

    fn pause(&mut self, may_stay_away: bool) {
        self.delayer.delay();
        if may_stay_away && self.random.below(self.stamina) == 0 {
            // A message that came twice has taken the count below 0, and the ledgers will say so.
            while self.churn.unsettled.load(SeqCst) as isize > 0 && !self.are_receivers_leaving() {
                thread::sleep(Duration::from_micros(10));
            }
        }
    }
}
