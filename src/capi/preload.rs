//! What takes the place of a program's barriers under `exec`, and in a race.

use super::caller::survey_machine;
use super::futex::FutexBarrier;
use super::stand_in::{StandIn, VARIABLE};
use crate::Barrier;
use once_cell::race::OnceBox;
use std::env;

#[allow(clippy::large_enum_variant, reason = "the large one is the usual one")]
pub(super) enum Replacement {
    Adaptive(Barrier),
    Futex(FutexBarrier),
    Std(std::sync::Barrier),
}

impl Replacement {
    /// Whether to replace a barrier that is being initialised.
    pub(super) fn takes(is_private: bool) -> bool {
        survey_machine();
        is_private
    }

    pub(super) fn new(threads: usize, _address: usize) -> Self {
        match chosen() {
            StandIn::Adaptive => Self::Adaptive(Barrier::new(threads)),
            StandIn::Futex => Self::Futex(FutexBarrier::new(threads)),
            StandIn::Std => Self::Std(std::sync::Barrier::new(threads)),
        }
    }

    #[inline]
    pub(super) fn wait(&self) -> bool {
        match self {
            Self::Adaptive(barrier) => barrier.wait().is_leader(),
            Self::Futex(barrier) => barrier.wait(),
            Self::Std(barrier) => barrier.wait().is_leader(),
        }
    }
}

fn chosen() -> StandIn {
    static CHOSEN: OnceBox<StandIn> = OnceBox::new();
    *CHOSEN.get_or_init(|| {
        let name = env::var(VARIABLE).unwrap_or_default();
        let mut all = StandIn::ALL.into_iter();
        let named = all.find(|one| one.name().eq_ignore_ascii_case(name.trim()));
        Box::new(named.unwrap_or(StandIn::Adaptive))
    })
}

/// The environment is read at loading, before the program can have threads that change it.
#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = {
    extern "C" fn on_load() {
        chosen();
    }
    on_load
};
