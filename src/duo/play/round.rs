//! Deals one round and has it played.

use super::player::Inlined;
use super::seats::Play;
use super::{AnySeats, Entrant, Error, Forfeit, Kind, Setup, Transcript, Turn};
use crate::duo::engine::{Deal, Fault, Outcome, PerSeat};
use crate::duo::{MAX_PLAYERS, MAX_TURNS, MIN_PLAYERS};
use crate::sys::cpu;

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

impl Setup<'_> {
    pub(crate) fn play(&self, deal: &Deal) -> Result<(Outcome, Vec<Forfeit>), Error> {
        let is_builtin = |entrant: &&Entrant| matches!(entrant.kind, Kind::Builtin(_));
        let played = if self.players.iter().all(is_builtin) {
            let outcome = cpu::dispatch(Play(&self.opening(deal), &mut self.builtins(deal)));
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
            *tracker.draft() = Some(transcript.clone());
        }
        self.begin();
        let mut add = |turn: Turn| {
            if let Some(tracker) = self.tracker
                && let Some(draft) = &mut *tracker.draft()
            {
                draft.turns.push(turn.clone());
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
        let is_own = |seat: usize| self.players.get(seat).is_some_and(|it| it.is_own());
        agent.play_inlined(Inlined {
            opening: self.opening(deal),
            builtins: self.builtins(deal),
            is_own: PerSeat(std::array::from_fn(is_own)),
            tracker: self.tracker,
        })
    }

    fn play_any<'b>(
        &'b self,
        deal: &Deal,
        transcribe: Option<&'b mut dyn FnMut(Turn)>,
    ) -> Result<(Outcome, Vec<Forfeit>), Fault> {
        let mut seats = AnySeats::new(self, deal, transcribe);
        let outcome = seats
            .fill(deal)
            .and_then(|()| cpu::dispatch(Play(&self.opening(deal), &mut seats)));
        let outcome = outcome.and_then(|outcome| seats.tell_all().map(|()| outcome));
        let dismissed = seats.dismiss();
        let mut outcome = outcome.and_then(|outcome| dismissed.map(|()| outcome))?;
        // A fault in hearing the last turns, or in being dropped, comes too late for a walkover.
        if !seats.forfeits.is_empty() && outcome.winner.is_none_or(|seat| seats.is_out(seat)) {
            (outcome.winner, outcome.points) = (seats.last_one_in(), 0);
        }
        Ok((outcome, seats.forfeits))
    }

    #[cold]
    fn blame(&self, Fault { seat, offence }: Fault, deal: &Deal) -> Error {
        let name = self.players[seat].name();
        Error::misplay(name, seat, offence, deal.seed, self.round)
    }
}
