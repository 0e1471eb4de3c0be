//! What takes the place of a program's barriers under `exec`, and in a race.

use super::bypassed::{Watched, is_bypassed};
use super::caller::survey_machine;
use super::condvar::CondvarBarrier;
use super::futex::FutexBarrier;
use super::linking::weak;
use super::real;
use super::stand_in::{StandIn, VARIABLE};
use once_cell::race::OnceBox;
use std::env;
use std::ffi::c_void;
use std::io::{self, Write};

#[allow(clippy::large_enum_variant, reason = "the large one is the usual one")]
pub(super) enum Replacement {
    Adaptive(Watched),
    Futex(FutexBarrier, *mut c_void),
    Std(CondvarBarrier, *mut c_void),
}

impl Replacement {
    pub(super) const WAITS_AT_THE_REAL_ONE: bool = false;

    /// Whether to replace a barrier that is being initialised.
    pub(super) fn takes(is_private: bool) -> bool {
        let takes = is_private && is_our_c_library() && chosen().is_some();
        if takes {
            survey_machine();
        }
        takes
    }

    pub(super) fn new(threads: usize, real: *mut c_void) -> Self {
        match chosen().expect("`takes` saw it") {
            StandIn::Adaptive => Self::Adaptive(Watched::new(threads, real)),
            StandIn::Futex => Self::Futex(FutexBarrier::new(threads), real),
            StandIn::Std => Self::Std(CondvarBarrier::new(threads), real),
        }
    }

    /// Whether the caller leads its round. None if it has left again, and must wait at the real barrier.
    ///
    /// # Safety
    ///
    /// The barrier that this was made for must still be there.
    #[inline]
    pub(super) unsafe fn wait(&self) -> Option<bool> {
        match self {
            Self::Adaptive(barrier) => barrier.wait(),
            _ => self.wait_out_of_line(),
        }
    }

    /// Inlined, these would slow the adaptive barrier.
    #[inline(never)]
    fn wait_out_of_line(&self) -> Option<bool> {
        match self {
            Self::Adaptive(_) => unreachable!(),
            Self::Futex(barrier, real) => barrier.wait_unless(|| is_bypassed(*real)),
            Self::Std(barrier, real) => barrier.wait_unless(|| is_bypassed(*real)),
        }
    }
}

/// A program's children may have another, whose types std would get wrong.
fn is_our_c_library() -> bool {
    weak!(fn gnu_get_libc_release()).is_some() == cfg!(target_env = "gnu")
}

/// None for the C library's own. It ends the process if the name is no backend's.
fn chosen() -> Option<StandIn> {
    static CHOSEN: OnceBox<Option<StandIn>> = OnceBox::new();
    *CHOSEN.get_or_init(|| {
        let given = env::var_os(VARIABLE).unwrap_or_default();
        let given = given.to_string_lossy();
        let is = |name: &str| name.eq_ignore_ascii_case(given.trim());
        Box::new(match StandIn::ALL.into_iter().find(|one| is(one.name())) {
            Some(named) => Some(named),
            None if is("") || is("croupier") => Some(StandIn::Adaptive),
            None if is("pthread") => None,
            None => refuse(&given),
        })
    })
}

fn refuse(name: &str) -> ! {
    let names = StandIn::ALL.map(StandIn::name).join(", ");
    let line = format!("croupier: {VARIABLE} is {name:?}; expected one of pthread, {names}\n");
    _ = io::stderr().write_all(line.as_bytes());
    // SAFETY: it takes no pointers. `exit` would run the destructors of a program that has not begun.
    unsafe { libc::_exit(2) }
}

/// At loading, the program has no threads yet that change the environment, or hold the loader's lock.
#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = {
    extern "C" fn on_load() {
        real::barrier();
        chosen();
    }
    on_load
};
