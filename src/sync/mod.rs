//! Ways for threads to wait for each other.

mod adaptive;
mod bell;
mod census;
mod per_cpu;
mod policy;
mod shim;

pub use adaptive::{Barrier, BarrierWaitResult, Poisoned};

#[cfg(feature = "harness")]
mod backend;
#[cfg(feature = "harness")]
mod ending;
#[cfg(feature = "harness")]
mod futex;
#[cfg(feature = "harness")]
mod lobby;
#[cfg(feature = "harness")]
pub(crate) mod mailbox;
#[cfg(feature = "harness")]
mod pthread;
#[cfg(feature = "harness")]
pub(crate) mod ring;
#[cfg(feature = "harness")]
mod standard;

#[cfg(feature = "harness")]
pub use backend::Backend;
#[cfg(feature = "harness")]
pub(crate) use {
    backend::{Handle, Launch, Shared, launch_threads},
    ending::{End, Ending},
    futex::FutexBarrier,
    lobby::Lobby,
    mailbox::Exchange,
};

#[cfg(all(test, feature = "harness"))]
mod contract_tests;
#[cfg(all(test, croupier_loom))]
pub(crate) mod loom_tests;
