//! The public API, as a strategy's author uses it.

use crate::common::run;
use croupier::duo::{
    Action, Card, Colour, Dice, Entrant, Error, Event, Face, Move, Strategy, View, play_round,
};

#[test]
fn a_round_is_the_one_that_the_command_prints() {
    let [tactician, eager] = ["Tactician", "eager"].map(|name| Entrant::builtin(name).unwrap());
    let outcome = play_round(&[&tactician, &eager], 1000, 7).unwrap();
    let events = run("duo tactician eager --seed 7 --format jsonl").json_lines();
    let end = events.last().unwrap();
    assert_eq!(end["winner"], outcome.winner.unwrap());
    assert_eq!(
        (&end["points"], &end["turns"]),
        (&outcome.points.into(), &outcome.turns.into())
    );
}

#[test]
fn impossible_rounds_are_errors() {
    let eager = Entrant::builtin("eager").unwrap();
    assert_eq!(play_round(&[&eager], 10, 1), Err(Error::Players(1)));
    assert_eq!(play_round(&[&eager; 8], 10, 1), Err(Error::Players(8)));
    assert_eq!(play_round(&[&eager; 2], 0, 1), Err(Error::TurnLimit(0)));
}

/// Works out the public facts from the events, and holds the view to them.
#[derive(Default)]
struct Bookkeeper {
    turns: u32,
    growth: [isize; 3],
    last_played: Option<Card>,
}

impl Strategy for Bookkeeper {
    fn choose(&mut self, view: &View, dice: &mut Dice) -> Move {
        assert_eq!(
            (view.turn(), view.max_turns(), view.players()),
            (self.turns + 1, 500, 3)
        );
        assert!(self.last_played.is_none_or(|card| card == view.top()));
        let sizes = [0, 1, 2].map(|seat| view.hand_size(seat));
        assert_eq!(sizes, self.growth.map(|growth| (7 + growth) as usize));
        let hidden = sizes.iter().sum::<usize>() - view.hand().len() + view.talon_size();
        assert_eq!(view.unseen().len(), hidden);

        let pick = view
            .playable()
            .iter()
            .nth(dice.below(view.playable().len()));
        pick.map_or(Move::PASS, Move::play)
    }

    fn observe(&mut self, event: &Event) {
        self.turns += 1;
        self.growth[event.seat] += event.drew as isize - isize::from(event.action == Action::Play);
        self.last_played = event.played.or(self.last_played);
        assert!(
            event
                .played
                .is_none_or(|card| event.would_have_fitted(card))
        );
    }
}

#[test]
fn a_strategy_starts_each_round_afresh_and_hears_every_turn() {
    let own = Entrant::new("bookkeeper", Bookkeeper::default);
    let malicious = Entrant::builtin("malicious").unwrap();
    for seed in 0..50 {
        let play = || play_round(&[&own, &malicious, &own], 500, seed).unwrap();
        assert_eq!(play(), play());
    }
}

#[test]
fn an_illegal_move_names_the_strategy_the_seed_and_the_round() {
    struct Stubborn;
    impl Strategy for Stubborn {
        fn choose(&mut self, _: &View, _: &mut Dice) -> Move {
            Move::play(Card::new(Colour::Red, Face::Number(5)))
        }
    }
    let players = [
        &Entrant::builtin("sleepy").unwrap(),
        &Entrant::new("stubborn", || Stubborn),
    ];
    assert_eq!(
        play_round(&players, 100, 7).unwrap_err().to_string(),
        "strategy stubborn in seat 1 played red-5, which it does not hold (seed 7, round 1)"
    );
}

#[test]
#[should_panic(expected = "there is already a strategy called \"Senny\"")]
fn a_name_cannot_be_registered_twice() {
    _ = croupier::Harness::new().strategy("Senny", Bookkeeper::default);
}
