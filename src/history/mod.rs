//! Histories of operations, and whether they are linearizable: whether each operation can be given
//! one instant within its call, so that in that order one thread would have got the same results.
//!
//! Every value that is put in is unique, which makes the question quick to answer.

pub(crate) mod fifo;
pub(crate) mod keyed;
mod life;
mod recording;
mod search;
#[cfg(test)]
mod tests;
mod timeline;

pub(crate) use recording::{Log, drained, episode, record};

/// A reading of a counter that all threads share. No two are equal, and they start near 0.
type Stamp = u32;

const NEVER: Stamp = Stamp::MAX;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Operation {
    pub(crate) thread: usize,
    start: Stamp,
    end: Stamp,
    /// 0 where a structure has none.
    pub(crate) key: u64,
    pub(crate) act: Act,
}

/// What an operation did, going by its result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Act {
    Put(u64),
    /// The structure was full, or the key had a value.
    PutRefused(u64),
    Take(Option<u64>),
    Read(Option<u64>),
}

/// A few operations that no order can explain.
#[derive(Debug)]
pub(crate) struct Violation {
    pub(crate) what: String,
    proof: Vec<Operation>,
}

impl Violation {
    fn new<'a>(what: impl Into<String>, proof: impl IntoIterator<Item = &'a Operation>) -> Self {
        let mut proof = Vec::from_iter(proof.into_iter().copied());
        proof.sort_by_key(|it| it.start);
        proof.dedup();
        let what = what.into();
        Self { what, proof }
    }
}

/// The one that is easiest to read. It looks at no more than a hundred, as a proof can take long to collect.
fn shortest(violations: impl Iterator<Item = Violation>) -> Result<(), Violation> {
    let shortest = violations.take(100).min_by_key(|it| it.proof.len());
    shortest.map_or(Ok(()), Err)
}
