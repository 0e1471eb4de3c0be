//! Which tables play which deals, and the run itself.

use super::monitor::{Failure, Misplay, Monitor};
use super::parallel;
use super::request::Request;
use super::schedule::Schedule;
use super::standings::{self, Judge};
use super::totals::Totals;
use crate::duo::{Agent, Entrant, Roster};
use crate::tournament::record::{Difference, Mode, Shard, Table, Tables, Tournament, Verdict};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

/// The deals before the sequential test first looks, and the fewest between two looks.
const LOOK_EVERY: u64 = 16;

pub(crate) struct Plan {
    request: Request,
    mode: Mode,
    /// Each table, with the number of its deals in the whole run.
    tables: Vec<(Schedule, u64)>,
    /// Whether some table plays only `SLOW_ROUNDS`.
    pub(crate) is_shortened: bool,
}

/// What a run has played, however it ended.
pub(crate) struct Ending {
    pub(crate) tournament: Tournament,
    /// Whether every table was played to its end.
    pub(crate) complete: bool,
    pub(crate) notes: Notes,
}

/// What a run has to tell besides its counts.
#[derive(Default)]
pub(crate) struct Notes {
    pub(crate) failure: Option<Failure>,
    /// Each name's first.
    pub(crate) forfeits: Vec<(String, Misplay)>,
    /// For each table, the first that the name of `--lost-by` lost, as the run numbers them.
    pub(crate) losses: Vec<Vec<u64>>,
}

impl Plan {
    pub(crate) fn new(request: &Request, roster: &Roster) -> Self {
        let lineups = request.lineups(roster);
        let strikes = Vec::from_iter(lineups.field.iter().map(|_| Arc::default()));
        let (usual, mut offset, mut shortened) = (request.contests(&lineups), 0, false);
        let table = |lineup: &Vec<usize>| {
            let entrants = Vec::from_iter(lineup.iter().map(|&it| lineups.field[it].clone()));
            let has_slow = entrants.iter().any(Entrant::is_slow);
            let most = request.slow_contests().filter(|_| has_slow);
            let contests = most.map_or(usual, |most| most.min(usual));
            shortened |= contests < usual;
            let is_here = |name: &String| entrants.iter().any(|it| it.name() == name);
            let schedule = Schedule {
                strikes: lineup.iter().map(|&it| Arc::clone(&strikes[it])).collect(),
                rules: request.rules,
                offset,
                loser: request.loser.clone().filter(is_here),
                entrants,
            };
            let deals = contests.div_ceil(schedule.seats());
            offset += deals * schedule.seats();
            (schedule, deals)
        };
        Self {
            request: request.clone(),
            mode: lineups.mode,
            tables: lineups.tables.iter().map(table).collect(),
            is_shortened: shortened,
        }
    }

    pub(crate) fn is_one_table(&self) -> bool {
        self.mode == Mode::Table
    }

    /// The most processes that one thread needs at a table: one for each bot in each rotation.
    pub(crate) fn processes_per_thread(&self) -> usize {
        let processes = |(Schedule { entrants, .. }, _): &(Schedule, u64)| {
            entrants.len() * entrants.iter().filter(|it| it.command().is_some()).count()
        };
        self.tables.iter().map(processes).max().unwrap_or(0)
    }

    /// The rounds or games of all the tables and all the shards together.
    pub(crate) fn contests(&self) -> u64 {
        let rounds = |(schedule, deals): &(Schedule, u64)| deals * schedule.seats();
        self.tables.iter().map(rounds).sum()
    }

    /// The table of a round or game, which count from 1 through the tables in turn, and its number
    /// there. The last table has no end, since neither depends on how many were planned.
    pub(crate) fn find(&self, contest: u64) -> (&Schedule, u64) {
        let mut schedules = self.tables.iter().map(|(schedule, _)| schedule);
        let schedule = schedules
            .rfind(|it| it.offset < contest)
            .expect("they count from 1");
        (schedule, contest - schedule.offset)
    }

