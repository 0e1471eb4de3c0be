//! One example for each rule and each ruling.

use super::{Position, card, cards};
use crate::duo::{Action, Cards, Colour, Deal, Entrant, Event, Game, Offence, Outcome, Setup};

/// Which of `hand` fit on `top`.
fn fitting(top: &str, hand: &str) -> Cards {
    Position::new(top, &[hand, "yellow-9"]).view().playable()
}

fn gist(event: Event) -> (usize, Action, usize) {
    (event.seat, event.action, event.drew)
}

fn result(outcome: Outcome) -> (Option<usize>, u32, u32) {
    (outcome.winner, outcome.points, outcome.turns)
}

#[test]
fn the_deck_has_56_cards_twice() {
    assert_eq!((Cards::DECK.len(), Cards::DECK.distinct().len()), (112, 56));
    for colour in Colour::ALL {
        assert_eq!(Cards::DECK.of_colour(colour).len(), 28);
    }
}

#[test]
fn ruling_points() {
    let faces = ["1", "10", "joker", "double", "block", "change"];
    let points = faces.map(|face| card(&format!("red-{face}")).points());
    assert_eq!(points, [1, 10, 50, 20, 50, 20]);
    assert_eq!(Cards::DECK.points(), 1560);
}

#[test]
fn a_number_fits_its_colour_or_its_number() {
    let hand = "red-1 blue-5 blue-6";
    assert_eq!(fitting("red-5", hand), cards("red-1 blue-5"));
}

#[test]
fn jokers_and_blocks_fit_anything() {
    let hand = "blue-joker green-block";
    assert_eq!(fitting("red-5", hand), cards(hand));
}

#[test]
fn doubles_and_changes_fit_only_the_colour() {
    let hand = "red-double blue-double red-change blue-change";
    assert_eq!(fitting("red-5", hand), cards("red-double red-change"));
}

#[test]
fn a_joker_puts_its_printed_colour_in_force() {
    let mut round = Position::new("red-5", &["blue-joker red-1", "blue-2 red-2 green-5"]);
    round.play("blue-joker:green");
    assert_eq!(round.view().playable(), cards("blue-2"));
}

#[test]
fn a_change_names_any_colour_and_has_no_number() {
    for (named, fits) in [("red", "red-change"), ("blue", "blue-1"), ("green", "")] {
        let mut round = Position::new("blue-5", &["blue-change red-1", "red-change blue-1"]);
        round.play(&format!("blue-change:{named}"));
        assert_eq!(round.view().playable(), cards(fits), "{named}");
    }
}

#[test]
fn a_served_double_takes_no_double_of_another_colour() {
    let mut round = Position::new("blue-5", &["blue-double red-double blue-1", "red-1"]);
    round.play("blue-double pass");
    assert_eq!(round.view().playable(), cards("blue-1"));
}

#[test]
fn each_player_is_dealt_seven_and_one_card_is_turned_up() {
    let layout = Deal::new(1, 0, 3).layout;
    assert_eq!(layout.hands.0.map(Cards::len), [7, 7, 7, 0, 0, 0, 0, 0]);
    assert_eq!((layout.discards.len(), layout.talon.len()), (1, 90));
}

#[test]
fn ruling_a_special_that_is_turned_up_only_sets_the_colour() {
    for top in ["red-double", "red-block", "red-change", "red-joker"] {
        let mut round = Position::new(top, &["red-1 blue-1 blue-double", "green-1"]);
        assert_eq!(round.view().playable(), cards("red-1"), "{top}");
        let event = round.play("pass");
        assert_eq!((event.action, event.drew), (Action::Draw, 1), "{top}");
    }
}

#[test]
fn the_dealer_plays_first_and_seats_follow_in_a_circle() {
    let sleepy = Entrant::builtin("sleepy").unwrap();
    let players = [&sleepy; 3];
    let setup = Setup {
        dealer: 2,
        ..Setup::new(&players, 5)
    };
    let turns = setup.transcribe(&Deal::new(1, 0, 3)).turns;
    assert!(turns.iter().map(|turn| turn.event.seat).eq([2, 0, 1, 2, 0]));
}

#[test]
fn playing_is_never_compulsory_and_a_drawn_card_waits() {
    let mut round = Position::new("red-5", &["red-1", "blue-1"]).with_talon("red-2");
    let event = round.play("pass");
    assert_eq!((event.action, event.played), (Action::Draw, None));
    assert_eq!(round.layout.hands[0], cards("red-1 red-2"));
    assert_eq!(round.view().seat(), 1);
}

#[test]
fn ruling_a_double_of_any_colour_answers_a_draw_and_nothing_else_does() {
    let answers = "blue-double red-1 red-joker red-block red-change";
    let mut round = Position::new("red-5", &["red-double red-2", answers]);
    round.play("red-double");
    assert_eq!(round.view().playable(), cards("blue-double"));
}

#[test]
fn doubles_add_up_and_are_drawn_whole() {
    let hands = ["red-double green-double red-2", "blue-double red-1"];
    let mut round = Position::new("red-5", &hands);
    let event = round.play("red-double blue-double green-double pass");
    assert_eq!(gist(event), (1, Action::Penalty, 6));
    assert_eq!(round.view().pending_draw(), 0);
}

