//! Each value's operations, from the one that put it in to the one that took it out.

use super::{Act, NEVER, Operation, Stamp, Violation};

#[derive(Clone, Copy)]
pub(super) struct Life<'a> {
    pub(super) put: &'a Operation,
    pub(super) take: Option<&'a Operation>,
    first_to_end: &'a Operation,
    last_to_start: &'a Operation,
}

/// Fails if a value's own operations contradict each other.
pub(super) fn lives(history: &[Operation]) -> Result<Vec<Life<'_>>, Violation> {
    let valued = history.iter().filter_map(|it| match it.act {
        Act::Put(value) | Act::Take(Some(value)) | Act::Read(Some(value)) => Some((value, it)),
        _ => None,
    });
    let mut valued = Vec::from_iter(valued);
    valued.sort_unstable_by_key(|it| it.0);
    valued.chunk_by(|a, b| a.0 == b.0).map(Life::new).collect()
}

impl<'a> Life<'a> {
    fn new(own: &[(u64, &'a Operation)]) -> Result<Self, Violation> {
        let (value, all) = (own[0].0, || own.iter().map(|it| it.1));
        let Some(put) = all().find(|it| matches!(it.act, Act::Put(_))) else {
            return Err(Violation::new(
                format!("{value} came out, but never went in"),
                [own[0].1],
            ));
        };
        let mut takes = all().filter(|it| matches!(it.act, Act::Take(_)));
        let life = Self {
            put,
            take: takes.next(),
            first_to_end: all().min_by_key(|it| it.end).unwrap_or(put),
            last_to_start: all().max_by_key(|it| it.start).unwrap_or(put),
        };
        let (what, culprit) = match takes.next() {
            Some(again) => ("was taken twice", again),
            None if life.in_by() < put.start => ("came out before it went in", life.first_to_end),
            None if life.out_by() < life.last_to_start.start => {
                ("was read after it had been taken", life.last_to_start)
            }
            None => return Ok(life),
        };
        let proof = [put, culprit].into_iter().chain(life.take);
        Err(Violation::new(format!("{value} {what}"), proof))
    }

    pub(super) fn value(&self) -> u64 {
        let Act::Put(value) = self.put.act else {
            unreachable!("`new` has found a put")
        };
        value
    }

    /// It had gone in by then.
    pub(super) fn in_by(&self) -> Stamp {
        self.first_to_end.end
    }

    /// It did not come out before then.
    pub(super) fn in_until(&self) -> Stamp {
        self.take.map_or(NEVER, |_| self.last_to_start.start)
    }

    /// It had come out by then.
    pub(super) fn out_by(&self) -> Stamp {
        self.take.map_or(NEVER, |take| take.end)
    }

    /// The operations that those three rest on.
    pub(super) fn witnesses(&self) -> impl Iterator<Item = &'a Operation> + use<'a> {
        let last = self.take.map(|take| [take, self.last_to_start]);
        [self.put, self.first_to_end]
            .into_iter()
            .chain(last.into_iter().flatten())
    }
}
