//! The seats in general: any players, who may fail, and perhaps a transcript.
//!
//! A seat that forfeits cannot win the round. The last seat left wins it, once it has shown that it can
//! make a move. Until then a stand-in plays the cards as `eager` would, but never the last, so that the
//! others' game stays much the same.

use super::player::{Marker, Place, Player, guarded};
use super::{BuiltinSeats, Entry, Forfeit, Kind, Setup, Turn};
use crate::duo::cards::Cards;
use crate::duo::engine::{
    Cause, Deal, Dice, Event, Fault, Layout, Move, Offence, PerSeat, Players, Trouble, View,
};
use crate::duo::strategy::Builtin;
use crate::sys::cpu::Bits;

/// The most turns that a player can be behind with. Most rounds are shorter.
const MOST_NEWS: usize = 128;

struct Seated<'a> {
    player: Box<dyn Player>,
    /// How much of the news it has heard.
    heard: usize,
    marker: Marker<'a>,
}

pub(super) struct AnySeats<'a> {
    setup: &'a Setup<'a>,
    builtins: BuiltinSeats,
    /// Where there is one, it plays in place of the seat's built-in strategy.
    seated: PerSeat<Option<Seated<'a>>>,
    is_out: PerSeat<bool>,
    /// Seats with a player that has yet to make a move.
    is_untried: PerSeat<bool>,
    news: Vec<Event>,
    /// At this length, all players hear the news.
    most_news: usize,
    turns: u32,
    walkover: Option<usize>,
    pub(super) forfeits: Vec<Forfeit>,
    transcribe: Option<&'a mut dyn FnMut(Turn)>,
}

impl<'a> AnySeats<'a> {
    pub(super) fn new(
        setup: &'a Setup<'a>,
        deal: &Deal,
        transcribe: Option<&'a mut dyn FnMut(Turn)>,
    ) -> Self {
        // A transcript should stop at the turn that was at fault, but a forfeit must fall as it was counted.
        let is_live = transcribe.is_some() && !setup.may_forfeit;
        Self {
            setup,
            builtins: setup.builtins(deal),
            seated: PerSeat::default(),
            is_out: PerSeat::default(),
            is_untried: PerSeat::default(),
            news: Vec::with_capacity(MOST_NEWS),
            most_news: if is_live { 1 } else { MOST_NEWS },
            turns: 0,
            walkover: None,
            forfeits: Vec::new(),
            transcribe,
        }
    }

    /// Makes the players. Call `dismiss` afterwards, even if this fails.
    pub(super) fn fill(&mut self, deal: &Deal) -> Result<(), Fault> {
        let setup = self.setup;
        for (seat, entrant) in setup.players.iter().enumerate() {
            let Kind::Agent(agent) = &entrant.kind else {
                continue;
            };
            let tracker = setup.tracker.filter(|_| entrant.is_own());
            let marker = Marker { tracker, seat };
            self.is_untried[seat] = entrant.is_own();
            let place = Place {
                seed: deal.seed,
                deal: deal.number,
                round: setup.round,
                rotation: setup.rotation,
                worker: setup.worker,
                names: &|| setup.players.iter().map(|it| it.name()).collect(),
                seat,
                hand: deal.layout.hands[seat],
                top: deal.top.card(),
            };
            let made = guarded(marker, || {
                marker.enter(Entry::Factory);
                Ok(match setup.retired[seat] {
                    true => Box::new(Retired),
                    false => agent.player(&place),
                })
            });
            match made {
                Ok(player) => {
                    let heard = 0;
                    self.seated[seat] = Some(Seated {
                        player,
                        heard,
                        marker,
                    });
                }
                Err(offence) => self.penalise(seat, offence)?,
            }
        }
        Ok(())
    }

    /// Has every player that is still in hear the rest of the news.
    pub(super) fn tell_all(&mut self) -> Result<(), Fault> {
        for seat in 0..self.setup.players.len() {
            if let Some(seated) = self.seated[seat].as_mut().filter(|_| !self.is_out[seat]) {
                let (news, marker) = (
                    &self.news[std::mem::take(&mut seated.heard)..],
                    seated.marker,
                );
                let told = guarded(marker, || {
                    seated.player.observe(news, marker);
                    Ok(())
                });
                told.or_else(|offence| self.penalise(seat, offence))?;
            }
        }
        self.news.clear();
        Ok(())
    }

