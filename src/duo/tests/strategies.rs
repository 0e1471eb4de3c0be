//! What each strategy does with a given hand.

use super::{Position, choice};
use crate::duo::strategy::{Builtin, Searcher};
use crate::duo::{Dice, Move, Strategy};
use crate::sys::cpu::Portable;

fn on_red_5(hand: &str) -> Position {
    Position::new("red-5", &[hand, "yellow-9 yellow-8 yellow-7"])
}

/// Checks how often `builtin` makes each move, which must be all the moves that it makes.
#[track_caller]
fn assert_shares(builtin: Builtin, hand: &str, shares: &[(&str, f64)]) {
    let (round, mut dice) = (on_red_5(hand), Dice::new(1));
    let choose = |_| builtin.decide(&round.view(), &mut dice, Portable);
    let moves: Vec<Move> = (0..20_000).map(choose).collect();
    let mut listed = 0;
    for &(text, share) in shares {
        let expected = choice(text);
        let count = moves.iter().filter(|&&made| made == expected).count();
        let error = (count as f64 / 2e4 - share).abs();
        assert!(error < 0.012, "{text}: {count}");
        listed += count;
    }
    assert_eq!(listed, moves.len(), "{hand}");
}

#[test]
fn random_picks_from_its_whole_hand() {
    let shares = [("red-1", 0.5), ("red-2", 0.25), ("pass", 0.25)];
    assert_shares(Builtin::Random, "red-1 red-1 red-2 blue-1", &shares);
}

#[test]
fn eager_picks_among_what_fits() {
    let shares = [("red-1", 0.5), ("red-2", 0.25), ("blue-5", 0.25)];
    assert_shares(Builtin::Eager, "red-1 red-1 red-2 blue-1 blue-5", &shares);
    assert_shares(Builtin::Eager, "blue-1", &[("pass", 1.0)]);
}

#[test]
fn ruling_colours_are_named_uniformly() {
    let wishes = ["blue", "red", "green", "yellow"].map(|it| format!("red-change:{it}"));
    let shares = wishes.each_ref().map(|wish| (wish.as_str(), 0.25));
    for builtin in [Builtin::Random, Builtin::Eager] {
        assert_shares(builtin, "red-change", &shares);
    }
}

#[test]
fn sleepy_never_plays() {
    assert_shares(Builtin::Sleepy, "red-1 red-joker", &[("pass", 1.0)]);
}

#[test]
fn ruling_malicious_plays_doubles_before_blocks_and_then_the_first_colour() {
    for (hand, expected) in [
        ("blue-block red-double", "red-double"),
        ("blue-double yellow-block green-block", "green-block"),
        ("red-1 red-joker red-change", "pass"),
    ] {
        assert_shares(Builtin::Malicious, hand, &[(expected, 1.0)]);
    }
}

#[test]
fn tactician_follows_each_of_its_rules() {
    for (hand, expected) in [
        ("red-change green-1 blue-joker", "red-change:green"),
        ("red-joker red-block red-9", "red-9"),
        ("red-1 red-2 red-2", "red-2"),
        ("red-joker red-block", "red-block"),
        ("red-1 blue-5 blue-6 blue-7", "blue-5"),
        ("red-1 red-double", "red-double"),
        ("red-change blue-1 green-1 green-2", "red-change:green"),
        ("blue-1", "pass"),
    ] {
        assert_shares(Builtin::Tactician, hand, &[(expected, 1.0)]);
    }
}

#[test]
fn searcher_attacks_a_player_who_is_about_to_go_out() {
    // `tactician` would save the block, and give the other player a chance at its last card.
    let round = Position::new("red-5", &["red-block red-1", "yellow-9"]);
    let chosen = Searcher::default().choose(&round.view(), &mut Dice::new(1));
    assert_eq!(chosen, choice("red-block"));
    let by_thumb = Builtin::Tactician.decide(&round.view(), &mut Dice::new(1), Portable);
    assert_eq!(by_thumb, choice("red-1"));
}
