//! Where a program's threads spend their waiting.

use crate::grouping::sorted_by;
use crate::program::record::{Barrier, Program};
use crate::report::document::{Block, Table};
use crate::units::{MISSING, count, counted, percent};

const MOST_ROWS: usize = 6;

/// Waiting for less than this share of the time is not worth a cure.
const LITTLE: f64 = 0.1;

pub(super) fn blocks(barriers: &[Barrier]) -> Vec<Block> {
    if barriers.is_empty() {
        return Vec::new();
    }
    let numbered = sorted_by(barriers.iter().zip(1..), |it| -waited(it.0));
    let row = |&(barrier, number): &(&Barrier, u64)| {
        let last = match usually_last(barrier) {
            Some((thread, share)) => format!("thread {thread} ({})", percent(share)),
            None if barrier.last_to_arrive.is_empty() => MISSING.to_owned(),
            None => "no one".to_owned(),
        };
        vec![
            match barrier.times_made {
                ..=1 => number.to_string(),
                times => format!("{number} (×{})", count(times)),
            },
            count(barrier.threads),
            count(barrier.rounds),
            percent(barrier.waiting_share),
            percent(barrier.imbalance_share),
            percent(barrier.overhead_share),
            last,
        ]
    };
    let header = [
        "barrier",
        "threads",
        "rounds",
        "waiting",
        "imbalance",
        "overhead",
        "usually last",
    ];
    let mut legend =
        "These are shares of its threads' time, from one untimed run on pthread. Imbalance is \
        waiting for the slowest thread, and overhead the rest. Threads count from the oldest."
            .to_owned();
    if let rest @ 1.. = barriers.len().saturating_sub(MOST_ROWS) {
        let rest = counted(rest as u64, "more barrier");
        legend += &format!(" The record has {rest}, with less waiting.");
    }
    vec![
        Block::Heading("Its barriers".to_owned()),
        Block::Table(Table::new(header, numbered.iter().take(MOST_ROWS).map(row))),
        Block::Text(legend),
    ]
}

/// What all the barriers together come to.
pub(super) fn sentence(program: &Program, cores: Option<f64>) -> Option<String> {
    let barriers = || program.barriers.iter().filter(|it| it.threads > 1);
    let chief = barriers().max_by(|a, b| waited(a).total_cmp(&waited(b)))?;
    let total = |share: fn(&Barrier) -> f64| -> f64 {
        let seconds = barriers().map(|it| share(it) * it.threads as f64 * it.seconds);
        seconds.sum()
    };
    let imbalance = total(|it| it.imbalance_share);
    let overhead = total(|it| it.overhead_share);
    // Several teams can wait for longer in all than one of them lives.
    let whole = (chief.threads as f64 * program.profile_seconds?).max(imbalance + overhead);
    let [waiting, imbalance, overhead] =
        [imbalance + overhead, imbalance, overhead].map(|it| it / whole);
    Some(if waiting < LITTLE {
        let waiting = percent(waiting);
        format!("Only {waiting} of its threads' time is spent in barriers.")
    } else if imbalance > overhead {
        let who = match usually_last(chief) {
            Some((thread, share)) => format!("thread {thread} in {} of the rounds", percent(share)),
            None => "a different one from round to round".to_owned(),
        };
        format!(
            "The trouble is imbalance, which no barrier can cure: its threads spend {} of their time \
            waiting for the slowest, which is {who}.",
            percent(imbalance)
        )
    } else {
        let (threads, overhead) = (chief.threads, percent(overhead));
        let crowded = match cores.filter(|&cores| threads as f64 > cores) {
            Some(cores) => {
                format!(", which includes waiting for a core, as {threads} threads share {cores}")
            }
            None => String::new(),
        };
        format!(
            "On pthread, {overhead} of its threads' time goes on the barriers' overhead{crowded}."
        )
    })
}

fn waited(barrier: &Barrier) -> f64 {
    barrier.waiting_share * barrier.threads as f64 * barrier.seconds
}

/// The thread that is last in most rounds, and in far more than its turn.
fn usually_last(barrier: &Barrier) -> Option<(usize, f64)> {
    let shares = barrier.last_to_arrive.iter().copied().enumerate();
    let most = shares.max_by(|a, b| a.1.total_cmp(&b.1));
    most.filter(|&(_, share)| share > (1.4 / barrier.threads as f64).max(0.5))
}
