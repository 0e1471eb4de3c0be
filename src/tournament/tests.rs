//! Simulations of the statistics, and runs that are cut short.

use super::{Failure, Format, Misplay, Monitor, Plan, Request, Rules};
use crate::duo::{self, Dice, Entrant, Move, Offence, Roster, Strategy, View};
use crate::tournament::record::{Table, Verdict};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Stops a run once it has played this many rounds.
struct Budget {
    limit: u64,
    // Relaxed: a tally that guards no other data.
    played: AtomicU64,
}

impl Budget {
    fn new(limit: u64) -> Self {
        Self {
            limit,
            played: AtomicU64::new(0),
        }
    }
}

impl Monitor for Budget {
    fn begin(&self, _: &[&str]) {}

    fn advance(&self, rounds: u64) {
        self.played.fetch_add(rounds, Relaxed);
    }

    fn warn(&self, _: &Misplay) {}

    fn should_stop(&self) -> bool {
        self.played.load(Relaxed) >= self.limit
    }
}

fn request(roster: &Roster, names: &str, rounds: u64, seed: u64) -> Request {
    Request {
        entrants: names
            .split(' ')
            .map(|name| roster.find(name).unwrap().clone())
            .collect(),
        format: Format::OneTable,
        rounds: Some(rounds),
        rules: Rules {
            seed,
            max_turns: 1000,
            target: None,
            may_forfeit: false,
        },
        loser: None,
        transcripts: None,
        margin: None,
        shard: None,
    }
}

fn play(names: &str, rounds: u64, seed: u64, margin: Option<f64>) -> Table {
    let roster = Roster::default();
    let request = Request {
        margin,
        ..request(&roster, names, rounds, seed)
    };
    let run = Plan::new(&request, &roster).run(1, &Budget::new(u64::MAX));
    assert!(run.complete);
    run.tournament.tables()[0].clone()
}

fn names_a_winner(table: &Table) -> bool {
    let mut verdicts = table
        .differences
        .iter()
        .map(|difference| difference.verdict);
    verdicts.any(|verdict| matches!(verdict, Verdict::Better | Verdict::Worse))
}

#[test]
fn intervals_cover_the_truth_and_identical_strategies_come_out_level() {
    let runs: Vec<_> = (0..1000)
        .map(|seed| play("eager eager eager", 450, seed, None))
        .collect();
    let covers = |[low, high]: [f64; 2]| (low..=high).contains(&(1.0 / 3.0));
    let covered = runs
        .iter()
        .filter(|run| covers(run.entrants[0].interval))
        .count();
    let false_winners = runs.iter().filter(|run| names_a_winner(run)).count();
    println!("of 1000 runs, {covered} covered the truth and {false_winners} named a winner");
    assert!((930..=970).contains(&covered), "{covered}");
    assert!(false_winners <= 60, "{false_winners}");
}

#[test]
fn the_interval_of_the_points_covers_the_truth() {
    let truth = play("tactician eager", 400_000, 1000, None);
    let truth = truth.entrants[0].points as f64 / truth.rounds as f64;
    let covers = |&seed: &u64| {
        let interval = play("tactician eager", 400, seed, None).entrants[0].points_interval;
        interval.is_some_and(|[low, high]| (low..=high).contains(&truth))
    };
    let covered = (0..400).filter(covers).count();
    println!("of 400 runs, {covered} covered the true points per round");
    assert!((366..=392).contains(&covered), "{covered}");
}

#[test]
fn equal_strategies_seldom_get_a_winner_however_often_the_test_looks() {
    let runs: Vec<_> = (0..400)
        .map(|seed| play("eager eager", 1 << 30, seed, Some(0.06)))
        .collect();
    let false_winners = runs.iter().filter(|run| names_a_winner(run)).count();
    println!("of 400 sequential runs, {false_winners} named a winner");
    assert!(false_winners <= 20, "{false_winners}");
}

#[test]
fn a_clear_gap_is_decided_early_with_an_interval_that_holds() {
    let truth = play("tactician eager", 200_000, 1000, None).differences[0].difference;
    let runs: Vec<_> = (0..200)
        .map(|seed| play("tactician eager", 1 << 30, seed, Some(0.01)))
        .collect();
    assert!(
        runs.iter()
            .all(|run| run.differences[0].verdict == Verdict::Better)
    );
    let covers = |[low, high]: [f64; 2]| (low..=high).contains(&truth);
    let covered = runs
        .iter()
        .filter(|run| covers(run.differences[0].interval))
        .count();
    let mean_rounds = runs.iter().map(|run| run.rounds).sum::<u64>() / 200;
    println!(
        "200 sequential runs took {mean_rounds} rounds on average; {covered} covered the truth"
    );
    assert!(
        covered >= 190 && mean_rounds < 400,
        "{covered}, {mean_rounds}"
    );
}

#[test]
fn a_stopped_run_keeps_an_unbroken_prefix() {
    let roster = Roster::default();
    let plan = Plan::new(&request(&roster, "eager random", 1 << 30, 5), &roster);
    let run = plan.run(3, &Budget::new(5000));
    let stopped = &run.tournament.tables()[0];
    assert!(!run.complete && stopped.rounds >= 5000);
    let prefix = play("eager random", stopped.rounds, 5, None);
    assert_eq!(
        (stopped.turns, &stopped.entrants),
        (prefix.turns, &prefix.entrants)
    );
}

/// Behaves until it holds a large hand, which takes some rounds to happen.
struct Unreliable(fn(&View<'_>) -> Move);

impl Strategy for Unreliable {
    fn choose(&mut self, view: &View<'_>, _: &mut Dice) -> Move {
        match view.playable().iter().next() {
            _ if view.hand().len() >= 17 => self.0(view),
            first => first.map_or(Move::PASS, Move::play),
        }
    }
}

#[test]
fn the_earliest_misplay_is_named_and_can_be_replayed() {
    let mut roster = Roster::default();
    let forge = |view: &View<'_>| {
        let mut foreign = view
            .unseen()
            .iter()
            .filter(|&card| view.hand().count(card) == 0);
        Move::play(foreign.next().unwrap())
    };
    roster.add(Entrant::new("forger", move || Unreliable(forge)));
    roster.add(Entrant::new("quitter", || {
        Unreliable(|_| panic!("too many"))
    }));

    for name in ["forger", "quitter"] {
        let plan = Plan::new(
            &request(&roster, &format!("eager {name}"), 100_000, 3),
            &roster,
        );
        let run = plan.run(4, &Budget::new(u64::MAX));
        let Some(Failure::Misplay(misplay)) = run.notes.failure else {
            panic!("{name} got away with it");
        };
        let error = misplay.error;
        let duo::Error::Misplay {
            strategy,
            offence,
            seed: 3,
            round,
            ..
        } = &error
        else {
            panic!("{error}");
        };
        assert_eq!(strategy, name);
        assert_eq!(
            *offence == Offence::Panicked("too many".to_owned()),
            name == "quitter"
        );
        assert_eq!(run.tournament.tables()[0].deals, (round - 1) / 2);
        let replay = |round| {
            let (schedule, _) = plan.find(round);
            let (deal, rotation) = schedule.deal_and_rotation(round);
            let seating = schedule.seating(deal);
            seating.setup(rotation, None).transcribe(&seating.cards())
        };
        assert!(*round > 2 && (1..*round).all(|earlier| replay(earlier).outcome.is_ok()));
        assert_eq!(replay(*round).outcome, Err(error));
    }
}
