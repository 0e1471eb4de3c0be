//! No strategy can cheat: rearranging the hidden cards changes no move.

use crate::duo::cards::Mask;
use crate::duo::engine::{Fault, Layout, Players, Round, State, Talon};
use crate::duo::strategy::{Builtin, Searcher};
use crate::duo::{Cards, Deal, Dice, Event, Move, Strategy, View};
use crate::sys::cpu::{Bits, Portable};

/// The same layout but for the cards that `seat` cannot see, which are dealt anew.
fn rearranged(layout: &Layout, seat: usize, key: u64) -> Layout {
    let others = || (0..layout.players).filter(|&other| other != seat);
    let hidden = others().fold(layout.talon.cards(), |all, other| {
        all.with(layout.hands[other])
    });
    let mut twin = layout.clone();
    twin.talon = Talon::of(hidden, Dice::new(key));
    for other in others() {
        twin.hands[other] = Cards::default();
        for _ in 0..layout.hands[other].len() {
            twin.hands[other].add(Mask::card(twin.talon.draw().unwrap()));
        }
    }
    twin
}

/// Plays a move that was decided beforehand, and keeps the event.
struct Decided(Move, Option<Event>);

impl Players for Decided {
    fn choose(&mut self, _: View<'_>, _: impl Bits) -> Result<Move, Fault> {
        Ok(self.0)
    }

    fn observe(&mut self, event: Event, _: Cards, _: &Layout) -> Result<(), Fault> {
        self.1 = Some(event);
        Ok(())
    }
}

/// Plays a round with `strategy` in every seat, and asks it twice on each turn.
fn assert_blind(mut strategy: impl Strategy, players: usize) {
    let mut deal = Deal::new(players as u64, 0, players);
    let (state, layout) = (State::opening(deal.top, 0, 1000), &mut deal.layout);
    let mut round = Round { state, layout };
    while (0..players).all(|seat| !round.layout.hands[seat].is_empty()) {
        let State { seat, turns, .. } = round.state;
        assert!(turns < 300, "the round should have ended");
        let twin = rearranged(round.layout, seat, turns.into());
        assert_ne!(twin.talon.cards(), round.layout.talon.cards());

        let views = [round.view(), View::new(round.state, &twin)];
        assert_eq!(format!("{:?}", views[0]), format!("{:?}", views[1]));
        let moves = views.map(|view| strategy.choose(&view, &mut Dice::new(7)));
        assert_eq!(moves[0], moves[1], "turn {turns} of {players} players");

        let mut decided = Decided(moves[0], None);
        round.take_turn(&mut decided, Portable).unwrap();
        strategy.observe(&decided.1.unwrap());
    }
}

#[test]
fn tactician_is_blind_to_hidden_cards() {
    struct Tactician;
    impl Strategy for Tactician {
        fn choose(&mut self, view: &View<'_>, dice: &mut Dice) -> Move {
            Builtin::Tactician.decide(view, dice, Portable)
        }
    }
    (2..=7).for_each(|players| assert_blind(Tactician, players));
}

#[test]
fn searcher_is_blind_to_hidden_cards() {
    (2..=4).for_each(|players| assert_blind(Searcher::default(), players));
}
