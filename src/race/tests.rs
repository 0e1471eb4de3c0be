//! The schedule, the stopping rules and the gate, on mock contenders and with no clock.

use super::judge::gate::{Finding, Verdict};
use super::schedule::World;
use super::*;
use crate::random::Stream;
use crate::signals::Latch;
use crate::trial::{Measurement, Trial};
use std::cell::RefCell;
use std::time::Duration;

static KIND: Kind = Kind {
    baselines: &["a"],
    ..Kind::new("mock", "mock")
};
const TRIAL: Duration = Duration::from_secs(1);

/// Each trial so far: who ran it, at which load and with which seed.
type Log = RefCell<Vec<(String, usize, u64)>>;

/// The number of a trial, and its failure.
type Fails = (usize, fn() -> Failure);

/// Takes `time` nanoseconds a round, give or take a tenth, until its trial that `fails`.
struct Mock<'a> {
    identity: Identity,
    time: f64,
    fails: Option<Fails>,
    log: &'a Log,
}

impl Contender for Mock<'_> {
    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn run(&self, turn: &Turn, _: &[usize], _: &Latch) -> Result<Measurement, Failure> {
        let (name, mut log) = (&self.identity.name, self.log.borrow_mut());
        log.push((name.clone(), turn.situation.count(&LOAD), turn.seed));
        if let Some((trial, failure)) = self.fails
            && log.iter().filter(|it| it.0 == *name).count() == trial
        {
            return Err(failure());
        }
        let noise = Stream::new(turn.seed, &[log.len() as u64]).below(2001) as f64 / 1e4 - 0.1;
        let ns = (1e6 * self.time * (1.0 + noise)) as u64;
        let trial = Trial {
            rounds: 1_000_000,
            ns,
            ..Trial::default()
        };
        Ok(Measurement {
            trial,
            latencies: None,
        })
    }
}

/// Each trial takes a second, and is suspended if its number is one of these.
struct Script<'a> {
    log: &'a Log,
    seen: usize,
    suspended: std::ops::Range<usize>,
}

impl World for Script<'_> {
    fn enter(&mut self, _: &Situation) -> Result<(), Failure> {
        Ok(())
    }

    fn run(&mut self, contender: &dyn Contender, turn: &Turn) -> Result<Measurement, Failure> {
        contender.run(turn, &[], &Latch::new())
    }

    fn lap(&mut self) -> Option<Duration> {
        let now = self.log.borrow().len();
        let time = TRIAL * (now - std::mem::replace(&mut self.seen, now)) as u32;
        (time.is_zero() || !self.suspended.contains(&now)).then_some(time)
    }
}

/// `a`, `b` and so on at loads 0 and 1, in six blocks each unless it is changed.
#[derive(Default)]
struct Setup {
    times: Vec<f64>,
    /// How `b` fails.
    fails: Option<Fails>,
    suspended: std::ops::Range<usize>,
    rules: Rules,
    deadline: Option<Duration>,
    extra_trials: Option<ExtraTrials>,
}

impl Setup {
    fn of(times: &[f64]) -> Self {
        Self {
            times: times.to_vec(),
            ..Self::default()
        }
    }

    fn failing(mut self, trial: usize, failure: fn() -> Failure) -> Self {
        self.fails = Some((trial, failure));
        self
    }

    fn until_decided(mut self, seconds: u64) -> Self {
        (self.rules.margin, self.rules.until_decided) = (0.05, Some(Duration::from_secs(seconds)));
        self
    }

    fn run(self) -> (Results, Vec<(String, usize, u64)>) {
        let log = &Log::default();
        let mock = |(&time, name): (&f64, char)| Mock {
            identity: Identity::named(&name.to_string()),
            time,
            fails: self.fails.filter(|_| name == 'b'),
            log,
        };
        let mocks = Vec::from_iter(self.times.iter().zip('a'..).map(mock));
        let race = |load| Race {
            situation: Situation {
                kind: &KIND,
                workload: "mock".into(),
                values: vec![(&LOAD, load)],
            },
            contenders: mocks.iter().map(|it| it as _).collect(),
            trials: 6,
            trial_time: TRIAL,
            has_untimed_blocks: false,
        };
        let plan = &Plan {
            races: vec![race(0.0), race(1.0)],
            extra_trials: self.rules.extra_trials().or(self.extra_trials),
            rules: self.rules,
            deadline: self.deadline,
            ..Plan::default()
        };
        let world = &mut Script {
            log,
            seen: 0,
            suspended: self.suspended,
        };
        (schedule::run(plan, world), log.take())
    }
}

/// Each cell's backend and number of trials.
fn shape(results: &Results) -> String {
    let cell = |cell: &Cell| format!("{}{}", cell.name(), cell.trials.len());
    Vec::from_iter(results.cells.iter().map(cell)).join(" ")
}