#[test]
fn only_a_block_answers_a_pause() {
    let answers = "blue-block red-1 red-joker red-double red-change";
    let mut round = Position::new("red-5", &["red-block red-2", answers]);
    round.play("red-block");
    assert_eq!(round.view().playable(), cards("blue-block"));
}

#[test]
fn blocks_add_up_and_this_turn_is_the_first_paused() {
    let mut round = Position::new("red-5", &["red-block red-2", "blue-block blue-1 blue-2"]);
    let first = round.play("red-block blue-block pass");
    let second = round.play("blue-1 paused");
    for event in [first, second] {
        assert_eq!(gist(event), (0, Action::Pause, 0));
    }
    assert_eq!(round.play("pass pass").action, Action::Draw);
}

#[test]
fn ruling_a_pausing_player_serves_a_draw_and_uses_up_a_paused_turn() {
    let hands = ["red-block red-double", "blue-block blue-double blue-1"];
    let mut round = Position::new("red-5", &hands);
    let event = round.play("red-block blue-block pass blue-double paused");
    assert_eq!((event.action, event.drew), (Action::Penalty, 2));
    assert_eq!(round.view().pauses(0), 0);
}

#[test]
fn ruling_a_pausing_player_pauses_longer_for_a_block() {
    let hands = ["red-block green-block", "blue-block blue-block blue-1"];
    let mut round = Position::new("red-5", &hands);
    round.play("red-block blue-block pass blue-block paused");
    let view = round.view();
    assert_eq!((view.pauses(0), view.pending_pause()), (1, 0));
}

#[test]
fn the_discards_but_the_top_become_the_talon_in_the_middle_of_a_draw() {
    let hands = ["red-double red-2", "blue-1"];
    let mut round = Position::new("red-5", &hands).with_talon("green-1");
    assert!(round.play("red-double pass").reshuffled);
    assert_eq!(round.layout.hands[1], cards("blue-1 green-1 red-5"));
    assert_eq!(round.view().discards(), cards("red-double"));
}

#[test]
fn a_named_colour_outlasts_a_reshuffle() {
    let mut round = Position::new("red-5", &["red-change red-2", "blue-1"]).with_talon("");
    assert!(round.play("red-change:green pass").reshuffled);
    assert_eq!(round.view().colour(), Colour::Green);
}

#[test]
fn ruling_a_draw_is_forgiven_when_no_card_is_left() {
    let mut round = Position::new("red-5", &["red-double red-2", "blue-1"]).with_talon("");
    let short = round.play("red-double pass");
    assert_eq!((gist(short), short.forgiven), ((1, Action::Penalty, 1), 1));
    let none = round.play("pass");
    assert_eq!((gist(none), none.reshuffled), ((0, Action::Draw, 0), false));
}

#[test]
fn ruling_the_last_card_has_no_effect_and_the_winner_scores_the_other_hands() {
    let hands = ["red-double", "blue-3 blue-joker", "green-change"];
    let outcome = Position::new("red-5", &hands).finish("red-double");
    assert_eq!(result(outcome), (Some(0), 73, 1));
}

#[test]
fn ruling_a_last_change_still_names_a_colour() {
    let event = Position::new("red-5", &["red-change", "blue-3"]).play("red-change:green");
    assert_eq!(event.wish, Some(Colour::Green));
}

#[test]
fn ruling_the_limit_counts_paused_turns_and_a_win_on_the_last_turn_counts() {
    for (limit, winner, points) in [(3, Some(0), 3), (2, None, 0)] {
        let mut round = Position::new("red-5", &["red-block red-1", "blue-3"]);
        round.state.max_turns = limit;
        let outcome = round.finish("red-block pass red-1");
        assert_eq!(result(outcome), (winner, points, limit));
    }
}

#[test]
fn a_card_that_is_not_held_or_does_not_fit_is_refused() {
    let mut round = Position::new("red-5", &["blue-1", "blue-3"]);
    let mut refusal = |text| round.try_turn(text).unwrap_err();
    assert_eq!(refusal("red-1"), Offence::NotHeld(card("red-1")));
    assert_eq!(refusal("blue-1"), Offence::DoesNotFit(card("blue-1")));
}

#[test]
fn a_game_passes_the_deal_on_until_somebody_has_the_points() {
    let eager = Entrant::builtin("eager").unwrap();
    let players = [&eager; 3];
    let mut game = Game::new(3, (1, 0), 500, 200);
    let (mut scores, mut dealer) = ([0; 3], 0);
    while let Some(deal) = game.deal() {
        let round = game.next(Setup::new(&players, 1000)).transcribe(&deal);
        game.score(round.outcome.clone().unwrap());
        assert!(scores.iter().all(|&score| score < 500));
        assert_eq!(round.dealer, dealer);
        let outcome = round.outcome.unwrap();
        scores[outcome.winner.unwrap()] += outcome.points;
        dealer = (dealer + 1) % 3;
    }
    assert_eq!(game.scores(), scores);
    assert!(scores[game.winner().unwrap()] >= 500);
}
