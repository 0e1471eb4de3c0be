//! A lock as `freeze` sees it: an operation is one section.

use super::turns::{Door, Guarded};
use crate::trial::operator::{Operator, Watch};
use crate::trial::{Conditions, Delay, Delayer, Failure};
use std::sync::Arc;

pub(crate) struct Section<L, D> {
    shared: Arc<(L, Guarded)>,
    door: D,
    /// Never 0.
    mark: usize,
    work: Delayer,
    failure: Option<Failure>,
}

impl<L: Send + Sync + 'static, D: Door<L>> Operator for Section<L, D> {
    fn team(conditions: &Conditions) -> Result<Vec<Self>, Failure> {
        let shared = Arc::new((D::lock(), Guarded::default()));
        let section = |worker| Self {
            shared: Arc::clone(&shared),
            door: D::new(conditions, worker),
            mark: worker + 1,
            work: Delayer::new(Delay::None, conditions.seed, worker),
            failure: None,
        };
        Ok((0..conditions.threads).map(section).collect())
    }

    fn operate<W: Watch>(&mut self, watch: &W) -> bool {
        watch.around(Self::enter as fn(_), |enter| enter(self));
        true
    }

    fn check(team: Vec<Self>, _: &[u64]) -> Result<(), Failure> {
        team.into_iter()
            .find_map(|it| it.failure)
            .map_or(Ok(()), Err)
    }
}

impl<L, D: Door<L>> Section<L, D> {
    fn enter(&mut self) {
        let (lock, guarded) = &*self.shared;
        let section =
            |may_write: bool| guarded.turn(may_write.then_some(self.mark), false, &mut self.work);
        if let Err(failure) = self.door.enter(lock, section) {
            self.failure.get_or_insert(failure);
        }
    }
}
