//! What has been measured so far in one race.

use super::meter::Measurement;
use super::plan::{Block, Race};
use crate::record::bench::{Cell, Role, Trial};
use crate::stats::{Latencies, Ranking, Test};
use std::time::Duration;

pub(super) struct Tally<'a> {
    pub(super) race: &'a Race,
    /// In the order of the race's contenders.
    measured: Vec<Measured>,
}

#[derive(Clone, Default)]
struct Measured {
    trials: Vec<Trial>,
    latencies: Latencies,
    longest_wait: Option<Duration>,
}

impl<'a> Tally<'a> {
    pub(super) fn new(race: &'a Race) -> Self {
        Self {
            race,
            measured: vec![Default::default(); race.contenders.len()],
        }
    }

    pub(super) fn add(&mut self, contender: usize, block: Block, measurement: &Measurement) {
        let own = &mut self.measured[contender];
        match block {
            Block::WarmUp => {}
            Block::Latency => {
                own.latencies.add(&measurement.latencies);
                own.longest_wait = own.longest_wait.max(measurement.longest_wait);
            }
            Block::Timed => own.trials.push(measurement.trial),
        }
    }

    pub(super) fn trials(&self) -> usize {
        self.measured[0].trials.len()
    }

    /// Whether more trials would settle nothing more.
    pub(super) fn is_decided(&self, test: Test) -> bool {
        Role::RANKED_GROUPS.into_iter().all(|field| {
            let times: Vec<Vec<_>> = (self.race.contenders.iter().zip(&self.measured))
                .filter(|(contender, _)| field(contender.role))
                .map(|(_, own)| own.trials.iter().map(Trial::ns_per_round).collect())
                .collect();
            times.len() < 2 || Ranking::of(&times, test).is_some_and(|ranking| ranking.is_decided)
        })
    }

    /// A race with no timed block has no cells.
    pub(super) fn into_cells(self) -> impl Iterator<Item = Cell> {
        let Self { race, measured } = self;
        (race.contenders.iter().zip(measured))
            .filter(|(_, own)| !own.trials.is_empty())
            .map(|(contender, own)| Cell {
                longest_wait_ns: own.longest_wait.map(|wait| wait.as_nanos() as u64),
                name_in_code: contender.name_in_code.map(str::to_owned),
                ..Cell::summarising(
                    (&contender.name, contender.role),
                    race.situation.clone(),
                    race.trial_time.as_nanos() as u64,
                    own.trials,
                    own.latencies,
                )
            })
    }
}