    /// Plays the tables in turn. Those after a stop or a failure stay blank.
    pub(crate) fn run(&self, threads: usize, monitor: &impl Monitor) -> Ending {
        let (request, mut tables) = (&self.request, Vec::new());
        let (mut complete, mut notes) = (true, Notes::default());
        for (schedule, planned) in &self.tables {
            let table = self.run_table(schedule, *planned, threads, monitor, &mut notes);
            let decided = request.margin.is_some() && is_decided(&table.differences);
            complete &= decided || is_whole(&table, request.shard);
            tables.push(table);
        }
        let tournament = Tournament {
            mode: self.mode,
            max_turns: request.rules.max_turns,
            to: request.rules.target,
            forfeit: request.rules.may_forfeit,
            move_seconds: None,
            margin: request.margin,
            shard: request.shard,
            threads,
            failure: notes.failure.as_ref().map(Failure::to_string),
            tables: Tables::new(self.mode, tables),
        };
        Ending {
            tournament,
            complete: complete && notes.failure.is_none(),
            notes,
        }
    }

    fn run_table(
        &self,
        schedule: &Schedule,
        planned: u64,
        threads: usize,
        monitor: &impl Monitor,
        notes: &mut Notes,
    ) -> Table {
        let judge = Judge {
            mode: self.mode,
            tables: self.tables.len(),
            margin: self.request.margin,
        };
        let Range { mut start, end } = slice(planned, self.request.shard);
        monitor.begin(&Vec::from_iter(schedule.entrants.iter().map(Entrant::name)));

        let (mut totals, mut time) = (Totals::default(), Duration::ZERO);
        while start < end && notes.failure.is_none() && !monitor.should_stop() {
            // The looks come at fixed deals, so the stopping point cannot depend on the threads.
            let look = match judge.margin {
                Some(_) => end.min(start + LOOK_EVERY.max(start / 16)),
                None => end,
            };
            let transcripts = self.request.transcripts.clone();
            let played = parallel::play(schedule, start..look, threads, transcripts, monitor);
            totals += &played.totals;
            time += played.time;
            notes.failure = played.failure;
            if judge.margin.is_some() && is_decided(&judge.differences(&totals, 2)) {
                break;
            }
            start = look;
        }
        schedule.agents().for_each(Agent::leave_table);
        notes.add(schedule, &totals);
        judge.fill(standings::blank(schedule, planned, time), &totals)
    }
}

impl Notes {
    fn add(&mut self, schedule: &Schedule, Totals { examples, .. }: &Totals) {
        let losses = examples.losses.iter().map(|lost| schedule.offset + lost);
        self.losses.push(losses.collect());
        for (_, entrant, error) in &examples.forfeits {
            let name = schedule.entrants[*entrant].name();
            if self.forfeits.iter().all(|(known, _)| known != name) {
                self.forfeits
                    .push((name.to_owned(), schedule.misplay(error.clone())));
            }
        }
    }
}

/// Whether a run that could not stop early has played fewer deals than it planned.
pub(crate) fn lacks_deals(tournament: &Tournament) -> bool {
    let is_whole = |table| is_whole(table, tournament.shard);
    tournament.margin.is_none() && !tournament.tables().iter().all(is_whole)
}

/// Whether `table` holds every deal that falls to `shard`.
fn is_whole(table: &Table, shard: Option<Shard>) -> bool {
    let deals = slice(table.planned_deals, shard);
    table.deals == deals.end - deals.start
}

fn slice(deals: u64, shard: Option<Shard>) -> Range<u64> {
    // The limits on deals and shards keep these products within 64 bits.
    shard.map_or(0..deals, |Shard { index, count }| {
        deals * (index - 1) / count..deals * index / count
    })
}

fn is_decided(differences: &[Difference]) -> bool {
    differences.iter().all(|d| d.verdict != Verdict::Undecided)
}