#[test]
fn a_block_is_one_trial_of_each_with_one_seed_in_shuffled_order() {
    let (results, log) = Setup::of(&[1.0, 2.0, 3.0]).run();
    assert_eq!(shape(&results), "a6 b6 c6 a6 b6 c6");
    assert!(results.is_complete() && log.is_sorted_by_key(|it| it.1));
    let blocks = log.chunk_by(|a, b| a.2 == b.2);
    let orders = Vec::from_iter(blocks.map(|it| String::from_iter(it.iter().map(|it| &*it.0))));
    assert!(orders.len() == 12 && orders.iter().any(|order| *order != orders[0]));
    let has_each = |it: &String| it.len() == 3 && "abc".chars().all(|name| it.contains(name));
    assert!(orders.iter().all(has_each));
    assert_eq!(results.cells[2].time().round(), 3.0);
}

#[test]
fn a_suspension_repeats_its_block_but_not_for_ever() {
    let run = |suspended| {
        let mut setup = Setup::of(&[1.0, 2.0]);
        setup.suspended = suspended;
        setup.run()
    };
    let (results, log) = run(2..3);
    assert_eq!((shape(&results), log.len()), ("a6 b6 a6 b6".into(), 24 + 2));
    assert_eq!(
        results.notes,
        ["the run was suspended, so 1 block was run again"]
    );

    let (results, _) = run(5..usize::MAX);
    assert_eq!(shape(&results), "a2 b2");
    assert!(results.cut_short && results.failure.unwrap().contains("20 tries"));
}

#[test]
fn a_faulty_contender_loses_all_its_times_and_the_rest_go_on() {
    let failing = |failure| Setup::of(&[1.0, 2.0, 3.0]).failing(9, failure).run().0;
    let results = failing(|| Failure::Fault("wrong".into()));
    assert_eq!(shape(&results), "a6 c6 a6 c6");
    assert_eq!(results.faulty[0].backend, "b");
    assert!(!results.cut_short && !results.is_complete());

    let results = failing(|| Failure::LastingFault("runs on".into()));
    assert!(results.cut_short && shape(&results) == "a6 c6 a2 c2");
}

#[test]
fn an_interruption_or_the_deadline_keeps_the_whole_blocks() {
    let interrupted = Setup::of(&[1.0, 2.0]).failing(9, || Failure::Interrupted);
    let late = Setup {
        deadline: Some(15 * TRIAL),
        ..Setup::of(&[1.0, 2.0])
    };
    for (results, _) in [interrupted, late].map(Setup::run) {
        assert_eq!(shape(&results), "a6 b6 a2 b2");
        assert!(results.cut_short && results.failure.is_none());
    }
}

#[test]
fn until_decided_stops_at_a_winner_a_tie_or_the_limit() {
    let trials = |times, seconds| Setup::of(times).until_decided(seconds).run().1.len();
    assert_eq!(trials(&[1.0, 9.0], 10_000), 24);
    assert!((40..2000).contains(&trials(&[1.0, 1.0], 10_000)));
    let (results, _) = Setup::of(&[1.0, 1.0]).until_decided(40).run();
    assert_eq!(shape(&results), "a10 b10 a10 b10");
}

#[test]
fn what_seems_a_large_gain_gets_the_trials_to_show_it_though_the_time_is_up() {
    let trials = |time, seed| {
        let mut setup = Setup::of(&[1.0, time]);
        setup.rules.seed = seed;
        setup.extra_trials = Some(ExtraTrials {
            most_trials: 30,
            time: Duration::ZERO,
            to_confirm: 18,
        });
        setup.run().0.cells[0].trials.len()
    };
    let prolonged = |time| (0..100).filter(|&seed| trials(time, seed) > 6).count();
    assert!([2.0, 0.5].map(prolonged) == [0; 2] && prolonged(1.0) < 5);
    assert!(prolonged(0.85) > 10 && (0..100).all(|seed| trials(0.85, seed) <= 18));
}

#[test]
fn the_gate_passes_only_what_it_has_cleared() {
    let gate = |mut setup: Setup, seconds, seed| {
        (setup.rules.is_gate, setup.rules.seed) = (true, seed);
        setup.rules.baseline = Some("a".into());
        let (results, _) = setup.until_decided(seconds).run();
        Verdict::of(&results).unwrap().finding
    };
    let out_of_100 = |time, finding| {
        let findings = (0..100).map(|seed| gate(Setup::of(&[1.0, time]), 4000, seed));
        findings.filter(|&it| it == finding).count()
    };
    assert!(out_of_100(1.0, Finding::Cleared) >= 95 && out_of_100(1.12, Finding::Slower) >= 90);
    assert_eq!(gate(Setup::of(&[1.0, 0.5]), 1, 0), Finding::Cleared);
    assert_eq!(gate(Setup::of(&[1.0, 1.0]), 1, 0), Finding::Unjudged);
    let fault = || Failure::Fault("wrong".into());
    let faulty = Setup::of(&[1.0, 0.5, 0.5]).failing(1, fault);
    assert_eq!(gate(faulty, 4000, 0), Finding::Unjudged);
}
