//! Ctrl-C for long runs, which finish the step in hand and keep what they have.

use super::{Heard, Latch, Listener, StopSignal};
use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{io, process};

/// `timeout` and its like send one stop twice, so a repeat this soon is not a second request.
const ECHO: Duration = Duration::from_secs(1);

/// Remembers the first SIGHUP, SIGINT or SIGTERM. A later SIGINT or SIGTERM ends the process at once.
pub(crate) struct Interrupt {
    first: Arc<OnceLock<(StopSignal, Instant)>>,
    latch: Latch,
    _listener: Listener,
}

impl Interrupt {
    /// Starts the signal thread. Call it before starting any other thread.
    pub(crate) fn listen() -> io::Result<Self> {
        super::clock::notice_suspensions()?;
        let (first, latch) = (Arc::new(OnceLock::new()), Latch::new());
        let listener = Listener::start({
            let (first, latch) = (Arc::clone(&first), latch.clone());
            move |heard| {
                if let Heard::Stop(signal) = heard {
                    let (_, since) = first.get_or_init(|| (signal, Instant::now()));
                    // The shell and the kernel each report a lost terminal, any time apart.
                    if signal != StopSignal::Hangup && since.elapsed() > ECHO {
                        process::exit(signal.exit_status().into());
                    }
                    latch.raise();
                }
                ControlFlow::Continue(())
            }
        })?;
        Ok(Self {
            first,
            latch,
            _listener: listener,
        })
    }

    /// The signal that interrupted the run, if one has. Cheap enough to poll.
    pub(crate) fn signal(&self) -> Option<StopSignal> {
        self.first.get().map(|&(signal, _)| signal)
    }

    /// Raised by the interruption.
    pub(crate) fn latch(&self) -> &Latch {
        &self.latch
    }
}
