//! Users' own workloads. Each is a kind of its own, since only its backends can be compared.

mod backend;

pub use backend::Workload;

use super::harness::assert_is_word;
use super::{Entry, Harness};
use crate::race::{self, Kind, MAX_THREADS};
use crate::random::{Quick, Stream};
use crate::trial::operator::{Operator, Watch};
use crate::trial::{Conditions, Failure};
use std::collections::BTreeMap;
use std::sync::Mutex;

impl Harness {
    /// Adds a backend for a workload of your own to those that `bench`, `stress` and `freeze` know. The
    /// workload takes the place of a built-in one of that name.
    ///
    /// # Panics
    ///
    /// As [`backend`](Self::backend) does, for either name.
    #[track_caller]
    pub fn workload<W: Workload>(self, workload: &str, backend: &str) -> Self {
        assert_is_word("workload", workload);
        let kind = kind(&workload.to_lowercase());
        self.with(Entry::structure::<Runs<W>>(kind, backend, W::NAME_IN_CODE))
    }
}

/// The kind of the workload of that name, whether it was registered or read from a record.
pub(crate) fn kind(name: &str) -> &'static Kind {
    static KNOWN: Mutex<BTreeMap<&str, &Kind>> = Mutex::new(BTreeMap::new());
    let mut known = KNOWN.lock().expect("nothing panics under it");
    if let Some(kind) = known.get(name) {
        return kind;
    }
    let name: &'static str = name.to_owned().leak();
    let workload = race::Workload::new(name, 1..=MAX_THREADS, "what its own `check` does");
    let kind = Box::leak(Box::new(Kind {
        workloads: vec![&*Box::leak(Box::new(workload))].leak(),
        ..Kind::structure(name)
    }));
    known.insert(name, kind);
    kind
}

struct Runs<W> {
    handle: W,
    random: Quick,
}

impl<W: Workload> Operator for Runs<W> {
    fn team(conditions: &Conditions) -> Result<Vec<Self>, Failure> {
        let runs = |(thread, handle)| Self {
            handle,
            random: Stream::new(conditions.seed, &[1, thread as u64]).quick(),
        };
        Ok(W::handles(conditions.threads)
            .into_iter()
            .enumerate()
            .map(runs)
            .collect())
    }

    #[inline(always)]
    fn operate<A: Watch>(&mut self, watch: &A) -> bool {
        let random = self.random.bits();
        watch.around(W::run as fn(_, _), |run| run(&mut self.handle, random));
        true
    }

    fn check(team: Vec<Self>, done: &[u64]) -> Result<(), Failure> {
        W::check(team.into_iter().map(|it| it.handle).collect(), done).map_err(|what| {
            Failure::Wrong {
                what: format!("its check failed: {what}"),
                proof: Vec::new(),
            }
        })
    }

    /// Nothing says how large it is, so it gets a good while.
    fn chores(_: &Conditions) -> u64 {
        1_000_000
    }
}
