//! What a program's barriers cost it.

use crate::grouping::sorted_by;
use crate::program::record::{Barrier, Program};
use crate::report::document::{Block, Table};
use crate::units::{MISSING, count, counted, percent};

const MOST_ROWS: usize = 6;

/// Waiting for less than this share of the time is not worth a cure.
const LITTLE: f64 = 0.1;

pub(super) fn blocks(program: &Program) -> Vec<Block> {
    let (barriers, whole) = (&program.barriers, whole(program));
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
        let percent = |share| percent(seconds(barrier, share) / whole);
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
            percent(barrier.core_share),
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
        "no core",
        "usually last",
    ];
    let mut legend =
        "These are shares of all its threads' time, from one untimed run on pthread. Imbalance is waiting for the slowest \
        thread, and overhead the rest. A wait for a core is counted apart. Threads count from the oldest."
            .to_owned();
    if let rest @ 1.. = barriers.len().saturating_sub(MOST_ROWS) {
        let rest = counted(rest as u64, "more barrier");
        legend += &format!(" The record has {rest}, with less waiting.");
    }
    vec![
        Block::Heading("Its barriers".to_owned()),
        Block::Table(
            Table::new(header, numbered.iter().take(MOST_ROWS).map(row))
                .with_lesser(["waiting", "rounds"]),
        ),
        Block::Text(legend),
    ]
}

/// What all the barriers together come to.
pub(super) fn sentence(program: &Program) -> Option<String> {
    let barriers = || program.barriers.iter().filter(|it| it.threads > 1);
    let chief = barriers().max_by(|a, b| waited(a).total_cmp(&waited(b)))?;
    let total = |share: fn(&Barrier) -> f64| {
        barriers().map(|it| seconds(it, share(it))).sum::<f64>() / whole(program)
    };
    let (imbalance, overhead) = (
        total(|it| it.imbalance_share),
        total(|it| it.overhead_share),
    );
    let waiting = imbalance + overhead;
    Some(if waiting < LITTLE {
        let waiting = percent(waiting);
        format!("Its barriers cost only {waiting} of its threads' time.")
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
        let overhead = percent(overhead);
        format!("On pthread, {overhead} of its threads' time goes on the barriers' overhead.")
    })
}

/// A share of a barrier's, in seconds of one thread.
fn seconds(barrier: &Barrier, share: f64) -> f64 {
    share * (barrier.thread_seconds).unwrap_or(barrier.threads as f64 * barrier.seconds)
}

fn waited(barrier: &Barrier) -> f64 {
    seconds(barrier, barrier.waiting_share)
}

/// All the threads' seconds, which every row is a share of.
fn whole(program: &Program) -> f64 {
    let (barriers, run) = (&program.barriers, program.profile_seconds.unwrap_or(0.0));
    let lives = barriers
        .iter()
        .map(|it| seconds(it, 1.0).max(it.threads as f64 * run));
    // Several teams can wait for longer in all than the largest lives.
    lives
        .fold(barriers.iter().map(waited).sum(), f64::max)
        .max(1e-9)
}

/// The thread that is last in most rounds, and in far more than its turn.
fn usually_last(barrier: &Barrier) -> Option<(usize, f64)> {
    let shares = barrier.last_to_arrive.iter().copied().enumerate();
    let most = shares.max_by(|a, b| a.1.total_cmp(&b.1));
    most.filter(|&(_, share)| share > (1.4 / barrier.threads as f64).max(0.5))
}
