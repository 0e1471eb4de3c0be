//! The mask and the `sigwait` thread.

use crate::sys::any_signal::AnySignal;
use crate::sys::limits::{self, spawn_named};
use crate::sys::signal::SignalSet;
use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::thread::JoinHandle;

/// Ends the listener's wait from inside the process. It cannot fail on a full queue, as a real-time
/// signal could, and a stray one is ignored, just as it is by default.
const NUDGE: AnySignal = AnySignal::URG;

/// Bounds the last drain where `RLIMIT_SIGPENDING` is unlimited.
const DRAIN_CAP: usize = 1 << 22;

/// A signal that asks the program to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StopSignal {
    Hangup,
    Interrupt,
    Terminate,
}

impl StopSignal {
    /// The status that a shell reports for a command ended by this signal.
    pub(crate) fn exit_status(self) -> u8 {
        match self {
            Self::Hangup => 129,
            Self::Interrupt => 130,
            Self::Terminate => 143,
        }
    }
}

/// What a signal means to croupier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Heard {
    /// SIGUSR1, which merges with one that is already pending, or SIGRTMIN, which queues.
    Arrival,
    Stop(StopSignal),
}

/// The one thread that takes signals. Dropping it joins the thread and leaves the signals blocked.
pub(crate) struct Listener {
    closing: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Listener {
    /// Blocks the signals and passes each to `hear` until it breaks; `hear` must never block.
    ///
    /// Call this before starting any other thread. A thread inherits its mask, and one that was
    /// started earlier would take the signal's default action, which ends the process.
    pub(crate) fn start(
        mut hear: impl FnMut(Heard) -> ControlFlow<()> + Send + 'static,
    ) -> io::Result<Self> {
        let mut taken = vec![AnySignal::INT, AnySignal::TERM, NUDGE];
        taken.extend([AnySignal::USR1, AnySignal::rt_min()]);
        // Whoever left SIGHUP ignored, as `nohup` does, wants the run to outlive its terminal.
        taken.extend(Some(AnySignal::HUP).filter(|hangup| !hangup.is_ignored()));
        let signals = SignalSet::block(&taken)?;
        let closing = Arc::new(AtomicBool::new(false));
        let closed = Arc::clone(&closing);
        let thread = spawn_named("sigwait", move || {
            loop {
                let heard = match signals.wait() {
                    AnySignal::HUP => Heard::Stop(StopSignal::Hangup),
                    AnySignal::INT => Heard::Stop(StopSignal::Interrupt),
                    AnySignal::TERM => Heard::Stop(StopSignal::Terminate),
                    // Acquire: pairs with the Release in `drop`, which comes before its nudge.
                    NUDGE if closed.load(Acquire) => break,
                    NUDGE => continue,
                    _ => Heard::Arrival,
                };
                if hear(heard).is_break() {
                    break;
                }
            }
            overtaken_arrivals().for_each(|_| _ = hear(Heard::Arrival));
        })?;
        Ok(Self {
            closing,
            thread: Some(thread),
        })
    }
}

/// The kernel hands over low-numbered signals first, so a stop overtakes arrivals that were
/// accepted before it. No more than a full queue and one SIGUSR1 can be that old, and stopping
/// there keeps a storm that goes on from holding up the stop.
fn overtaken_arrivals() -> impl Iterator<Item = usize> {
    let most = limits::signal_queue().unwrap_or(DRAIN_CAP);
    let pending = |kind, most| {
        let set = SignalSet::of(&[kind]);
        (0..most).take_while(move |_| set.take_pending())
    };
    // Taken apart, or a stream of SIGUSR1 would use up the allowance of the queued ones.
    pending(AnySignal::USR1, 1).chain(pending(AnySignal::rt_min(), most))
}

impl Drop for Listener {
    fn drop(&mut self) {
        // Release: see the load in `start`.
        self.closing.store(true, Release);
        if let Some(thread) = self.thread.take() {
            // The nudge fails only if the thread has ended already.
            _ = NUDGE.send_to_thread(&thread);
            _ = thread.join();
        }
    }
}
