//! The rules of a round, one round at a time. `lanes/` plays the same rules in many at once.

use std::hint::select_unpredictable;

use super::{Action, Event, Fault, Layout, Move, State, Top, View};
use crate::duo::cards::{Cards, Mask};
use crate::sys::cpu::Bits;

/// How a round ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// The seat that shed its last card, or `None` if the round was unfinished at the turn limit.
    pub winner: Option<usize>,
    /// The points of the cards left in the other hands; 0 if the round was unfinished.
    pub points: u32,
    /// How many turns were taken, paused ones included.
    pub turns: u32,
}

/// Whoever makes the moves.
pub(crate) trait Players {
    fn choose(&mut self, view: View<'_>, bits: impl Bits) -> Result<Move, Fault>;

    /// Hears of each turn. Left as it is, the events are never even built.
    #[inline(always)]
    fn observe(&mut self, _event: Event, _drawn: Cards, _after: &Layout) -> Result<(), Fault> {
        Ok(())
    }

    /// The seat that wins after this turn without going out, since all the others have forfeited.
    #[inline(always)]
    fn walkover(&self) -> Option<usize> {
        None
    }
}

/// A round in progress. It borrows its arrays, so that the compiler can keep `state` in registers.
pub(crate) struct Round<'a> {
    pub(crate) state: State,
    pub(crate) layout: &'a mut Layout,
}

impl Round<'_> {
    /// Plays until a hand is empty or the turn limit is reached.
    #[inline(always)]
    pub(crate) fn play_out(
        mut self,
        players: &mut impl Players,
        bits: impl Bits,
    ) -> Result<Outcome, Fault> {
        while self.state.turns < self.state.max_turns {
            let seat = self.state.seat;
            self.take_turn(players, bits)?;
            let is_out = self.layout.hands[seat].is_empty();
            if let Some(winner) = is_out.then_some(seat).or(players.walkover()) {
                return Ok(Outcome {
                    winner: Some(winner),
                    points: self.layout.points_for(winner),
                    turns: self.state.turns,
                });
            }
        }
        Ok(Outcome {
            winner: None,
            points: 0,
            turns: self.state.turns,
        })
    }

    #[inline(always)]
    pub(crate) fn view(&self) -> View<'_> {
        View::new(self.state, self.layout)
    }

    #[inline(always)]
    pub(crate) fn take_turn(
        &mut self,
        players: &mut impl Players,
        bits: impl Bits,
    ) -> Result<(), Fault> {
        let State { seat, top, .. } = self.state;
        let pausing = self.layout.pauses[seat] > 0;
        let mut event = Event {
            turn: self.state.turns + 1,
            seat,
            action: Action::Play,
            played: None,
            wish: None,
            drew: 0,
            reshuffled: false,
            forgiven: 0,
            allowed: if pausing { Mask::NONE } else { top.fits() },
        };

        let drawn = if pausing {
            cold_path();
            self.pass(&mut event)
        } else if !top.is_attack() && self.layout.talon.is_ready() {
            let choice = self.ask(players, bits)?;
            self.play_or_draw_one(choice, &mut event)
        } else {
            cold_path();
            let choice = self.ask(players, bits)?;
            if choice.card.is_empty() {
                self.pass(&mut event)
            } else {
                self.state.answers += u32::from(top.is_attack());
                self.play_or_draw_one(choice, &mut event)
            }
        };

        self.state.turns += 1;
        self.state.seat = select_unpredictable(seat + 1 == self.layout.players, 0, seat + 1);
        event.drew = drawn.len();
        players.observe(event, drawn, self.layout)
    }

    #[inline(always)]
    fn ask(&self, players: &mut impl Players, bits: impl Bits) -> Result<Move, Fault> {
        let view = self.view();
        let (seat, choice) = (view.seat(), players.choose(view, bits)?);
        view.check(choice)
            .map_err(|offence| Fault { seat, offence })
    }

    /// Five turns in six come here. No predictor can guess whether a card is played or drawn, so
    /// both are done, one of them with the empty set.
    #[inline(always)]
    fn play_or_draw_one(&mut self, choice: Move, event: &mut Event) -> Cards {
        let Self { state, layout } = self;
        let Move { card, wish } = choice;
        let draws = card.is_empty();
        state.top = select_unpredictable(draws, state.top, Top::played(card, wish));
        let drawn = Mask::card(layout.talon.peek()).only_if(draws);
        layout.talon.advance(usize::from(draws));
        layout.hands[state.seat].remove(card);
        layout.hands[state.seat].add(drawn);
        layout.discards.add(card);

        event.action = if draws { Action::Draw } else { Action::Play };
        (event.played, event.wish) = (choice.card(), choice.wish());
        Cards::gather(drawn.first())
    }

    /// Any turn on which no card is played.
    #[inline(always)]
    fn pass(&mut self, event: &mut Event) -> Cards {
        let state = self.state;
        let pause = self.layout.pauses[state.seat] + state.pending_pause();
        self.layout.pauses[state.seat] = pause.saturating_sub(1);
        self.state.top = state.top.served();
        self.state.answers = 0;

        let due;
        (event.action, due) = match (state.pending_draw(), pause) {
            (0, 0) => (Action::Draw, 1),
            (0, _) => (Action::Pause, 0),
            (penalty, _) => (Action::Penalty, penalty),
        };
        let mut drawn = Cards::default();
        for _ in 0..due {
            if self.layout.talon.len() == 0 {
                event.reshuffled |= (self.layout.talon)
                    .reshuffle(&mut self.layout.discards, Mask::card(state.top.card()));
            }
            // With no card left anywhere, the rest of the draw is forgiven.
            let Some(card) = self.layout.talon.draw() else {
                break;
            };
            self.layout.hands[state.seat].add(Mask::card(card));
            drawn.add(Mask::card(card));
        }
        event.forgiven = due as usize - drawn.len();
        drawn
    }
}

/// Marks the branch that calls it as rare, as `hint::cold_path` does from Rust 1.95.
#[cold]
#[inline(always)]
fn cold_path() {}
