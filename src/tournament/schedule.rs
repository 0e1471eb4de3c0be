//! Who sits where in each round of a table, and which cards they get.
//!
//! A deal is played once for each entrant, with everybody moved on one seat, so that each holds
//! each hand once and moves first once. Each of those is a *contest*: one round, or with a target a whole
//! game. A deal then stands for all the cards of its games, which have `MOST_ROUNDS` numbers each.

use super::circle::Circle;
use super::monitor::Misplay;
use super::retirement::Strikes;
use super::workers::Stall;
use crate::duo::{
    self, Agent, Deal, Entrant, Game, MAX_PLAYERS, MOST_ROUNDS, Setup, Streams, Tracker,
};
use std::sync::Arc;

/// What all the tables of a run have in common.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub(crate) seed: u64,
    pub(crate) max_turns: u32,
    /// The points that win a game, if whole games are played.
    pub(crate) target: Option<u32>,
    pub(crate) may_forfeit: bool,
}

#[derive(Clone)]
pub(crate) struct Schedule {
    /// 2 to 7 of them.
    pub(crate) entrants: Vec<Entrant>,
    /// Of each entrant.
    pub(super) strikes: Vec<Arc<Strikes>>,
    pub(super) rules: Rules,
    /// The contests of the run's earlier tables.
    pub(super) offset: u64,
    /// The name whose losses are listed.
    pub(super) loser: Option<String>,
}

/// One deal's seating.
pub(crate) struct Seating<'a> {
    pub(super) schedule: &'a Schedule,
    pub(super) deal: u64,
    pub(super) circle: Circle,
    entrants: [&'a Entrant; 2 * MAX_PLAYERS],
}

impl Schedule {
    pub(super) fn seats(&self) -> u64 {
        self.entrants.len() as u64
    }

    pub(super) fn agents(&self) -> impl Iterator<Item = &dyn Agent> {
        self.entrants.iter().filter_map(Entrant::agent)
    }

    fn rounds_each(&self) -> u64 {
        self.rules.target.map_or(1, |_| MOST_ROUNDS)
    }

    /// The contest that a round is part of. Both count from 1.
    fn contest_of(&self, round: u64) -> u64 {
        round.div_ceil(self.rounds_each())
    }

    /// Deals count from 0.
    pub(crate) fn deal_and_rotation(&self, contest: u64) -> (u64, usize) {
        let rotation = (contest - 1) % self.seats();
        ((contest - 1) / self.seats(), rotation as usize)
    }

    pub(crate) fn seating(&self, deal: u64) -> Seating<'_> {
        let streams = Streams::new(self.rules.seed, deal * self.rounds_each());
        let circle = Circle::draw(self.entrants.len(), streams);
        Seating {
            schedule: self,
            deal,
            entrants: circle.0.map(|index| &self.entrants[index]),
            circle,
        }
    }

    /// Names the strategy that a stalled call belongs to.
    pub(super) fn blame(&self, stall: Stall) -> Misplay {
        let (round, seat) = (stall.call.round, stall.call.seat);
        let (deal, rotation) = self.deal_and_rotation(self.contest_of(round));
        let name = self.seating(deal).entrants[rotation + seat].name();
        let error = duo::Error::misplay(name, seat, stall.offence(), self.rules.seed, round);
        self.misplay(error)
    }

    pub(super) fn misplay(&self, error: duo::Error) -> Misplay {
        let duo::Error::Misplay { round, .. } = error else {
            unreachable!("the plan has checked the table");
        };
        Misplay {
            table: Vec::from_iter(self.entrants.iter().map(|it| it.argument().to_owned())),
            contest: self.contest_of(round),
            error,
        }
    }
}

impl Seating<'_> {
    pub(super) fn contest(&self, rotation: usize) -> u64 {
        self.deal * self.schedule.seats() + rotation as u64 + 1
    }

    /// The cards of a contest's first round.
    #[inline(always)]
    pub(crate) fn cards(&self) -> Deal {
        let schedule = self.schedule;
        let number = self.deal * schedule.rounds_each();
        Deal::new(schedule.rules.seed, number, schedule.entrants.len())
    }

    /// A contest's first round.
    #[inline(always)]
    pub(crate) fn setup<'a>(&'a self, rotation: usize, tracker: Option<&'a Tracker>) -> Setup<'a> {
        let rules = &self.schedule.rules;
        let players = &self.entrants[rotation..][..self.schedule.entrants.len()];
        Setup {
            rotation,
            tracker,
            round: (self.contest(rotation) - 1) * self.schedule.rounds_each() + 1,
            may_forfeit: rules.may_forfeit,
            ..Setup::new(players, rules.max_turns)
        }
    }

    /// A contest's game, if whole games are played.
    #[inline]
    pub(crate) fn game(&self) -> Option<Game> {
        let Rules { seed, target, .. } = self.schedule.rules;
        let players = self.schedule.entrants.len();
        let cards = (seed, self.deal * MOST_ROUNDS);
        Some(Game::new(players, cards, target?, MOST_ROUNDS))
    }
}
