//! The backends that can stand in for `pthread_barrier_*`, and how the preloaded library is told which.

use std::ffi::CStr;

/// Lets AddressSanitizer start behind the library.
pub(crate) const ASAN_OPTION: &CStr = c"verify_asan_link_order=0";

/// Holds a stand-in's name, or `pthread`. Without it, the library uses `adaptive`.
pub(crate) const VARIABLE: &str = "CROUPIER_BACKEND";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StandIn {
    Adaptive,
    Futex,
    Std,
}

impl StandIn {
    pub(crate) const ALL: [Self; 3] = [Self::Adaptive, Self::Futex, Self::Std];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Adaptive => "adaptive",
            Self::Futex => "futex",
            Self::Std => "std",
        }
    }
}
