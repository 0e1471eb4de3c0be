//! Why a run ended early, and what that does to its record.

use super::plan::Race;
use crate::record::bench::{Bench, Cell, Situation};
use crate::trial::{Failure, Fault};

pub(super) struct Cut<'a> {
    pub(super) race: &'a Race,
    pub(super) cause: Cause,
}

pub(super) enum Cause {
    Deadline,
    /// With the number of tries at one block.
    Suspensions(u32),
    /// With the contender whose trial it was.
    Failure(Failure, Option<usize>),
}

impl Cut<'_> {
    pub(super) fn note_in(self, bench: &mut Bench) {
        let Self { race, cause } = self;
        let Situation {
            ref workload,
            threads,
            load,
            ..
        } = race.situation;
        let place = format!("{workload} with {threads} threads and load {load}");
        match cause {
            Cause::Deadline => bench.notes.push(format!(
                "the plan's time ran out during {place}; name --trials to run it all"
            )),
            Cause::Suspensions(tries) => {
                bench.failure = Some(format!(
                    "{place}: the process was suspended in {tries} tries at one block, \
                    so nothing can be timed"
                ));
            }
            Cause::Failure(Failure::Interrupted, _) => {}
            Cause::Failure(failure @ Failure::Fault { fault, .. }, Some(contender)) => {
                let name = &race.contenders[contender].name;
                bench.failure = Some(format!("backend {name} failed on {place}: {failure}"));
                // A wrong result casts doubt on all of a backend's times, a hang only on these.
                let doubtful =
                    |cell: &Cell| fault != Fault::Hang || cell.situation == race.situation;
                bench
                    .cells
                    .retain(|cell| !(cell.backend == *name && doubtful(cell)));
            }
            Cause::Failure(failure, _) => bench.failure = Some(format!("{place}: {failure}")),
        }
    }
}
