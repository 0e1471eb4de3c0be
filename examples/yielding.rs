//! Two ordinary programs whose libraries yield as they wait, for `croupier bench -- COMMAND` to race.
//!
//! `yielding requests [COUNT]` sends requests to a worker over crossbeam's channels, and awaits each reply.
//! `yielding loops [COUNT]` runs short parallel loops on rayon's pool.

use crossbeam::channel::bounded;
use std::hint::black_box;
use std::ops::Range;
use std::process::ExitCode;
use std::{env, thread};

/// A few microseconds' worth.
fn work(seed: u64) -> u64 {
    (0..2000).fold(seed, |state, _| {
        black_box(state).wrapping_mul(6_364_136_223_846_793_005) ^ 1
    })
}

fn requests(count: u64) -> u64 {
    let ((ask, asked), (reply, replies)) = (bounded(1), bounded(1));
    thread::spawn(move || asked.iter().try_for_each(|it| reply.send(work(it))));
    let request = |state, _| {
        ask.send(work(state)).expect("the worker lives");
        replies.recv().expect("the worker lives")
    };
    (0..count).fold(1, request)
}

/// It splits as a parallel iterator does.
fn sum(range: Range<u64>) -> u64 {
    if range.end - range.start <= 2 {
        return range.map(work).fold(0, u64::wrapping_add);
    }
    let middle = range.start.midpoint(range.end);
    let (left, right) = rayon::join(|| sum(range.start..middle), || sum(middle..range.end));
    left.wrapping_add(right)
}

fn main() -> ExitCode {
    let arguments = Vec::from_iter(env::args().skip(1));
    let count = arguments.get(1).map_or(Ok(2000), |it| it.parse());
    let result = match (arguments.first().map(String::as_str), count) {
        (Some("requests"), Ok(count)) => requests(count),
        (Some("loops"), Ok(count)) => (0..count)
            .map(|it| sum(it..it + 16))
            .fold(0, u64::wrapping_add),
        _ => {
            eprintln!("usage: yielding requests|loops [COUNT]");
            return ExitCode::from(2);
        }
    };
    println!("{result}");
    ExitCode::SUCCESS
}