    /// Drops every player, which runs its code too, and returns the first fault.
    pub(super) fn dismiss(&mut self) -> Result<(), Fault> {
        let mut dismissed = Ok(());
        for seat in 0..self.setup.players.len() {
            if let Some(Seated { player, marker, .. }) = self.seated[seat].take() {
                let dropped = guarded(marker, || {
                    marker.enter(Entry::Drop);
                    drop(player);
                    Ok(())
                });
                dismissed = dismissed.and(dropped.or_else(|offence| self.penalise(seat, offence)));
            }
        }
        dismissed
    }

    pub(super) fn is_out(&self, seat: usize) -> bool {
        self.is_out[seat]
    }

    /// The one seat that has not forfeited, if there is just one and it can play.
    pub(super) fn last_one_in(&self) -> Option<usize> {
        let mut left = (0..self.setup.players.len()).filter(|&seat| !self.is_out[seat]);
        left.next()
            .filter(|&seat| left.next().is_none() && !self.is_untried[seat])
    }

    /// Takes the seat out of the round, or else fails the round.
    #[cold]
    #[allow(clippy::boxed_local, reason = "it is boxed to keep the callers small")]
    fn penalise(&mut self, seat: usize, offence: Box<Offence>) -> Result<(), Fault> {
        let offence = *offence;
        if !self.setup.may_forfeit || !offence.is_own_fault() {
            return Err(Fault { seat, offence });
        }
        if !std::mem::replace(&mut self.is_out[seat], true) {
            let after = self.turns;
            self.forfeits.push(Forfeit {
                seat,
                after,
                offence,
            });
        }
        Ok(())
    }

    #[cold]
    fn stand_in(&mut self, view: &View<'_>, bits: impl Bits) -> Move {
        self.walkover = self.last_one_in();
        match view.hand().len() {
            1 => Move::PASS,
            _ => Builtin::Eager.decide(view, &mut self.builtins.dice[view.seat()], bits),
        }
    }
}

impl Players for AnySeats<'_> {
    #[inline(always)]
    fn choose(&mut self, view: View<'_>, bits: impl Bits) -> Result<Move, Fault> {
        let seat = view.seat();
        if !self.is_out[seat] {
            let Some(seated) = &mut self.seated[seat] else {
                return self.builtins.choose(view, bits);
            };
            let news = &self.news[std::mem::replace(&mut seated.heard, self.news.len())..];
            let (dice, marker) = (&mut self.builtins.dice[seat], seated.marker);
            let choice = guarded(marker, || seated.player.choose(news, &view, dice, marker));
            match choice.and_then(|choice| Ok(view.check(choice)?)) {
                Ok(choice) => {
                    if std::mem::take(&mut self.is_untried[seat]) && !self.forfeits.is_empty() {
                        self.walkover = self.last_one_in();
                    }
                    return Ok(choice);
                }
                Err(offence) => self.penalise(seat, offence)?,
            }
        }
        Ok(self.stand_in(&view, bits))
    }

    #[inline(always)]
    fn observe(&mut self, event: Event, drawn: Cards, after: &Layout) -> Result<(), Fault> {
        if let Some(transcribe) = &mut self.transcribe {
            transcribe(Turn::new(event, drawn, after));
        }
        self.turns = event.turn;
        self.news.push(event);
        match self.news.len() < self.most_news {
            true => Ok(()),
            false => self.tell_all(),
        }
    }

    #[inline(always)]
    fn walkover(&self) -> Option<usize> {
        self.walkover
    }
}

/// It forfeits at its first decision, as it would have if it had been asked.
struct Retired;

impl Player for Retired {
    fn choose(
        &mut self,
        _: &[Event],
        _: &View<'_>,
        _: &mut Dice,
        _: Marker<'_>,
    ) -> Result<Move, Box<Offence>> {
        Err(Trouble::new(Cause::Retired, "is retired").into())
    }

    fn observe(&mut self, _: &[Event], _: Marker<'_>) {}
}
