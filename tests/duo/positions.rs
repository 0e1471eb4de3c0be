//! What the library offers a strategy's author: parsing, positions and playouts.

use croupier::duo::{
    Builtin, Card, Cards, Colour, Dice, Entrant, Face, Move, Offence, Position, PositionBuilder,
    Searcher, Strategy, View, play_round,
};

fn position(top: &str, hands: &[&str]) -> PositionBuilder {
    Position::builder(top.parse().unwrap(), hands.iter().map(|hand| cards(hand)))
}

fn cards(text: &str) -> Cards {
    text.parse().unwrap()
}

#[test]
fn all_that_prints_parses_again_however_it_is_typed() {
    let unseen = position("red-5", &["red-5", "blue-1"])
        .build()
        .unwrap()
        .view()
        .unseen();
    for card in unseen {
        assert_eq!(format!(" {card}\r\n").to_uppercase().parse(), Ok(card));
    }
    assert_eq!(unseen.iter().collect::<Cards>(), unseen);
    assert!((0..120).all(|n| unseen.iter().nth(n) == Vec::from_iter(unseen).get(n).copied()));
    assert_eq!(
        cards("red 5, Red-5,blue-joker"),
        cards("blue-joker red-5 red-5")
    );
    let change = Move::play(Card::new(Colour::Green, Face::Change));
    assert_eq!("green-change  RED".parse(), Ok(change.naming(Colour::Red)));
    assert_eq!(
        ["green-change", "Pass"].map(str::parse),
        [Ok(change), Ok(Move::PASS)]
    );
    for text in [
        "",
        "red",
        "red-0",
        "red-11",
        "pink-5",
        "red-5 red-5",
        "pass red",
        "red-change pink",
    ] {
        assert!(
            text.parse::<Move>().is_err() && text.parse::<Card>().is_err(),
            "{text}"
        );
    }
    let error = "red-5 red-5 red-5".parse::<Cards>().unwrap_err();
    assert_eq!(
        error.to_string(),
        "\"red-5\" is not in the deck three times"
    );
}

#[test]
#[should_panic = "no third red-5"]
fn a_third_copy_is_not_collected_in_silence() {
    _ = Cards::from_iter([Card::new(Colour::Red, Face::Number(5)); 3]);
}

#[test]
fn a_view_shows_what_was_built() {
    let built = position("red-double", &["blue-1", "green-double red-3", "blue-2"])
        .buried(cards("blue-double"))
        .pending_draw(4)
        .seat(1)
        .pauses([2, 0, 0])
        .scores([10, 20, 30])
        .turn(9)
        .max_turns(12);
    let built = built.build().unwrap();
    let view = built.view();
    assert_eq!(
        (view.playable(), view.talon_size()),
        (cards("green-double"), 106)
    );
    let numbers = [
        view.pending_draw(),
        view.pauses(0),
        view.score(2),
        view.turn(),
        view.max_turns(),
    ];
    assert_eq!(numbers, [4, 2, 30, 9, 12]);
    let named = position("red-change", &["blue-1 red-1", "red-2"]).colour(Colour::Blue);
    assert_eq!(named.build().unwrap().view().playable(), cards("blue-1"));
}

#[test]
fn an_impossible_position_is_an_error_that_says_why() {
    let plain = || position("red-5", &["red-1", "red-2"]);
    let doubled = || position("red-double", &["red-1", "red-2"]);
    for (builder, words) in [
        (position("red-5", &["red-1"]), "2 to 7 players"),
        (position("red-5", &["red-1"; 9]), "2 to 7 players"),
        (
            position("red-5", &["red-5", "red-5"]),
            "red-5 is there 3 times",
        ),
        (
            plain().buried(cards("red-5 red-5")),
            "red-5 is there 3 times",
        ),
        (position("red-5", &["red-1", ""]), "seat 1 has no cards"),
        (plain().seat(2), "no seat 2"),
        (plain().pauses([1, 0]), "seat 0 is pausing"),
        (plain().pauses([0, u32::MAX]), "lasts over"),
        (plain().scores([1]), "each of the 2 seats"),
        (plain().turn(0), "turn must be 1 to 1000"),
        (plain().colour(Colour::Blue), "no change"),
        (plain().pending_draw(2), "a draw of 2"),
        (doubled().pending_draw(3), "a draw of 3"),
        (doubled().pending_draw(4), "a draw of 4"),
        (doubled().pending_draw(2).pending_pause(1), "a pause of 1"),
    ] {
        let error = builder.build().unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_playout_shows_which_move_wins_and_refuses_an_illegal_one() {
    let position = position("red-5", &["red-block red-1", "red-2"])
        .build()
        .unwrap();
    let winner = |first: &str| {
        let outcome = position.play_out(
            first.parse().unwrap(),
            &mut Builtin::Eager,
            &mut Dice::seeded(1),
        );
        outcome.map(|outcome| (outcome.winner, outcome.turns))
    };
    assert_eq!(
        [winner("red-block"), winner("red-1")],
        [Ok((Some(0), 3)), Ok((Some(1), 2))]
    );
    assert_eq!(
        winner("red-2"),
        Err(Offence::NotHeld("red-2".parse().unwrap()))
    );

    let (view, dice) = (position.view(), &mut Dice::seeded(1));
    assert_eq!(
        Searcher::default().choose(&view, dice),
        "red-block".parse().unwrap()
    );
    let guesses = [(); 2].map(|()| view.guess(dice));
    assert_ne!(format!("{:?}", guesses[0]), format!("{:?}", guesses[1]));
    let seen = |view: View| {
        (
            view.hand(),
            view.unseen(),
            view.hand_size(1),
            view.talon_size(),
        )
    };
    assert_eq!(seen(guesses[0].view()), seen(view));
}

#[test]
fn a_strategy_that_asks_a_built_in_one_plays_as_that_one() {
    for (name, builtin) in [("eager", Builtin::Eager), ("tactician", Builtin::Tactician)] {
        let (own, original) = (
            Entrant::new("own", move || builtin),
            Entrant::builtin(name).unwrap(),
        );
        for seed in 0..50 {
            assert_eq!(
                play_round(&[&own; 3], 1000, seed),
                play_round(&[&original; 3], 1000, seed)
            );
        }
    }
}
