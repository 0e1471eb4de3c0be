//! A folder to each kind of primitive, with its contract and a file to each contender.

mod barrier;
pub(crate) mod channel;
mod exchange;
mod fork_join;
mod lock;

#[cfg(test)]
mod contract_tests;
#[cfg(all(test, croupier_loom))]
#[warn(dead_code, unused_imports)]
mod loom_tests;

pub(crate) use barrier::Handle;
#[cfg(test)]
pub(crate) use barrier::Shared;
pub(crate) use exchange::{Exchange, Mailboxes};
pub use {
    barrier::Backend, channel::ChannelBackend, fork_join::ForkJoinBackend, lock::LockBackend,
};
pub(crate) use {barrier::FutexBarrier, exchange::Ring};

use crate::sys::pthread::{PthreadBarrier, PthreadMutex};
use exchange::Channels;

/// Is shown each contender with its type, so that it can compile a loop or a test for it.
pub(crate) trait Visitor {
    fn barrier<B: Backend>(&mut self, name: &str) {
        self.exchange::<Mailboxes<B>>(name);
    }

    fn exchange<E: Exchange>(&mut self, _name: &str) {}
    fn channel<C: ChannelBackend>(&mut self, _name: &str) {}
    fn fork_join<F: ForkJoinBackend>(&mut self, _name: &str) {}
    fn lock<L: LockBackend>(&mut self, _name: &str) {}
}

/// The one list of the built-in contenders. The commands, their help and the tests all read it.
pub(crate) fn built_in(visitor: &mut impl Visitor) {
    visitor.barrier::<Handle<std::sync::Barrier>>("std");
    visitor.barrier::<Handle<PthreadBarrier>>("pthread");
    visitor.barrier::<Handle<FutexBarrier>>("futex");
    visitor.barrier::<Handle<crate::Barrier>>("adaptive");
    visitor.exchange::<Ring>("ring");
    visitor.exchange::<Channels<channel::Mpsc>>("mpsc");
    visitor.exchange::<Channels<channel::Crossbeam>>("crossbeam");

    visitor.channel::<channel::Mpsc>("std");
    visitor.channel::<channel::Crossbeam>("crossbeam");
    visitor.channel::<channel::Own>("croupier");

    visitor.fork_join::<fork_join::Scoped>("std");
    visitor.fork_join::<fork_join::Rayon>("rayon");
    visitor.fork_join::<crate::Team>("croupier");

    visitor.lock::<lock::Standard>("std");
    visitor.lock::<PthreadMutex>("pthread");
    visitor.lock::<lock::ParkingLot>("parking_lot");
    visitor.lock::<lock::Spin>("spin");
}

/// What a program calls a built-in barrier, which older records do not say.
pub(crate) fn name_in_code(wanted: &str) -> Option<&'static str> {
    struct Search<'a>(&'a str, Option<&'static str>);

    impl Visitor for Search<'_> {
        fn barrier<B: Backend>(&mut self, name: &str) {
            self.1 = self.1.or(B::NAME_IN_CODE.filter(|_| name == self.0));
        }
    }

    let mut search = Search(wanted, None);
    built_in(&mut search);
    search.1
}
