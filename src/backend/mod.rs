//! The contenders, a file to each, and the contract of each kind of primitive.

mod barrier;
mod exchange;
mod mailbox;
mod shared;

mod adaptive;
mod futex;
mod pthread;
mod ring;
mod standard;

#[cfg(test)]
mod contract_tests;
#[cfg(all(test, croupier_loom))]
mod loom_tests;

pub use barrier::Backend;
pub(crate) use barrier::Handle;
pub(crate) use exchange::Exchange;
pub(crate) use mailbox::Mailboxes;
pub(crate) use shared::Shared;
pub(crate) use {futex::FutexBarrier, ring::Ring};

use crate::sys::pthread::PthreadBarrier;

/// Is shown each contender with its type, so that it can compile a loop or a test for it.
pub(crate) trait Visitor {
    fn barrier<B: Backend>(&mut self, name: &str) {
        self.exchange::<Mailboxes<B>>(name);
    }

    fn exchange<E: Exchange>(&mut self, name: &str);
}

/// The one list of the built-in contenders. The commands, their help and the tests all read it.
pub(crate) fn built_in(visitor: &mut impl Visitor) {
    visitor.barrier::<Handle<std::sync::Barrier>>("std");
    visitor.barrier::<Handle<PthreadBarrier>>("pthread");
    visitor.barrier::<Handle<FutexBarrier>>("futex");
    visitor.barrier::<Handle<crate::Barrier>>("adaptive");
    visitor.exchange::<Ring>("ring");
}

/// What a program calls a built-in barrier, which older records do not say.
pub(crate) fn name_in_code(wanted: &str) -> Option<&'static str> {
    struct Search<'a>(&'a str, Option<&'static str>);

    impl Visitor for Search<'_> {
        fn barrier<B: Backend>(&mut self, name: &str) {
            self.1 = self.1.or(B::NAME_IN_CODE.filter(|_| name == self.0));
        }

        fn exchange<E: Exchange>(&mut self, _: &str) {}
    }

    let mut search = Search(wanted, None);
    built_in(&mut search);
    search.1
}
