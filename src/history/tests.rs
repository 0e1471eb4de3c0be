//! The checkers against brute force, on small random histories.

use super::fifo::{self, Promise};
use super::{Act, Operation, Violation, keyed};
use crate::random::Stream;
use crate::trial::Failure;

/// What one thread would do. Each value comes with the thread that put it in.
#[derive(Clone, Copy)]
enum Model {
    Fifo(Promise),
    OneKey,
}

type Contents = Vec<(u64, usize)>;

impl Model {
    /// The contents afterwards, if the operation can have its result.
    fn apply(self, contents: &Contents, operation: &Operation) -> Option<Contents> {
        let (room, is_per_thread) = match self {
            Self::Fifo(promise) => (promise.room, promise.is_order_per_thread),
            Self::OneKey => (1, false),
        };
        let mut after = contents.clone();
        let is_possible = match operation.act {
            Act::Put(value) => {
                after.push((value, operation.thread));
                matches!(self, Self::Fifo(_)) || contents.is_empty()
            }
            Act::PutRefused(_) => contents.len() >= room,
            Act::Take(None) | Act::Read(None) => contents.is_empty(),
            Act::Read(Some(value)) => contents.iter().any(|it| it.0 == value),
            Act::Take(Some(value)) => {
                let place = contents.iter().position(|it| it.0 == value)?;
                let (_, thread) = after.remove(place);
                contents[..place]
                    .iter()
                    .all(|it| is_per_thread && it.1 != thread)
            }
        };
        is_possible.then_some(after)
    }

    /// Tries every order.
    fn explains(self, contents: &Contents, rest: &[Operation]) -> bool {
        let can_be_next = |&index: &usize| rest.iter().all(|it| it.end > rest[index].start);
        let leads_on = |index: usize| {
            let others = [&rest[..index], &rest[index + 1..]].concat();
            self.apply(contents, &rest[index])
                .is_some_and(|it| self.explains(&it, &others))
        };
        rest.is_empty() || (0..rest.len()).filter(can_be_next).any(leads_on)
    }

    /// Threads start, take effect and end in a random order. One operation in `sound_for` ignores the contents.
    fn history(
        self,
        random: &mut Stream,
        threads: usize,
        length: usize,
        sound_for: usize,
    ) -> Vec<Operation> {
        let (mut history, mut contents) = (Vec::new(), Contents::new());
        let (mut open, mut started) = (vec![None::<(u32, Option<Act>)>; threads], 0);
        let mut values = vec![u64::MAX];
        for time in 0.. {
            let thread = random.below(threads);
            let operation = |start, act| Operation {
                thread,
                start,
                end: time,
                key: 0,
                act,
            };
            open[thread] = match open[thread] {
                None if history.len() == length => break,
                None if started == length => None,
                None => {
                    started += 1;
                    Some((time, None))
                }
                Some((start, None)) => {
                    let is_sound = random.below(sound_for) > 0;
                    let (act, after) = loop {
                        let act = self.any_act(random, time.into(), &values, &contents);
                        match self.apply(&contents, &operation(start, act)) {
                            Some(after) => break (act, after),
                            None if !is_sound => break (act, contents.clone()),
                            None => {}
                        }
                    };
                    values.extend(matches!(act, Act::Put(_)).then_some(u64::from(time)));
                    contents = after;
                    Some((start, Some(act)))
                }
                Some((start, Some(act))) => {
                    history.push(operation(start, act));
                    None
                }
            };
        }
        history
    }

    fn any_act(self, random: &mut Stream, fresh: u64, values: &[u64], contents: &Contents) -> Act {
        let known = match random.below(2) {
            0 if !contents.is_empty() => contents[random.below(contents.len().min(3))].0,
            _ => values[values.len() - 1 - random.below(values.len().min(3))],
        };
        match (random.below(9), self) {
            (0, Self::OneKey) => Act::Read(None),
            (1, Self::OneKey) => Act::Read(Some(known)),
            (2 | 3, Self::OneKey | Self::Fifo(Promise { room: ..10, .. })) => {
                Act::PutRefused(fresh)
            }
            (4, _) => Act::Take(None),
            (1 | 5 | 6, _) => Act::Take(Some(known)),
            _ => Act::Put(fresh),
        }
    }

    fn check(self, history: &[Operation]) -> Result<(), Violation> {
        match self {
            Self::Fifo(promise) => fifo::check(history, promise),
            Self::OneKey => {
                keyed::check(&mut history.to_vec()).map(|it| assert_eq!(it, history.len()))
            }
        }
    }

    /// Returns how many histories were sound, how many were caught, and how many were missed.
    fn against_brute_force(self) -> [usize; 3] {
        let mut counts = [0; 3];
        for seed in 0..30_000 {
            let random = &mut Stream::new(seed, &[]);
            let (threads, length) = (2 + random.below(5), 3 + random.below(8));
            let history = self.history(random, threads, length, 4);
            match (self.explains(&Vec::new(), &history), self.check(&history)) {
                (true, Ok(())) => counts[0] += 1,
                (true, Err(violation)) => panic!("falsely accused: {violation:?} in {history:?}"),
                (false, Err(Violation { what, proof })) => {
                    assert!(
                        !self.explains(&Vec::new(), &proof) || what.contains("refused"),
                        "{what}: {proof:?}"
                    );
                    counts[1] += 1;
                }
                (false, Ok(())) => counts[2] += 1,
            }
        }
        assert!(counts[0] > 5000 && counts[1] > 5000, "{counts:?}");
        counts
    }
}

fn fifo(is_order_per_thread: bool, room: usize) -> Model {
    Model::Fifo(Promise {
        any_put_takes_room: false,
        is_order_per_thread,
        room,
    })
}

#[test]
fn the_checkers_agree_with_brute_force() {
    for model in [fifo(false, 99), fifo(true, 99), Model::OneKey] {
        assert_eq!(model.against_brute_force()[2], 0);
    }
}

#[test]
fn the_rule_for_a_bound_accuses_nobody_falsely_and_misses_little() {
    let [_, caught, missed] = fifo(false, 2).against_brute_force();
    assert!(missed * 50 < caught, "{missed} of {caught}");
}

#[test]
fn long_and_crowded_histories_are_cleared_without_giving_up() {
    for model in [fifo(false, 4), fifo(true, 99), Model::OneKey] {
        for threads in [2, 16, 256] {
            let history = model.history(&mut Stream::new(1, &[]), threads, 20_000, usize::MAX);
            model.check(&history).unwrap();
        }
    }
}

#[test]
fn a_proof_is_drawn_by_thread() {
    let operation = |(thread, start, end, act)| Operation {
        thread,
        start,
        end,
        key: 0,
        act,
    };
    let history = [
        (1, 0, 1, Act::Put(7)),
        (2, 2, 3, Act::Put(8)),
        (0, 4, 6, Act::Take(None)),
        (1, 5, 9, Act::Put(9)),
        (2, 7, 8, Act::Take(Some(7))),
        (2, 10, 11, Act::Take(Some(8))),
    ];
    let violation = fifo(false, 9).check(&history.map(operation)).unwrap_err();
    let Failure::Wrong { what, proof } = violation.into_failure(|it| format!("{:?}", it.act))
    else {
        panic!("a violation is a wrong result");
    };
    assert_eq!(what, "not linearizable: it said empty while 8 was in it");
    let expected = [
        "                         time ->",
        "thread 0  Take(None)           |--|",
        "thread 2  Put(8)         |--|",
        "thread 2  Take(Some(8))              |--|",
    ];
    assert_eq!(proof, expected);
}
