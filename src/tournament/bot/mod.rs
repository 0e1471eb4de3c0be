//! Strategies that are programs of their own, which answer one line with another.
//!
//! A deal is played once for each rotation of the seats, so a process that saw two of those rounds would
//! know its opponent's hand. Each thread therefore has a process for each rotation, and a process is only
//! ever given a later deal than its last.

mod activity;
mod launch;
mod move_clock;
mod process;
mod protocol;

use crate::duo::{
    Agent, Cause, Dice, Entrant, Event, Marker, Move, Offence, Origin, Place, Player, Trouble, View,
};
use process::Process;
use protocol::Round;
use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

/// A bot that runs `words`, which must not be empty. Each seat at a table needs its own.
pub(crate) fn entrant(
    name: &str,
    origin: Origin,
    words: Vec<String>,
    move_time: Duration,
) -> Entrant {
    let bot = Bot {
        words,
        move_time,
        idle: Mutex::default(),
        is_stopped: AtomicBool::new(false),
    };
    Entrant::of_agent(name, origin, Arc::new(bot))
}

/// A thread and a rotation.
type Slot = (usize, usize);

struct Bot {
    words: Vec<String>,
    move_time: Duration,
    /// Each with the last deal that it saw.
    idle: Mutex<HashMap<Slot, (Process, u64)>>,
    /// Relaxed: it carries no data.
    is_stopped: AtomicBool,
}

impl Bot {
    fn idle(&self) -> MutexGuard<'_, HashMap<Slot, (Process, u64)>> {
        self.idle.lock().expect("nothing panics under it")
    }
}

impl Agent for Arc<Bot> {
    fn player(&self, place: &Place<'_>) -> Box<dyn Player> {
        let slot = (place.worker, place.rotation);
        let last = self.idle().remove(&slot);
        Box::new(Seated {
            bot: Arc::clone(self),
            slot,
            deal: place.deal,
            process: last.and_then(|(process, seen)| (seen < place.deal).then_some(process)),
            round: Round::new(place),
        })
    }

    /// The next table has the same deals again.
    fn leave_table(&self) {
        let processes = Vec::from_iter(self.idle().drain().map(|(_, (process, _))| process));
        process::dismiss(processes);
    }

    fn stop(&self) {
        self.is_stopped.store(true, Relaxed);
    }
}

struct Seated {
    bot: Arc<Bot>,
    slot: Slot,
    deal: u64,
    /// Started for its first decision, and ended by a fault.
    process: Option<Process>,
    round: Round,
}

impl Player for Seated {
    fn choose(
        &mut self,
        news: &[Event],
        view: &View<'_>,
        _: &mut Dice,
        marker: Marker<'_>,
    ) -> Result<Move, Box<Offence>> {
        self.observe(news, marker);
        let bot = &*self.bot;
        let mut process = match self.process.take() {
            Some(process) => process,
            None => Process::start(&bot.words)?,
        };
        let answer = process.ask(self.round.question(view), bot.move_time, &bot.is_stopped);
        let choice = answer.and_then(|answer| {
            let wrong = |what: String| Trouble::new(Cause::Fault, what);
            let garbled = |error| wrong(format!("is not understood: {error}"));
            let checked = view.check(answer.parse().map_err(garbled)?);
            checked.map_err(|offence| wrong(offence.to_string()))
        });
        match choice {
            Ok(choice) => {
                self.process = Some(process);
                Ok(choice)
            }
            Err(trouble) => Err(trouble.with_last_lines(process.last_lines()).into()),
        }
    }

    fn observe(&mut self, news: &[Event], _: Marker<'_>) {
        self.round.hear(news);
    }
}

impl Drop for Seated {
    fn drop(&mut self) {
        if let Some(process) = self.process.take() {
            self.bot.idle().insert(self.slot, (process, self.deal));
        }
    }
}
