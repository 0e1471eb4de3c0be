//! Deals one round and has it played.

use super::{AnySeats, BuiltinSeats, Entrant, Error, Forfeit, Kind, Tracker, Transcript, Turn};
use crate::duo::engine::{Deal, Fault, Outcome, PerSeat, Players, Round, State};
use crate::duo::{MAX_PLAYERS, MAX_TURNS, MIN_PLAYERS};
use crate::sys::cpu::{self, Bits, Job};

/// Plays one round between `players`, in seat order. Seat 0 deals and plays first.
///
/// It is the round that `croupier duo` prints for the same strategies, limit and seed.
///
/// # Errors
///
/// If there are not 2 to 7 players, if `max_turns` is not 1 to 1,000,000, or if a strategy moves
/// illegally or panics.
pub fn play_round(players: &[&Entrant], max_turns: u32, seed: u64) -> Result<Outcome, Error> {
    check_players(players.len())?;
    if !(1..=MAX_TURNS).contains(&max_turns) {
        return Err(Error::TurnLimit(max_turns));
    }
    let deal = Deal::new(seed, 0, players.len());
    Ok(Setup::new(players, max_turns).play(&deal)?.0)
}

pub(crate) fn check_players(count: usize) -> Result<(), Error> {
    match count {
        MIN_PLAYERS..=MAX_PLAYERS => Ok(()),
        _ => Err(Error::Players(count)),
    }
}

/// Everything that decides a round, but for the cards.
#[derive(Clone, Copy)]
pub(crate) struct Setup<'a> {
    /// 2 to 7 of them, by seat.
    pub(crate) players: &'a [&'a Entrant],
    pub(crate) max_turns: u32,
    /// Which replay of the deal this is. It changes the strategies' dice, and not the cards.
    pub(crate) rotation: usize,
    /// What the round is called in a transcript or an error.
    pub(crate) round: u64,
    pub(crate) dealer: usize,
    pub(crate) scores: PerSeat<u32>,
    /// Is told of every call into a user's strategy.
    pub(crate) tracker: Option<&'a Tracker>,
    /// Which of the run's threads plays it.
    pub(crate) worker: usize,
    /// Whether a fault costs its seat the round, and is no error.
    pub(crate) may_forfeit: bool,
    /// These seats forfeit without being asked.
    pub(crate) retired: PerSeat<bool>,
}

impl<'a> Setup<'a> {
    /// A first round, which seat 0 deals.
    pub(crate) fn new(players: &'a [&'a Entrant], max_turns: u32) -> Self {
        Self {
            players,
            max_turns,
            rotation: 0,
            round: 1,
            dealer: 0,
            scores: PerSeat::default(),
            tracker: None,
            worker: 0,
            may_forfeit: false,
            retired: PerSeat::default(),
        }
    }

    pub(crate) fn play(&self, deal: &Deal) -> Result<(Outcome, Vec<Forfeit>), Error> {
        let is_builtin = |entrant: &&Entrant| matches!(entrant.kind, Kind::Builtin(_));
        let played = if self.players.iter().all(is_builtin) {
            let outcome = cpu::dispatch(Play(self, deal, &mut self.builtins(deal)));
            outcome.map(|outcome| (outcome, Vec::new()))
        } else {
            self.begin();
            match self.play_inlined(deal) {
                Some(outcome) => outcome.map(|outcome| (outcome, Vec::new())),
                None => self.play_any(deal, None),
            }
        };
        played.map_err(|fault| self.blame(fault, deal))
    }

    pub(crate) fn transcribe(&self, deal: &Deal) -> Transcript {
        let mut transcript = Transcript {
            seed: deal.seed,
            round: self.round,
            dealer: self.dealer,
            names: self.players.iter().map(|p| p.name().to_owned()).collect(),
            hands: deal.layout.hands.0[..self.players.len()].to_vec(),
            top: deal.top.card(),
            talon: deal.layout.talon.cards(),
            turns: Vec::new(),
            forfeits: Vec::new(),
            outcome: Ok(Outcome {
                winner: None,
                points: 0,
                turns: 0,
            }),
        };
        if let Some(tracker) = self.tracker {
            tracker.begin_draft(transcript.clone());
        }
        self.begin();
        let mut add = |turn: Turn| {
            if let Some(tracker) = self.tracker {
                tracker.add_to_draft(turn.clone());
            }
            transcript.turns.push(turn);
        };
        match self.play_any(deal, Some(&mut add)) {
            Ok((outcome, forfeits)) => {
                (transcript.outcome, transcript.forfeits) = (Ok(outcome), forfeits)
            }
            Err(fault) => transcript.outcome = Err(self.blame(fault, deal)),
        }
        transcript
    }

    fn begin(&self) {
        if let Some(tracker) = self.tracker {
            tracker.begin_round(self.round);
        }
    }

    /// `None` unless all who are not built in are one linked strategy, and a fault is an error.
    fn play_inlined(&self, deal: &Deal) -> Option<Result<Outcome, Fault>> {
        let mut agents = (self.players.iter()).filter_map(|it| Some((it.is_own(), it.agent()?)));
        let (is_own, agent) = agents.next()?;
        let is_alone = agents.all(|(_, other)| std::ptr::addr_eq(agent, other));
        if !is_own || !is_alone || self.may_forfeit {
            return None;
        }
        agent.play_inlined(self, deal)
    }

    fn play_any<'b>(
        &'b self,
        deal: &Deal,
        transcribe: Option<&'b mut dyn FnMut(Turn)>,
    ) -> Result<(Outcome, Vec<Forfeit>), Fault> {
        let mut seats = AnySeats::new(self, deal, transcribe);
        let outcome = seats
            .fill(deal)
            .and_then(|()| cpu::dispatch(Play(self, deal, &mut seats)));
        let outcome = outcome.and_then(|outcome| seats.tell_all().map(|()| outcome));
        let dismissed = seats.dismiss();
        let mut outcome = outcome.and_then(|outcome| dismissed.map(|()| outcome))?;
        // A fault in hearing the last turns, or in being dropped, comes too late for a walkover.
        if !seats.forfeits.is_empty() && outcome.winner.is_none_or(|seat| seats.is_out(seat)) {
            (outcome.winner, outcome.points) = (seats.last_one_in(), 0);
        }
        Ok((outcome, seats.forfeits))
    }

    #[inline(always)]
    pub(crate) fn builtins(&self, deal: &Deal) -> BuiltinSeats {
        BuiltinSeats::new(self.players, deal.streams, self.rotation)
    }

    #[cold]
    fn blame(&self, Fault { seat, offence }: Fault, deal: &Deal) -> Error {
        let name = self.players[seat].name();
        Error::misplay(name, seat, offence, deal.seed, self.round)
    }
}

/// A whole round, as a job for the processor's best instructions.
pub(crate) struct Play<'a, P>(
    pub(crate) &'a Setup<'a>,
    pub(crate) &'a Deal,
    pub(crate) &'a mut P,
);

impl<P: Players> Job for Play<'_, P> {
    type Output = Result<Outcome, Fault>;

    #[inline(always)]
    fn run(self, bits: impl Bits) -> Self::Output {
        let Self(setup, deal, players) = self;
        let state = State::opening(deal.top, setup.dealer, setup.max_turns);
        let layout = &mut deal.layout.clone();
        layout.scores = setup.scores;
        Round { state, layout }.play_out(players, bits)
    }
}
