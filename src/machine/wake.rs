//! The `wake` workload: in each round one pinned thread wakes another, and is woken in turn.

use super::ways::{self, Side, Way};
use crate::race::Workload;
use crate::signals::Latch;
use crate::trial::{Conditions, Control, Failure, Fault, Measurement, Meter, Parameter, Runner};
use crate::trial::{Unit, launch_threads, unpaired, watchdog};
use std::sync::Barrier;

pub(crate) static WAKE: Workload = Workload {
    parameters: &[&CPUS],
    ..Workload::new("wake", 2..=2, "that each turn comes once, and in order")
};

/// The caller's and the answerer's, which may be the same.
pub(crate) static CPUS: Parameter = Parameter {
    flag: "",
    help: "",
    field: "cpus",
    unit: Unit::Pair,
    range: 0.0..=u32::MAX as f64,
    usual: &[],
    label: |pair| match unpaired(pair) {
        [a, b] if a == b => format!("both on CPU {a}"),
        [a, b] => format!("CPUs {a} and {b}"),
    },
};

pub(super) const RUNNERS: [(&str, Runner); 7] = [
    ("spin", trial::<ways::Spin>),
    ("yield", trial::<ways::Yield>),
    ("futex", trial::<ways::Futex>),
    ("condvar", trial::<ways::Condvar>),
    ("eventfd", trial::<ways::EventFd>),
    ("pipe", trial::<ways::Pipe>),
    ("signal", trial::<ways::Signal>),
];

const WRONG_TURN: Fault = Fault("wrong turn: a wake was lost, or came twice");

/// Each side counts the turn up by one. The caller ends the trial by counting up by this.
const LAST_STEP: u32 = 2;

pub(super) fn trial<W: Way>(
    conditions: &Conditions,
    interrupt: &Latch,
) -> Result<Measurement, Failure> {
    exchange(conditions, interrupt, |caller: &mut End<W>, mut meter| {
        while !meter.should_stop() {
            meter.round();
            caller.send(1)?;
            caller.receive_answer()?;
        }
        Ok(Measurement::of(&[meter.read()]))
    })
}

/// One thread's end of a way.
pub(super) struct End<'a, W> {
    way: &'a W,
    own: Side,
    other: Side,
    turn: u32,
}

impl<W: Way> End<'_, W> {
    #[inline]
    pub(super) fn send(&mut self, step: u32) -> Result<(), Failure> {
        self.turn = self.turn.wrapping_add(step);
        (self.way.send(self.other, self.turn)).map_err(Failure::machine("wake a thread"))
    }

    /// Returns the other side's step.
    #[inline]
    fn receive(&mut self) -> Result<u32, Failure> {
        let (sent, received) = (self.turn, self.way.receive(self.own, self.turn));
        self.turn = received.map_err(Failure::machine("wait for a thread"))?;
        Ok(self.turn.wrapping_sub(sent))
    }

    #[inline]
    pub(super) fn receive_answer(&mut self) -> Result<(), Failure> {
        match self.receive()? {
            1 => Ok(()),
            _ => Err(WRONG_TURN.into()),
        }
    }

    fn answer_all(&mut self) -> Result<(), Failure> {
        loop {
            match self.receive()? {
                1 => self.send(1)?,
                LAST_STEP => return Ok(()),
                _ => return Err(WRONG_TURN.into()),
            }
        }
    }
}

/// Runs `call` against a thread that answers each turn, and adds that thread's costs to the measurement.
pub(super) fn exchange<W: Way>(
    conditions: &Conditions,
    interrupt: &Latch,
    call: impl Fn(&mut End<W>, Meter) -> Result<Measurement, Failure> + Send + Sync + 'static,
) -> Result<Measurement, Failure> {
    let pinned = Conditions {
        pins: unpaired(conditions.get(&CPUS)).into(),
        ..conditions.clone()
    };
    let cannot_prepare = Failure::machine("prepare to wake a thread");
    let way = W::new(conditions.seed).map_err(&cannot_prepare)?;
    let (shared, meeting) = (pinned.clone(), Barrier::new(2));
    let work = move |worker, (own, other), control: &Control| {
        way.take(own).map_err(&cannot_prepare)?;
        meeting.wait();
        let (way, turn) = (&way, 0);
        let mut end = End {
            way,
            own,
            other,
            turn,
        };
        let start = |is_first| Meter::start(&shared, worker, control, || is_first);
        if let Side::Answerer = own {
            end.receive_answer()?;
            let meter = start(false);
            end.send(1)?;
            end.answer_all()?;
            return Ok(Measurement::of(&[meter.read()]));
        }
        // After one round trip, both threads are running where they should.
        end.send(1)?;
        end.receive_answer()?;
        let measurement = call(&mut end, start(true))?;
        end.send(LAST_STEP)?;
        Ok(measurement)
    };
    let sides = |_| {
        vec![
            (Side::Caller, Side::Answerer),
            (Side::Answerer, Side::Caller),
        ]
    };
    let mut both = watchdog::run(&pinned, interrupt, (sides, launch_threads), work)?;
    let (answerer, mut measurement) = (both.remove(1).trial, both.remove(0));
    let trial = &mut measurement.trial;
    trial.cpu_ns += answerer.cpu_ns;
    trial.switches = trial.switches.zip(answerer.switches).map(|(a, b)| a + b);
    Ok(measurement)
}
